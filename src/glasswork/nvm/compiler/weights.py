"""A circuit as the weights of a network.

The digits' patterns are orthogonal, so any table of scores is linear in a layer's activity. Every
unit and gate then has a margin of half a step either way, and no weight or bias is more than a few
steps large. That is why noise on them does little.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain
from typing import TypeVar

import numpy as np

from glasswork.nvm.compiler.circuit import Circuit
from glasswork.nvm.compiler.digits import SAME, ZERO, Layer, spell
from glasswork.nvm.machine import network as net
from glasswork.nvm.machine.network import Ints, Network, Ports, Sparse

GAIN = 20.0
"""The weight of one step. Margins are half of it, and tanh(10) is 1 in float32."""
T = TypeVar("T", bound=Hashable)


def lay_out(
    circuit: Circuit, widths: Mapping[str, int], shown: Iterable[Layer]
) -> dict[str, range]:
    """The layers of each register, from the units up. It has only those that are used."""
    needed = defaultdict(int, {"status": 1, ZERO[0]: 1, **widths})
    used = {layer for unit in circuit.units for layer, _ in unit.scores}
    used |= {end for opened in circuit.pathways.values() for p in opened for end in p[:2]}
    for register, place in sorted({*used, *shown}, key=lambda layer: (len(layer[0]), layer)):
        needed[register] = max(needed[register], place + 1)
    registers, count = {}, 0
    for register, width in needed.items():
        registers[register], count = range(count, count + width), count + width
    return registers


def network(
    circuit: Circuit,
    registers: Mapping[str, range],
    widths: Mapping[str, int],
    starts: Mapping[str, int],
    cells: Sequence[int],
    banks: int,
) -> Network:
    """The network whose registers start with `starts` or else 0, and its memory with `cells`."""
    codes = net.digit_codes()
    layers = {(name, k): q for name, row in registers.items() for k, q in enumerate(row)}
    digits = [d for name, row in registers.items() for d in spell(starts.get(name, 0), len(row))]
    seen = [(k, layers[q], table) for k, u in enumerate(circuit.units) for q, table in u.scores]
    scores, score = _numbered(table for _, _, table in seen)
    vectors = GAIN * np.reshape(scores, (-1, net.BASE)) @ codes / (net.NEURONS * net.RHO**2)
    ends = np.array([entry[:2] for entry in seen], np.int32).reshape(-1, 2).T

    opened = [(gate, p) for gate, pathways in circuit.pathways.items() for p in pathways]
    tables, matrix = _numbered([SAME, *(p.table for _, p in opened)])
    rows = [(layers[p.target], layers[p.source], 0, gate, p.condition) for gate, p in opened]
    pathways = np.array(rows, np.int32)
    pathways[:, 2] = matrix[1:]
    matrices = net.associate(codes, codes[[*map(list, tables)],])
    matrices[0] = net.attractor()

    selectors = np.full((len(circuit.selectors), net.BASE), -1, np.int32)
    for row, gates in zip(selectors, circuit.selectors, strict=True):
        row[: len(gates)] = gates
    padded = [*cells, *[0] * (-len(cells) % net.BASE)]
    words = np.array([spell(word, widths["data"]) for word in padded], np.intp)
    patterns = codes[words].reshape(-1, net.BASE, widths["data"] * net.NEURONS)
    offsets = np.array([gate.offset for gate in circuit.gates], np.float32)
    return Network(
        Ports(*(registers[name][: widths.get(name, 1)] for name in Ports._fields)),
        banks,
        start=codes[digits],
        bias=np.array([-GAIN * unit.threshold for unit in circuit.units], np.float32),
        recurrent=_sparse(circuit.recurrent),
        observe=Sparse(ends[1], ends[0], vectors[score].astype(np.float32)),
        readout=_sparse(circuit.readout),
        readout_bias=GAIN * (offsets - 0.5),
        pathways=pathways,
        matrices=matrices,
        selectors=selectors,
        constants=net.associate(codes, patterns),
    )


def _sparse(entries: Mapping[tuple[int, int], int]) -> Sparse:
    pairs = np.fromiter(chain.from_iterable(entries), np.int32).reshape(-1, 2)
    values = np.float32(GAIN) * np.fromiter(entries.values(), np.float32)
    order = np.lexsort(pairs.T[::-1])
    order = order[values[order] != 0]
    return Sparse(pairs[order, 0], pairs[order, 1], values[order])


def _numbered(items: Iterable[T]) -> tuple[list[T], Ints]:
    """The distinct items, and the place of each item among those."""
    places: dict[T, int] = {}
    numbers = [places.setdefault(item, len(places)) for item in items]
    return list(places), np.array(numbers, np.int32)
