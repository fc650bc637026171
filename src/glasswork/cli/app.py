"""The `glasswork` command, and the exit status of each kind of failure."""

import atexit
import gc
import io
import os
import sys
from functools import partial
from typing import Annotated

import typer

import glasswork
from glasswork.cli import folders, parts, reproduce, sweep
from glasswork.cli.commands import command_tree, recorded
from glasswork.cli.output import recording, say, tell
from glasswork.core.errors import GlassworkError, InputError, needing_extras
from glasswork.core.garbage import SELDOM

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(parts.app)
app.command()(folders.show)
app.command()(folders.report)
app.command()(reproduce.reproduce)
app.command()(sweep.sweep)


def _print_version(asked: bool) -> None:
    if asked:
        say(f"glasswork {glasswork.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Learning systems whose answers can be read and checked.

    The exit status is 0 for success, 1 for an honest miss and 2 for bad input.
    """


def main() -> None:
    """Run the command in `sys.argv`."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # Its encoding may lack some of users' symbols.
        sys.stdout.reconfigure(errors="backslashreplace")
    os.environ["MPLBACKEND"] = "agg"  # A notebook passes on its own, which may be missing here.
    gc.set_threshold(SELDOM)  # Imports make many objects and little garbage,
    atexit.register(gc.freeze)  # and nothing needs collecting at the exit.
    try:
        with needing_extras(), recording(partial(recorded, app, sys.argv[1:])):
            command_tree(app)(prog_name="glasswork")
    except GlassworkError as error:
        tell(f"Error: {error}")
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:
        tell(f"Error: {error.filename}: {error.strerror}" if error.filename else f"Error: {error}")
        sys.exit(2 if error.filename else 1)
    except MemoryError:
        tell("Error: there is not enough memory for an input of this size")
        sys.exit(1)
