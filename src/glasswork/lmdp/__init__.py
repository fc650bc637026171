"""Linearly solvable control. Given any two of physics, desires and actions, infer the third.

- Actions: `solve`, `solve_basis` and `learn`.
- Desires: `infer_goals` and `fit_goals`.
- Physics: `infer_physics`.
"""

from glasswork.lmdp.composition import Basis, Blend, solve_basis
from glasswork.lmdp.desires import Desires, fit_goals, infer_goals
from glasswork.lmdp.edges import graph
from glasswork.lmdp.grids import maze
from glasswork.lmdp.learning import Learned, learn
from glasswork.lmdp.mdp import MDP, value_iteration
from glasswork.lmdp.paths import Paths
from glasswork.lmdp.physics import Physics, infer_physics
from glasswork.lmdp.plans import Plan, solve
from glasswork.lmdp.readers import load, read_demonstrations, read_paths, read_tasks, read_world
from glasswork.lmdp.towers import hanoi
from glasswork.lmdp.world import World

__all__ = [
    "MDP",
    "Basis",
    "Blend",
    "Desires",
    "Learned",
    "Paths",
    "Physics",
    "Plan",
    "World",
    "fit_goals",
    "graph",
    "hanoi",
    "infer_goals",
    "infer_physics",
    "learn",
    "load",
    "maze",
    "read_demonstrations",
    "read_paths",
    "read_tasks",
    "read_world",
    "solve",
    "solve_basis",
    "value_iteration",
]
