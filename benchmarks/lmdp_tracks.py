"""Do the goals behind tracks survive thinning, jitter and a change of the cell size?

    python benchmarks/lmdp_tracks.py [TRACKS] [SEED]

"Grid" walkers follow `lmdp.solve` from cell to cell, and their whole paths are judged by the true
model. "Smooth" walkers steer through the plane, and their whole tracks are read like the others.
Every track is judged at the same moment: the kept position that is nearest to halfway.
"""

import sys

import numpy as np
import pandas as pd

from glasswork import lmdp

GOALS, JITTER = [(19, 1), (19, 7), (19, 13), (9, 14)], 0.25  # In metres, as are the cells.
NAMES = [f"{x},{y}" for x, y in GOALS]
SQUARE = lmdp.maze("\n".join(["." * 21] * 15), step_cost=0.3, moves=8)
BASIS = lmdp.solve_basis(SQUARE, NAMES, shared=False)


def grid(random, goal):
    path = BASIS[goal].sample((0, random.integers(15)), seed=random.integers(2**32))
    return np.column_stack([SQUARE.states.x, SQUARE.states.y])[path.visited] * 1.0


def smooth(random, goal):
    track, error, end = [complex(0, random.uniform(0, 14))], 0.0, complex(*GOALS[goal])
    while abs(end - track[-1]) > 0.4:
        error = 0.85 * error + random.normal(0, 0.35)
        track.append(track[-1] + 0.5 * np.exp(1j * (np.angle(end - track[-1]) + error)))
    return np.column_stack([np.real(track), np.imag(track)])


def frame(tracks):
    rows = [(k, t, *point) for k, track in enumerate(tracks) for t, point in enumerate(track)]
    return pd.DataFrame(rows, columns=["episode", "time", "x", "y"])


def halfway(tracks, counts, size):
    """The posteriors after the first `counts` positions, at the cost that the whole tracks set."""
    found = lmdp.calibrate_goals(lmdp.read_tracks(frame(tracks), size, goals=NAMES), NAMES)
    halves = frame(track[:count] for track, count in zip(tracks, counts, strict=True))
    seen = lmdp.read_tracks(halves, size, found.paths.world)
    return np.array([each[-1] for each in lmdp.infer_goals(found.basis, seen).posteriors])


def main(count=600, seed=0):
    for walker in (grid, smooth):
        random = np.random.default_rng(seed)
        goals = random.integers(len(GOALS), size=count)
        whole = [walker(random, goal) for goal in goals]
        thin = [track[::3] + random.normal(0, JITTER, track[::3].shape) for track in whole]
        kept = np.array([round(len(track) / 6) + 1 for track in whole])
        if walker is grid:
            cells = [
                [*map(tuple, t[: 3 * n - 2].astype(int))] for t, n in zip(whole, kept, strict=True)
            ]
            best = np.array([each[-1] for each in lmdp.infer_goals(BASIS, cells).posteriors])
        else:
            best = halfway(whole, 3 * kept - 2, 1.0)
        found = {"whole": best} | {
            f"thinned, cells of {s}": halfway(thin, kept, s) for s in (1.0, 0.5, 0.25)
        }
        for name, posterior in found.items():
            right, sure = np.mean(posterior.argmax(axis=1) == goals), posterior.max(axis=1).mean()
            print(f"{walker.__name__:7}{name:24} right {right:.1%}, mean confidence {sure:.3f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
