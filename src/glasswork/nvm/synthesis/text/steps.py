"""What the text learner searches with: primitives whose constants are fixed, in chains.

A chain starts with a term over a row's columns, and each later step takes the result before it.
Only the few chains that end up in a result are ever made into terms.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, reduce
from typing import Any, NamedTuple

import attrs

from glasswork.nvm.terms.library import VARIABLE_BITS, Library
from glasswork.nvm.terms.operations.editing import APPEND, LITERAL
from glasswork.nvm.terms.operations.forms import IF
from glasswork.nvm.terms.primitive import FAILURES, Primitive
from glasswork.nvm.terms.rows import over
from glasswork.nvm.terms.term import Call, Constant, Term, Variable, call, subterms

Row = tuple[str, ...]
Values = tuple[Any, ...]
"""One result for each row, with None where a step failed."""
LIBRARY = Library()
PART = Variable("part", 1)
"""The argument of a step that is priced alone, or that is the body of a loop."""


@attrs.frozen(eq=False)
class Step:
    """A function of one argument, how it makes a term of its argument's, and its price."""

    apply: Callable[[Any], Any]
    build: Callable[[Term], Term]
    bits: float
    primitive: Primitive | None = None
    constants: tuple[Any, ...] = ()

    def over(self, values: Sequence[Any]) -> Values:
        """The result for each value."""
        results = []
        for value in values:
            try:
                results.append(None if value is None else self.apply(value))
            except FAILURES:
                results.append(None)
        return tuple(results)

    def dearer(self, bits: float) -> "Step":
        """The same step where its context speaks against it, which its price cannot know."""
        return attrs.evolve(self, bits=self.bits + bits)


Chain = tuple[Step, ...]


class Piece(NamedTuple):
    """A chain, the sum of its steps' bits, and its values on the examples."""

    chain: Chain
    bits: float
    values: Values

    @classmethod
    def of(cls, term: Term, bits: float, values: Sequence[Any]) -> "Piece":
        """The piece that starts a chain."""
        primitive = term.primitive if isinstance(term, Call) else None
        return cls((Step(lambda row: row, lambda _: term, bits, primitive),), bits, tuple(values))

    @property
    def term(self) -> Term:
        """What the chain calculates."""
        return term_of(self.chain)

    def then(self, step: Step) -> "Piece":
        """The piece with one more step."""
        return Piece((*self.chain, step), self.bits + step.bits, step.over(self.values))


class Fit(NamedTuple):
    """A term for some outputs, and the bits by which the search ranks it."""

    term: Term
    bits: float


@lru_cache(maxsize=20_000, typed=True)
def step(primitive: Primitive, *constants: Any) -> Step:
    """A primitive with constants for all its parameters but the first."""
    function, others = primitive.function, tuple(map(Constant, constants))

    def build(argument: Term) -> Term:
        return Call(primitive, (argument, *others))

    bits = LIBRARY.bits(build(PART)) - VARIABLE_BITS
    apply = (lambda x: function(x, *constants)) if constants else function
    return Step(apply, build, bits, primitive, constants)


def composed(first: Step, second: Step, *later: Step) -> Step:
    """Several steps as one."""
    rest = composed(second, *later) if later else second
    return Step(
        lambda x: rest.apply(first.apply(x)),
        lambda x: rest.build(first.build(x)),
        first.bits + rest.bits,
    )


def combined(primitive: Primitive, *pieces: Piece) -> Piece:
    """A primitive with a piece for each of its parameters."""
    term = call(primitive, *(piece.term for piece in pieces))
    bits = primitive.bits + sum(piece.bits for piece in pieces)
    return Piece.of(term, bits, over(primitive.function, *(piece.values for piece in pieces)))


def constant(value: Any, bits: float, like: Piece) -> Piece:
    """A piece with one value for all the examples that another has."""
    return Piece.of(Constant(value), bits, [value] * len(like.values))


def reads_other_rows(piece: Piece, but: str | None = None) -> bool:
    """Whether a piece depends on where its row stands, `but` for the primitives of one name."""
    primitives = (each.primitive for each in calls_in(piece.term))
    return any("row" in each.names and each.name != but for each in primitives)


def calls_in(term: Term, *primitives: Primitive) -> list[Call]:
    """The calls of these primitives in a term, outermost first. Without any, all of its calls."""
    calls = (each for each in subterms(term) if isinstance(each, Call))
    return [each for each in calls if not primitives or each.primitive in primitives]


def term_of(chain: Chain) -> Term:
    """What a chain calculates."""
    return reduce(lambda term, each: each.build(term), chain, PART)  # type: ignore[arg-type,return-value]


def bits_of(chain: Chain) -> float:
    """The price of a chain's steps."""
    return sum(each.bits for each in chain)


def literal(text: str) -> Term:
    """The term that is the same text in every row."""
    return call(LITERAL, Constant(text))


def text_of(term: Term) -> str:
    """The inverse of `literal`, and empty for any other term."""
    match term:
        case Call(primitive, (Constant(str(text)),)) if primitive is LITERAL:
            return text
    return ""


def joined(parts: Sequence[Term]) -> Term:
    """The texts of some terms in a row."""
    return reduce(lambda left, right: call(APPEND, left, right), parts or [literal("")])


def parts_of(term: Term) -> list[Term]:
    """The inverse of `joined`."""
    if isinstance(term, Call) and term.primitive is APPEND:
        return [*parts_of(term.arguments[0]), term.arguments[1]]
    return [term]


def branches(term: Term) -> Iterator[tuple[Term | None, Term]]:
    """Each test with what it leads to, and last what is left, without a test."""
    while isinstance(term, Call) and term.primitive is IF:
        test, taken, term = term.arguments
        yield test, taken
    yield None, term
