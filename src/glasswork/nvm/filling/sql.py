"""A function as one DuckDB query over a table called `data`."""

from collections.abc import Sequence
from itertools import count

from glasswork.nvm.filling.function import Function
from glasswork.nvm.filling.speller import Speller, distinct
from glasswork.nvm.terms.operations.forms import IF
from glasswork.nvm.terms.primitive import Primitive
from glasswork.nvm.terms.rows import Rows
from glasswork.nvm.terms.spelling import Spelt, sql_text
from glasswork.nvm.terms.term import Call, Term, Variable

_ROW, _LONGEST_STEP = "_row", 50


def query(function: Function, rows: Rows, title: str) -> str:
    """The query that is right for these rows. Its last column is the result."""
    speller = _Sql(function)
    result = speller.spelt(function.term, rows)
    steps = [f"{code} AS {name}" for code, name in speller.steps.items()]
    ordered, source, tables = _ROW in speller.steps.values(), "data", []
    if ordered:
        tables.append(f"numbered AS (SELECT *, {steps.pop(0)} FROM data)")
        source = "numbered"
    if steps:
        listed = ",\n".join(f"        {step}" for step in ["*", *steps])
        tables.append(f"steps AS (\n    SELECT\n{listed}\n    FROM {source}\n)")
        source = "steps"
    lines = ["WITH " + ",\n".join(tables)] if tables else []
    hidden = f" EXCLUDE ({', '.join(speller.steps.values())})" if speller.steps else ""
    lines += ["SELECT", f"    *{hidden},", f"    {result} AS {_name(f'{title} (filled)')}"]
    return "\n".join([*lines, f"FROM {source}", *[f"ORDER BY {_ROW}"] * ordered]) + ";\n"


class _Sql(Speller):
    """Long parts become `steps`, which are columns with names of their own."""

    FIELD, LANGUAGE = "sql", "spelling in SQL"

    def __init__(self, function: Function) -> None:
        super().__init__(function)
        ordered = any(each.view == "row" for each in function.own.inputs.values())
        self.steps = {"row_number() OVER ()": _ROW} if ordered else {}

    def text(self, text: str) -> str:
        return sql_text(text)

    def variable(self, variable: Variable, rows: Rows) -> Spelt:
        title, view = self.function.own.inputs[variable.name]
        if view == "row":
            return Spelt(_ROW)
        values = distinct(rows.values(variable)[0] if view == "column" else rows.values(variable))
        cell = f"coalesce(CAST({_name(title)} AS VARCHAR), '')"
        return Spelt.of(
            self._step(f"trim({cell})" if view == "column" else cell, variable.name), values
        )

    def call(self, term: Call, rows: Rows) -> Spelt:
        spelt = super().call(term, rows)
        if len(spelt) < _LONGEST_STEP or self._bound or not term.primitive.name:
            return spelt
        return Spelt.of(self._step(spelt, term.primitive.name), spelt.values)

    def called(self, primitive: Primitive, arguments: Sequence[Spelt]) -> str:
        if primitive is not IF:
            return super().called(primitive, arguments)
        test, yes, no = arguments
        rest = (
            no.removeprefix("CASE") if no.startswith("CASE\n") else f"\n        ELSE {no}\n    END"
        )
        return f"CASE\n        WHEN {test} THEN {yes}{rest}"

    def mapped(self, item: Term, items: Spelt, body: Term, parts: Rows) -> str:
        return f"[{self.loop_body(body, item, '_part', parts)} FOR _part IN {items}]"

    def looked_up(
        self, key: Spelt, entries: dict[str, str], name: str, values: Sequence[str]
    ) -> Spelt:
        cases = "".join(
            f"\n            WHEN {sql_text(k)} THEN {sql_text(v)}" for k, v in entries.items()
        )
        return Spelt.of(
            self._step(f"CASE {key}{cases}\n        END", name.lower() or "found"), values
        )

    def _step(self, code: str, name: str) -> str:
        if code not in self.steps:
            taken = {*self.steps.values(), *map(str.lower, self.function.own.titles)}
            names = (f"_{name}{k if k > 1 else ''}" for k in count(1))
            self.steps[str(code)] = next(each for each in names if each not in taken)
        return self.steps[code]


def _name(title: str) -> str:
    return '"' + title.replace('"', '""') + '"'
