"""`glasswork lmdp`."""

import typer

from glasswork.cli.lmdp import fitting, inference, minds, planning
from glasswork.cli.tables import reads_tables

app = typer.Typer(
    no_args_is_help=True,
    help="Linearly solvable control: from two of physics, desires and actions, infer the third.",
)

for command in (
    planning.solve,
    planning.learn,
    planning.hierarchy,
    inference.goals,
    inference.physics,
    fitting.fit,
    fitting.recover,
    fitting.routes,
    minds.beliefs,
    minds.reason,
    minds.roles,
):
    app.command()(reads_tables(command))
