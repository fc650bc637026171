"""Gated linear networks beside real ReLU networks, on XOR and on Rogers and McClelland's table.

A linear network can learn neither task. In both, what an input means depends on another input.
"""

from pathlib import Path

import numpy as np

from glasswork.core.errors import InputError
from glasswork.core.files import read_text
from glasswork.depth import Dataset, Forecast, Init, Rule, Simulation, predict, simulate
from glasswork.report.canvas import canvas, png
from glasswork.report.depth import FORECAST, GATED, draw_loss
from glasswork.report.findings import Claim, Findings
from glasswork.studies.catalogue import Request
from glasswork.studies.depth._common import OWN

WIDTH, RATE = 128, 0.1
STARTS = {"small weights": 1e-5, "large weights": 1.0}
STEPS = {"XOR": (300, 100), "Rogers and McClelland": (2500, 800)}  # From each start.
SOLVED = 0.01  # A task is solved when this share of the first loss is left.
_TABLE, _ITEMS_AND_RELATIONS = "tables/sem_data.txt", 8 + 4


def study(request: Request) -> Findings:
    tasks = {"XOR": Dataset([[1, 1], [1, -1], [-1, 1], [-1, -1]], [-1, 1, 1, -1])}
    notes = [
        "Gated networks are from Saxe, Sodhani and Lewallen (2022), and the claims here are "
        f"Glasswork's own. Each network has one hidden layer of {WIDTH} units. The gated forecast "
        "keeps the gates that the ReLU network starts with. From small weights the real gates "
        "move early, which the forecast misses."
    ]
    if path := request.find(_TABLE):
        tasks["Rogers and McClelland"] = _read(path)
    else:
        notes.append(f"Rogers and McClelland's table needs {_TABLE} in the folder of --data.")
    claims = []
    with canvas(len(tasks), 2, squeeze=False) as (figure, grid):
        for panels, (task, data) in zip(grid, tasks.items(), strict=True):
            for axes, (start, strength), steps in zip(
                panels, STARTS.items(), STEPS[task], strict=True
            ):
                init = Init("small", WIDTH, strength=strength, seed=request.seed)
                rule = Rule(activation="relu")
                run = simulate(data, weights=init, rate=RATE, steps=steps, rule=rule)
                fixed = predict(data, weights=init, rate=RATE, steps=steps, gates="initial")
                assert run.forecast
                draw_loss(axes, run, label="ReLU network", linewidth=2)
                draw_loss(axes, fixed, label="fixed gates", **GATED)
                draw_loss(axes, run.forecast, label="linear forecast", **FORECAST)
                axes.set_title(f"{task}, {start}")
                claims += _claims(f"{task}, {start}", run, fixed, run.forecast)
        grid[0, 0].legend()
    settings = {"width": WIDTH, "rate": RATE, "strengths": [*STARTS.values()], "tasks": [*tasks]}
    return Findings("Gated linear networks", claims, {"losses": png(figure)}, settings, notes)


def _read(path: Path) -> Dataset:
    try:
        rows = np.loadtxt(read_text(path).splitlines(), ndmin=2)
        return Dataset(*np.hsplit(rows, [_ITEMS_AND_RELATIONS]))
    except ValueError as error:
        raise InputError(
            f"{path}: expected rows of numbers for 8 items, 4 relations and the attributes; {error}"
        ) from error


def _claims(case: str, run: Simulation, gated: Forecast, linear: Forecast) -> list[Claim]:
    left = [each.loss[-1] / run.loss[0] for each in (gated, run, linear)]
    gaps = [np.abs(each.loss - run.loss).max() / run.loss[0] for each in (gated, linear)]
    halved = [each.steps_to(run.loss[0] / 2) or "never" for each in (gated, run)]
    return [
        Claim(
            f"{case}: fixed gates solve the task (under {SOLVED:.0%} of the loss is left)",
            OWN,
            "{:.2%} is left; ReLU, {:.2%}; linear, {:.0%}".format(*left),
            left[0] < SOLVED,
        ),
        Claim(
            f"{case}: the gated forecast is nearer the ReLU network than the linear one is",
            OWN,
            "largest gaps {:.0%} and {:.0%} of the first loss; ".format(*gaps)
            + "the loss halves at step {}, and with ReLU at {}".format(*halved),
            gaps[0] < gaps[1],
        ),
    ]
