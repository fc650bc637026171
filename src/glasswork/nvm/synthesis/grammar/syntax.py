"""Shapes with priorities, and the shift-reduce parser that they define.

`Syntax.parse` is a faster form of `parse` in the language's library, which programs call.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from glasswork.nvm.examples.pairs import Word

SLOT = ""
"""The item that stands for a value in a shape. No word is empty."""

ADJACENT = (SLOT, SLOT)

Rule = tuple[Word, int]
"""What needs a meaning: the items of a shape, and which of its results."""


class Shape(NamedTuple):
    """Words and slots, which the parser replaces by the first `kept` and by `results` values."""

    items: Word
    results: int = 1
    kept: int = 0

    @property
    def rules(self) -> list[Rule]:
        return [(self.items, k) for k in range(self.results)]

    @property
    def is_open(self) -> bool:
        """Whether a neighbouring shape can compete for one of its values."""
        return self.items[-1] == SLOT or (self.items[0] == SLOT and self.items[1] != SLOT)

    def bits(self, vocabulary: int) -> float:
        """The description length of the shape and its priority."""
        words = len(self.items) - self.items.count(SLOT)
        unusual = 2 * (self.results != 1) + 2 * self.kept + 4 * (self.items == ADJACENT)
        return 1.5 * len(self.items) + words * math.log2(vocabulary) + self.is_open + unusual


class Priority(NamedTuple):
    """A higher level binds tighter. Within a level, shapes group to the left unless `right`."""

    level: float = 0
    right: bool = False


class Parse(NamedTuple):
    """An input as straight-line code, in which step k computes value k from earlier ones.

    `rest` is what remains on the stack, and `outputs` are the values there. `contested` are the
    shapes whose priority made a difference.
    """

    steps: list[tuple[Rule, list[int]]]
    rest: Word
    outputs: list[int]
    contested: list[Shape]


class Syntax:
    """A set of shapes. A shape of one word and one result is an entry of the lexicon.

    Args:
        shapes: The priority of each shape.

    Examples:
        >>> syntax = Syntax({Shape(("1",)): Priority(), Shape((SLOT, "+", SLOT)): Priority()})
        >>> [arguments for _, arguments in syntax.parse(("1", "+", "1")).steps]
        [[], [], [0, 1]]
    """

    def __init__(self, shapes: Mapping[Shape, Priority]) -> None:
        self.shapes = shapes
        self.words = {item for shape in shapes for item in shape.items}
        self._ending: dict[str, list[tuple[list[str], Shape]]] = {}
        self._claims: dict[str, Shape] = {}  # The shape that takes the value before a word.
        for shape in sorted(shapes, key=lambda shape: -len(shape.items)):
            self._ending.setdefault(shape.items[-1], []).append((list(shape.items), shape))
        for shape in sorted((s for s in shapes if s.is_open), key=lambda s: shapes[s].level):
            if shape.items[0] == SLOT and shape.items[1] != SLOT:
                self._claims[shape.items[1]] = shape
        if Shape(ADJACENT) in shapes:
            self._claims = {s.items[0]: Shape(ADJACENT) for s in shapes} | self._claims

    def parse(self, words: Word, stacks: set[Word] | None = None) -> Parse:
        """Shift each word, and replace the longest shape on top of the stack while any fits.

        A shape that ends in a slot waits if the next word belongs to one that binds tighter.
        `stacks` collects every state of the stack.
        """
        stack: list[str] = []
        values: list[int] = []
        steps: list[tuple[Rule, list[int]]] = []
        contested: list[Shape] = []
        for position, word in enumerate(words, start=1):
            stack.append(word)
            while stack:
                if stacks is not None:
                    stacks.add(tuple(stack))
                for items, shape in self._ending.get(stack[-1], ()):  # noqa: B007
                    if stack[-len(items) :] == items:
                        break
                else:
                    break
                last = items[-1] != SLOT or position == len(words)
                if not last and (rival := self._claims.get(words[position])):
                    contested += shape, rival
                    (level, right), other = self.shapes[shape], self.shapes[rival].level
                    if other > level or (other == level and right):
                        break
                first = len(values) - items.count(SLOT)
                arguments, values[first:] = values[first:], []
                stack[len(stack) - len(items) + shape.kept :] = [SLOT] * shape.results
                for result in range(shape.results):
                    values.append(len(steps))
                    steps.append(((shape.items, result), arguments))
        return Parse(steps, tuple(stack), values, contested)

    def adding(self, shapes: Iterable[Shape], loose: bool = False) -> "Syntax":
        """With more shapes. An infix one binds loosest, and any other tightest unless `loose`."""
        levels = [priority.level for shape, priority in self.shapes.items() if shape.is_open]
        added = {}
        for shape in shapes:
            infix = shape.items[0] == SLOT == shape.items[-1] and shape.items != ADJACENT
            level = min([0, *levels]) if infix else max([1, *levels])
            level = min([0, *levels]) - 1 if loose and not infix and any(shape.items) else level
            added[shape] = Priority(level if shape.is_open else 0)
        return Syntax({**self.shapes, **added})

    def moving(self, shape: Shape) -> Iterator["Syntax"]:
        """With a shape in each other place: on a level, between two, or beyond them all."""
        levels = sorted({p.level for s, p in self.shapes.items() if s.is_open and s != shape})
        edges = [min(levels, default=0) - 2, *levels, max(levels, default=0) + 2]
        places = levels + [(edges[k] + edges[k + 1]) / 2 for k in range(len(edges) - 1)]
        for right in (False, True) if shape.items[0] == SLOT == shape.items[-1] else (False,):
            for level in places:
                if Priority(level, right) != self.shapes[shape]:
                    yield Syntax({**self.shapes, shape: Priority(level, right)})

    def ranked(self) -> dict[Shape, Priority]:
        """The priorities, with the levels of open shapes numbered from 1 and the others 0."""
        levels = sorted({p.level for shape, p in self.shapes.items() if shape.is_open})
        return {
            shape: Priority(levels.index(level) + 1 if shape.is_open else 0, right)
            for shape, (level, right) in self.shapes.items()
        }
