"""Latent learning (Tolman, 1948): what unrewarded wandering teaches shows once food appears."""

import attrs
import numpy as np

from glasswork import lmdp
from glasswork.report.canvas import canvas, png
from glasswork.report.findings import Claim, Findings
from glasswork.report.lmdp.plans import draw_plan
from glasswork.studies.catalogue import Request
from glasswork.studies.lmdp._following import follow

_MAZE = """
    #############
    #.....#....F#
    ###.###.#####
    #.......#...#
    #.###.#####.#
    #.#.........#
    ###.#####.###
    #S....#.....#
    #############
"""
_DAYS, _RUNS, _REPLAYS = 10, 100, 20


def study(request: Request) -> Findings:
    """Rats wander from S to F once a day, covertly learning a task for every cell."""
    rats = 50 if request.full else 10
    world = lmdp.maze(_MAZE)
    cells = list(world.states)
    aimless = lmdp.solve(lmdp.maze(_MAZE, step_cost=0.0), "F")  # Free steps: the passive walk.
    wandering, rewarded, reached = [], [], []
    for rat in range(rats):
        request.progress(rat / rats, f"rat {rat + 1}")
        seed = request.seed * rats + rat
        days = aimless.sample("S", _DAYS, seed=seed)
        learned = lmdp.learn(
            world, cells, paths=days, steps=_REPLAYS * len(days.moves), shared=False
        )
        plan = learned[cells.index(world.states.name(world.index("F")))]
        wandering.append(days._lengths)
        rewarded.append(len(plan.sample("S", _RUNS, seed=seed).moves) / _RUNS)
        for k in np.unique(days.visited).tolist():
            reached.append(np.isfinite(follow(learned[k])[world.index("S")]))
    before, after = float(np.mean(wandering)), float(np.mean(rewarded))
    ideal = (
        len(lmdp.solve(world, "F").sample("S", 20 * _RUNS, seed=request.seed).moves) / 20 / _RUNS
    )
    claims = [
        Claim(
            "After random exploration, a reward leads to instant goal-directed behaviour",
            "instant",
            f"from {before:.0f} steps to {after:.1f}",
            after < before / 5,
        ),
        Claim(
            "Adaptation to new terminal rewards is instantaneous and optimal",
            "optimal",
            f"{after:.1f} steps against {ideal:.1f} for the exact plan",
            abs(after / ideal - 1) < 0.1,
        ),
        Claim(
            "Covert multitask z-learning enables immediate navigation to rewarded locations",
            "immediate",
            f"{sum(reached)} of {len(reached)} visited cells are reached",
            all(reached),
        ),
    ]
    with canvas(1, 2) as (figure, (left, right)):
        left.plot(range(1, _DAYS + 2), [*np.mean(wandering, axis=0), after], "o-")
        left.axvline(_DAYS + 0.5, color="grey", linestyle=":")
        left.set(xlabel="day", ylabel="steps to F", ylim=0, title="food is shown after day 10")
        draw_plan(right, attrs.evolve(plan, start=world.index("S")))
        right.set_title("one rat's learned cost-to-go")
    notes = [
        f"Each rat replays its {_DAYS} walks {_REPLAYS} times. The maze is not Tolman's own.",
        "Goal-directed means under a fifth of the steps of wandering, and optimal means within 10% "
        "of the exact plan's. To reach a cell, a rat always makes its most probable move.",
    ]
    return Findings("Latent learning", claims, {"latent": png(figure)}, {"rats": rats}, notes)
