"""`glasswork nvm`."""

import typer

app = typer.Typer(
    no_args_is_help=True, help="Learn readable programs, and run them on a neural machine."
)
