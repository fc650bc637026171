"""NVM-RL, Table I: the time and memory of one trial of each task.

The table's E, N and λ are the settings of the preset `paper`. They are inputs, and not claims.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

import psutil

from glasswork.core.errors import GlassworkError
from glasswork.nvm import train
from glasswork.nvm.reinforce.tasks import paper_task
from glasswork.report.canvas import canvas, png
from glasswork.report.findings import Claim, Findings
from glasswork.studies.catalogue import Request
from glasswork.studies.nvm._trials import PUBLISHED_TRIALS
from glasswork.studies.workers import Failure, run_locally


class TrialCost(NamedTuple):
    """What a trial takes. Its time is `extrapolated` if only its first epochs were run."""

    seconds: float
    gigabytes: float
    extrapolated: bool = False


_PUBLISHED = {
    "swap": TrialCost(4, 0.2),
    "echo": TrialCost(30, 0.2),
    "max": TrialCost(30, 0.2),
    "filter-repeats": TrialCost(90, 0.2),
    "filter": TrialCost(60, 0.2),
    "key-value": TrialCost(27 * 60, 2.7),
    "reverse": TrialCost(19 * 60, 1.7),
}
_QUICK_EPISODES = 300_000
_SECONDS_BETWEEN_READINGS = 0.005


def study(request: Request) -> Findings:
    """Each task runs in a new process, so that its peak memory is its own."""
    measured, claims = {}, []
    for place, (name, theirs) in enumerate(_PUBLISHED.items()):
        request.progress(place / len(_PUBLISHED), name)
        [(_, ours)] = run_locally(partial(_measure, request.full, request.seed), [name], 1)
        if isinstance(ours, Failure):
            raise GlassworkError(f"{name}: {ours.message}")
        measured[name] = ours
        claims += [
            Claim(
                f"{name}: a trial takes at most the published seconds",
                theirs.seconds,
                round(ours.seconds, 3),
                None if ours.extrapolated else ours.seconds <= theirs.seconds,
            ),
            Claim(
                f"{name}: it needs at most the published gigabytes",
                theirs.gigabytes,
                round(ours.gigabytes, 3),
                ours.gigabytes <= theirs.gigabytes,
            ),
        ]
    with canvas(1, 2, size=(8.5, 3.2), sharey=True) as (figure, panels):
        for axes, field in zip(panels, ("seconds", "gigabytes"), strict=True):
            for label, rows in {"Published": _PUBLISHED, "Measured": measured}.items():
                axes.plot(
                    [getattr(row, field) for row in rows.values()], list(rows), "o", label=label
                )
            axes.grid(axis="y", color="0.9")
        panels[0].set(xscale="log", xlabel="Seconds a trial")
        panels[1].set(xlabel="Peak memory, GB", xlim=(0, None))
        panels[1].legend()
    notes = [
        "Published times are from an 8-core i7. Ours leave out compiling, which trials share.",
        "Memory is that of the whole process, with JAX and its compiler.",
    ]
    if not request.full:
        notes.append(f"Longer trials are scaled up from their first {_QUICK_EPISODES:,} episodes.")
    settings = {"trials": PUBLISHED_TRIALS if request.full else 2}
    return Findings(
        "NVM-RL, Table I: time and memory",
        claims,
        {"table-1": png(figure)},
        settings,
        notes,
    )


def _measure(full: bool, seed: int, name: str) -> TrialCost:
    task, marks = paper_task(name), []
    planned = task.settings["epochs"]
    quick = min(planned, _QUICK_EPISODES // task.settings["episodes"])
    trials, epochs = (PUBLISHED_TRIALS, planned) if full else (2, quick)
    with _resident_bytes() as readings:
        train(
            task,
            trials=trials,
            seed=seed,
            epochs=epochs,
            batch=1,
            progress=lambda done, _: marks.append((done, time.perf_counter())),
        )
    (first, start), (last, end) = marks[0], marks[-1]
    seconds = (end - start) / ((last - first) * trials) * planned / epochs
    return TrialCost(seconds, max(readings) / 1e9, epochs < planned)


@contextmanager
def _resident_bytes() -> Iterator[set[int]]:
    """Readings of this process's memory. Not every system reports a peak, so a thread polls."""
    process, ended = psutil.Process(), threading.Event()
    readings = {process.memory_info().rss}

    def poll() -> None:
        while not ended.wait(_SECONDS_BETWEEN_READINGS):
            readings.add(process.memory_info().rss)

    thread = threading.Thread(target=poll)
    thread.start()
    try:
        yield readings
    finally:
        ended.set()
        thread.join()
