"""`glasswork depth`."""

import typer

from glasswork.cli.depth import commands
from glasswork.cli.depth.help import SectionedCommand
from glasswork.cli.groups import with_groups
from glasswork.cli.tables import reads_tables

app = typer.Typer(no_args_is_help=True, help="Predict what a deep network learns, and when.")

for command in (commands.predict, commands.simulate, commands.curriculum, commands.advise):
    app.command(cls=SectionedCommand)(reads_tables(with_groups(command)))
