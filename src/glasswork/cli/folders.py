"""Commands that open a run folder of any kind."""

from glasswork.cli.options import Folder, Json
from glasswork.cli.output import say_json, say_summary


def show(folder: Folder, as_json: Json = False) -> None:
    """Print the result in a run folder."""
    from glasswork.core.runs import load_run
    from glasswork.report.kinds import open_result

    if as_json:
        run = load_run(folder)
        names = ("kind", "settings", "seed", "metrics", "data", "command", "versions")
        say_json({name: getattr(run, name) for name in names})
    else:
        say_summary(open_result(folder).summary())
