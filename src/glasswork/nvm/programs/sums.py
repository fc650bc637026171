"""Sums of two layers, rewritten as counting loops.

A pathway has one source, so no single tick can add two layers. Instead both are copied to spare
layers, and one counts up while the other counts down to zero.
"""

import attrs

from glasswork.nvm.machine.description import Layer, Pathway
from glasswork.nvm.programs.program import Program, Rule, Test
from glasswork.nvm.symbols import BLANK


def without_sums(program: Program) -> tuple[Program, list[int]]:
    """An equivalent program with no sums, and the state that each of its states came from."""
    machine, states = program.machine, list(program.states)
    origins = list(range(len(states)))
    spares: list[str] = []
    plain = (layer.name for layer in machine.layers if not layer.cell)
    idle = {name: Pathway(name, name) for name in plain if name != machine.output}

    def waiting(*moves: Pathway, goto: int, test: Test | None = None) -> Rule:
        return Rule(test, tuple((idle | {m.target: m for m in moves}).values()), goto, hold=True)

    def rewritten(rule: Rule, origin: int) -> Rule:
        move = next((move for move in rule.moves if move.addend), None)
        if move is None:
            return rule
        total, count = f"sum[{move.target}]", f"count[{move.target}]"
        spares.extend((total, count))
        stores = [m for m in rule.moves if m.target in machine.cells]
        others = [m for m in rule.moves if m != move and m not in stores]
        then = attrs.evolve(rule, test=None, moves=(*others, Pathway(move.target, total)))
        then, loop = rewritten(then, origin), len(states)

        def counting(step: int, test: Test | None) -> Rule:
            up, down = (
                Pathway(total, total, "add", value=step),
                Pathway(count, count, "add", value=-step),
            )
            return waiting(up, down, goto=loop, test=test)

        done = [attrs.evolve(then, test=Test(count, "==", value=end)) for end in ("0", BLANK)]
        states.append((counting(1, Test(count, ">", value="0")), *done, counting(-1, None)))
        origins.append(origin)
        copies = Pathway(total, move.source), Pathway(count, str(move.addend))
        return waiting(*stores, *copies, goto=loop, test=rule.test)

    for number, rules in enumerate(program.states):
        states[number] = tuple(rewritten(rule, number) for rule in rules)
    names = dict.fromkeys(spares)
    layers = (*machine.layers, *map(Layer, names))
    pathways = (*machine.pathways, *(Pathway(name, name) for name in names))
    larger = attrs.evolve(machine, layers=layers, pathways=pathways) if names else machine
    return attrs.evolve(program, machine=larger, states=tuple(states)), origins
