"""NVM-RL, Figure 3: the spread of echo's test reward, early and late in training."""

from glasswork.report.canvas import canvas, png
from glasswork.report.findings import Claim, Findings
from glasswork.studies.catalogue import Request
from glasswork.studies.nvm._trials import DURATIONS, curve, echoes, size


def study(request: Request) -> Findings:
    """Short episodes lead at epoch 50, and by epoch 200 the long ones have caught up."""
    results = echoes(request)
    early, late = (
        [curve(results[t], "test_reward")[:, epoch - 1] for t in DURATIONS] for epoch in (50, 200)
    )
    means = [rewards.mean() for rewards in early]
    worst = min(rewards.mean() for rewards in late)
    claims = [
        Claim(
            "At epoch 50, mean test reward is higher at T = 3 and 4 than at T = 6",
            "clearly better when shorter",
            ", ".join(f"{mean:.3f} at T = {t}" for t, mean in zip(DURATIONS, means, strict=True)),
            min(means[:2]) > means[-1],
        ),
        Claim(
            "At epoch 200, every mean test reward is above 0.95", "near 1.0", worst, worst > 0.95
        ),
    ]
    with canvas(2, size=(5, 4.6), sharex=True) as (figure, panels):
        for axes, rewards, epoch in zip(panels, (early, late), (50, 200), strict=True):
            axes.boxplot(rewards, positions=DURATIONS, showmeans=True, manage_ticks=False)
            axes.set(ylabel="Test reward", title=f"Epoch {epoch}", xticks=DURATIONS)
        panels[1].set_xlabel("Episode duration T")
    return Findings("NVM-RL, Figure 3: echo", claims, {"figure-3": png(figure)}, size(results[6]))
