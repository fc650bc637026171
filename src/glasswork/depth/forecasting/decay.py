"""Where weight decay leaves each mode, and which modes it rules out.

Under SGD or Adam, weight decay λ adds (λ/2) Σ ‖W_l‖² to the loss, which balances the layers. A
mode with singular value s and input variance d then rests where its map a solves

    a^p (s − d·a) = λ, with p = 1 − 2/D.

One layer gives a = s / (d + λ). Two give a = (s − λ) / d, or 0 if s ≤ λ. In a deeper network
a = 0 is always stable. If the equation has two roots, the upper one is stable too, and a mode that
is below the lower one sinks to 0. All this holds only while the modes stay apart: where they are
coupled, a mode with s ≤ λ can even end at full strength.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from glasswork.depth.data.arrays import bisect, column_dots
from glasswork.depth.methods.decoupled import mode_variances
from glasswork.depth.methods.problem import Problem
from glasswork.depth.networks.weights import Weights
from glasswork.depth.results.tables import mode_numbers

if TYPE_CHECKING:
    from jaxtyping import Float

_TIE = 1e-6  # Modes that are worth the same to within this share compete for the last unit.
_LEARNED = 0.9  # A mode has been learned once it has this much of its final strength.


def final_shares(
    problem: Problem, end: tuple[Float[np.ndarray, " modes"], Weights] | None = None
) -> Float[np.ndarray, " modes"] | None:
    """The share of its singular value at which weight decay leaves each mode, if they stay apart.

    In a deep network that depends on the start, so `end` gives the strengths and the weights at
    the end of a run. A mode gets NaN if those leave it open, or if there is no room for it.
    """
    if not is_penalised(problem):
        return None
    modes, decay = problem.meter.modes, problem.optimizer.weight_decay
    depth = len(problem.start.weights)
    variances = column_dots(modes.v, problem.meter.moments.inputs @ modes.v)
    if depth == 1:
        return variances / (variances + decay)
    if depth == 2:
        shares = np.maximum(1 - decay / modes.s, 0)
    else:
        shares = _upper_root(modes.s, variances, decay, depth)
        if end is not None:
            # A hidden direction can serve two modes for a while, and ends with the stronger.
            short = (end[0] / modes.s < _LEARNED * shares) | (shares == 0)
            waiting = np.logical_or.accumulate(short)
            shares[waiting & (shares > 0)] = 0 if _sinking(problem, waiting, end[1]) else np.nan
    shares[min(problem.widths) :] = np.nan
    return shares


def have_settled(
    problem: Problem,
    strengths: Float[np.ndarray, "steps modes"],
    shares: Float[np.ndarray, " modes"] | None,
) -> bool:
    """Whether the latest `strengths` have all stayed close to their final `shares`."""
    if shares is None or _undecided(problem, shares).size:
        return False
    return not (np.abs(strengths[-10:] / problem.meter.modes.s - shares) > 0.005).any()


def is_penalised(problem: Problem) -> bool:
    """Whether weight decay adds a penalty to the loss of one linear map."""
    optimizer = problem.optimizer
    return bool(optimizer.weight_decay) and optimizer.kind != "adamw" and problem.one_map


def strongest_fit(problem: Problem) -> bool:
    """Whether the modes that fit through the narrowest layer are known to be the strongest."""
    s, room = problem.meter.modes.s, min(problem.widths)
    white = problem.one_map and problem.meter.moments.white_variance is not None
    return room >= len(s) or (white and bool(s[room] < (1 - _TIE) * s[room - 1]))


def decay_notes(problem: Problem, shares: Float[np.ndarray, " modes"] | None) -> list[str]:
    """What weight decay does to the modes, in words."""
    decay = problem.optimizer.weight_decay
    if decay and problem.optimizer.kind == "adamw":
        return [
            f"AdamW's decay keeps each weight within about {1 / decay:.3g} of zero. Its steps do "
            "not shrink with the gradient, so it sets no threshold on the singular values."
        ]
    if not is_penalised(problem):
        return []
    if shares is None:
        return [
            f"No formula says where weight decay {decay:g} leaves the modes, because "
            f"{coupling(problem)}. A forecast of no set length measures it, once at rest."
        ]
    lost, weak = np.flatnonzero(shares == 0), np.flatnonzero((shares > 0) & (shares < 0.5))
    undecided = _undecided(problem, shares)
    note = f"Weight decay {decay:g} rules out no mode{' so far' * bool(undecided.size)}."
    if lost.size:
        note = f"Weight decay {decay:g} will never let the network learn {_named(lost)}."
        if len(problem.start.weights) > 2:
            note += " Beyond depth 2 it also holds small weights at zero; a larger start may help."
    if undecided.size:
        note += f" The run is too short to say whether it also holds {_named(undecided)} at zero."
    if weak.size:
        note += f" It holds {_named(weak)} below half strength."
    return [note]


def coupling(problem: Problem) -> str | None:
    """What keeps weight decay from acting on each mode apart, if anything does."""
    if not is_penalised(problem):
        return None
    if problem.start.biases:
        return "biases decay too"
    if mode_variances(problem.meter.moments, problem.meter.modes) is None:
        return "the inputs couple the modes"
    return None if strongest_fit(problem) else "they compete for a narrow layer"


def _undecided(problem: Problem, shares: Float[np.ndarray, " modes"]) -> np.ndarray:
    return np.flatnonzero(np.isnan(shares[: min(problem.widths)]))


def _sinking(problem: Problem, waiting: np.ndarray, weights: Weights) -> bool:
    """Whether every direction that no learned mode uses is too weak to grow.

    Such a direction has at most the strength b in each layer. It then gains at most s·b^(D−1),
    for the strongest mode that is `waiting`, while it loses λb.
    """
    spare = (np.linalg.svd(layer, compute_uv=False)[np.sum(~waiting) :] for layer in weights)
    b, s = max(values.max(initial=0) for values in spare), problem.meter.modes.s[waiting]
    return bool(s.max(initial=0) * b ** (len(weights) - 2) < problem.optimizer.weight_decay)


def _named(modes: np.ndarray) -> str:
    return f"mode{'s' * (len(modes) > 1)} {mode_numbers(modes)}"


def _upper_root(
    s: Float[np.ndarray, " modes"], variances: Float[np.ndarray, " modes"], decay: float, depth: int
) -> Float[np.ndarray, " modes"]:
    """The larger share r = d·a / s that solves r^p (1 − r) = level, or 0 if none does."""
    p = 1 - 2 / depth
    level, peak = decay / s * (variances / s) ** p, np.full_like(s, p / (1 + p))

    def shortfall(share: Float[np.ndarray, " modes"]) -> Float[np.ndarray, " modes"]:
        return level - share**p * (1 - share)

    return (shortfall(peak) < 0) * bisect(shortfall, peak, np.ones_like(s))
