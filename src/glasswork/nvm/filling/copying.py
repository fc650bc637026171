"""The filled copy of a table's file."""

from collections.abc import Iterable
from pathlib import Path

from glasswork.core.errors import InputError
from glasswork.core.tables import WORKBOOKS
from glasswork.nvm.filling.completing import Filling
from glasswork.nvm.filling.delimited import DelimitedSheet
from glasswork.nvm.filling.formulas import formulas
from glasswork.nvm.filling.lookups import lookup_tables
from glasswork.nvm.filling.workbook import WorkbookSheet


def check_copy(table: Path, to: Path, others: Iterable[Path], *, formula: bool) -> None:
    """Refuse now what could not be written later. No file that is read is ever replaced."""
    target = to.resolve()
    for file in (each for each in (table, *others) if each.exists() and target.exists()):
        if target.samefile(file):
            same = f"is another name for {file}, which" if to != file else "is an input, and so"
            raise InputError(f"{to} {same} is never changed; give --to a new name")
    suffixes = {table.suffix.lower(), to.suffix.lower()}
    if len(suffixes) > 1 and suffixes & set(WORKBOOKS):
        raise InputError(f"{to}: the copy has the table's own format; end it in {table.suffix}")
    if formula and not suffixes & set(WORKBOOKS):
        raise InputError(f"--formula writes into a workbook; save {table} as xlsx first")


def filled_copy(filling: Filling, *, formula: bool) -> bytes:
    """The content of the copy. With `formula`, its new cells are live formulas."""
    column, function, sheet = filling.column, filling.learned.function, filling.column.sheet
    texts = {**filling.texts, **filling.answers}
    if isinstance(sheet, DelimitedSheet):
        return sheet.filled(texts)
    assert function and isinstance(sheet, WorkbookSheet)
    live = {}
    if formula and filling.texts:
        tables = lookup_tables(column.table, ()) if function.own.lookups else ()
        try:
            live = formulas(function, column, filling.texts, tables)
        except InputError as error:
            raise InputError(f"{error}; leave out --formula to write the values") from error
    typed = {k: text for k, text in column.typed.items() if k not in filling.answers}
    return sheet.filled(texts, typed, live)
