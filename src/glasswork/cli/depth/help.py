"""Help pages that list a command's options under headings."""

from typing import Any

from typer.core import TyperCommand

from glasswork.cli.depth import options

_HEADINGS = {
    "Data": options.DataOptions._fields,
    "Network": (*options.NetworkOptions._fields, "gates"),
    "Learning": (*options.LearningOptions._fields, "phases"),
    "Rule": ("rule", "loss", "feedback", "batch"),
    "Search": ("tolerance", "goal"),
    "Checks": options.CheckOptions._fields,
    "Output": (*options.OutputOptions._fields, "help"),
}
_OTHERS = "Table files"  # The options that `reads_tables` adds.


class SectionedCommand(TyperCommand):
    """Typer's plain help puts all the options in one list, and these commands have many."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[Any]] = {name: [] for name in ("Arguments", *_HEADINGS, _OTHERS)}
        for parameter in self.get_params(ctx):
            heading = next(
                (k for k, names in _HEADINGS.items() if parameter.name in names), _OTHERS
            )
            if record := parameter.get_help_record(ctx):
                is_argument = parameter.param_type_name == "argument"
                sections["Arguments" if is_argument else heading].append(record)
        for heading, records in sections.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)
