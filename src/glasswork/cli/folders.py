"""Commands that open a run folder of any kind."""

from pathlib import Path
from typing import Annotated

from glasswork.cli.options import Folder, Json, Overwrite, option
from glasswork.cli.output import say, say_json, say_summary
from glasswork.core.errors import InputError


def show(folder: Folder, as_json: Json = False) -> None:
    """Print the result in a run folder."""
    from glasswork.core.runs import STORED, load_run
    from glasswork.report.kinds import open_result

    if as_json:
        run = load_run(folder)
        say_json({name: getattr(run, name) for name in STORED})
    else:
        say_summary(open_result(folder).summary())


def report(
    folder: Folder,
    inputs: Annotated[
        list[str] | None,
        option("SYMBOLS", "For an nvm model, an input to trace. Repeat it for more.", "--input"),
    ] = None,
    out: Annotated[Path | None, option("FILE", "The page. [default: DIR/report.html]")] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Write one offline HTML page for a run folder."""
    from glasswork.report.page import write_page

    if out and out.is_dir():
        raise InputError(f"{out} is a folder; give the page a name, such as {out / 'report.html'}")
    if out and out.exists() and not overwrite:
        raise InputError(f"{out} already exists; choose a new name, or --overwrite")
    page = write_page(folder, out, inputs or ())
    if as_json:
        say_json({"page": page})
    else:
        say(str(page))
