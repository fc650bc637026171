"""Finding and running studies.

A study is a module `studies/PART/NAME.py` with a function `study(request) -> Findings`. Its name on
the command line is NAME with hyphens. Modules whose names start with an underscore are helpers.
"""

import ast
import pkgutil
from importlib import import_module, resources
from pathlib import Path

import attrs

from glasswork.core.errors import Unavailable, needing_extras
from glasswork.core.progress import Progress, silent
from glasswork.core.settings import check_choice
from glasswork.report.findings import Findings
from glasswork.report.kinds import PARTS


class MissingData(Unavailable):
    """A study cannot run without outside data that was not supplied."""


@attrs.frozen
class Request:
    """How to run a study. `checkpoints` is a folder that outlives a killed run, if there is one."""

    full: bool = False
    seed: int = 0
    data: Path | None = None
    checkpoints: Path | None = None
    progress: Progress = silent

    def if_full(self, holds: bool) -> bool | None:
        """The verdict on a claim that needs the full size. At the quick size it is unchecked."""
        return bool(holds) if self.full else None

    def find(self, name: str) -> Path | None:
        """The file or folder `name` within the outside data, if it is there."""
        return self.data / name if self.data and (self.data / name).exists() else None

    def need(self, name: str) -> Path:
        """Like `find`, for data that the study cannot do without."""
        if (path := self.find(name)) is None:
            raise MissingData(f"this study needs {name} in the folder that --data names")
        return path


def studies() -> dict[str, str]:
    """Every study's name and module."""
    return {
        module.name.replace("_", "-"): f"glasswork.studies.{part}.{module.name}"
        for part in PARTS
        for module in pkgutil.iter_modules(import_module(f"glasswork.studies.{part}").__path__)
        if not module.name.startswith("_")
    }


def describe(name: str) -> tuple[str, str]:
    """A study's part, and the first line of its docstring. It is not imported."""
    package, _, module = studies()[name].rpartition(".")
    source = (resources.files(package) / f"{module}.py").read_text(encoding="utf-8")
    about = ast.get_docstring(ast.parse(source)) or ""
    return package.rpartition(".")[2], about.partition("\n")[0]


def reproduce(name: str, request: Request) -> Findings:
    """Run one study."""
    check_choice("study", name, studies())
    with needing_extras():
        findings: Findings = import_module(studies()[name]).study(request)
    asked = {"study": name, "full": request.full, "seed": request.seed}
    return attrs.evolve(findings, settings=asked | dict(findings.settings))
