"""Can the inferences of `lmdp.fit` be trusted? False alarms, detections and coverage.

    python benchmarks/lmdp_fit.py TRIAL [RUNS] [SEED]

The trials are aimless, strangers, goals, shares, features, rewards and groups.
The paths come from the plain loops below and from `lmdp.solve`, which share no code with the fit.
"""

import sys
import time
from collections import Counter

import numpy as np

from glasswork import lmdp

ROOM = lmdp.maze("A.......B\n.........\n..##.....\n.....#...\n.....#...\n..S......\n........C")
PLACE = ROOM.states.x + 1j * ROOM.states.y
NEAR = [ROOM.targets[ROOM.sources == state] for state in range(len(ROOM))]
WET = 1.0 * np.isin(ROOM.states.y, (1, 5)) * (abs(ROOM.states.x - 5) < 3)
SHARES = {"A": 0.5, "B": 0.3, "C": 0.2}


def wander(random, preference):
    """40 paths of 25 steps. `preference` gives the log odds of each next state, given the path."""
    paths = [[int(start)] for start in random.integers(len(ROOM), size=40)]
    for path in paths:
        for _ in range(25):
            near = NEAR[path[-1]]
            logits = preference(path, near) + random.gumbel(size=len(near))
            path.append(int(near[logits.argmax()]))
    return paths


def ahead(path, near, back=1):
    """How well each move agrees with the direction of the last few."""
    came = PLACE[path[-1]] - PLACE[path[max(0, len(path) - 1 - back)]]
    return ((PLACE[near] - PLACE[path[-1]]) * np.conj(came)).real / max(abs(came), 1)


def random_walk(random):
    return lambda path, near: 0.0


def persistent(random):
    strength = random.uniform(0.5, 2)
    return lambda path, near: strength * ahead(path, near)


def wall_follower(random):
    strength = random.uniform(0.5, 2)
    walls = np.array([len(near) < 4 for near in NEAR])
    return lambda path, near: strength * walls[near] - 2 * (near == path[-2:][0])


def creature_of_habit(random):
    habits = random.normal(0, random.uniform(0.3, 1), (len(ROOM), len(ROOM)))
    return lambda path, near: habits[path[-1], near]


def drifter(random):
    wind = random.uniform(0.2, 0.8) * np.exp(2j * np.pi * random.random())
    return lambda path, near: (PLACE[near] * wind).real


def self_avoider(random):
    return lambda path, near: -1.5 * np.array([path[-8:].count(state) for state in near])


def cruiser(random):
    return lambda path, near: 1.2 * ahead(path, near, back=5)


def errands(random, count, shares, step_cost, rewards=0 * WET, *, starts=None, cut=None):
    """Paths to goals that are drawn by their shares."""
    cost = ROOM.matrix(step_cost - rewards[ROOM.targets])
    world = lmdp.World(ROOM.passive, cost, names=ROOM.states)
    plans = {goal: lmdp.solve(world, goal) for goal in shares}
    free = [state for state in range(len(ROOM)) if state not in map(ROOM.index, SHARES)]
    return [
        plans[goal].sample(
            starts or random.choice(free), seed=random.integers(2**32), max_steps=cut
        )[0]
        for goal in random.choice([*shares], count, p=[*shares.values()])
    ]


def false_alarms(kinds):
    """Every second round of the kinds names the candidate goals."""

    def trial(run, random):
        kind, named = kinds[run % len(kinds)], run // len(kinds) % 2
        found = lmdp.fit(ROOM, wander(random, kind(random)), goals=[*SHARES] if named else None)
        return {
            f"{name}: goals or rewards reported": not found.baseline_wins
            for name in ("all", kind.__name__)
        }

    return trial


def goals(run, random):
    """One to three goals, a step cost from 0.1 to 1, one start or many, whole paths or 8 steps."""
    wanted = [*map(str, random.permutation([*SHARES])[: 1 + run % 3])]
    shares = dict(zip(wanted, random.dirichlet([4] * len(wanted)), strict=True))
    options = {"starts": random.choice(["S", None]), "cut": random.choice([None, None, 8])}
    paths = errands(random, 40, shares, 10 ** random.uniform(-1, 0), **options)
    found = lmdp.fit(ROOM, paths, goals=[*SHARES] if run % 2 else None)
    length = "cut" if options["cut"] else "whole"
    return {
        "goals or rewards reported": not found.baseline_wins,
        "goals reported": "goals" in found.chosen,
        f"goals reported, {length} paths": "goals" in found.chosen,
    }


def covered(paths, truth, **options):
    """The choice among models does not affect the intervals of a named one, so it is kept short."""
    found = lmdp.fit(ROOM, paths, goals=[*SHARES], history=0, folds=2, nulls=0, **options)
    rows = {f"{row['kind']} {row['name']}".strip(): row for row in found.estimates}
    rows |= {f"contrast in {row['kind']} {row['name']}": row for row in found.contrasts}
    return {
        name: None
        if rows[name]["low"] is None
        else rows[name]["low"] <= value <= rows[name]["high"]
        for name, value in truth.items()
    }


def shares(run, random):
    paths = errands(random, 40, SHARES, 0.4, cut=8 if run % 2 else None)
    truth = {f"goal {goal}": share for goal, share in SHARES.items()}
    return covered(paths, truth | {"step cost": 0.4}, terms=["goals"])


def features(run, random):
    """The floor is at 20 degrees, and at 25 where it is wet."""
    paths, truth = errands(random, 40, SHARES, 0.6, -WET), {"feature heat": -0.2, "step cost": 0.6}
    return covered(paths, truth, terms=["goals", "features"], features={"heat": 20 + 5 * WET})


def rewards(run, random):
    """Ten states of mud, from 40 or from 200 paths."""
    paths, truth = errands(random, 200 if run % 2 else 40, SHARES, 0.6, -1.25 * WET), -1.25 * WET
    names = [f"reward {state}" for state in ROOM.states]
    found = covered(
        paths, dict(zip(names, truth - truth.mean(), strict=True)), terms=["goals", "rewards"]
    )
    given = {name: hit for name, hit in found.items() if hit is not None}
    kinds = {"mud": [*np.compress(WET, names)], "other states": [*np.compress(1 - WET, names)]}
    means = {kind: [given[name] for name in own if name in given] for kind, own in kinds.items()}
    return (
        {f"{kind}, mean": np.mean(hits) if hits else None for kind, hits in means.items()}
        | {name: found[name] for name in kinds["mud"]}
        | {"share of states with an interval": len(given) / len(found)}
    )


def groups(run, random):
    """Six subjects from one population, in two groups, with 20 paths each."""
    paths = {}
    for subject in range(6):
        own = dict(zip(SHARES, random.dirichlet(8 * np.array([*SHARES.values()])), strict=True))
        wet = random.normal(-1, 0.3) * WET
        paths[subject, subject % 2] = errands(random, 20, own, random.uniform(0.5, 0.9), wet)
    truth = {f"goal {goal}": share for goal, share in SHARES.items()}
    truth |= {"feature wet": -1.0, "step cost": 0.7}
    truth |= {"contrast in feature wet": 0.0, "contrast in goal A": 0.0}
    return covered(paths, truth, terms=["goals", "features"], features={"wet": WET})


TRIALS = {
    "aimless": false_alarms([random_walk, persistent, wall_follower, creature_of_habit]),
    "strangers": false_alarms([drifter, self_avoider, cruiser]),
} | {trial.__name__: trial for trial in (goals, shares, features, rewards, groups)}


def main(name, runs=100, seed=0):
    hits, counts, start = Counter(), Counter(), time.process_time()
    for run in range(runs):
        for what, hit in TRIALS[name](run, np.random.default_rng([seed, run])).items():
            if hit is not None:
                hits[what] += hit
                counts[what] += 1
    print(f"{name}: {(time.process_time() - start) / runs:.2f} CPU seconds a run")
    for what, count in counts.items():
        print(f"  {what}: {hits[what]:.3g} of {count}")


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
