import numpy as np
import pytest
from numpy.testing import assert_allclose

from glasswork import InputError, depth
from glasswork.depth import Dataset, Init
from oracles.depth import crossing, random_data, white_data

RNG = np.random.default_rng(0)
TASKS = {name: random_data(RNG, 5, 3, rows) for name, rows in zip("ABC", (20, 30, 4), strict=True)}
PHASES = "A:40, B:40, 3:40, A/B+C:30, -A:20"
TURNS = [["A"]] * 40 + [["B"]] * 40 + [["C"]] * 40 + [["A"], ["B", "C"]] * 15 + [["-A"]] * 20


@pytest.mark.parametrize(
    ("kind", "settings", "units"),
    [
        ("SGD", {}, "Identity"),
        ("SGD", {"momentum": 0.9, "weight_decay": 0.01}, "Identity"),
        ("Adam", {}, "Identity"),
        ("AdamW", {}, "ReLU"),
        ("SGD", {}, "Tanh"),
    ],
)
def test_three_tasks_match_pytorch(kind, settings, units):
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    nn, tasks = torch.nn, TASKS | {"-A": (TASKS["A"][0], -TASKS["A"][1])}
    model = nn.Sequential(nn.Linear(5, 7), getattr(nn, units)(), nn.Linear(7, 3)).double()
    run = depth.curriculum(
        TASKS, PHASES, model, rate=0.02, optimizer=kind, schedule="exponential:0.995", **settings
    )

    optimizer = getattr(torch.optim, kind)(model.parameters(), 0.02, **settings)
    scheduler, worst = torch.optim.lr_scheduler.ExponentialLR(optimizer, 0.995), 0.0
    for step, turn in enumerate([*TURNS, []]):
        losses = {}
        for name, (x, y) in tasks.items():
            outputs, task = model(torch.tensor(x)), run[name]
            losses[name] = 0.5 * ((torch.tensor(y) - outputs) ** 2).sum(1).mean()
            cross = outputs.detach().numpy().T @ (x - x.mean(axis=0)) / len(x)
            gaps = np.diag(task.modes.u.T @ cross @ task.modes.v) - task.strengths[step]
            worst = np.max([worst, *np.abs(gaps), abs(losses[name].item() - task.loss[step])])
        if turn:
            optimizer.zero_grad()
            (sum(losses[name] for name in turn) / len(turn)).backward()
            optimizer.step()
            scheduler.step()
    assert worst < 1e-12
    assert f"in a {units.replace('Identity', 'linear')} network".lower() in str(run).lower()
    assert_allclose(run.weights[0], model[0].weight.detach(), rtol=0, atol=1e-12)


def test_the_measures_are_those_of_forecasts_chained_by_hand():
    a, b = (Dataset(*white_data(np.diag(s))) for s in ([3, 1], [1.5, 0.4]))
    run = depth.curriculum({"A": a, "B": b}, weights=Init(hidden=4), rate=0.02, steps=500)
    chained, weights = [], Init(hidden=4).weights(a)
    alone = depth.predict(b, None, weights, rate=0.02, steps=1500)
    for data in (a, b, a):
        chained.append(depth.predict(data, None, weights, rate=0.02, steps=500))
        weights = chained[-1].weights
    first, second, again = chained

    def needed(forecast):
        gaps = np.abs(1 - forecast.strengths / forecast.modes.s)
        return np.array([crossing(-gap, -0.1) for gap in gaps.T])

    assert_allclose(run["A"].half_times, [first.half_times, [np.nan] * 2, again.half_times])
    assert_allclose(run["A"].forgetting[1], [0.5, 0.6], atol=0.01)
    assert_allclose(
        run["A"].savings[[0, 2]], [[0, 0], 1 - needed(again) / needed(first)], atol=1e-9
    )
    assert_allclose(run["B"].savings[1], 1 - needed(second) / needed(alone))
    whole = next(row for row in run["A"].table() if (row["phase"], row["mode"]) == (2, None))
    assert whole["forgetting"] == pytest.approx((again.loss[0] - first.loss[-1]) / 5)


def test_the_measures_of_tasks_that_are_learned_already_reversed_or_unfinished():
    tasks = {"A": white_data([[2.0]]), "B": white_data([[2.1]]), "C": white_data([[0.01]])}
    run = depth.curriculum(tasks, "A:200, B:50, -A:1, -A:200, C:1", Init(hidden=4), rate=0.05)
    assert np.isnan(run["B"].half_times[1, 0])
    assert run["B"].savings[1, 0] == 1
    assert run["A"].strengths[-2, 0] == pytest.approx(-2, abs=1e-4)
    for mode in (None, 1):
        lost = [r["forgetting"] for r in run["A"].table() if r["mode"] == mode and r["phase"] > 1]
        assert sum(lost[:3]) == pytest.approx(1)
    phases = str(run).split("Phase ")
    assert "already learned" in phases[2]
    assert "90% not reached\n" in phases[3]
    assert "90% not reached alone" in phases[5]
    assert "–" not in str(run)


def test_tasks_share_the_units_that_they_name():
    birds = Dataset.of_items([[1, 1], [1, 0]], ["canary", "hen"], ["moves", "flies"])
    fish = Dataset.of_items([[1, 2], [1, 3]], ["cod", "hen"], ["swims", "moves"])
    start = [RNG.normal(0, 0.3, shape) for shape in [(4, 3), (3, 4)]]
    run = depth.curriculum([birds, fish], [("2", 30)], start, rate=0.1, biases=True)
    part = [start[0][:, [2, 1]], start[1][[2, 0]]]
    alone = depth.predict(fish, None, part, rate=0.1, steps=30, biases=True)
    assert_allclose(run["2"].loss, alone.loss)
    assert_allclose(run.weights[1][[2, 0, 1]], [*alone.weights[1], start[1][1]])
    assert np.array_equal(run.weights[0][:, 0], start[0][:, 0])


def test_by_default_each_phase_is_long_enough_to_learn_its_task():
    run = depth.curriculum([white_data([[2, 0]]), white_data([[0, 0.5]])])
    ends = run["1"].bounds[1:]
    assert max(run[name].loss[end] for name, end in zip("121", ends, strict=True)) < 1e-3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"phases": "A:10,D:10"}, "unknown task 'D'"),
        ({"phases": "A:ten"}, "write a phase as TASK:STEPS"),
        ({"phases": "A:0"}, "1 or more"),
        ({"phases": "A:9999999,B:9999999"}, "past the limit"),
        ({"phases": []}, "number of phases"),
        ({"rate": 50, "steps": 20}, "diverges .* so try"),
        ({"tasks": {"A": TASKS["A"], "B": ([1], [1])}}, r"inputs differ \(5 in 'A', 1 in 'B'\)"),
        ({"tasks": [([1, 2], [1])]}, "in task '1', x has 2 rows"),
        ({"tasks": []}, "give the tasks"),
    ],
)
def test_bad_curricula(options, message):
    with pytest.raises(InputError, match=message):
        depth.curriculum(**{"tasks": TASKS} | options)
