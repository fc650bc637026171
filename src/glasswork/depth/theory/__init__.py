"""Closed forms for deep linear networks. Each refuses arguments outside its assumptions.

The loss is (1/2P) Σ ‖y − W_D ⋯ W₁x‖². `depth` is D, the number of weight matrices, and time is
the rate times the number of steps. Formulas in time describe gradient flow, the limit of small
rates; `depth.predict` is exact at any rate.
"""

from glasswork.depth.theory.landscape import FixedPoint, fixed_points
from glasswork.depth.theory.networks import (
    coupled_map,
    effective_strengths,
    hidden_similarity,
    imbalances,
    shallow_map,
)
from glasswork.depth.theory.single import learning_time, mode_strength
from glasswork.depth.theory.speed import (
    direct_time,
    infinite_depth_delay,
    learning_steps,
    max_rate,
    pretrained_time,
)

__all__ = [
    "FixedPoint",
    "coupled_map",
    "direct_time",
    "effective_strengths",
    "fixed_points",
    "hidden_similarity",
    "imbalances",
    "infinite_depth_delay",
    "learning_steps",
    "learning_time",
    "max_rate",
    "mode_strength",
    "pretrained_time",
    "shallow_map",
]
