"""Exactness, scale, learning and inference in glasswork.lmdp.

GLASSWORK_DATA=... python benchmarks/lmdp.py [residuals scenarios scale learning recovery]
"""

import multiprocessing
import os
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from scipy import sparse

from glasswork import lmdp

LARGE, SMALL = ("maze512-1-0", "8room_000"), ("arena", "lak110d")


def map_file(name):
    return Path(os.environ["GLASSWORK_DATA"], "maps", f"{name}.map")


def random_world(seed, size, step_cost=1.0):
    """A directed ring with two random moves out of each state, and random weights."""
    random, here = np.random.default_rng(seed), np.arange(size)
    targets = np.concatenate([(here + 1) % size, random.integers(size, size=2 * size)])
    weights = sparse.csr_array((random.uniform(0.1, 1, 3 * size), (np.tile(here, 3), targets)))
    return lmdp.World(weights / weights.sum(axis=1)[:, None], step_cost)


def residuals():
    for cost in (0.01, 1.0, 100.0):
        worlds = {name: lmdp.read_world(map_file(name), step_cost=cost) for name in LARGE}
        for name, world in {"hanoi 10": lmdp.hanoi(10, step_cost=cost), **worlds}.items():
            plan = lmdp.solve(world, len(world) - 1)
            largest = plan.cost_to_go[np.isfinite(plan.cost_to_go)].max()
            print(
                f"{name:12} cost {cost:<5g} largest v {largest:9.0f} residual {plan.residual:.1e}"
            )
        goal = {0: 0.0, 300: 5000.0, 600: -4000.0, 900: 2500.0}
        worst = max(lmdp.solve(random_world(s, 1000, cost), goal).residual for s in range(20))
        print(f"20 random    cost {cost:<5g} residual {worst:.1e}")
        world, began = random_world(0, 100_000, cost), time.perf_counter()
        residual = lmdp.solve(world, goal).residual
        seconds = time.perf_counter() - began
        print(f"1 large one  cost {cost:<5g} residual {residual:.1e} in {seconds:.1f} s")


def scenarios():
    for name in SMALL + LARGE:
        world = lmdp.read_world(map_file(name), step_cost=1e6)
        lines = map_file(name).with_suffix(".map.scen").read_text().splitlines()[1:]
        rows = [line.split()[4:] for line in lines if line.strip()]
        if name in LARGE:
            rows = [rows[i] for i in np.linspace(0, len(rows) - 1, 50, dtype=int)]
        found = [lmdp.solve(world, f"{r[2]},{r[3]}").path_length(f"{r[0]},{r[1]}") for r in rows]
        right = np.isclose(found, [float(row[4]) for row in rows], rtol=1e-5, atol=0)
        print(f"{name:12} {right.sum()} of {len(rows)} optimal; longest {max(found):.1f}")
    towers = {n: lmdp.solve(lmdp.hanoi(n, step_cost=1e6), "3" * n) for n in range(1, 11)}
    print("Hanoi moves:", [plan.path_length("1" * n) for n, plan in towers.items()])


def one_tower(discs):
    lmdp.solve(lmdp.hanoi(2), 0).path(1)
    began = time.perf_counter()
    plan = lmdp.solve(lmdp.hanoi(discs), "3" * discs)
    solved = time.perf_counter() - began
    residual, moves = plan.residual, plan.path_length("1" * discs)
    checked = time.perf_counter() - began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    return (
        f"{discs} discs {3**discs:9,} states: built and solved in {solved:.2f} s; with residual "
        f"({residual:.0e}) and path ({moves} moves) {checked:.2f} s, {peak:.2f} GB"
    )


def scale():
    """Each size runs in a new process, whose peak memory includes Python and the libraries.

    A spawned process would start with this one's peak, so each comes from a fork server.
    """
    with ProcessPoolExecutor(
        1, multiprocessing.get_context("forkserver"), max_tasks_per_child=1
    ) as pool:
        print(*pool.map(one_tower, range(10, 14)), sep="\n")


def learning():
    world = lmdp.hanoi(3)
    for steps in (10**4, 10**5, 10**6, 10**7):
        learned = lmdp.learn(world, ["111", "222", "333"], steps=steps)
        print(f"{steps:>10,} steps: largest error {learned.errors().max():.4f}")
    for discs, tasks in ((3, 1), (3, 8), (6, 8), (6, 64), (10, 8)):
        world, steps = lmdp.hanoi(discs), 20_000_000 // tasks
        goals = np.linspace(0, len(world) - 1, tasks, dtype=int).tolist()
        began = time.perf_counter()
        lmdp.learn(world, goals, steps=steps)
        rate = steps * tasks / (time.perf_counter() - began) / 1e6
        print(f"{discs} discs, {tasks} tasks: {rate:.0f} million task updates a second")


def recovery():
    """Median total-variation errors over 9 seeds."""
    basis = lmdp.solve_basis(lmdp.maze("A...B\n.....\n.....\n.....\n....C"), ["A", "B", "C"])
    planted, goal = np.array([0.6, 0.3, 0.1]), {7: 0.0}
    for count in (10**2, 10**3, 10**4, 10**5):
        errors = []
        for seed in range(9):
            seen = basis.mix(planted).sample("2,2", count, seed=seed, max_steps=3)
            goal_error = np.abs(lmdp.fit_goals(basis, seen).weights - planted).sum() / 2
            truth = random_world(seed, 8)
            moves = truth.passive != 0
            blank = lmdp.World(moves / moves.sum(axis=1)[:, None])
            found = lmdp.infer_physics(
                blank, [(goal, lmdp.solve(truth, goal).sample(0, count, seed=seed))]
            )
            raw = found.counts / found.counts.sum(axis=1).clip(1)[:, None]
            misses = (
                abs(p - truth.passive).sum(axis=1)[:7].mean() / 2 for p in (found.passive, raw)
            )
            errors.append([goal_error, *misses])
        print(
            "{:>7,} paths: goals {:.4f}, physics {:.4f}, raw counts {:.3f}".format(
                count, *np.median(errors, axis=0)
            )
        )


if __name__ == "__main__":
    sections = {f.__name__: f for f in (residuals, scenarios, scale, learning, recovery)}
    for section in sys.argv[1:] or sections:
        print(f"\n{section}")
        sections[section]()
