"""One offline HTML page for a run folder of any kind."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from glasswork.core.errors import InputError
from glasswork.core.files import AnyPath
from glasswork.core.folders import locked, set_aside
from glasswork.core.ownership import PAGE, is_unsealed_page
from glasswork.core.results import Result, display, worded
from glasswork.core.runs import Run
from glasswork.core.saving import SEAL, write_file
from glasswork.report.embedding import images
from glasswork.report.findings import Findings, Survey
from glasswork.report.kinds import open_run, try_pictures
from glasswork.report.sweep import Sweep

_LISTED_ITEMS, _LISTED_TRIALS = 12, 500
_ANSWERS = ("map", "automaton")  # These plots are the result itself, so they come first.


def write_page(
    folder: AnyPath, file: Path | None = None, inputs: Sequence[str] = (), *, overwrite: bool = True
) -> Path:
    """Write the page, by default into the folder. A model of `nvm` is traced on `inputs`.

    `overwrite` replaces only a page that Glasswork wrote and that is unchanged.
    """
    file = file or Path(folder) / PAGE
    inside = file.parent.resolve() == Path(folder).resolve()
    with locked(folder) if inside else nullcontext():  # It must belong to the result beside it.
        content = page(folder, inputs).encode(errors="backslashreplace")
        if overwrite and is_unsealed_page(file):
            set_aside(file)
        write_file(file, content, overwrite=overwrite)
    return file


def page(folder: AnyPath, inputs: Sequence[str] = ()) -> str:
    """The page's HTML."""
    run, result = open_run(folder)
    parts = _sections(run, result, inputs)
    if inputs and "stepper" not in parts:
        raise InputError(f"--input is for a model of nvm, and {folder} holds a {run.kind}")
    plots, remarks = (
        (result.plots, []) if isinstance(result, Findings) else try_pictures(result, run.kind)
    )
    settings = {**run.settings, **({} if run.seed is None else {"seed": run.seed})}
    for option, value in run.options.items():  # A sweep's grid is both a table and a file.
        name = option.replace("-", "_")
        if isinstance(settings.get(name), Mapping) and isinstance(value, str):
            name += " file"
        settings[name] = value
    return _template().render(
        run=run,
        summary=result.summary(),
        answers={name: plot for name, plot in plots.items() if name in _ANSWERS},
        plots={name: plot for name, plot in plots.items() if name not in _ANSWERS},
        remarks=remarks,
        settings=dict(_flat(settings)),
        metrics=dict(_flat(run.metrics)),
        seal=SEAL,
        **parts,
    )


def _sections(run: Run, result: Result, inputs: Sequence[str]) -> dict[str, Any]:
    """What only some kinds of page show."""
    if isinstance(result, Survey):
        return {"studies": result.studies}
    if isinstance(result, Sweep):
        return {"trials": result.trial_table(), "most_trials": _LISTED_TRIALS}
    if run.kind.startswith("nvm."):
        from glasswork.nvm import Model
        from glasswork.report.stepper.runs import stepper

        if isinstance(result, Model):
            return {"stepper": stepper(result, inputs)}
    return {}


def _flat(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """A row for each value of nested tables."""
    for key, value in table.items():
        name = prefix + worded(key)
        if isinstance(value, Mapping):
            yield from _flat(value, f"{name}: ")
        elif isinstance(value, list | tuple):
            shown = [json.dumps(v) if isinstance(v, list) else display(v) for v in value]
            more = f", … ({len(shown):,} in all)" * (len(shown) > _LISTED_ITEMS)
            between = "; " if any("," in item for item in shown) else ", "
            yield name, between.join(shown[:_LISTED_ITEMS]) + more
        elif value is not None:
            yield name, display(value)


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("glasswork.report", "pages"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {
        "display": display,
        "flat": lambda table: dict(_flat(table)),
        "images": lambda plots: Markup(images(plots)),
    }
    return environment.get_template("page.html")
