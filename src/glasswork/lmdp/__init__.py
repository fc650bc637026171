"""Linearly solvable control. Given any two of physics, desires and actions, infer the third.

- Actions: `solve`, `solve_basis` and `learn`.
- Desires: `infer_goals`, `fit_goals`, and for tracks `calibrate_goals`.
- Physics: `infer_physics`.
- Desires and beliefs together: `infer_beliefs`.
- Models of real behaviour, beside baselines: `fit`, and `recover` to check one.
- Rewards for the features of edges: `fit_routes`.
- Subtasks: `discover_subtasks`.
- Agents who mind other agents: `reason` and `infer_roles`.
"""

from glasswork.lmdp.beliefs.attribution import infer_beliefs
from glasswork.lmdp.beliefs.result import Beliefs
from glasswork.lmdp.beliefs.scenes import Scene, read_scene
from glasswork.lmdp.fitting.comparison import fit
from glasswork.lmdp.fitting.recovery import Recovery, recover
from glasswork.lmdp.fitting.result import Fit
from glasswork.lmdp.hierarchy.stack import Hierarchy, discover_subtasks
from glasswork.lmdp.inference.calibration import calibrate_goals
from glasswork.lmdp.inference.desires import Desires, fit_goals, infer_goals
from glasswork.lmdp.inference.physics import Physics, infer_physics
from glasswork.lmdp.learning.zlearning import Learned, learn
from glasswork.lmdp.loading import load
from glasswork.lmdp.planning.composition import Basis, Blend, solve_basis
from glasswork.lmdp.planning.mdp import MDP, Values, value_iteration
from glasswork.lmdp.planning.plans import Plan, solve
from glasswork.lmdp.planning.search import Route
from glasswork.lmdp.readers import (
    read_demonstrations,
    read_paths,
    read_tasks,
    read_tracks,
    read_world,
)
from glasswork.lmdp.routes.choice import RouteChoice, fit_routes
from glasswork.lmdp.social.pairs import Pair
from glasswork.lmdp.social.recursion import Reasoning, reason
from glasswork.lmdp.social.roles import Roles, infer_roles
from glasswork.lmdp.worlds.edges import graph
from glasswork.lmdp.worlds.grids import maze
from glasswork.lmdp.worlds.paths import Paths
from glasswork.lmdp.worlds.queries import Region
from glasswork.lmdp.worlds.states import States
from glasswork.lmdp.worlds.towers import hanoi
from glasswork.lmdp.worlds.world import World

__all__ = [
    "MDP",
    "Basis",
    "Beliefs",
    "Blend",
    "Desires",
    "Fit",
    "Hierarchy",
    "Learned",
    "Pair",
    "Paths",
    "Physics",
    "Plan",
    "Reasoning",
    "Recovery",
    "Region",
    "Roles",
    "Route",
    "RouteChoice",
    "Scene",
    "States",
    "Values",
    "World",
    "calibrate_goals",
    "discover_subtasks",
    "fit",
    "fit_goals",
    "fit_routes",
    "graph",
    "hanoi",
    "infer_beliefs",
    "infer_goals",
    "infer_physics",
    "infer_roles",
    "learn",
    "load",
    "maze",
    "read_demonstrations",
    "read_paths",
    "read_scene",
    "read_tasks",
    "read_tracks",
    "read_world",
    "reason",
    "recover",
    "solve",
    "solve_basis",
    "value_iteration",
]
