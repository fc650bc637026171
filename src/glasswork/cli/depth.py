"""`glasswork depth`."""

import typer

app = typer.Typer(no_args_is_help=True, help="Predict what a deep network learns, and when.")
