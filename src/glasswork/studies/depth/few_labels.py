"""Hypothesis H4: whether unsupervised pretraining improves generalisation from few labels.

A linear student with one narrow hidden layer learns from a noisy linear teacher. The teacher reads
only a few directions of the inputs. Pretraining sees many inputs, and none of their labels.
"""

import numpy as np
from scipy.stats import ttest_rel

from glasswork.depth import Dataset, Init, predict
from glasswork.depth.data.arrays import Array
from glasswork.depth.networks.initialisation import Start, random_orthogonal
from glasswork.report.canvas import canvas, png
from glasswork.report.findings import Claim, Findings
from glasswork.studies.catalogue import Request
from glasswork.studies.depth._common import OWN

INPUTS, HIDDEN, TARGETS, NOISE = 40, 5, 3, 0.3
LABELS, UNLABELLED, TEACHERS, STEPS, RATE = 15, 1000, 12, 1000, 0.05
STARTS = ("pretrained", "small", "orthogonal", "pretrained,\nzero readout")
WORLDS = {  # The inputs' variance along the teacher's directions, and along the others.
    "the task lies in the leading components": (1.0, 0.2),
    "the inputs are white": (1.0, 1.0),
    "the task lies in the minor components": (0.2, 1.0),
}


def study(request: Request) -> Findings:
    losses = {}
    for number, (world, variances) in enumerate(WORLDS.items()):
        request.progress(number / len(WORLDS), world)
        seeds = request.seed * TEACHERS + np.arange(TEACHERS)
        losses[world] = np.array([_test_losses(*variances, int(seed)) for seed in seeds])

    with canvas(1, len(WORLDS), (12, 3.6), sharey=True) as (figure, panels):
        for axes, (world, found) in zip(panels, losses.items(), strict=True):
            lines = axes.plot(STARTS, found.T, color="0.75", linewidth=0.8)
            lines[0].set_label("one teacher")
            axes.plot(STARTS, found.mean(axis=0), "o-", linewidth=2, label="mean")
            axes.set(xlabel="start", ylabel="test loss over that of zero", title=world.capitalize())
            axes.legend()

    def claim(text: str, source: str, world: str, rival: str, start: int = 0) -> Claim:
        ours, theirs = losses[world][:, [start, STARTS.index(rival)]].T
        low, high = ttest_rel(theirs, ours).confidence_interval()
        return Claim(
            f"{text} where {world} (the 95% interval of its gain on {rival} weights is above 0)",
            source,
            f"test loss {ours.mean():.2f}, not {theirs.mean():.2f}; gain {low:.2f} to {high:.2f}",
            low > 0,
        )

    leading, white, _ = WORLDS
    h4 = "Pretraining improves generalisation", "hypothesis H4"
    claims = [
        claim(*h4, leading, "small"),
        claim(*h4, white, "small"),
        claim("Pretraining gains more than its scale alone gives", OWN, leading, "orthogonal"),
        claim("Pretraining helps if the readout starts at zero", OWN, leading, "small", start=3),
    ]
    minor = losses[[*WORLDS][-1]].mean(axis=0)
    notes = [
        "The slides list H4 and do not test it. Their theory assumes white inputs, in which "
        f"pretraining has nothing to find. Where the task lies in the minor components, the test "
        f"loss is {minor[0]:.2f} after pretraining and {minor[1]:.2f} from small weights.",
        "Pretrained weights end in a random readout, whose first answers few labels cannot undo. "
        "The last claim tests that explanation, and was made with the others' results in view.",
        f"Each of {TEACHERS} teachers gives {LABELS} labels for {INPUTS} inputs. Test losses are "
        f"those after {STEPS:,} steps, as a share of the loss of predicting zero.",
    ]
    settings = {"inputs": INPUTS, "hidden": HIDDEN, "labels": LABELS, "teachers": TEACHERS}
    return Findings("Pretraining with few labels", claims, {"losses": png(figure)}, settings, notes)


def _test_losses(used: float, unused: float, seed: int) -> list[float]:
    """One teacher's test loss from each kind of start."""
    rng = np.random.default_rng([1, seed])  # Not the numbers that the students start from.
    scales = np.sqrt(np.where(np.arange(INPUTS) < HIDDEN, used, unused))
    teacher = random_orthogonal(HIDDEN, TARGETS, rng) / np.sqrt(used)

    def sample(rows: int) -> tuple[Array, Array]:
        x = rng.standard_normal((rows, INPUTS)) * scales
        return x, x[:, :HIDDEN] @ teacher + NOISE * rng.standard_normal((rows, TARGETS))

    labelled, test = Dataset(*sample(LABELS)), Dataset(*sample(UNLABELLED))
    unlabelled = Dataset(sample(UNLABELLED)[0], np.zeros((UNLABELLED, TARGETS)))
    pretrained = Init("pretrained", HIDDEN, seed=seed).weights(unlabelled)
    fresh = (Init(kind, HIDDEN, seed=seed) for kind in STARTS[1:3])
    starts: list[Start] = [pretrained, *fresh, [pretrained[0], 0 * pretrained[1]]]
    losses = []
    for start in starts:
        first, second = predict(labelled, weights=start, rate=RATE, steps=STEPS).weights
        losses.append(2 * test.moments.loss(second @ first) / test.moments.energy)
    return losses
