"""How often does `lmdp goals` say that goals explain walkers who have none, and those who have?

    python benchmarks/lmdp_verdicts.py [RUNS] [SEED]

Each kind of walker has RUNS data sets of 40 paths or tracks. Every second set of tracks comes
without candidate goals. The walkers with goals are those of lmdp_fit.py and lmdp_tracks.py.
"""

import sys
import time

import lmdp_fit as room
import lmdp_tracks as plane
import numpy as np

from glasswork import lmdp

MIDDLE = 10 + 7j


def roam(random, start, turning, confine=lambda place: place, wind=0.0):
    """A track whose heading is a random walk. `confine` brings a place back inside the arena."""
    track, heading = [start], np.exp(2j * np.pi * random.random())
    for _ in range(random.integers(20, 50)):
        heading *= np.exp(1j * random.normal(0, turning))
        track.append(confine(track[-1] + 0.5 * heading + wind))
        heading = np.exp(1j * np.angle(track[-1] - track[-2] - wind))
    return np.column_stack([np.real(track), np.imag(track)])


def anywhere(random):
    return complex(random.uniform(1, 19), random.uniform(1, 13))


def box(place):
    return complex(20 - abs(20 - abs(place.real)), 14 - abs(14 - abs(place.imag)))


def disc(place):
    return MIDDLE + (place - MIDDLE) / max(abs(place - MIDDLE) / 7, 1)


def halved(track):
    return track[: len(track) // 2]


TRACKS = {
    "momentum, from one place": lambda random: roam(random, MIDDLE, 0.25),
    "momentum, bouncing in a box": lambda random: roam(random, anywhere(random), 0.25, box),
    "momentum, along a round wall": lambda random: roam(random, disc(anywhere(random)), 0.3, disc),
    "no momentum, in a wind": lambda random: roam(random, anywhere(random), 2.0, wind=0.15),
    "GOALS, whole": lambda random: plane.smooth(random, random.integers(4)),
    "GOALS, cut halfway": lambda random: halved(plane.smooth(random, random.integers(4))),
}
WANDERERS = [room.random_walk, room.persistent, room.wall_follower, room.creature_of_habit]
WANDERERS += [room.drifter, room.self_avoider, room.cruiser]
PATHS = {k.__name__: lambda random, k=k: room.wander(random, k(random)) for k in WANDERERS} | {
    "GOALS, whole": lambda random: room.errands(random, 40, room.SHARES, 0.4),
    "GOALS, cut at 8 steps": lambda random: room.errands(random, 40, room.SHARES, 0.4, cut=8),
}
BASIS = lmdp.solve_basis(room.ROOM._with(cost=0.4 * room.ROOM.cost), [*room.SHARES], shared=False)


def on_tracks(walker, run, random):
    goals = plane.NAMES if run % 2 else None
    table = plane.frame(walker(random) for _ in range(40))
    return lmdp.calibrate_goals(lmdp.read_tracks(table, 1.0, goals=goals), goals).explained


def on_paths(walker, run, random):
    return lmdp.infer_goals(BASIS, walker(random), switch=0.05 * (run % 2)).explained


def main(runs=20, seed=0):
    for noun, walkers, judge in (("paths", PATHS, on_paths), ("tracks", TRACKS, on_tracks)):
        for name, walker in walkers.items():
            start = time.process_time()
            found = [judge(walker, k, np.random.default_rng([seed, k])) for k in range(runs)]
            each, marks = (time.process_time() - start) / runs, "".join(".x"[k] for k in found)
            print(f"{noun:7}{name:30} explained in {sum(found)} of {runs}, {each:.2f} s  {marks}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
