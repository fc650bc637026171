"""A trained controller's weights, and the decision trees that they amount to."""

from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from typing import NamedTuple, Self

import attrs
import numpy as np
from numpy.typing import NDArray

from glasswork.core.errors import quote
from glasswork.nvm.machine.symbols import BLANK, rank
from glasswork.nvm.reinforce.finite import design as d
from glasswork.nvm.reinforce.finite.design import Design, Floats, Ints
from glasswork.nvm.terms.library import VARIABLE_BITS, Library

Mask = NDArray[np.bool_]


class Test(NamedTuple):
    """A question that the hidden units answer: `layer` against a layer, a symbol or the blank."""

    layer: str
    relation: str  # "blank", "is" a named symbol, or "==", "<" or ">" another layer
    other: str = ""

    @property
    def layers(self) -> tuple[str, ...]:
        """The one or two layers that it looks at."""
        return (self.layer,) if self.relation in ("blank", "is") else (self.layer, self.other)

    def holds(self, held: Mapping[str, str]) -> bool:
        """The answer, given what the layers hold."""
        left = held[self.layer]
        if len(self.layers) == 1:
            return left == self.other
        right = held[self.other]
        if self.relation == "==" or BLANK in (left, right):
            return self.relation == "==" and left == right
        below = rank(left, "numeric") < rank(right, "numeric")
        return left != right and below == (self.relation == "<")

    def __str__(self) -> str:
        other = {"blank": "blank", "is": quote(self.other)}.get(self.relation, self.other)
        return f"{self.layer} {'==' if len(self.layers) == 1 else self.relation} {other}"


class Fork(NamedTuple):
    """A branch of a decision tree, whose leaves are rows of logits."""

    test: Test
    then: "Fork | int"
    otherwise: "Fork | int"


@cache
def tests(design: Design) -> dict[Test, Mask]:
    """The situations of one state in which each test holds, the plainest test first."""
    s, a, t, m = np.indices(design.situations[1:]).reshape(4, -1)
    blank, found = s == d.IS_BLANK, {}
    found[Test("s", "blank")] = blank
    if design.register in ("equality", "order"):
        found[Test("s", "==", "a")] = np.where(blank, a == d.IS_BLANK, a == d.EQUAL)
        found[Test("a", "blank")] = a == d.IS_BLANK
    if design.register == "order":
        found[Test("s", ">", "a")] = ~blank & (a == d.ABOVE)
        found[Test("s", "<", "a")] = ~blank & (a == d.BELOW)
    if design.second:
        found[Test("t", "blank")] = t == d.IS_BLANK
    if design.second == "reader":
        found[Test("s", "==", "t")] = np.where(blank, t == d.IS_BLANK, t == d.SAME)
    if design.memory:
        found[Test("m", "blank")] = m == d.IS_BLANK
    for kind, symbol in enumerate(design.named if design.symbols else (), d.FIRST_NAMED):
        found[Test("s", "is", symbol)] = s == kind
    return found


@attrs.frozen(eq=False, slots=False)
class Policy:
    """The read-out weights of the hidden units, of which many share one row.

    Attributes:
        design: The machine.
        logits: The (rows, gates) weights.
        rows: For each state, the row of each of its situations.
    """

    design: Design
    logits: Floats
    rows: Ints

    @cached_property
    def choices(self) -> Ints:
        """For each row, the open gate of each group."""
        return self.design.greedy(self.logits)

    @property
    def table(self) -> Ints:
        """For each situation, the open gate of each group."""
        return self.choices[self.rows.ravel()]

    @cached_property
    def trees(self) -> dict[int, Fork | int]:
        """For each state that can be reached, what it does in every situation."""
        everything, trees, queue = np.ones(self.rows.shape[1], bool), {}, [0]
        for state in queue:
            trees[state] = self._tree(self.rows[state], everything)
            going = [row for row in leaves(trees[state]) if not self.choices[row, d.HALT]]
            queue += [
                k for k in dict.fromkeys(self.choices[going, d.GOTO].tolist()) if k not in queue
            ]
        return trees

    @cached_property
    def tested(self) -> list[Test]:
        """The tests of all its trees."""
        return [test for tree in self.trees.values() for test in _forks(tree)]

    @cached_property
    def rules(self) -> list[dict[int, int]]:
        """The gates that are `opened` at each leaf of its trees."""
        return [self.opened(k, row) for k, tree in self.trees.items() for row in leaves(tree)]

    @property
    def constants(self) -> list[str]:
        """The symbols that its rules emit without having read them."""
        places = (rule.get(d.EMIT, d.SILENT) - d.FIRST_CONSTANT for rule in self.rules)
        return [self.design.named[place] for place in places if place >= 0]

    @cached_property
    def layers(self) -> set[str]:
        """Which of `s`, `a`, `t` and `m` can make a difference to the output."""
        used = {layer for test in self.tested for layer in test.layers}
        used |= {d.SOURCES.get(rule.get(d.EMIT, d.SILENT), "s") for rule in self.rules}
        return used | {"a"} if "m" in used else used

    @property
    def ranks(self) -> bool:
        """Whether the order of the symbols matters to it."""
        return any(test.relation in ("<", ">") for test in self.tested)

    @property
    def parts(self) -> list[str]:
        """The parts of the machine that it uses, in words."""
        named = any(test.relation == "is" for test in self.tested)
        compared = any(test.layers == ("s", "a") for test in self.tested)
        reads = any(test.layers == ("s", "t") for test in self.tested)
        reads |= any(rule.get(d.EMIT) == d.FROM_T for rule in self.rules)
        parts = {
            "a tape": True,
            f"{len(self.trees)} states": len(self.trees) > 1,
            "weights for each symbol": named,
            "constants": self.constants,
            "a register": "a" in self.layers,
            f"a test of {'order' if self.ranks else 'equality'}": compared,
            "a second head" if reads else "a counter": "t" in self.layers,
            "a memory": "m" in self.layers,
            "a stack, to work from the end": self.design.backwards,
        }
        return [part for part, used in parts.items() if used]

    @cached_property
    def bits(self) -> float:
        """The library's price of its states and rules, with each name or operation as a variable.

        A test is a relation and its two sides, and a gate is a layer and what goes into it.
        Working backwards is two reversals.
        """
        gotos = [rule[d.GOTO] for rule in self.rules if d.GOTO in rule]
        values = [test.other or None for test in self.tested if len(test.layers) == 1]
        values += self.constants
        names = 3 * len(self.tested) + 2 * sum(map(len, self.rules)) - len(values) - len(gotos)
        names += 2 * self.design.backwards
        library = Library().with_alphabet(self.design.named)
        constants = [*self.trees, *gotos, *values]
        return VARIABLE_BITS * names + sum(map(library.constant_bits, constants))

    def opened(self, state: int, row: int) -> dict[int, int]:
        """The gates of a row that have any effect in this state, by their group."""
        gates = self.choices[row].tolist()
        groups = (d.EMIT, d.HALT) if gates[d.HALT] else d.GROUPS
        return {
            group: gates[group] for group in groups if gates[group] != state * (group == d.GOTO)
        }

    def generalised(self, met: Mask) -> Self:
        """Give each situation that was not `met` the weights of the nearest ones that were."""
        rows = self.rows.copy()

        def fill(tree: Fork | int, state: int, within: Mask) -> None:
            if isinstance(tree, Fork):
                holds = tests(self.design)[tree.test]
                fill(tree.then, state, within & holds)
                fill(tree.otherwise, state, within & ~holds)
            else:
                rows[state, within] = tree

        for state, seen in enumerate(met.reshape(rows.shape)):
            tree = self._tree(rows[state], seen) if seen.any() else int(rows[state, 0])
            fill(tree, state, np.ones_like(seen))
        used, places = np.unique(rows, return_inverse=True)
        return attrs.evolve(self, logits=self.logits[used], rows=places.reshape(rows.shape))

    def renumbered(self) -> Self:
        """Only the states that can be reached, in the order in which they are."""
        order, gotos = [*self.trees], self.design.gates(d.GOTO)
        before, going, after = np.split(self.logits, [gotos.start, gotos.stop], axis=1)
        design, logits = (
            attrs.evolve(self.design, states=len(order)),
            [before, going[:, order], after],
        )
        return type(self)(design, np.hstack(logits), self.rows[order])

    @cached_property
    def _behaviours(self) -> Ints:
        """A number for each row, which is the same for rows that act alike."""
        acting = self.choices.copy()
        acting[np.ix_(acting[:, d.HALT] == 1, [d.MOVE, d.GOTO, d.LOAD, d.MOVE_SECOND, d.STORE])] = 0
        return np.ravel_multi_index(tuple(acting.T), np.diff(self.design.starts))

    def _tree(self, rows: Ints, within: Mask) -> Fork | int:
        """Each fork is the test that leaves the fewest behaviours on its two sides."""
        behaviours = self._behaviours[rows]

        def count(mask: Mask) -> int:
            return len(set(behaviours[mask].tolist()))

        if count(within) == 1:
            return int(rows[within][0])
        sides = {
            test: (within & holds, within & ~holds) for test, holds in tests(self.design).items()
        }
        parting = (test for test, (yes, no) in sides.items() if yes.any() and no.any())
        best = min(parting, key=lambda test: sum(map(count, sides[test])))
        return Fork(best, *(self._tree(rows, side) for side in sides[best]))


def leaves(tree: Fork | int) -> list[int]:
    """The rows of a tree."""
    return [*leaves(tree.then), *leaves(tree.otherwise)] if isinstance(tree, Fork) else [tree]


def paths(tree: Fork | int) -> list[tuple[tuple[tuple[Test, bool], ...], int]]:
    """The rows of a tree, each after the tests that lead to it and their answers."""
    if not isinstance(tree, Fork):
        return [((), tree)]
    sides = ((True, tree.then), (False, tree.otherwise))
    return [(((tree.test, way), *path), row) for way, side in sides for path, row in paths(side)]


def _forks(tree: Fork | int) -> Iterator[Test]:
    if isinstance(tree, Fork):
        yield from (tree.test, *_forks(tree.then), *_forks(tree.otherwise))
