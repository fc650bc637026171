"""Goal inference: which of three goals is an agent heading for?"""

import numpy as np

from glasswork import lmdp
from glasswork.report.canvas import canvas, png
from glasswork.report.findings import Claim, Findings
from glasswork.report.lmdp.inference import draw_posterior
from glasswork.report.lmdp.plans import draw_plan
from glasswork.studies.catalogue import Request

_ROOM = """
    A.........B
    ...........
    ...........
    ...#####...
    ...........
    .....S.....
    ...........
    ...........
    ...........
    ...........
    ..........C
"""
_GOALS, _PLANTED, _CUT = ("A", "B", "C"), np.array([0.6, 0.3, 0.1]), 6


def study(request: Request) -> Findings:
    """Watch agents with one goal each, and then agents that follow a blend."""
    count = 2000 if request.full else 200
    world = lmdp.maze(_ROOM)
    basis = lmdp.solve_basis(world, _GOALS)
    claims = []
    with canvas(2, 3, (11, 6)) as (figure, (above, below)):
        for k, goal in enumerate(_GOALS):
            paths = basis[goal].sample("S", count, seed=request.seed + k)
            desires = lmdp.infer_goals(basis, paths)
            halfway = np.array([belief[len(belief) // 2] for belief in desires.posteriors])
            right = float(np.mean(halfway.argmax(axis=1) == k))
            measured = f"{right:.0%} right halfway; mean posterior {halfway[:, k].mean():.2f}"
            claims.append(
                Claim(
                    f"From actions and physics, goal {goal} can be inferred",
                    "no figure",
                    measured,
                    right > 0.8,
                )
            )
            draw_plan(above[k], lmdp.solve(world, goal, start="S"))
            above[k].set_title(f"goal {goal}")
            draw_posterior(below[k], desires, 0)
            below[k].set_title(f"a sampled path to {goal}")

    def error(paths: int) -> float:
        seeds = range(5 * request.seed, 5 * request.seed + 5)
        seen = (basis.mix(_PLANTED).sample("S", paths, seed=s, max_steps=_CUT) for s in seeds)
        return float(
            np.mean([abs(lmdp.fit_goals(basis, p).weights - _PLANTED).sum() / 2 for p in seen])
        )

    few, many = error(count // 4), error(25 * count)
    claims.append(
        Claim(
            "Maximising the log-likelihood finds the weighting of a combination of tasks",
            "no figure",
            f"error {few:.3f} from {count // 4} paths, {many:.3f} from {25 * count}",
            many < min(few, 0.05),
        )
    )
    notes = [
        "At a path's end its goal is certain by construction. So a goal counts as inferred if it "
        "is the most probable halfway along more than 80% of paths.",
        f"The weights are fitted to the first {_CUT} steps of each path, and must come within a "
        "total variation of 0.05.",
    ]
    return Findings("Three-goal inference", claims, {"goals": png(figure)}, {"paths": count}, notes)
