"""The Tower of Hanoi: after aimless exploration, answer goal queries by blending tasks.

Tasks compose only at terminal states. So each position gets a terminal twin, "stop here", and the
learner has one task for each twin.
"""

import numpy as np

from glasswork import lmdp
from glasswork.report.canvas import canvas, png
from glasswork.report.findings import Claim, Findings
from glasswork.report.lmdp.plans import draw_plan
from glasswork.studies.catalogue import Request
from glasswork.studies.lmdp._following import follow

_START, _STEP_COST, _STOP = "111", 3.0, 0.3
_QUERIES = {  # The slides' words, and the query for them.
    "Place medium-size block on middle peg": "medium disc on peg 2",
    "Stack small block on large block": "small disc directly on the large one",
    "Place medium block on peg 1, small block on peg 3": (
        "medium disc on peg 1 and small disc on peg 3"
    ),
}


def study(request: Request) -> Findings:
    """Learn once, then check each blended plan against value iteration on the ordinary puzzle."""
    steps = 10_000_000 if request.full else 500_000
    puzzle = lmdp.hanoi(3)
    names = [str(name) for name in puzzle.states]
    moves = [(names[x], names[y]) for x, y in zip(puzzle.sources, puzzle.targets, strict=True)]
    world = lmdp.graph([*moves, *((n, f"stop {n}", _STOP) for n in names)], step_cost=_STEP_COST)
    stops = [f"stop {name}" for name in names]
    basis = lmdp.learn(world, stops, steps=steps, seed=request.seed, progress=request.progress)

    def solved(query: str) -> int:
        """From how many positions the blend meets the query in the fewest moves."""
        goal = puzzle.where(query)
        plan = basis.blend([f"stop {name}" for name in goal])
        fewest = lmdp.value_iteration(lmdp.MDP.from_world(puzzle, goal)).cost_to_go
        moves = follow(plan)[[world.index(name) for name in names]] - 1  # The last one stops.
        return int(np.sum(moves == fewest))

    pairs = sum(map(solved, names))
    claims = [
        Claim(
            "After exploration, multitask z-learning navigates to arbitrary configurations",
            "an optimal trajectory",
            f"{pairs} of {27**2} pairs in the fewest moves",
            pairs == 27**2,
        )
    ]
    for words, query in _QUERIES.items():
        measured = f"{(count := solved(query))} of 27 starts in the fewest moves"
        claim = f'Compositionality answers a novel query: "{words}"'
        claims.append(Claim(claim, "instantaneous optimal adaptation", measured, count == 27))
    with canvas(1, 3, (13, 4)) as (figure, panels):
        for axes, query in zip(panels, _QUERIES.values(), strict=True):
            draw_plan(axes, lmdp.solve(puzzle, query, start=_START))
            axes.set_title(query, pad=14)
    notes = [
        "The learner always makes its most probable move, and does not search.",
        "AND intersects sets of goal states; adding the parts' tasks would give OR.",
        "The plot shows each query's exact cost-to-go, at a step cost of 1.",
    ]
    return Findings("Tower of Hanoi", claims, {"queries": png(figure)}, {"steps": steps}, notes)
