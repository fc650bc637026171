"""NVM-RL, Figure 6: reversing a list on a tape of fast weights."""

import numpy as np

from glasswork.report.findings import Claim, Findings
from glasswork.studies.catalogue import Request
from glasswork.studies.nvm._trials import count, curves_and_histogram, finals, reverse, size


def study(request: Request) -> Findings:
    """The paper's learner often fails, and sometimes finds the whole algorithm."""
    training = reverse(request)
    train, test = finals(training)
    perfect, gap = np.minimum(train, test) > 0.95, train.mean() - test.mean()
    claims = [
        Claim(
            "At least a third of trials end below 0.95",
            "frequently fails",
            count(~perfect),
            (~perfect).mean() >= 1 / 3,
        ),
        Claim(
            "Some trial ends above 0.95 in training and test",
            "sometimes perfect",
            count(perfect),
            perfect.any(),
        ),
        Claim(
            "Mean training and test reward are within 0.1",
            "little overfitting",
            gap,
            abs(gap) < 0.1,
        ),
    ]
    plots = {"figure-6": curves_and_histogram(training)}
    return Findings("NVM-RL, Figure 6: reverse", claims, plots, size(training))
