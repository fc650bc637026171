"""Examples read as numbers under one notation, and the layouts that an output may have."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, reduce
from itertools import product, starmap
from typing import Any, NamedTuple

from glasswork.nvm.examples.pairs import Pair, Word
from glasswork.nvm.synthesis.arithmetic.notation import Notation
from glasswork.nvm.synthesis.enumeration.cells import LARGEST
from glasswork.nvm.terms.evaluation import FAILED
from glasswork.nvm.terms.task import Task

NAMES, MODULUS = "abc", "m"
_PROBES, _FEWEST, _MOST_OPERATORS = 96, 4, 8


class Row(NamedTuple):
    """An example: the numbers and other symbols of its input, and its output as a number."""

    numbers: list[int]
    lengths: list[int]
    marks: Word
    length: int
    value: int
    width: int


class Formula(NamedTuple):
    """A term as `text` for long numbers, and as a `function` of Python's."""

    text: str
    bits: float
    function: Callable[..., Any]


class Layout(NamedTuple):
    """The width that an output is filled to with zeros, or with `wrap` is also cut to."""

    text: str
    bits: float
    width: Callable[[Row], int]
    wrap: bool = False


_LENGTHS = (
    Layout("max(len(run) for run in runs)", 3, lambda row: max(row.lengths)),
    Layout("len(runs[0])", 4, lambda row: row.lengths[0]),
    Layout("len(x)", 4, lambda row: row.length),
    Layout("sum(len(run) for run in runs)", 4, lambda row: sum(row.lengths)),
    Layout("len(runs[-1])", 5, lambda row: row.lengths[-1]),
)
_CHANGES: dict[str, Callable[[int], int]] = {
    "{} + 1": lambda n: n + 1,
    "{} - 1": lambda n: n - 1,
    "2 * {}": lambda n: 2 * n,
    "{} // 2": lambda n: n // 2,
    "({} + 1) // 2": lambda n: (n + 1) // 2,
}


def _changed(length: Layout, change: str) -> Layout:
    def width(row: Row) -> int:
        return _CHANGES[change](length.width(row))

    return Layout(change.format(length.text), length.bits + 2, width)


_WIDTHS = (
    *(Layout("1", 1, lambda _: 1), Layout("0", 4, lambda _: 0), *_LENGTHS),
    *starmap(_changed, product(_LENGTHS, _CHANGES)),
)


class Problem:
    """The examples under a notation for the inputs and one for the outputs.

    Args:
        pairs: The examples, shortest input first.
        reads: The notation of the inputs.
        writes: The notation of the outputs.
        ending: Symbols that close every output, and are no part of its number.
        errors: How many examples may be wrong.

    Attributes:
        sign: The symbol that some outputs start with, which marks them as negative.
        names: Those of an input's numbers. If their count varies, they are those of one step of a
            loop over them: the result so far, and the next number.
        probes: For each operator, some examples to search on. An operator is the symbols
            between the numbers, or None if those make no difference.
    """

    def __init__(
        self, pairs: Sequence[Pair], reads: Notation, writes: Notation, ending: Word, errors: int
    ) -> None:
        self.pairs, self.reads, self.writes = pairs, reads, writes
        self.ending, self.errors, self.base = ending, errors, len(writes.numerals)
        starts = Counter(s for _, wanted in pairs for s in writes.marks(wanted[:1]))
        self.sign = starts.most_common(1)[0][0] if starts else None
        spread = pairs[:: -max(len(pairs) // _PROBES, 1)]
        self._some = [row for pair in spread if (row := self._row(pair))]
        self.readable = len(spread) - len(self._some) <= errors and bool(self._some)
        counts = {len(row.numbers) for row in self._some}
        self.count = min(counts) if len(counts) == 1 and min(counts) <= len(NAMES) else None
        self.names = tuple(NAMES[: self.count]) if self.count else ("result", "number")
        operators = sorted({row.marks for row in self._some})
        self.probes: dict[Word | None, list[Row]] = {None: self._some}
        if self.count and 1 < len(operators) <= _MOST_OPERATORS:
            self.probes = {
                marks: [row for row in self._some if row.marks == marks] for marks in operators
            }

    @cached_property
    def rows(self) -> list[Row | None]:
        """Every example, or None where it is not in these notations."""
        return list(map(self._row, self.pairs))

    def layouts(self) -> Iterator[Layout]:
        """The layouts to try: a constant width, or one of the input's lengths, perhaps changed."""
        size = Counter(row.width for row in self._some).most_common(1)[0][0]
        widths = (*_WIDTHS, Layout(str(size), 7, lambda row: size))
        yield from widths
        yield from (layout._replace(bits=layout.bits + 2, wrap=True) for layout in widths)

    def tasks(self, rows: Sequence[Row]) -> Iterator[Task]:
        """The examples as whole numbers, and then by their last digits if that can help.

        The last digits of sums and products depend only on those of their terms. So the second
        task serves outputs that wrap round, and numbers that are too large for the search.
        """
        rows = [row for row in rows if len(row.numbers) == len(self.names)]
        small = [row for row in rows if max(abs(row.value), *row.numbers) <= LARGEST]
        if enough := len(small) >= max(min(len(rows), _FEWEST), 1):
            inputs = [tuple(row.numbers) for row in small]
            yield Task.of(self.names, inputs, [row.value for row in small])
        layouts = (layout for layout in self.layouts() if layout.wrap)
        wraps = any(sum(w.width(r) != r.width for r in rows) <= self.errors for w in layouts)
        if rows and (wraps or not enough):
            places = int(math.log(LARGEST, self.base) / 2)
            moduli = [self.base ** min(row.width, places) for row in rows]
            both = [*zip(rows, moduli, strict=True)]
            inputs = [(*(number % m for number in row.numbers), m) for row, m in both]
            yield Task.of((*self.names, MODULUS), inputs, [row.value % m for row, m in both])

    def is_right(self, formula: Formula, layout: Layout, row: Row) -> bool:
        """Whether a term in a layout gives exactly an example's output."""
        if self.count not in (None, len(row.numbers)):
            return False
        function, width = formula.function, layout.width(row)
        value = function(*row.numbers) if self.count else reduce(function, row.numbers)
        if value is FAILED:
            return False
        if layout.wrap:
            return row.width == width and value % self.base**width == row.value
        padded = row.width == 0 or abs(value) < self.base ** (row.width - 1)
        return value == row.value and (row.width == width if padded else row.width >= width)

    def _row(self, pair: Pair) -> Row | None:
        given, wanted = pair
        negative = wanted[:1] == (self.sign,)
        end = len(wanted) - len(self.ending)
        runs, digits = self.reads.runs(given), wanted[negative:end]
        if not runs or wanted[end:] != self.ending or self.writes.marks(digits):
            return None
        value = self.writes.value(digits)
        if negative and not value:
            return None
        numbers, lengths = list(map(self.reads.value, runs)), list(map(len, runs))
        marks = self.reads.marks(given)
        return Row(numbers, lengths, marks, len(given), -value if negative else value, len(digits))
