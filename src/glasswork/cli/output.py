"""Results to standard output, progress to standard error. Users' text is never read as markup."""

import json
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from glasswork.core.errors import printable
from glasswork.core.progress import Progress, silent

if TYPE_CHECKING:
    from glasswork.core.reading import Reading
    from glasswork.core.results import Listing, Result, Summary

_LOG_SECONDS = 10  # Between lines of progress, where standard error is not a terminal.


class Capture(NamedTuple):
    """What commands delivered, with its JSON, and the lines that they had for standard error."""

    delivered: list[tuple["Result", Mapping[str, Any]]]
    told: list[str]


_captured: ContextVar[Capture | None] = ContextVar("captured", default=None)
CommandLine = Callable[[], tuple[str | None, dict[str, Any]]]
readings: ContextVar[Sequence["Reading"]] = ContextVar("readings", default=())
"""How the running command has read its files."""
column_check: ContextVar[Callable[[], None]] = ContextVar("column check", default=lambda: None)
"""Refuses the columns that the running command's options name and its tables lack."""
_command_line: ContextVar[CommandLine] = ContextVar("command line", default=lambda: (None, {}))


@contextmanager
def recording(command_line: CommandLine) -> Iterator[None]:
    """Let the folders that are saved record the running command, and its options."""
    token = _command_line.set(command_line)
    try:
        yield
    finally:
        _command_line.reset(token)


@contextmanager
def captured() -> Iterator[Capture]:
    """Collect what commands in this thread would print."""
    capture = Capture([], [])
    token = _captured.set(capture)
    try:
        yield capture
    finally:
        _captured.reset(token)


def say(text: str) -> None:
    """Print a line of the result."""
    sys.stdout.write(printable(text) + "\n")


def tell(text: str) -> None:
    """Print a line that is not part of the result."""
    if capture := _captured.get():
        capture.told.append(text)
    else:
        sys.stderr.write(printable(text) + "\n")


def say_json(fields: Mapping[str, Any]) -> None:
    """Print the result as strict JSON, with how any tables were read."""
    from glasswork.core.runs import plain

    read = {"read": [reading.fields() for reading in readings.get()]} if readings.get() else {}
    say(json.dumps(plain({**fields, **read})))


def say_summary(summary: "Summary") -> None:
    """Print a result for people."""
    say(summary.text(**_width()))


def say_listing(listing: "Listing") -> None:
    """Print a table. It wraps to fit a terminal, and keeps whole rows in a pipe."""
    say("\n" + listing.text(**_width()))


def _width() -> dict[str, int]:
    return {"width": shutil.get_terminal_size().columns} if sys.stdout.isatty() else {}


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """Yield a callback that draws a bar on a terminal, and writes an occasional line to a log."""
    if readings.get():  # Commands read their tables first, or else all of them within the block.
        column_check.get()()
    if _captured.get() is not None:
        yield silent
        return
    if not sys.stderr.isatty():
        start = last = time.monotonic()

        def log(done: float, status: str) -> None:
            nonlocal last
            if time.monotonic() - last >= _LOG_SECONDS:
                last = time.monotonic()
                tell(f"{label}, after {last - start:.0f} s: {done:.0%} done. {status}".rstrip())

        yield log
        if last > start:  # Else the log would end on a state that has passed.
            tell(f"{label}: finished after {time.monotonic() - start:.0f} s.")
        return

    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn(printable(label), markup=False),
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=1)
        yield lambda done, status: bar.update(task, completed=done, description=printable(status))


def check_out(out: Path | None, overwrite: bool) -> None:
    """Refuse an unusable --out before the work starts."""
    from glasswork.core.runs import check_writable

    if out is not None:
        check_writable(out, overwrite=overwrite)


def deliver(
    result: "Result",
    fields: Mapping[str, Any] | None = None,
    *,
    as_json: bool,
    out: Path | None = None,
    overwrite: bool = False,
    plots: bool = True,
    finished: bool = True,
) -> None:
    """End a command: save the result with its plots, and print its summary or its JSON.

    The JSON is `result.fields()`, unless the command has other `fields` to give. A result that is
    not `finished` never replaces one that is.
    """
    column_check.get()()
    fields = result.fields() if fields is None else fields
    if capture := _captured.get():
        capture.delivered.append((result, fields))
        return
    try:
        if out is not None:
            _save(result, out, overwrite, plots, finished)
    finally:  # A failed write must not lose the result as well.
        if as_json:
            say_json(fields)
        else:
            say_summary(result.summary())


def _save(result: "Result", out: Path, overwrite: bool, plots: bool, finished: bool) -> None:
    import attrs

    from glasswork.core.runs import save_run
    from glasswork.report.kinds import try_pictures

    run, (command, options) = result.to_run(), _command_line.get()()
    drawn, remarks = try_pictures(result, run.kind) if plots else ({}, [])
    run = attrs.evolve(
        run,
        attachments={**run.attachments, **{f"{name}.png": plot for name, plot in drawn.items()}},
        finished=finished and run.finished,
        command=command,
        options=options,
        read=[reading.fields() for reading in readings.get()],
    )
    inputs = [reading.file for reading in readings.get()]
    for line in [
        *remarks,
        *save_run(out, run, overwrite=overwrite, inputs=inputs),
        f"Saved to {out}",
    ]:
        tell(line)
