"""A perceptual decision, learned from reward alone.

The model: noisy direction-tuned units see motion to the left or right at some coherence. A linear
network chooses through a softmax, is told only whether it was right, and learns by AGREL.
"""

import numpy as np

from glasswork.depth import Dataset, Init, Rule, simulate
from glasswork.depth.data.arrays import Array
from glasswork.depth.networks.weights import Weights, product
from glasswork.report.canvas import canvas, png
from glasswork.report.depth import FORECAST
from glasswork.report.findings import Claim, Findings
from glasswork.studies.catalogue import Request
from glasswork.studies.depth._common import OWN

COHERENCES = np.array([0.032, 0.064, 0.128, 0.256, 0.512])
SIGNAL = 2 * np.cos(np.linspace(0, 2 * np.pi, 16, endpoint=False))  # At full coherence.
TRIALS, BATCH, RATE = 20_000, 20, 0.015
DRAWS = 30


def study(request: Request) -> Findings:
    rng = np.random.default_rng(request.seed)
    data = _trials(rng.choice(COHERENCES, TRIALS), rng)
    learners = {"deep, reward": ([16], "agrel"), "deep, taught": ([16], "gradient")}
    learners["shallow, reward"] = ([], "agrel")
    runs = {
        name: simulate(
            data,
            weights=Init("small", hidden, strength=1e-3, seed=request.seed),
            rate=RATE,
            steps=TRIALS // BATCH,
            batch=BATCH,
            rule=Rule(kind, loss="cross-entropy"),
            seed=request.seed,
        )
        for name, (hidden, kind) in learners.items()
    }
    reward, taught, _ = runs.values()
    tests = [_trials(np.full(4000, coherence), rng) for coherence in COHERENCES]
    before, after, teacher, ideal = (
        _accuracy(weights, tests)
        for weights in (reward.initial, reward.weights, taught.weights, [np.outer([1, -1], SIGNAL)])
    )

    with canvas(1, 2) as (figure, (left, right)):
        for name, run in runs.items():
            left.plot(run.steps * BATCH, run.loss, "--" if run is taught else "-", label=name)
        left.set(xlabel="trials", ylabel="cross-entropy", title="Learning")
        left.legend()
        right.semilogx(100 * COHERENCES, np.c_[before, after], "o-", label=["before", "after"])
        right.semilogx(100 * COHERENCES, ideal, **FORECAST, label="ideal")
        right.set(xlabel="coherence (%)", ylabel="share correct", title="On new trials")
        right.set_xticks(100 * COHERENCES, [f"{100 * c:g}" for c in COHERENCES])
        right.minorticks_off()
        right.legend()
    distance, share = _distance_from_gradient(data, Init("glorot", [16], seed=request.seed))
    claims = [
        Claim(
            "Reward alone brings accuracy within 2 points of an ideal observer's",
            OWN,
            f"{before.mean():.1%} before and {after.mean():.1%} after; ideal, {ideal.mean():.1%}",
            after.mean() > ideal.mean() - 0.02,
        ),
        Claim(
            "AGREL is an algorithm that computes the gradient (its mean step is within 3 standard "
            "errors of backpropagation's)",
            "a candidate to compute the gradient",
            f"{distance:.1f} standard errors, which is {share:.1%} of the step",
            distance <= 3,
        ),
    ]
    notes = [
        "The slides give no equations. The model here has 16 direction-tuned units with unit "
        "Gaussian noise, a linear hidden layer and a softmax choice of two directions. Accuracy "
        "is that of the likelier choice.",
        f"Backpropagation with a teacher reaches {teacher.mean():.1%}.",
    ]
    settings = {"trials": TRIALS, "batch": BATCH, "rate": RATE}
    return Findings(
        "A decision learned from reward", claims, {"decision": png(figure)}, settings, notes
    )


def _trials(coherences: Array, rng: np.random.Generator) -> Dataset:
    side = rng.choice([1, -1], len(coherences))
    x = np.outer(side * coherences, SIGNAL) + rng.standard_normal((len(side), len(SIGNAL)))
    return Dataset(x, side[:, None] == [1, -1])


def _distance_from_gradient(data: Dataset, start: Init) -> tuple[float, float]:
    """How far AGREL's mean step on all the trials is from the gradient's: in its standard errors,
    and as a share of the step.
    """
    weights, (x, y) = start.weights(data), data.rows()

    def step(kind: str, seed: int) -> Array:
        rule, rng = Rule(kind, loss="cross-entropy"), np.random.default_rng([start.seed, seed])
        return np.concatenate(
            rule._directions(weights, rule.forward(weights, x), y, rng), axis=None
        )

    steps, exact = np.array([step("agrel", seed) for seed in range(DRAWS)]), step("gradient", 0)
    error = np.linalg.norm(steps.mean(axis=0) - exact)
    standard = np.sqrt(steps.var(axis=0, ddof=1).sum() / DRAWS)
    return float(error / standard), float(error / np.linalg.norm(exact))


def _accuracy(weights: Weights, tests: list[Dataset]) -> Array:
    choices = ((test.x @ product(weights).T).argmax(axis=1) for test in tests)
    return np.array([np.mean(c == t.y.argmax(axis=1)) for c, t in zip(choices, tests, strict=True)])
