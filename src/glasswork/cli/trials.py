"""A sweep's trial is one run of a command. Its files travel with it, so workers share no disk."""

import hashlib
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import attrs
import typer

import glasswork
from glasswork.cli import parts
from glasswork.cli.commands import Command, is_argument
from glasswork.cli.output import captured
from glasswork.core.errors import GlassworkError, InputError, check_limit, quote
from glasswork.core.files import read_bytes
from glasswork.core.runs import Run, plain
from glasswork.core.settings import check_choice
from glasswork.studies.sweeps.grid import Grid, SweepTrial, spelled

MAX_BYTES = 2**28
_HELD_OUT = ("final_test_loss", "best_test_loss")
_LEARNING = ("final_loss", "half_time_1", "half_time_2", "half_time_3", *_HELD_OUT)
_LIKELIHOODS = ("log_likelihood", "held_out_log_likelihood")
HEADLINES = {
    "nvm learn": ("fits", "test_accuracy", "lines", "states", "agreement"),
    "nvm train": ("solved", "test_reward"),
    "lmdp solve": ("cost_to_go", "path_length", "mean_sampled_steps", "residual"),
    "lmdp learn": ("largest_error", "residual"),
    "lmdp goals": _LIKELIHOODS,
    "lmdp physics": _LIKELIHOODS,
    "depth predict": _LEARNING,
    "depth simulate": (*_LEARNING, "gap"),
    "depth advise": ("steps", "rate", "gain"),
}
"""The commands that can be swept, and the results of each that are summarised."""
_REFUSED = {
    "seed": "give seeds at the top of the file, as in seeds = 5",
    "trials": "give seeds at the top of the file; each seed is one trial",
    "export": "a sweep keeps figures, not weights",
    "download": "download the data before the sweep",
}


@attrs.frozen
class TrialRunner:
    """Runs one trial. `files` has, for each path in the grid, the content of the files there."""

    command: str
    files: Mapping[str, Mapping[str, bytes]]
    version: str

    def __call__(self, trial: SweepTrial) -> dict[str, Any]:
        """The trial's outcome, as `Sweep` describes it."""
        if self.version != glasswork.__version__:
            raise GlassworkError(
                f"a worker has Glasswork {glasswork.__version__}, not {self.version}"
            )
        command = Command(parts.app, self.command.split())
        with TemporaryDirectory(prefix="glasswork-") as scratch, captured() as capture:
            settings = dict(trial.settings) | ({} if trial.seed is None else {"seed": trial.seed})
            for name, value in trial.settings.items():
                if _is_path(command, name, value):
                    settings[name] = self._unpack(spelled(value), Path(scratch, name))
            in_scratch = re.compile(rf"{re.escape(scratch)}[/\\][^/\\]+[/\\]")
            try:
                with suppress(typer.Exit):  # An honest miss is a result too.
                    command.invoke(["--json", *_arguments(command, settings)])
            except GlassworkError as error:
                raise GlassworkError(in_scratch.sub("", str(error))) from None
        [(result, fields)] = capture.delivered
        summary = result.summary()
        notes = [*capture.told, *summary.failures, *summary.notes]
        figures = _figures(result.to_run(), fields, HEADLINES[self.command])
        return figures | {"notes": [in_scratch.sub("", note) for note in notes]}

    def _unpack(self, path: str, folder: Path) -> str:
        for name, content in self.files[path].items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        return str(folder / _last_part(path))


def prepare(grid: Grid, home: Path) -> tuple[TrialRunner, list[SweepTrial]]:
    """Check a grid against its command, and read the files that it names, relative to `home`."""
    check_choice("command", grid.command, HEADLINES)
    command, first = Command(parts.app, grid.command.split()), next(grid.points())
    for name in first:
        _check_name(command, name)
    if grid.seeds is not None and "seed" not in command.options:
        raise InputError(f"{grid.command} draws nothing at random, so leave out seeds")
    for name, parameter in command.options.items():
        if parameter.required and name not in first:
            raise InputError(f"{grid.command} needs {name} in [settings] or [grid]")
    for name, value in grid.values():
        try:
            command.parse(_arguments(command, first | {name: value}))
        except typer.BadParameter as error:
            hint = " (values to try go under [grid])" * any(
                isinstance(fixed, list) for fixed in grid.settings.values()
            )
            raise InputError(error.format_message() + hint) from None

    paths = {(n, spelled(value)) for n, value in grid.values() if _is_path(command, n, value)}
    files = _read({path for _, path in paths}, home)
    digests = {(name, path): _digest(*files[path].values()) for name, path in paths}
    seeds = (grid.seeds or [0]) if "seed" in command.options else [None]
    trials = []
    for point in grid.points():
        content = {n: digests.get((n, spelled(value)), value) for n, value in point.items()}
        identity = [glasswork.__version__, grid.command, content]
        key = _digest(json.dumps(identity, sort_keys=True).encode())
        trials += [
            SweepTrial(key if seed is None else f"{key}-{seed}", point, seed) for seed in seeds
        ]
    return TrialRunner(grid.command, files, glasswork.__version__), trials


def _check_name(command: Command, name: str) -> None:
    option, dot, _ = name.partition(".")
    if option in _REFUSED or option == "seeds":
        raise InputError(f"{option} cannot be set here: {_REFUSED.get(option, _REFUSED['seed'])}")
    check_choice("setting", option, (known for known in command.options if known not in _REFUSED))
    if dot and not command.options[option].multiple:
        raise InputError(f"{option} takes a value, not a table")


def _arguments(command: Command, settings: Mapping[str, Any]) -> list[str]:
    """The command line for some settings."""
    words = []
    for name, value in settings.items():
        option, dot, key = name.partition(".")
        parameter = command.options[option]
        if is_argument(parameter):
            continue
        if parameter.is_flag:
            if not isinstance(value, bool):
                raise InputError(f"{name} must be true or false, not {quote(value)}")
            words += (parameter.opts if value else parameter.secondary_opts)[:1]
        else:
            items = value if parameter.multiple and isinstance(value, list) and not dot else [value]
            words += [f"--{option}={key}{'=' * len(dot)}{spelled(item)}" for item in items]
    positional = (name for name, parameter in command.options.items() if is_argument(parameter))
    return [*words, "--", *(spelled(settings[name]) for name in positional)]


def _is_path(command: Command, name: str, value: Any) -> bool:
    if name == "world":  # It may be a name, such as hanoi:3 or gym:Taxi-v3. C: is a drive.
        return not re.match(r"(?i)[a-z]{2,}:", spelled(value))
    return name in command.options and command.takes_path(name)


def _read(paths: set[str], home: Path) -> dict[str, dict[str, bytes]]:
    """A folder, such as MNIST's, stands for the files that lie directly in it."""
    found: dict[str, dict[str, Path]] = {}
    for path in sorted(paths):
        place, name = home / Path(path).expanduser(), _last_part(path)
        inside = sorted(filter(Path.is_file, place.iterdir())) if place.is_dir() else []
        found[path] = {f"{name}/{file.name}": file for file in inside} or {name: place}
    sizes = (
        file.stat().st_size for each in found.values() for file in each.values() if file.exists()
    )
    check_limit("the size of the files in bytes", sum(sizes), MAX_BYTES)
    return {
        path: {name: read_bytes(file, MAX_BYTES) for name, file in each.items()}
        for path, each in found.items()
    }


def _last_part(path: str) -> str:
    return Path(path).name.lstrip(".") or "data"


def _digest(*contents: bytes) -> str:
    digests = b"".join(hashlib.sha256(content).digest() for content in contents)
    return hashlib.sha256(digests).hexdigest()[:20]


def _figures(run: Run, fields: Mapping[str, Any], headline: tuple[str, ...]) -> dict[str, Any]:
    """The figures that a run folder would hold, one in each cell, and bounds on missing ones."""
    results, at_least = plain(run.metrics), {}
    for mode, time in enumerate(results.pop("half_times", ())[:3], start=1):
        results[f"half_time_{mode}"] = time
        if time is None:
            at_least[f"half_time_{mode}"] = run.settings["steps"]
    if "test_loss" in fields:
        results["final_test_loss"] = fields["test_loss"][-1]
    if results.pop("trials", None):
        results["solved"] = bool(results["solved"])
    wanted = (name for name in (*headline, "program") if name in fields and name not in results)
    return {"results": results | {name: fields[name] for name in wanted}, "at_least": at_least}
