"""`glasswork reproduce`."""

import shutil
from itertools import count
from pathlib import Path
from typing import Annotated, Any

import typer

from glasswork import __version__
from glasswork.cli.options import Json, Overwrite, Seed, Workers, option
from glasswork.cli.output import check_out, deliver, progress_bar, say_json, say_listing, tell
from glasswork.core.cores import cores


def reproduce(
    name: Annotated[str, typer.Argument(help="A study, all, or list.")] = "list",
    full: Annotated[bool, typer.Option("--full", help="Run at the published size.")] = False,
    data: Annotated[
        Path | None, option("DIR", "A folder of outside data.", envvar="GLASSWORK_DATA")
    ] = None,
    seed: Seed = 0,
    workers: Workers = None,
    out: Annotated[
        Path | None, option("DIR", "The run folder. [default: a new one in runs/]")
    ] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Repeat published experiments, check their claims, and write a page with their plots."""

    from glasswork.core.settings import check_choice
    from glasswork.report.page import write_page
    from glasswork.studies import catalogue
    from glasswork.studies.survey import reproduce_all

    check_choice("study", name, ["all", "list", *catalogue.studies()])
    if name == "list":
        _list(as_json)
        return
    out = out or _new_folder(name)
    check_out(out, overwrite)
    checkpoints = out.with_name(out.name + ".checkpoints")
    found: Any
    with progress_bar(name) as progress:
        request = catalogue.Request(full, seed, data, checkpoints / __version__, progress)
        if name == "all":
            found = reproduce_all(request, workers or (1 if full else cores()))
        else:
            found = catalogue.reproduce(name, request)
    fields = found.fields()
    deliver(found, fields | {"folder": out}, as_json=as_json, out=out, overwrite=overwrite)
    tell(f"Wrote {write_page(out)}")
    if not fields.get("failed"):
        shutil.rmtree(checkpoints, ignore_errors=True)
    if fields.get("failed") or any(claim["holds"] is False for claim in fields["claims"]):
        raise typer.Exit(1)


def _list(as_json: bool) -> None:
    from glasswork.core.results import Listing
    from glasswork.studies.catalogue import describe, studies

    rows = [(name, *describe(name)) for name in studies()]
    listing = Listing("Studies", ("study", "part", "about"), rows)
    if as_json:
        say_json({"studies": listing.records()})
    else:
        say_listing(listing)


def _new_folder(name: str) -> Path:
    """The same again after a kill, which leaves only checkpoints, so that the study resumes."""
    folders = (Path("runs", name if k == 1 else f"{name}-{k}") for k in count(1))
    return next(folder for folder in folders if not folder.exists())
