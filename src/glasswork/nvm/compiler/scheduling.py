"""Scheduling: as many operations in each tick as can happen at once.

All layers recall together, from what they held before the tick. So a state of the controller
follows the program for as far as it can: through tests of registers that it has not changed, and
through moves, where it reads a moved word from its source. An operation that must wait for a result
is put off to the next tick, and later ones that do not depend on it go ahead.

Two registers are compared by sensors, whose verdict reaches the other units a tick later.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import attrs

from glasswork.core.errors import check_limit
from glasswork.nvm.compiler.digits import (
    TRUE,
    Condition,
    Sensor,
    Value,
    both,
    compared,
    negated,
    within,
)
from glasswork.nvm.compiler.graph import joins
from glasswork.nvm.compiler.selecting import SMALL, Move, Op, is_idle
from glasswork.nvm.language.failures import Status

MAX_STATES = 100_000
_MOST_WAITING, _MOST_OPS, _MOST_TESTS, _MOST_BOXES = 6, 40, 3, 8
_OUTSIDE = frozenset(["kind", "output", "status"])  # The environment reads these.


class Branch(NamedTuple):
    """What a state does if a condition holds: its moves by target, its other operations, and the
    number of the state that comes `then`. Sensors must see the registers in `sensed`."""

    condition: Condition
    moves: dict[str, Move]
    ops: Sequence[Op]
    then: int | None
    sensed: Sequence[Value] = ()


class State(NamedTuple):
    """One tick's worth of a program. It may start the line of a `mark`."""

    line: int
    mark: Any
    branches: list[Branch]

    def looks_at(self) -> set[str]:
        """The registers that it tests or shows, or that an operation other than a move reads."""
        boxes = {box for branch in self.branches for box in branch.condition}
        names = {key[0] for box in boxes for key, _ in box if not isinstance(key, Sensor)}
        names.update(value.register for value in (self.mark[1] if self.mark else ()))
        for branch in self.branches:
            names.update((v.register for v in branch.sensed), *(op.reads for op in branch.ops))
        return names


class _Start(NamedTuple):
    """Where a state begins: with the operations that were put off, and then at `op`."""

    waiting: tuple[Op, ...]
    op: Op
    sensed: tuple[Value, ...] = ()


@attrs.define
class _Path:
    """One way through a tick. A register is `busy` if its next word is no move's."""

    condition: Condition
    moves: dict[str, Move] = attrs.Factory(dict)
    busy: frozenset[str] = frozenset()
    ops: tuple[Op, ...] = ()
    waiting: tuple[Op, ...] = ()
    passed: tuple[Op, ...] = ()
    tests: int = 0

    def is_held_up(self, op: Op) -> bool:
        return any(
            each.writes & op.reads or each.writes & op.writes or each.reads & op.writes
            for each in self.waiting
        )

    def read(self, value: Value) -> Move | None:
        """How to get a value from the activities before the tick, if there is a way."""
        if value.register in self.busy:
            return None
        if (move := self.moves.get(value.register)) is None:
            return Move(value, 0)
        source, amount = move.source, move.amount
        if move.shift or not source.register:
            return move
        low, high = value.low - amount, value.high - amount
        if low <= source.high and source.low <= high:
            low, high = max(low, source.low), min(high, source.high)
        elif amount:
            return move
        return move._replace(source=source._replace(low=low, high=high))

    def take(self, op: Op) -> None:
        """Do an operation in this tick, or else put it off."""
        if self.is_held_up(op) or not (self._move(op) if op.action == "move" else self._other(op)):
            self.waiting += (op,)

    def _move(self, op: Op) -> bool:
        [target], move = op.writes, op.detail
        first = self.read(move.source)
        if first is None or target in self.busy:
            return False
        if not first.source.register and not first.shift and not move.shift:
            move = Move(Value.constant(first.source.low + first.amount + move.amount), move.width)
        elif not (first.shift or move.shift) and abs(first.amount + move.amount) < SMALL:
            move = Move(first.source, move.width, first.amount + move.amount)
        elif first[2:] == (0, ""):
            move = move._replace(source=first.source)
        elif move[2:] == (0, ""):
            move = first._replace(width=move.width)
        else:
            return False
        self.moves[target] = move
        if is_idle(target, move):
            del self.moves[target]
        return True

    def _other(self, op: Op) -> bool:
        changed = self.busy if op.action == "emit" else self.busy.union(self.moves)
        if changed & op.reads or self.busy & op.writes:
            return False
        if op.action == "recall":
            self.moves.pop("data", None)
        self.busy, self.ops = self.busy | op.writes, (*self.ops, op)
        return True


def schedule(ops: Sequence[Op]) -> list[State]:
    """The states of the controller. It starts in the first."""
    scheduler, states = _Scheduler(ops), []
    for start in scheduler.starts:
        check_limit("the number of states in a network", len(scheduler.starts), MAX_STATES)
        states.append(scheduler.state(start))
    _drop_dead_moves(states)
    return states


class _Scheduler:
    def __init__(self, ops: Sequence[Op]) -> None:
        self.joins, self.starts = joins(ops), [_Start((), ops[0])]
        self.numbers = {self.starts[0]: 0}

    def state(self, start: _Start) -> State:
        path = _Path(TRUE)
        for op in start.waiting:
            path.take(op)
        mark = start.op.detail if start.op.action == "mark" and not start.waiting else None
        return State(start.op.line, mark, [*self._follow(start, path, start.op)])

    def _follow(self, start: _Start, path: _Path, op: Op) -> Iterator[Branch]:
        while not self._stops(start, path, op):
            first, path.passed = not path.passed, (*path.passed, op)
            if op.action == "halt":
                status = Move(Value.constant(int(op.detail)), 1)
                moves = {name: move for name, move in path.moves.items() if name in _OUTSIDE}
                yield Branch(path.condition, moves | {"status": status}, (*path.ops, op), None)
                return
            if op.action in ("within", "compare", "switch"):
                sensed = start.sensed if first else ()
                if not (ways := self._ways(path, op, sensed)):
                    break
                tests = path.tests + (len(ways) > 1)
                for condition, following in ways:
                    onward = attrs.evolve(
                        path, condition=condition, moves={**path.moves}, tests=tests
                    )
                    yield from self._follow(start, onward, following)
                return
            if op.writes:
                path.take(op)
            op = op.then[0]
        sensed = ()
        if op.action == "compare" and not path.is_held_up(op):
            sensed = self._plain(path, op.detail[:2])
        then = _Start(path.waiting, op, sensed)
        if then not in self.numbers:
            self.numbers[then] = len(self.starts)
            self.starts.append(then)
        yield Branch(path.condition, path.moves, path.ops, self.numbers[then], sensed)

    def _stops(self, start: _Start, path: _Path, op: Op) -> bool:
        """A line starts with a tick, and so does a failure that must be blamed on another line."""
        if op.action == "mark":
            return bool(path.passed or start.waiting)
        fails = op.action == "call" or (op.action == "halt" and op.detail != Status.HALTED)
        if fails and op.line not in (0, start.op.line):
            return True
        if start.sensed and not path.passed:
            return False
        if path.waiting and (op in self.joins or op.action in ("halt", "switch")):
            return True
        return (
            op in path.passed or len(path.waiting) >= _MOST_WAITING or len(path.passed) > _MOST_OPS
        )

    def _plain(self, path: _Path, values: Sequence[Value]) -> tuple[Value, ...]:
        """The values as they stand in registers before the tick, if they all do."""
        found = [move.source for move in map(path.read, values) if move and move[2:] == (0, "")]
        return tuple(found) if len(found) == len(values) else ()

    def _ways(self, path: _Path, op: Op, sensed: Sequence[Value]) -> list[tuple[Condition, Op]]:
        """Each outcome of a test with its whole condition, or none if the test must wait."""
        if sensed:
            outcomes = [holds := compared(*sensed, op.detail[2]), negated(holds)]
        elif path.is_held_up(op) or op.action == "compare":
            return []
        else:
            value, *bounds = op.detail if op.action == "within" else (op.detail,)
            if (move := path.read(value)) is None or move.shift:
                return []
            spans: Any = [bounds] if bounds else [(k, k) for k in range(len(op.then))]
            outcomes = [within(move.source, a - move.amount, b - move.amount) for a, b in spans]
            outcomes += [negated(outcomes[0])] if bounds else []
        ways = [(both(path.condition, c), way) for c, way in zip(outcomes, op.then, strict=True)]
        ways = [(condition, way) for condition, way in ways if condition]
        boxes = {box for condition, _ in ways for box in condition} - path.condition.keys()
        crowded = path.tests >= _MOST_TESTS or (path.tests and len(boxes) > _MOST_BOXES)
        return [] if crowded and len(ways) > 1 else ways


def _drop_dead_moves(states: Sequence[State]) -> None:
    """Most moves into temporaries are never read, as their readers went to the source."""
    bits: dict[object, int] = defaultdict(lambda: 1 << len(bits))

    def mask(registers: Iterable[object]) -> int:
        return sum({bits[name] for name in registers})

    outside, live = mask(_OUTSIDE), [0] * (len(states) + 1)  # The last is for after the halt.
    before: list[set[int]] = [set() for _ in live]
    effects = []
    for number, state in enumerate(states):
        ways = []
        for _, moves, ops, then, _ in state.branches:
            written = mask([*moves, *(name for op in ops for name in op.writes)])
            pairs = [(bits[name], bits[move.source.register]) for name, move in moves.items()]
            ways.append((-1 if then is None else then, written, pairs))
            before[ways[-1][0]].add(number)
        effects.append((mask(state.looks_at()), ways))
    stale = dict.fromkeys(range(len(states)))
    while stale:
        needed, ways = effects[number := stale.popitem()[0]]
        for then, written, pairs in ways:
            after = live[then] | outside
            needed |= after & ~written
            for target, source in pairs:
                needed |= source if after & target else 0
        if needed != live[number]:
            live[number] = needed
            stale |= dict.fromkeys(before[number])
    for branch in (branch for state in states for branch in state.branches):
        after = live[-1 if branch.then is None else branch.then] | outside
        for name in [name for name in branch.moves if not after & bits[name]]:
            del branch.moves[name]
