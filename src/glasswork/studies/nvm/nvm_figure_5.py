"""NVM-RL, Figure 5: key-value lookup, where the paper's learner settles for less."""

import numpy as np

from glasswork.report.findings import Claim, Findings
from glasswork.studies.catalogue import Request
from glasswork.studies.nvm._trials import (
    count,
    curve,
    curves_and_histogram,
    finals,
    run,
    size,
    task,
)


def study(request: Request) -> Findings:
    """The ordered split tests on a first key that training never showed in that place."""
    settings = {} if request.full else {"episodes": 1000, "epochs": 300}
    [training] = run(request, [(task("key-value"), settings)], quick=5)
    train, test = finals(training)
    untrained, half = curve(training, "train_reward")[:, 0].mean(), abs(train - 0.5) < 0.05
    median, gap = np.median(train), train.mean() - test.mean()
    claims = [
        Claim(
            "Most trials end below 0.95",
            "not solved in general",
            count(train < 0.95),
            (train < 0.95).mean() > 0.5,
        ),
        Claim(
            "The median is over five times an untrained controller's reward",
            "much better than random",
            f"{median:.3f} against {untrained:.3f}",
            median > 5 * untrained,
        ),
        Claim(
            "Some trials end within 0.05 of 0.5",
            "such as echoing one value",
            count(half),
            half.any(),
        ),
        Claim(
            "Mean test reward is below mean training reward",
            "susceptible to overfitting",
            f"{test.mean():.3f} against {train.mean():.3f}",
            gap > 0,
        ),
    ]
    plots = {"figure-5": curves_and_histogram(training)}
    return Findings("NVM-RL, Figure 5: key-value", claims, plots, size(training))
