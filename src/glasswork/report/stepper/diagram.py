"""The layout of a program's state diagram.

States are boxes in a column, with a line for each rule. A rule's arrow leaves from its own line:
to the right if it leads down the column or back to its own state, and to the left if it leads up.
Arrows to one state share a lane, so no label is ever crossed, however many states there are.
"""

import unicodedata
from collections.abc import Mapping, Sequence

import attrs

from glasswork.core.errors import shortened
from glasswork.nvm.rules.program import Program, Rule
from glasswork.nvm.rules.text import condition_text, rule_text

LINE, LETTER = 22, 7.9  # The height of a line, and the width of a letter at the page's size.
_PADDING, _NUMBER, _GAP, _LANE, _TOP, _ENTRY = 8, 38, 22, 11, 34, 7
_LONGEST = 110

Worded = tuple[str, str, int | None]
"""A rule's condition, its actions, and the state that it leads to, or None if it halts."""


@attrs.frozen
class Line:
    """One rule. `y` is its middle."""

    y: int
    condition: str
    actions: str
    halts: bool


@attrs.frozen
class Box:
    """One state."""

    top: int
    height: int
    lines: list[Line]


@attrs.frozen
class Arrow:
    """A rule's `goto`, as an SVG path. States, and the rules of each, count from 1."""

    source: int
    rule: int
    target: int
    path: str


@attrs.frozen
class Diagram:
    """Boxes span from `left` to `right`, and their rules start at `text`."""

    width: int
    height: int
    left: int
    text: int
    right: int
    boxes: list[Box]
    arrows: list[Arrow]


def rules_of(program: Program) -> list[list[Worded]]:
    """A program's states in words."""

    def worded(rule: Rule) -> Worded:
        condition = condition_text(rule.test) if rule.test else ""
        return condition, rule_text(program.machine, rule), None if rule.halt else rule.goto

    return [[*map(worded, state)] for state in program.states]


def lay_out(states: Sequence[Sequence[Worded]]) -> Diagram:
    """Place the states and route the arrows."""
    boxes, top = [], _TOP
    for state in states:
        first = top + _ENTRY + _PADDING + LINE // 2
        lines = [_line(rule, k, first + k * LINE) for k, rule in enumerate(state)]
        boxes.append(Box(top, _ENTRY + 2 * _PADDING + LINE * len(state), lines))
        top += boxes[-1].height + _GAP
    jumps = [
        (source, goto, line.y, number)
        for source, (state, box) in enumerate(zip(states, boxes, strict=True))
        for number, ((_, _, goto), line) in enumerate(zip(state, box.lines, strict=True), start=1)
        if goto is not None
    ]
    entries = [box.top + _ENTRY + 3 for box in boxes]
    ups = _lanes([jump for jump in jumps if jump[1] < jump[0]], entries)
    downs = _lanes([jump for jump in jumps if jump[1] >= jump[0]], entries)
    letters = max(_width(f"{line.condition} {line.actions}") for box in boxes for line in box.lines)
    left = _margin(ups)
    right = left + _NUMBER + round(LETTER * letters) + 4 * _PADDING
    arrows = []
    for source, target, y, number in jumps:
        side, lanes, sign = (left, ups, -1) if target < source else (right, downs, 1)
        path = _path(side, sign, lanes[target], y, entries[target])
        arrows.append(Arrow(source + 1, number, target + 1, path))
    return Diagram(right + _margin(downs), top, left, left + _NUMBER, right, boxes, arrows)


def _line(rule: Worded, place: int, y: int) -> Line:
    test, actions, goto = rule
    condition = f"{'elif' if place else 'if'} {test}:" if test else "else:" * bool(place)
    return Line(y, shortened(condition, _LONGEST), shortened(actions, _LONGEST), goto is None)


def _lanes(jumps: list[tuple[int, int, int, int]], entries: list[int]) -> dict[int, int]:
    """A lane for each target, such that spans which overlap differ. Short spans lie innermost."""
    spans: dict[int, tuple[int, int]] = {}
    for _, target, y, _ in jumps:
        low, high = spans.get(target, (entries[target], entries[target]))
        spans[target] = min(low, y), max(high, y)
    lanes: dict[int, int] = {}
    for target, (low, high) in sorted(spans.items(), key=lambda item: item[1][1] - item[1][0]):
        taken = {
            lanes[other] for other in lanes if spans[other][0] <= high and low <= spans[other][1]
        }
        lanes[target] = min(set(range(len(taken) + 1)) - taken)
    return lanes


def _path(side: int, sign: int, lane: int, start: int, end: int) -> str:
    """Out from a box's side, along a lane and in again, with rounded corners."""
    x, dx, dy = side + sign * (_LANE * lane + 24), 6 * sign, 6 if end > start else -6
    return (
        f"M{side} {start}H{x - dx}q{dx} 0 {dx} {dy}V{end - dy}q0 {dy} {-dx} {dy}H{side + 2 * sign}"
    )


def _margin(lanes: Mapping[int, int]) -> int:
    return _LANE * max(lanes.values()) + 30 if lanes else 4


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)
