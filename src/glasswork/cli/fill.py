"""`glasswork nvm fill`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from glasswork.cli.options import Json, Out, option
from glasswork.cli.output import check_out, column_check, deliver, progress_bar, tell
from glasswork.cli.tables import reads_tables
from glasswork.core.errors import InputError
from glasswork.core.garbage import NEVER, collecting
from glasswork.core.progress import silent

if TYPE_CHECKING:
    from glasswork.nvm.filling.report import Remark


def _flag(name: str, text: str) -> typer.models.OptionInfo:
    flag: typer.models.OptionInfo = typer.Option(name, help=text)
    return flag


@reads_tables
def fill(
    table: Annotated[Path, typer.Argument(help="A CSV, TSV or xlsx file. It is never changed.")],
    column: Annotated[str, option("NAME", "The column to fill, with a few cells typed in.")],
    to: Annotated[Path, option("FILE", "Where to write the filled copy.")],
    guess: Annotated[bool, _flag("--guess", "Write the cells that are in doubt too.")] = False,
    ask: Annotated[bool, _flag("--ask", "Ask for the rows in doubt, one at a time.")] = False,
    formula: Annotated[bool, _flag("--formula", "Write live formulas into a workbook.")] = False,
    lookup: Annotated[list[Path] | None, option("FILE", "A table to look values up in.")] = None,
    using: Annotated[Path | None, option("DIR|FILE.py", "A saved function to fill with.")] = None,
    errors: Annotated[int, option("N", "How many typed cells may be mistakes.", min=0)] = 0,
    time_limit: Annotated[
        float, option("SECONDS", "The longest that the search may take.", min=0)
    ] = 60,
    out: Out = None,
    overwrite: Annotated[
        bool, _flag("--overwrite", "Set an earlier copy aside, and replace --out.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Learn from the typed cells of a table's column, and fill in the cells that they support."""
    import attrs

    from glasswork.core.saving import check_file, write_file
    from glasswork.nvm.filling.column import Column
    from glasswork.nvm.filling.completing import Options, complete
    from glasswork.nvm.filling.copying import check_copy, filled_copy

    if ask and using:
        raise InputError("--ask helps to learn a function, and --using takes one as it is")
    check_out(out, overwrite)
    check_copy(table, to, [*(lookup or ()), *filter(None, [using])], formula=formula)
    in_run = out is not None and to.resolve().is_relative_to(out.resolve())
    if out and in_run and to.resolve().parent != out.resolve():
        raise InputError(f"{to}: put the copy straight into {out}, or else outside it")
    if not in_run:
        check_file(to.resolve() if ".." in to.parts else to, overwrite=overwrite, sealed=False)
    options = Options(guess, lookup or (), using, errors, time_limit)
    with _as_private_as(table), collecting(NEVER):
        with nullcontext(silent) if ask else progress_bar("Learning") as progress:
            read = Column.read(table, column, may_add=using is not None)
            column_check.get()()
            filling = complete(read, options, _answer if ask else None, progress)
        if filling.learned.function:
            content = filled_copy(filling, formula=formula)
            filling = attrs.evolve(
                filling, file=str(to), attachments={to.name: content} if in_run else {}
            )
            if not in_run and (earlier := write_file(to, content, overwrite=overwrite)):
                tell(f"The earlier {to} is now {earlier}.")
        saved = out if filling.learned.function else None
        deliver(filling, as_json=as_json, out=saved, overwrite=overwrite, plots=False)
    if not filling.learned.function or filling.report.failed:
        raise typer.Exit(1)


def _answer(row: "Remark") -> str:
    tell(f"Row {row.row} has {row.given()}, and {row.why}.")
    tell("Type its cell, or just Enter to stop:")
    try:
        return sys.stdin.readline().strip()
    except KeyboardInterrupt:  # The answers so far are still worth using.
        return ""


@contextmanager
def _as_private_as(table: Path) -> Iterator[None]:
    """Whoever may not read the table may not read what is made of it."""
    mode = table.stat().st_mode if table.is_file() else 0o777
    usual = os.umask(0o077)
    os.umask(usual | 0o070 * (not mode & 0o040) | 0o007 * (not mode & 0o004))
    try:
        yield
    finally:
        os.umask(usual)
