"""The options that mean the same in every command."""

from pathlib import Path
from typing import Annotated, Any

import typer


def option(metavar: str, text: str, *names: str, **more: Any) -> Any:
    """An option that takes a value."""
    return typer.Option(*names, metavar=metavar, help=text, **more)


Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Save the result to a run folder.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace an earlier result in --out.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="The random seed.")]
Workers = Annotated[
    int | None, option("N", "Local processes. [default: one a core]", min=1, max=256)
]
Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A run folder.")]
