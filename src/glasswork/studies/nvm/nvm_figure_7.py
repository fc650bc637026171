"""NVM-RL, Figure 7: the variance D of the gates' distributions while reverse is learned."""

import numpy as np

from glasswork.report.canvas import canvas, png
from glasswork.report.findings import Claim, Findings
from glasswork.report.training import draw_trials
from glasswork.studies.catalogue import Request
from glasswork.studies.nvm._trials import count, curve, reverse, size


def study(request: Request) -> Findings:
    """Where reward reaches 1, D collapses."""
    training = reverse(request)
    rewards, variance = curve(training, "train_reward"), curve(training, "variance")
    scaled = variance / variance.max(1, keepdims=True)
    succeeded = rewards[:, -1] > 0.9
    leaps = (rewards[succeeded] > 0.5).argmax(1)
    pairs = zip(variance[succeeded], leaps, strict=True)
    collapsed = np.array(
        [d[-1] < d[max(leap - 20, 0) : leap + 1].mean() / 4 for d, leap in pairs], bool
    )
    claim = Claim(
        "In most trials that pass 0.9, D falls to a quarter of its level before the leap",
        "many, though not all",
        count(collapsed),
        2 * collapsed.sum() > len(collapsed),
    )

    ranked = np.argsort(-rewards[:, -1])
    epochs = np.arange(rewards.shape[1]) + 1
    with canvas(4, size=(6, 7), sharex=True) as (figure, (top, *examples)):
        draw_trials(top, [*variance], f"Mean of {len(variance)} trials")
        top.set_ylabel("D")
        top.legend()
        picks = {"best": ranked[0], "median": ranked[len(ranked) // 2], "worst": ranked[-1]}
        for axes, (name, trial) in zip(examples, picks.items(), strict=True):
            axes.plot(epochs, rewards[trial], label="Training reward")
            axes.plot(epochs, scaled[trial], label="D / max D", linewidth=0.9)
            axes.set(title=f"Trial {trial + 1}, the {name}", ylim=(0, 1.05))
        examples[0].legend()
        examples[-1].set_xlabel("Epoch")
    return Findings(
        "NVM-RL, Figure 7: D on reverse", [claim], {"figure-7": png(figure)}, size(training)
    )
