"""From a run folder of any part to its result, and from a result to its plots."""

from importlib import import_module
from pkgutil import resolve_name

from glasswork.core.errors import InputError, quote
from glasswork.core.files import AnyPath
from glasswork.core.results import Result
from glasswork.core.runs import load_run

PARTS = ("nvm", "lmdp", "depth")
_SHARED = {"study": "findings:Findings", "survey": "findings:Survey", "sweep": "sweep:Sweep"}


def open_result(folder: AnyPath) -> Result:
    """Load whatever a run folder holds, importing only the part that it needs."""
    kind = load_run(folder).kind
    if kind in _SHARED:
        owner = resolve_name(f"glasswork.report.{_SHARED[kind]}")
    elif (part := kind.partition(".")[0]) in PARTS:
        owner = import_module(f"glasswork.{part}")
    else:
        raise InputError(f"{folder} holds a {quote(kind)}; upgrade Glasswork to open it")
    result: Result = owner.load(folder)
    return result


def pictures(result: Result) -> dict[str, bytes]:
    """The plots of a part's result or a sweep, as PNG, by a name that suits a file."""
    _, part, module, *_ = type(result).__module__.split(".")
    drawer = part if part in PARTS else {"sweep": "sweep_plots"}.get(module)
    if drawer is None:  # A study brings its own.
        return {}
    from glasswork.report.canvas import png  # Matplotlib is slow to import.

    figures = import_module(f"glasswork.report.{drawer}").figures(result)
    return {name: png(figure) for name, figure in figures.items()}
