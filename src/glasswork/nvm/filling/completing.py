"""From a column to the texts of its empty cells, and to the report and the run that say how."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import islice
from numbers import Integral, Real
from os import PathLike
from typing import Any

import attrs

from glasswork.core.errors import InputError, quote
from glasswork.core.files import AnyPath
from glasswork.core.progress import Progress, silent
from glasswork.core.results import Result, Summary
from glasswork.core.runs import Run
from glasswork.core.tables import Source
from glasswork.nvm.examples.pairs import Examples
from glasswork.nvm.examples.style import Style
from glasswork.nvm.filling.column import Column
from glasswork.nvm.filling.doubts import Outcome, outcome_of
from glasswork.nvm.filling.failures import EXCUSED
from glasswork.nvm.filling.function import Function, place_of
from glasswork.nvm.filling.learning import Learned, learn
from glasswork.nvm.filling.lookups import LookupTable, lookup_tables
from glasswork.nvm.filling.report import Remark, Report
from glasswork.nvm.filling.saved import MOST_STORED, FilledModel
from glasswork.nvm.filling.sql import query
from glasswork.nvm.filling.using import saved_function
from glasswork.nvm.filling.values import is_plain_number
from glasswork.nvm.language.program import PythonProgram
from glasswork.nvm.results.checking import Check, Miss
from glasswork.nvm.results.evidence import Verdict
from glasswork.nvm.results.program_model import ProgramModel
from glasswork.nvm.terms.term import Variable

Ask = Callable[[Remark], str]
"""Gives the right text for a row, or empty text to stop."""
_MOST_TRACED_ROWS = 100


@attrs.frozen
class Options:
    """Those of `nvm.fill`."""

    guess: bool = False
    lookup: Sequence[Source] = ()
    using: AnyPath | None = None
    errors: int = 0
    time_limit: float = 60

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.errors, Integral) or self.errors < 0:
            raise InputError(f"errors must be a whole number from 0 up, not {quote(self.errors)}")
        if not (isinstance(self.time_limit, Real) and self.time_limit >= 0):
            raise InputError(f"the time limit must be in seconds, not {quote(self.time_limit)}")
        if not isinstance(self.using, str | PathLike | None):
            raise InputError("using must be the path of a saved run or of a Python file")


@attrs.frozen(slots=False, repr=False)
class Filling(Result):
    """A column with its function, if one fits. Saving it saves a `FilledModel`.

    Attributes:
        answers: The cells that were typed in answer to questions.
        file: Where the copy goes.
        attachments: Files for the run folder.
    """

    column: Column
    options: Options
    learned: Learned
    outcome: Outcome
    answers: Mapping[int, str] = attrs.Factory(dict)
    file: str | None = None
    attachments: Mapping[str, bytes] = attrs.Factory(dict)

    @cached_property
    def texts(self) -> dict[int, str]:
        """What the function writes into each cell."""
        texts, doubts = self.outcome
        return texts if self.options.guess else {k: t for k, t in texts.items() if k not in doubts}

    @cached_property
    def report(self) -> Report:
        """What became of each row."""
        (function, suspects, cut), lines = self.learned, self.column.table.lines
        report = Report(self.column.title, suspects=[lines[k] for k in suspects], cut=cut)
        if function is None or function.evidence.weakness:
            report = attrs.evolve(report, obstacle=_obstacle(self.column))
        if function is None:
            return report
        doubted = sorted(self.outcome.doubts)
        left = self._remarks([k for k in doubted if k not in self.texts])
        return attrs.evolve(
            report,
            source=function.source(whole=False),
            file=self.file,
            filled=len(self.texts) + len(self.answers),
            empty=len(left),
            failed=sum(each.why not in EXCUSED for each in left),
            rows=self._remarks([*islice(self.texts, MOST_STORED)]),
            left_empty=left,
            doubts=self._remarks([k for k in doubted if k in self.texts]),
            to_type=[lines[k] for k in self.outcome.to_type()],
            weakness=function.evidence.weakness,
        )

    @cached_property
    def model(self) -> FilledModel:
        """The function as a program. It holds nothing of the columns that it does not read."""
        function, column, report = self._to_save(), self.column, self.report
        try:
            if column.totals and len(function.own.cells) < len(function.own.inputs):
                raise InputError("other rows have no spelling in SQL where some rows are totals")
            rows = function.rows(column, [*column.typed, *self.texts])
            results = rows.values(function.term)
            having = rows.select([k for k, result in enumerate(results) if result is not None])
            sql = {"query": query(function, having, column.title)}
        except InputError as error:
            sql = {"refusal": str(error)}
        reason = report.weakness or (
            "some rows are in doubt" if report.to_type else "no row is in doubt"
        )
        examples, checked = self._examples(function)
        model = ProgramModel(
            PythonProgram(function.source()),
            "written" if function.text else "text",
            examples,
            checked,
            settings={"errors": self.options.errors, "guess": self.options.guess},
            verdict=Verdict(report.trust, [reason]),
        )
        first = {name: getattr(report, name)[:MOST_STORED] for name in ("left_empty", "doubts")}
        fills = None if function.text else function
        return FilledModel.of(model, report=attrs.evolve(report, **first), fills=fills, sql=sql)

    def summary(self) -> Summary:
        return self.report.summary()

    def fields(self) -> dict[str, Any]:
        function = self.learned.function
        program = function and function.source()
        return self.report.fields() | {
            "fits": bool(function),
            "program": program,
            "learner": "text",
        }

    def to_run(self) -> Run:
        run = self.model.to_run()
        return attrs.evolve(run, attachments={**run.attachments, **self.attachments})

    def _remarks(self, rows: Sequence[int]) -> list[Remark]:
        function, column, doubts = self.learned.function, self.column, self.outcome.doubts
        titles = function.own.titles if function else ()
        cells = [column.cells(place_of(column, title), "shown", rows) for title in titles]
        return [
            Remark(
                column.table.lines[k],
                given,
                self.texts.get(k),
                doubts[k].why if k in doubts else "",
            )
            for k, *given in zip(rows, *cells, strict=True)
        ]

    def _to_save(self) -> Function:
        """A rival that reads other columns cannot be kept, but that it is still open can."""
        function = self.learned.function
        assert function
        saved = function.private()
        if any("depend on" in doubt.why for doubt in self.outcome.doubts.values()):
            weakness = "the typed cells left it open which columns the function should read"
            saved = attrs.evolve(saved, evidence=attrs.evolve(saved.evidence, weakness=weakness))
        return saved

    def _examples(self, function: Function) -> tuple[Examples | None, Check | None]:
        """The typed rows as the program's examples. Only short columns are kept whole."""
        column, inputs = self.column, function.own.inputs
        plain = any(each.view in ("row", "column") for each in inputs.values())
        if not (column.typed and inputs) or (plain and len(column.table.rows) > _MOST_TRACED_ROWS):
            return None, None
        rows = function.rows(column, [*column.typed])
        given = [*zip(*(rows.values(Variable(name)) for name in inputs), strict=True)]
        pairs = [(row, (text,)) for row, text in zip(given, column.typed.values(), strict=True)]
        places = [f"row {column.table.lines[k]}" for k in column.typed]
        style = Style(text=True, titles=[each.title for each in inputs.values()])
        if plain:
            style = Style(plain=True, titles=[*inputs], kinds=["value"] * len(inputs) + ["str"])
        misses, results = [], rows.values(function.term)
        for place, (row, wanted), got in zip(places, pairs, results, strict=True):
            if (got,) != wanted:
                sides = style.given(row), style.result(wanted), got and style.result((got,))
                misses.append(Miss(place, *sides, plain=plain))
        checked = Check(len(pairs), len(inputs), len(inputs), 0, tuple(misses))
        return Examples(pairs, places, style, column.table.source), checked


def complete(
    column: Column, options: Options, ask: Ask | None = None, progress: Progress = silent
) -> Filling:
    """Learn or load a function, and work out the empty cells. `ask` is given rows in doubt."""
    answers: dict[int, str] = {}
    column.table.report({"input": column.others(), "output": column.place}, check=False)
    while True:
        if options.using:
            learned = _checked(column, options, lookup_tables(column.table, options.lookup))
        else:
            learned = learn(column, options.lookup, options.errors, options.time_limit, progress)
        progress(1, "filling the rows")
        function = learned.function
        outcome = outcome_of(function, column) if function else Outcome({}, {})
        filling = Filling(column, options, learned, outcome, answers)
        rows = outcome.to_type()
        if not (ask and rows and (answer := ask(filling._remarks(rows[:1])[0]))):
            return filling
        answers[rows[0]], column = answer, column.with_typed(rows[0], answer)


def _obstacle(column: Column) -> str:
    """A note on a row of units, or on a cell such as "n/a", which no calculation can take."""
    if (stray := column.stray_text()) is None:
        return ""
    (row, place), table = stray, column.table
    return (
        f"In row {table.lines[row]}, {quote(table.rows[row][place])} cannot be read as a number, "
        f"unlike the rest of {quote(table.title(place))} in the typed rows. If that column "
        "matters, mend the cell" + ", or delete the row if it holds units" * (row == 0) + "."
    )


def _differ(first: str, second: str) -> bool:
    """A workbook stores 1.50 as 1.5."""
    numbers = is_plain_number(first) and is_plain_number(second)
    return float(first) != float(second) if numbers else first != second


def _checked(column: Column, options: Options, tables: Sequence[LookupTable]) -> Learned:
    """A saved function, which has to agree with any cells that are typed in this table."""
    assert options.using
    function, typed = saved_function(options.using, column, tables), column.typed
    results = function.rows(column, [*typed]).values(function.term)
    wrong = [
        (k, got) for k, got in zip(typed, results, strict=True) if got and _differ(got, typed[k])
    ]
    if len(wrong) > options.errors:
        k, got = wrong[0]
        raise InputError(
            f"{column.table.where(k)}: {quote(typed[k])} is typed, but {options.using} gives "
            f"{quote(got)}; mend one of them, or keep both with --errors {len(wrong)}"
        )
    return Learned(function)
