"""A policy as the paper's machine and controller, with every weight written out.

All layers recall at once (Eq. 2), so a symbol arrives a tick after its head has moved. The layer
`phase` keeps that order: it has the input learned onto the tape, and then alternates between a tick
that reads and one that decides. Only the weights that decide are trained. A machine that works
backwards emits to the layer `w`, which the next tick pushes onto the stack. Its halt gate leads to
the phases that empty the stack into the output.

Each hidden unit is a ReLU that is 1 where every layer that it watches holds one of some values, and
0 elsewhere. So exactly one is active, and its read-out weights are the logits. W[h,h] is zero.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import product

import numpy as np

from glasswork.nvm.machine.controller import Controller, GateLayout
from glasswork.nvm.machine.description import Layer, Machine, Pathway
from glasswork.nvm.machine.episode import Tick
from glasswork.nvm.machine.symbols import BLANK
from glasswork.nvm.reinforce.finite import design as d
from glasswork.nvm.reinforce.finite.design import Design, Floats
from glasswork.nvm.reinforce.finite.policy import Policy, Test, paths
from glasswork.nvm.rules.text import move_text

LOAD, START, RECALL, READ, DECIDE = "load", "start", "recall", "read", "decide"
FINISH, POP, SAY = "finish", "pop", "say"

Watched = Mapping[str, Collection[str]]
"""For some layers, the values on which a hidden unit is active."""
_Unit = tuple[Watched, list[Pathway], list[Pathway]]
"""What a unit watches, the pathways that it opens, and those that it lets learn."""

_TAPE = Pathway("s", "i", "blank", name="tape", plastic=True)
_COPY = Pathway("t", "j", "blank", name="copy", plastic=True)
_MEMORY = Pathway("s", "a", "blank", name="memory", plastic=True)
_STACK = Pathway("w", "o", "blank", name="stack", plastic=True)


def phases(design: Design) -> list[str]:
    """The values of the layer `phase`."""
    return [LOAD, START, RECALL, READ, DECIDE] + [FINISH, POP, SAY] * design.backwards


def state_names(design: Design) -> list[str]:
    """The values of the layer `state`."""
    return [str(state + 1) for state in range(design.states)]


def machine_of(design: Design) -> Machine:
    """Each layer's first pathway is the one that it rests on."""
    layers = [Layer("in"), Layer("phase", start=LOAD), Layer("state", start="1")]
    layers += [Layer("i", holds="positions"), Layer("s")]
    pathways = [Pathway("in", "in", "blank"), Pathway("out", "out", "blank")]
    pathways += [Pathway(name, name) for name in ("phase", "state", "i", "s")]
    pathways += [*map(_phase, phases(design)[1:]), Pathway("s", "in"), _TAPE]
    if design.second:
        layers += [Layer("j", holds="positions"), Layer("t")]
        pathways += [Pathway("j", "j"), Pathway("t", "t"), Pathway("t", "in"), _COPY]
    if design.register:
        layers.append(Layer("a"))
    if design.memory:
        layers.append(Layer("m"))
        pathways += [Pathway("m", "m"), Pathway("m", "s"), _MEMORY]
    if design.backwards:
        layers += [Layer("o", holds="positions"), Layer("w")]
        pathways += [Pathway("o", "o"), _step("o", 1), _step("o", -1), Pathway("out", "w")]
        pathways += [Pathway("w", "w", "blank"), _STACK]
    pathways += _trained(design).values()
    return Machine([*layers, Layer("out")], [*dict.fromkeys(pathways)], hold=False)


def controller_of(
    policy: Policy,
    machine: Machine,
    values: Sequence[str],
    codes: Mapping[str, Floats],
    alphabet: Collection[str],
) -> Controller:
    """The weights for inputs from an alphabet. Layers have `codes` for `values`, in their order."""
    design, layout = policy.design, GateLayout(machine)
    places = {pathway: p for p, pathway in enumerate(machine.pathways)}
    plastic = [pathway for pathway in machine.pathways if pathway.plastic]
    learning = {pathway: row for row, pathway in enumerate(plastic, len(places))}
    resting = np.full(layout.size, -1, np.float32)
    resting[[places[pathway] for pathway in machine.rest.values()]] = 0

    def opening(recalls: Sequence[Pathway], learns: Sequence[Pathway] = ()) -> Floats:
        column = resting.copy()
        column[[places[pathway] for pathway in recalls if pathway in places]] = 1
        column[[learning[pathway] for pathway in learns if pathway in learning]] = 1
        return column

    trained, starts, following = _trained(design), design.starts, RECALL if design.memory else READ
    deciding = np.tile(opening([_phase(following)]), (len(policy.logits), 1))
    deciding[:, places[machine.rest["state"]]] = 2 * d.CLOSED
    deciding[:, [places[pathway] for pathway in trained.values()]] = policy.logits[:, [*trained]]
    halting = np.diff(policy.logits[:, design.gates(d.HALT)])[:, 0]
    if design.backwards:
        deciding[:, places[_phase(FINISH)]] = 1 + halting
    else:
        deciding[:, -1] = halting
    if design.memory:
        deciding[:, learning[_MEMORY]] = np.diff(policy.logits[:, starts[d.STORE] :])[:, 0]

    units = [
        (watched, opening(recalls, learns))
        for watched, recalls, learns in _fixed_units(design, values[1:])
    ]
    if design.backwards:
        units.append(({"phase": [SAY], "w": [BLANK]}, np.append(resting[:-1], np.float32(1))))
    rows, names = policy.rows.reshape(design.situations), state_names(design)
    for watched, situation in _situations(design, [BLANK, *(v for v in values if v in alphabet)]):
        for state in policy.trees:
            own = {"phase": [DECIDE], "state": [names[state]]}
            units.append(({**own, **watched}, deciding[rows[state][situation]]))

    index = {value: k for k, value in enumerate(values)}
    observe = []
    for layer in machine.layers:
        members = np.zeros((len(units), len(codes[layer.name])), np.float32)
        for unit, (watched, _) in enumerate(units):
            members[unit, [index[value] for value in watched.get(layer.name, ())]] = 2
        observe.append(members @ codes[layer.name] / np.square(codes[layer.name][0]).sum())
    bias = np.array([1 - 2 * len(watched) for watched, _ in units], np.float32)
    readout, recurrent = (
        np.column_stack([column for _, column in units]),
        np.zeros((len(units),) * 2, np.float32),
    )
    return Controller(observe, recurrent, bias, readout, np.zeros_like(resting), relu=True)


def rules(policy: Policy) -> list[list[tuple[str, str, int | None]]]:
    """For each state its rules: a condition, actions, and the next state or None to halt."""
    design, machine = policy.design, machine_of(policy.design)
    trained, words = _trained(design), {d.STORE: "learn memory", d.HALT: "halt"}

    def rule(
        state: int, path: Sequence[tuple[Test, bool]], row: int
    ) -> tuple[str, str, int | None]:
        opened = policy.opened(state, row)
        goto = None if d.HALT in opened else opened.get(d.GOTO, state)
        said = words | {d.GOTO: f"goto {(goto or 0) + 1}"}
        actions = [
            said.get(group) or move_text(machine, trained[design.starts[group] + opened[group]])
            for group in sorted(opened, key=lambda group: group in (d.GOTO, d.HALT))
        ]
        condition = " and ".join(str(test) for test, way in path if way)
        return condition, ", ".join(actions) or "pass", goto

    return [[rule(state, *path) for path in paths(tree)] for state, tree in policy.trees.items()]


def places(policy: Policy, machine: Machine, ticks: Sequence[Tick]) -> Iterator[tuple[int, int]]:
    """For each tick its state and that state's rule, counted from 1, or 0 for none."""
    for tick in ticks:
        held = dict(zip(machine.index, map(str, tick.registers), strict=True))
        number = int(held["state"])
        if held["phase"] == DECIDE:
            passed = (
                all(test.holds(held) == way for test, way in path)
                for path, _ in paths(policy.trees[number - 1])
            )
            yield number, 1 + [*passed].index(True)
        else:
            yield number * (held["phase"] in (RECALL, READ)), 0


def _fixed_units(design: Design, symbols: Sequence[str]) -> Iterator[_Unit]:
    """The units of every phase but the one that decides, except for the one that ends `SAY`."""
    way = -1 if design.backwards else 1
    loading = [Pathway("s", "in"), Pathway("t", "in"), _step("i", way), _step("j", way)]
    yield {"phase": [LOAD], "in": symbols}, loading, [_TAPE, _COPY]
    yield {"phase": [LOAD], "in": [BLANK]}, [*loading, _phase(START)], [_TAPE, _COPY]
    yield {"phase": [START]}, [_step("i", 1), _phase(READ)], []
    reading = {
        RECALL: [_MEMORY, _phase(READ)],
        READ: [_TAPE, _COPY, Pathway("m", "s"), _phase(DECIDE)],
    }
    if not design.backwards:
        yield from (({"phase": [phase]}, recalls, []) for phase, recalls in reading.items())
        return
    for phase, recalls in reading.items():
        yield {"phase": [phase], "w": [BLANK]}, recalls, []
        yield {"phase": [phase], "w": symbols}, [*recalls, _step("o", 1)], [_STACK]
    yield {"phase": [FINISH], "w": [BLANK]}, [_step("o", -1), _phase(POP)], []
    yield {"phase": [FINISH], "w": symbols}, [_phase(POP)], [_STACK]
    # `w` is blank in this phase, so learning erases the entry that is recalled.
    yield {"phase": [POP]}, [_STACK, _step("o", -1), _phase(SAY)], [_STACK]
    yield {"phase": [SAY], "w": symbols}, [Pathway("out", "w"), _phase(POP)], []


def _situations(design: Design, values: Sequence[str]) -> Iterator[tuple[Watched, tuple[int, ...]]]:
    """What each unit of one state watches, and its situation. To compare, each `s` needs one."""
    _, _, of_a, of_t, of_m = design.situations
    kinds, filled = design.kinds(values).tolist(), values[1:]
    alike: dict[int, list[str]] = {}
    for place, (value, kind) in enumerate(zip(values, kinds, strict=True)):
        alike.setdefault(place if of_a > 1 or of_t > 2 else kind, []).append(value)
    for held in alike.values():
        place = values.index(held[0])
        own = held[: bool(place)]
        a = _outcomes("a", [[BLANK], own, values[place + 1 :], values[1:place]], of_a)
        t = _outcomes("t", [[BLANK], [value for value in filled if value not in own], own], of_t)
        for found in product(a, t, _outcomes("m", [[BLANK], filled], of_m)):
            watched = {name: members for _, test in found for name, members in test.items()}
            yield {"s": held, **watched}, (kinds[place], *(outcome for outcome, _ in found))


def _outcomes(layer: str, sets: list[Sequence[str]], count: int) -> list[tuple[int, Watched]]:
    """The outcomes of a test that can come about, of the `count` that the machine tells apart."""
    if count == 1:
        return [(0, {})]
    sets = [*sets[: count - 1], [value for members in sets[count - 1 :] for value in members]]
    return [(outcome, {layer: members}) for outcome, members in enumerate(sets) if members]


def _trained(design: Design) -> dict[int, Pathway]:
    """The pathway behind each of a policy's gates, but for those that halt and store."""
    constants = design.named if design.constants else ()
    sink = "w" if design.backwards else "out"
    groups = {
        d.EMIT: [
            Pathway(sink, sink, "blank"),
            *(Pathway(sink, source) for source in "satm"),
            *(Pathway(sink, sink, "constant", value=symbol) for symbol in constants),
        ],
        d.MOVE: [Pathway("i", "i"), _step("i", 1), _step("i", -1)],
        d.GOTO: [Pathway("state", "state", "constant", value=k) for k in state_names(design)],
    }
    if design.register:
        groups[d.LOAD] = [Pathway("a", "a"), Pathway("a", "s")]
    if design.second:
        groups[d.MOVE_SECOND] = [
            Pathway("j", "j"),
            _step("j", 1),
            _step("j", -1),
            Pathway("j", "i"),
        ]
    return {
        gate: pathway
        for group, pathways in groups.items()
        for gate, pathway in zip(range(*design.starts[group : group + 2]), pathways, strict=False)
        if gate not in design.absent
    }


def _phase(name: str) -> Pathway:
    return Pathway("phase", "phase", "constant", value=name)


def _step(head: str, by: int) -> Pathway:
    return Pathway(head, head, "add", value=by)
