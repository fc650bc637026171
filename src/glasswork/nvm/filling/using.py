"""The function in a saved run or in a Python file, made ready for another table."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs

from glasswork.core.errors import InputError, quote
from glasswork.core.files import AnyPath
from glasswork.core.folders import locked
from glasswork.core.runs import load_run
from glasswork.nvm.examples.style import Style
from glasswork.nvm.filling.column import Column
from glasswork.nvm.filling.function import Function, Input, Scope, titles_of
from glasswork.nvm.filling.lookups import Lookup, LookupTable
from glasswork.nvm.filling.saved import KIND, FilledModel
from glasswork.nvm.filling.specialising import specialised
from glasswork.nvm.language import types
from glasswork.nvm.language.program import PythonProgram
from glasswork.nvm.machine.gates import RunError
from glasswork.nvm.results.program_files import read_program
from glasswork.nvm.results.program_model import ProgramModel
from glasswork.nvm.synthesis.text.steps import Fit, calls_in
from glasswork.nvm.terms.operations.decimals import READ_NUMBER, READ_PLAIN
from glasswork.nvm.terms.primitive import Primitive
from glasswork.nvm.terms.term import Constant, Term, Variable, call, substituted


def saved_function(path: AnyPath, column: Column, tables: Sequence[LookupTable]) -> Function:
    """A lookup takes its entries from any of the `tables` that has its two columns."""
    if Path(path).is_file():
        return _written(read_program(path), column, path)
    with locked(path):
        run = load_run(path, "nvm")
        if run.kind not in (KIND, "nvm.program"):
            raise InputError(f"{path} holds a result of kind {run.kind}, which fills no table")
        model = (FilledModel if run.kind == KIND else ProgramModel).from_folder(run, path)
    if not isinstance(model, FilledModel) or not (function := model.fills):
        return _written(model.program, column, path)
    fresh = {name: _afresh(lookup, tables) for name, lookup in function.own.lookups.items()}
    scope = Scope(function.scope.inputs, {**function.scope.lookups, **fresh})
    return _for_any_numbers(attrs.evolve(function, scope=scope), column)


def _afresh(lookup: Lookup, tables: Sequence[LookupTable]) -> Lookup:
    """The saved entries are used only if no table looks like a newer version of them."""
    for table in tables:
        if places := table.places(lookup):
            return table.lookup(*places)
    for table in tables:
        if not table.sheet or lookup.key.casefold() in map(str.casefold, table.header):
            raise InputError(
                f"the function looks up {quote(lookup.value)} by {quote(lookup.key)}, but the "
                f"other table has {quote(', '.join(table.header), 120)}; give its columns those "
                "titles, or name the right table with --lookup"
            )
    return lookup


def _for_any_numbers(function: Function, column: Column) -> Function:
    """This table may group its thousands, say, where the one that was learned from did not."""
    terms, evidence = function.terms, function.evidence
    plain = {each: each.arguments[0] for term in terms for each in calls_in(term, READ_PLAIN)}
    cells = {each: cell for each, cell in plain.items() if isinstance(cell, Variable)}
    general: dict[Term, Term] = {
        each: call(READ_NUMBER, cell, Constant(".")) for each, cell in cells.items()
    }
    rows = function.scope.of(*general).rows(column, [*column.typed, *column.empty])
    readers = specialised([*general.values()], rows, column.table.options.get("decimal") == ",")
    first, *others = (substituted(t, dict(zip(general, readers, strict=True))) for t in terms)
    rivals = [Fit(term, rival.bits) for term, rival in zip(others, evidence.rivals, strict=True)]
    forms = {c.name: {**evidence.forms.get(c.name, {}), "unit": "9"} for c in cells.values()}
    evidence = attrs.evolve(evidence, rivals=rivals, forms={**evidence.forms, **forms})
    return attrs.evolve(function, term=first, evidence=evidence)


def _written(program: object, column: Column, path: AnyPath) -> Function:
    """Each parameter is given the column that it is named after, as a learned one's is."""
    if not isinstance(program, PythonProgram):
        raise InputError(f"{path} is not a Python function of a table's columns")
    offered = {"row": Input("", "row")}
    for title in reversed(titles_of(column)):
        for suffix, view in ((" value", "stored"), (" column", "column"), ("", "shown")):
            for name in (*Style(titles=[title + suffix]).names(1), title + suffix):
                offered[name.lower().rstrip("_")] = Input(title, view)  # type: ignore[arg-type]
    names = [each.arg for each in program.function.args.args]
    for name in (each for each in names if each.lower().rstrip("_") not in offered):
        raise InputError(
            f"{path}: the parameter {quote(name)} names no column of {column.table.source}, whose "
            f"header is {quote(', '.join(column.table.header), 120)}"
        )
    inputs = {name: offered[name.lower().rstrip("_")] for name in names}
    if "row" in inputs and program.parameters[names.index("row")] is types.INT:
        inputs["row"] = Input("", "row")

    def run(*cells: Any) -> str | None:
        pairs = zip(cells, program.parameters, strict=True)
        try:
            result = program.evaluate(*(int(c) if kind is types.INT else c for c, kind in pairs))
        except RunError:
            return None
        return None if result is None else str(result)

    primitive = Primitive(", ".join(f"v{k}" for k in range(len(names))), "None", 0, runner=run)
    return Function(call(primitive, *map(Variable, names)), Scope(inputs), text=program.source)
