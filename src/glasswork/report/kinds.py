"""From a run folder of any part to its result, and from a result to its plots."""

from importlib import import_module
from typing import TYPE_CHECKING

from glasswork.core.errors import InputError, quote
from glasswork.core.files import AnyPath
from glasswork.core.results import Result
from glasswork.core.runs import load_run

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PARTS = ("nvm", "lmdp", "depth")


def open_result(folder: AnyPath) -> Result:
    """Load whatever a run folder holds, importing only the part that it needs."""
    kind = load_run(folder).kind
    part = kind.partition(".")[0]
    if part == "study":
        from glasswork.report.findings import Findings

        return Findings.load(folder)
    if part not in PARTS:
        raise InputError(f"{folder} holds an unknown kind of result, {quote(kind)}")
    result: Result = import_module(f"glasswork.{part}").load(folder)
    return result


def figures(result: Result) -> "dict[str, Figure]":
    """The plots of a part's result, by a name that suits a file."""
    part = type(result).__module__.split(".")[1]
    return import_module(f"glasswork.report.{part}").figures(result) if part in PARTS else {}
