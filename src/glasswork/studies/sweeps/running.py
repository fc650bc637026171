"""Running the trials that a sweep's folder lacks, and saving each as it ends."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import attrs

from glasswork.core.errors import InputError
from glasswork.core.folders import exclusive
from glasswork.core.progress import Progress
from glasswork.core.runs import MANIFEST, check_writable, load_run, plain, save_run
from glasswork.report.sweep import JOURNAL, KIND, Sweep, read_journal
from glasswork.studies.sweeps.grid import SweepTrial
from glasswork.studies.workers import Failure, Outcomes

Runner = Callable[[Sequence[SweepTrial]], Outcomes[SweepTrial]]


def complete(
    sweep: Sweep,
    trials: Sequence[SweepTrial],
    runner: Runner,
    folder: Path,
    *,
    afresh: bool,
    progress: Progress,
) -> tuple[Sweep, int]:
    """The sweep with an outcome for every trial, and how many of them were run just now."""
    _claim(folder, sweep, afresh)
    with _journal(folder) as journal:
        outcomes = read_journal(folder)
        missing = [trial for trial in trials if "results" not in outcomes.get(trial.key, {})]
        with closing(runner(missing)) as finished:
            for done, (trial, outcome) in enumerate(finished if missing else (), start=1):
                failed = isinstance(outcome, Failure)
                entry = {"error": outcome.message} if failed else plain(outcome)
                outcomes[trial.key] = entry
                _append(journal, {"key": trial.key, **entry})
                progress(done / len(missing), f"{done:,} of {len(missing):,} trials")
    return attrs.evolve(sweep, outcomes=outcomes), len(missing)


def _claim(folder: Path, sweep: Sweep, afresh: bool) -> None:
    """Record the plan, so that the folder can be shown while the sweep runs or if it is killed.

    A finished result stays until this sweep has finished too.
    """
    check_writable(folder, overwrite=True)
    if (folder / MANIFEST).exists():
        earlier = load_run(folder)
        if not afresh and earlier.kind != KIND:
            check_writable(folder)
        with _journal(folder) as journal:
            if afresh:
                journal.truncate(0)
        if earlier.finished:
            return
    save_run(folder, attrs.evolve(sweep.to_run(), attachments={}, finished=False), overwrite=True)


@contextmanager
def _journal(folder: Path) -> Iterator[BinaryIO]:
    """The journal, open for appending, and locked where the system has locks."""
    with ExitStack() as stack:
        file = stack.enter_context((folder / JOURNAL).open("ab+", buffering=0))
        try:
            stack.enter_context(exclusive(folder / JOURNAL, wait=False))
        except (BlockingIOError, TimeoutError):
            raise InputError(f"another sweep is running in {folder}") from None
        file.seek(0)
        file.truncate(file.read().rfind(b"\n") + 1)  # A kill may have cut the last line short.
        yield file


def _append(journal: BinaryIO, entry: dict[str, Any]) -> None:
    try:
        journal.write(json.dumps(entry).encode() + b"\n")
        os.fsync(journal.fileno())
    except OSError as error:
        raise InputError(f"{journal.name}: cannot save a trial: {error.strerror}") from error
