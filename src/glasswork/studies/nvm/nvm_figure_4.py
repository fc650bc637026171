"""NVM-RL, Figure 4: max and the two filters.

The authors published the 30 trials behind this figure. This study compares with them if the
outside data holds `nvm-curves`.
"""

import json
from pathlib import Path

import numpy as np

from glasswork.core.errors import InputError
from glasswork.core.files import read_text
from glasswork.report.canvas import COLOURS, canvas, png
from glasswork.report.findings import Claim, Findings
from glasswork.report.training import draw_trials
from glasswork.studies.catalogue import Request
from glasswork.studies.nvm._trials import curve, rise, run, task

_FILES = {"max": "max", "filter": "filter", "filter-repeats": "rfilter"}


def study(request: Request) -> Findings:
    """Branching on the input is learned, and max sooner than the filters."""
    folder = request.find("nvm-curves")
    theirs = {name: _read(folder / f"{stem}avggen.json") for name, stem in _FILES.items() if folder}
    tasks = [*map(task, _FILES)]
    jobs = [*((each, {}) for each in tasks), (tasks[0], {"episodes": 100})]
    *results, noisy = (curve(training, "test_reward") for training in run(request, jobs, quick=9))
    ours = dict(zip(_FILES, results, strict=True))

    claims = []
    for name, rewards in ours.items():
        final, epoch = np.median(rewards[:, -1]), rise(rewards)
        claims.append(
            Claim(f"{name}: median test reward ends above 0.9", "near perfect", final, final > 0.9)
        )
        if name in theirs:
            published, when = np.median(theirs[name][:, -1]), rise(theirs[name])
            claims += [
                Claim(
                    f"{name}: that is within 0.02 of the authors'",
                    published,
                    final,
                    abs(final - published) <= 0.02,
                ),
                Claim(
                    f"{name}: it passes 0.8 within 20% of their epoch",
                    when,
                    epoch,
                    abs(epoch - when) <= 0.2 * when,
                ),
            ]
    first, *later = map(rise, results)
    rough, smooth = (np.diff(rewards).std() for rewards in (noisy, results[0]))
    claims += [
        Claim(
            "The filters pass 0.8 later than max",
            "more epochs",
            f"epochs {later[0]} and {later[1]}, against {first}",
            min(later) > first,
        ),
        Claim(
            "More episodes give smoother curves (max, 500 against 100)",
            "smoother",
            f"steps of {smooth:.3f} against {rough:.3f}",
            smooth < rough,
        ),
    ]

    with canvas(3, size=(6, 6.4)) as (figure, panels):
        for axes, (name, rewards) in zip(panels, ours.items(), strict=True):
            draw_trials(axes, [*rewards], f"Mean of {len(rewards)} trials")
            if name in theirs:
                mean = theirs[name].mean(0)
                axes.plot(
                    np.arange(len(mean)) + 1,
                    mean,
                    "--",
                    color=COLOURS[1],
                    label="The authors' mean",
                )
            axes.set(title=name, ylabel="Test reward")
        panels[0].legend(loc="lower right")
        panels[-1].set_xlabel("Epoch")
    notes = (
        [] if theirs else ["Give --data with nvm-curves in it to compare with the authors' trials."]
    )
    settings = {"trials": len(noisy), "preset": "authors"}
    return Findings(
        "NVM-RL, Figure 4: max and the filters", claims, {"figure-4": png(figure)}, settings, notes
    )


def _read(path: Path) -> np.ndarray:
    text = read_text(path)
    try:
        trials = list(json.loads(text).values())
        return np.array(trials, float).reshape(len(trials), -1)
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: expected a list of rewards for each trial") from error
