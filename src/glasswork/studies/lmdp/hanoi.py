"""The Tower of Hanoi: after aimless exploration, answer goal queries by blending tasks.

Tasks compose only at terminal states. So each position gets a terminal twin, "stop here", and the
learner has one task for each twin.
"""

from glasswork import lmdp
from glasswork.report.canvas import canvas, png
from glasswork.report.findings import Claim, Findings
from glasswork.report.lmdp import draw_plan
from glasswork.studies.catalogue import Request

_START, _STEP_COST, _STOP = "111", 3.0, 0.3
_QUERIES = (
    "medium disc on peg 2",
    "small disc directly on the large one",
    "medium disc on peg 1 and small disc on peg 3",
    "all on peg 2 or large disc on peg 3",
)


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
        paths = [plan.path(name)[:-1] for name in names]
        return sum(
            p[-1] in list(goal) and len(p) - 1 == n for p, n in zip(paths, fewest, strict=True)
        )

    pairs = sum(map(solved, names))
    claims = [
        Claim(
            "It goes from any position to any other",
            "arbitrary configurations",
            f"{pairs} of {27**2} in the fewest moves",
            pairs == 27**2,
        )
    ]
    for query in _QUERIES:
        count = solved(query)
        measured = f"{count} of 27 starts in the fewest moves"
        claims.append(Claim(f"A new query: {query}", "no more learning", measured, count == 27))
    with canvas(2, 2, (9, 7)) as (figure, panels):
        for axes, query in zip(panels.flat, _QUERIES, strict=True):
            draw_plan(axes, lmdp.solve(puzzle, query, start=_START))
            axes.set_title(query, pad=14)
    notes = [
        "AND intersects sets of goal states; adding the parts' tasks would give OR.",
        "The plot shows each query's exact cost-to-go, at a step cost of 1.",
    ]
    return Findings("Tower of Hanoi", claims, {"queries": png(figure)}, {"steps": steps}, notes)
