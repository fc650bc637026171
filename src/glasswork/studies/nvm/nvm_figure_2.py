"""NVM-RL, Figure 2: learning curves of echo, at each duration."""

from glasswork.report.canvas import COLOURS, canvas, png
from glasswork.report.findings import Claim, Findings
from glasswork.report.training import draw_trials
from glasswork.studies.catalogue import Request
from glasswork.studies.nvm._trials import curve, echoes, finals, rise, size


def study(request: Request) -> Findings:
    """Longer delays take longer to learn, and all are learned."""
    results = echoes(request)
    rises = {ticks: rise(curve(training, "train_reward")) for ticks, training in results.items()}
    claims = [
        Claim(
            "Reward passes 0.8 sooner at T = 3 and 4 than at T = 6",
            "slower for longer episodes",
            ", ".join(f"epoch {epoch} at T = {ticks}" for ticks, epoch in rises.items()),
            max(rises[3], rises[4]) < rises[6],
        )
    ]
    for ticks, training in results.items():
        mean = finals(training)[0].mean()
        claim = f"At T = {ticks}, mean training reward ends above 0.95"
        claims.append(Claim(claim, "solved or nearly solved", mean, mean > 0.95))

    with canvas(2, size=(6, 5), sharex=True) as (figure, panels):
        for axes, name in zip(panels, ("train", "test"), strict=True):
            for (ticks, training), colour in zip(results.items(), COLOURS, strict=False):
                draw_trials(axes, [*curve(training, f"{name}_reward")], f"T = {ticks}", colour)
        panels[0].set_ylabel("Training reward")
        panels[1].set(ylabel="Test reward", xlabel="Epoch")
        panels[0].legend(loc="lower right")
    return Findings("NVM-RL, Figure 2: echo", claims, {"figure-2": png(figure)}, size(results[6]))
