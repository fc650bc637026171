"""`glasswork lmdp`."""

import typer

app = typer.Typer(no_args_is_help=True, help="Linearly solvable control.")
