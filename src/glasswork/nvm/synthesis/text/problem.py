"""What the text learner is given: sources to draw on, outputs, and rows that have none yet."""

from collections.abc import Sequence
from math import log2
from typing import Literal, NamedTuple, Self

import attrs

from glasswork.nvm.synthesis.text.steps import Piece, Row
from glasswork.nvm.terms.rows import Rows
from glasswork.nvm.terms.term import Term, Variable

Role = Literal["text", "cell", "number"]


class Source(NamedTuple):
    """A column, or a term that its owner can work out, such as a lookup or a running total.

    A "text" is cut into regions, a "cell" is only taken whole or read, and a "number" is one.
    """

    term: Term
    bits: float
    role: Role = "text"


@attrs.frozen
class Problem:
    """`examples` and `unlabelled` give the values of every source."""

    sources: Sequence[Source]
    examples: Rows
    outputs: Sequence[str]
    unlabelled: Rows

    @classmethod
    def of(
        cls,
        names: Sequence[str],
        rows: Sequence[Row],
        outputs: Sequence[str],
        unlabelled: Sequence[Row] = (),
    ) -> Self:
        """The problem of rows that are plain columns of text."""
        columns = [*map(Variable, names)]

        def given(rows: Sequence[Row]) -> Rows:
            return Rows({v: [row[k] for row in rows] for k, v in enumerate(columns)}, len(rows))

        sources = [Source(column, log2(len(columns))) for column in columns]
        return cls(sources, given(rows), outputs, given(unlabelled))

    def select(self, chosen: Sequence[int]) -> Self:
        """The same problem with some of its examples."""
        outputs = [self.outputs[k] for k in chosen]
        return attrs.evolve(self, examples=self.examples.select(chosen), outputs=outputs)

    def pieces(self, *roles: Role) -> list[Piece]:
        """The sources that have these roles."""
        chosen = (each for each in self.sources if each.role in roles)
        return [Piece.of(term, bits, self.examples.values(term)) for term, bits, _ in chosen]

    def texts(self, rows: Rows) -> list[Row]:
        """The sources that are text, row by row."""
        columns = (rows.values(each.term) for each in self.sources if each.role == "text")
        return [tuple(text or "" for text in row) for row in zip(*columns, strict=True)]
