"""NVM-RL's first open question: whether a controller holds at lengths that it never saw."""

from collections.abc import Callable, Sequence
from itertools import groupby, product

import numpy as np

from glasswork.nvm import Model, Task, learn, length_test, train
from glasswork.report.canvas import canvas, png
from glasswork.report.findings import Claim, Findings
from glasswork.studies.catalogue import Request
from glasswork.studies.nvm._criteria import NEAR_ONE

Rule = Callable[[Sequence[str]], Sequence[str]]
RULES: dict[str, Rule] = {
    "reverse": lambda word: word[::-1],
    "merge runs": lambda word: [symbol for symbol, _ in groupby(word)],
}
SYMBOLS, TRAINED = "abc", range(2, 6)
LENGTHS = (2, 3, 4, 5, 6, 7, 8, 10, 15, 20, 30, 60, 120)
RECURRENT, FINITE = "The paper's recurrent controller", "The finite-state controller"


def study(request: Request) -> Findings:
    """Both controllers learn by reward from the same examples, and run on the neural engine."""
    trials, samples = (5, 50) if request.full else (1, 10)
    rewards: dict[str, dict[str, np.ndarray]] = {}
    for place, (name, rule) in enumerate(RULES.items()):
        task, rows = _task(name, rule), []
        for trial in range(trials):
            request.progress((place + trial / trials) / len(RULES), f"{name}, trial {trial + 1}")
            models = _trained(task, request.seed + trial, request.full)
            tests = (length_test(model, task, lengths=LENGTHS, samples=samples) for model in models)
            rows.append([test.rewards for test in tests])
        rewards[name] = dict(zip((RECURRENT, FINITE), np.mean(rows, 0), strict=True))

    claims, seen = [], np.isin(LENGTHS, TRAINED)
    for name, curves in rewards.items():
        finite, recurrent = curves[FINITE], curves[RECURRENT]
        beside = f"the recurrent one has {recurrent[seen].mean():.2f} where it was trained"
        claims.append(
            Claim(
                f"{name}: the finite-state controller stays above {NEAR_ONE} at every length",
                "an open question",
                f"at least {finite.min():.2f}; {beside}, and {recurrent[-1]:.2f} at {LENGTHS[-1]}",
                finite.min() > NEAR_ONE,
            )
        )
    size = {"trials": trials, "samples": samples}
    return Findings("NVM-RL: reward against length", claims, {"lengths": _plot(rewards)}, size)


def _task(name: str, rule: Rule) -> Task:
    def draw(length: int, rng: np.random.Generator) -> tuple[Sequence[str], Sequence[str]]:
        word = rng.choice([*SYMBOLS], length).tolist()
        return word, rule(word)

    words = (word for length in TRAINED for word in product(SYMBOLS, repeat=length))
    return Task([(w, rule(w)) for w in words], test=(), name=name, reward="dense", draw=draw)


def _trained(task: Task, seed: int, full: bool) -> tuple[Model, Model]:
    """The recurrent controller gets its best learner, and at the quick size fewer episodes."""
    recurrent = train(task, learner="tuned", seed=seed, epochs=9765 if full else 2000)
    return recurrent, learn(task.examples, learner="tuned", seed=seed)


def _plot(rewards: dict[str, dict[str, np.ndarray]]) -> bytes:
    with canvas(1, len(rewards), size=(8, 3.4), sharey=True) as (figure, panels):
        for axes, (name, curves) in zip(panels, rewards.items(), strict=True):
            axes.axvspan(TRAINED[0], TRAINED[-1], color="0.92", label="Lengths in training")
            for (label, curve), marker in zip(curves.items(), "so", strict=True):
                axes.plot(LENGTHS, curve, marker=marker, markersize=4, label=label)
            axes.set(title=name, xscale="log", xlabel="Input length", ylim=(-0.03, 1.03))
            axes.set_xticks(ticks := [2, 5, 10, 20, 60, 120], [*map(str, ticks)])
            axes.minorticks_off()
        panels[0].set_ylabel("Reward")
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
        return png(figure)
