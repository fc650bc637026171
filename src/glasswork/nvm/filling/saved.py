"""The run of `nvm fill`: a program like any other, with the report and the evidence for it."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import attrs

from glasswork.core.errors import InputError
from glasswork.core.files import AnyPath
from glasswork.core.results import Summary
from glasswork.core.runs import Run
from glasswork.core.saving import SEAL, write_file
from glasswork.nvm.filling.function import Function
from glasswork.nvm.filling.report import Report
from glasswork.nvm.language.standard import with_stand_ins
from glasswork.nvm.results.program_model import ProgramModel

KIND = "nvm.filling"
MOST_STORED = 1000
_SHOWN = 50


@attrs.frozen(eq=False, repr=False)
class FilledModel(ProgramModel):
    """The function of a column, as `nvm fill --out` saves it.

    Attributes:
        report: What was filled, and what was not.
        fills: The function as a term, unless it was written or edited.
        sql: Its query, or under "refusal" why it has none.
    """

    report: Report = attrs.field(kw_only=True)
    fills: Function | None = attrs.field(kw_only=True)
    sql: Mapping[str, str] = attrs.field(kw_only=True)

    def summary(self) -> Summary:
        return super().summary() if self.edited else self.report.summary(_SHOWN)

    def export(self, path: AnyPath, *, overwrite: bool = False, **bounds: Any) -> None:
        """As for any model, or a DuckDB query as `.sql`. A `.py` uses the standard library."""
        suffix = Path(path).suffix.lower()
        if suffix == ".sql" and "refusal" in self.sql:
            raise InputError(self.sql["refusal"])
        if suffix == ".sql":
            write_file(path, f"-- {SEAL}\n{self.sql['query']}".encode(), overwrite=overwrite)
        elif suffix == ".py":
            text = with_stand_ins(self.python())
            write_file(path, f"# {SEAL}\n\n{text}\n".encode(), overwrite=overwrite)
        else:
            super().export(path, overwrite=overwrite, **bounds)

    def to_run(self) -> Run:
        run, report = super().to_run(), self.report
        function = self.fills and self.fills.to_table()
        data = {**run.data, "report": report.fields(), "function": function, "sql": self.sql}
        metrics = {**run.metrics, "filled": report.filled, "left_empty": report.empty}
        return attrs.evolve(run, kind=KIND, data=data, metrics=metrics)

    @classmethod
    def from_folder(cls, run: Run, folder: AnyPath) -> Self:
        model, data = ProgramModel.from_folder(run, folder), run.data
        fills, sql = None, data["sql"]
        if model.edited:
            sql = {"refusal": "a function that was written or edited has no spelling in SQL"}
        elif data["function"]:
            with suppress(KeyError):  # An operation has changed since, so only the program is left.
                fills = Function.from_table(data["function"])
        return cls.of(model, report=Report.from_fields(data["report"]), fills=fills, sql=sql)

    @classmethod
    def of(cls, model: ProgramModel, **more: Any) -> Self:
        """A program with what `nvm fill` adds to it."""
        fields = {str(each.alias): getattr(model, each.name) for each in attrs.fields(ProgramModel)}
        return cls(**fields, **more)
