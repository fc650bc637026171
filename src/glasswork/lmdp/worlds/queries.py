"""Sets of goal states, and queries that join them with `and`, `or`, `not` and brackets."""

import re

import attrs
import numpy as np

from glasswork.core.errors import InputError, check_limit, printable, quote
from glasswork.lmdp.numerics.arrays import Mask
from glasswork.lmdp.worlds.states import Name, States

_OPERATOR = re.compile(r'("[^"]*"|[()]|(?<![^\s()])(?:and|or|not)(?![^\s()]))', re.IGNORECASE)
_MAX_NESTING = 100


@attrs.frozen(eq=False)
class Region:
    """A set of states. Combine regions with `&`, `|` and `~`; iterate to get their names.

    Examples:
        >>> world = lmdp.maze("AB.B#")
        >>> list(world.where("A or B") & ~world.where("1,0"))
        ['0,0', '3,0']
    """

    states: States = attrs.field(repr=False)
    mask: Mask = attrs.field(repr=False)
    label: str

    def __str__(self) -> str:
        return f"<Region of {len(self):,} states: {printable(self.label)}>"

    def __len__(self) -> int:
        return int(self.mask.sum())

    def __iter__(self) -> "map[Name]":
        return map(self.states.name, np.flatnonzero(self.mask).tolist())

    def __and__(self, other: "Region") -> "Region":
        return Region(self.states, self.mask & other.mask, f"({self.label} and {other.label})")

    def __or__(self, other: "Region") -> "Region":
        return Region(self.states, self.mask | other.mask, f"({self.label} or {other.label})")

    def __invert__(self) -> "Region":
        return Region(self.states, ~self.mask, f"not ({self.label})")


def select(states: States, query: str) -> Region:
    """The states that satisfy a query. A state's exact name is never read as a query."""
    if states.find(query) is not None:
        return Region(states, States._matching(states, query), query)
    return Region(states, _Parser(states, query).whole(), query)


class _Parser:
    """Recursive descent, in which `not` binds tightest and `or` loosest."""

    def __init__(self, states: States, query: str) -> None:
        self.states, self.query = states, query
        self.tokens = [token.strip() for token in _OPERATOR.split(query) if token.strip()][::-1]

    def whole(self) -> Mask:
        mask = self.either(0)
        if self.tokens:
            raise self.error(f"{quote(self.tokens[-1])} is out of place")
        return mask

    def either(self, depth: int) -> Mask:
        mask = self.both(depth)
        while self.take("or"):
            mask = mask | self.both(depth)
        return mask

    def both(self, depth: int) -> Mask:
        mask = self.single(depth)
        while self.take("and"):
            mask = mask & self.single(depth)
        return mask

    def single(self, depth: int) -> Mask:
        check_limit("the nesting of the query", depth, _MAX_NESTING)
        if self.take("not"):
            return ~self.single(depth + 1)
        if self.take("("):
            mask = self.either(depth + 1)
            if not self.take(")"):
                raise self.error("a bracket is never closed")
            return mask
        if not self.tokens or self.tokens[-1].lower() in ("and", "or", ")"):
            raise self.error("a state or a condition is missing")
        return self.states._matching(self.tokens.pop().strip('"'))

    def take(self, word: str) -> bool:
        if found := bool(self.tokens) and self.tokens[-1].lower() == word:
            self.tokens.pop()
        return found

    def error(self, cause: str) -> InputError:
        return InputError(f"cannot read the goal {quote(self.query)}: {cause}")
