"""The symbolic engine, which is exactly the neural one if the codes are orthogonal.

A layer holds a value in place of its pattern, a pathway is a lookup, and learning overwrites one
entry. Associations are worked out when first needed, so the alphabet can be of any size.
"""

from glasswork.nvm.machine.description import Machine, Pathway
from glasswork.nvm.machine.gates import Gates
from glasswork.nvm.machine.map_kinds import Map
from glasswork.nvm.machine.maps import Scope, initial_map, undefined
from glasswork.nvm.machine.symbols import Value

_REMEMBERED = 2**14


class _Lookup(dict[Value, Value]):
    """A pathway's entries: those learned, and the initial ones that have been used."""

    def __init__(self, pathway: Pathway, initial: Map) -> None:
        self.pathway, self.initial = pathway, initial

    def __missing__(self, key: Value) -> Value:
        if (value := self.initial(key)) is None:
            raise undefined(self.pathway, key)
        if len(self) < _REMEMBERED:
            self[key] = value
        return value


class SymbolicEngine:
    """The registers and the lookups of one run."""

    def __init__(self, machine: Machine, scope: Scope) -> None:
        self.registers = [layer.first_value for layer in machine.layers]
        self._lookups = [_Lookup(p, initial_map(machine, p, scope)) for p in machine.pathways]
        self._sources = [machine.index[pathway.source] for pathway in machine.pathways]
        self._targets = [machine.index[pathway.target] for pathway in machine.pathways]
        self._keeps = [pathway.keeps for pathway in machine.pathways]

    def write(self, layer: int, value: Value) -> None:
        self.registers[layer] = value

    def tick(self, gates: Gates) -> None:
        before, lookups, sources, keeps = self.registers, self._lookups, self._sources, self._keeps
        self.registers = [
            before[sources[p]] if keeps[p] else lookups[p][before[sources[p]]] for p in gates.recall
        ]
        for p in gates.learn:
            lookups[p][before[sources[p]]] = before[self._targets[p]]

    def read(self, layer: int) -> Value:
        return self.registers[layer]

    def peek(self, pathway: int, key: Value) -> Value | None:
        lookup = self._lookups[pathway]
        return lookup[key] if key in lookup else lookup.initial(key)
