"""`glasswork reproduce`."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from glasswork.cli.options import Json, Out, Overwrite, Seed
from glasswork.cli.output import check_out, deliver, progress_bar


def reproduce(
    name: Annotated[str, typer.Argument(help="A study.")],
    full: Annotated[bool, typer.Option("--full", help="Run at the published size.")] = False,
    data: Annotated[
        Path | None,
        typer.Option(envvar="GLASSWORK_DATA", metavar="DIR", help="A folder of outside data."),
    ] = None,
    seed: Seed = 0,
    out: Out = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Repeat a published experiment, and check its claims."""
    import attrs

    from glasswork.studies import catalogue

    check_out(out, overwrite)
    checkpoints = out and out.with_name(out.name + ".checkpoints")
    with progress_bar(name) as progress:
        request = catalogue.Request(full, seed, data, checkpoints, progress)
        findings = catalogue.reproduce(name, request)
    fields = {"claims": [attrs.asdict(claim) for claim in findings.claims]}
    deliver(findings, fields, as_json=as_json, out=out, overwrite=overwrite)
    if checkpoints:
        shutil.rmtree(checkpoints, ignore_errors=True)
    if not all(claim.holds for claim in findings.claims):
        raise typer.Exit(1)
