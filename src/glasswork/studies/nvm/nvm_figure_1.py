"""NVM-RL, Figure 1: learning to swap two symbols."""

from glasswork.report.canvas import png
from glasswork.report.findings import Claim, Findings
from glasswork.report.training import curves
from glasswork.studies.catalogue import Request
from glasswork.studies.nvm._trials import PUBLISHED_TRIALS, finals, run, size, task


def study(request: Request) -> Findings:
    """Even the quick size is the published one."""
    [training] = run(request, [(task("swap"), {})], quick=PUBLISHED_TRIALS)
    train, test = finals(training)
    gap = train.mean() - test.mean()
    claims = [
        Claim(
            "The worst trial's training reward is above 0.95",
            "essentially 1",
            train.min(),
            train.min() > 0.95,
        ),
        Claim(
            "The worst trial's test reward is above 0.95",
            "essentially 1",
            test.min(),
            test.min() > 0.95,
        ),
        Claim("Mean training and test reward are within 0.01", "negligible", gap, abs(gap) < 0.01),
    ]
    return Findings(
        "NVM-RL, Figure 1: swap", claims, {"figure-1": png(curves(training))}, size(training)
    )
