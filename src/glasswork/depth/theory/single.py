"""One decoupled mode under gradient flow.

The mode's strength is the product of its strengths in the layers, a = b₁ ⋯ b_D. With singular
value s and input variance d along the mode, balanced layers give

    da/dt = D |a|^(2 − 2/D) (s − d·a),

and two layers with imbalance λ = b₂² − b₁² give da/dt = √(4a² + λ²) (s − d·a). Dividing s by d
and multiplying time by d removes d, so the private functions below have d = 1.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from glasswork.core.errors import InputError
from glasswork.depth.data.arrays import Array, bisect, check_count, check_positive

if TYPE_CHECKING:
    from jaxtyping import Float


def mode_strength(
    t: ArrayLike,
    s: float,
    a0: float,
    *,
    depth: int = 2,
    variance: float = 1.0,
    imbalance: float = 0.0,
) -> Float[np.ndarray, "*times"]:
    """The course of one decoupled mode, which solves da/dt = D |a|^(2 − 2/D) (s − d·a).

    For D = 2 and d = 1 this is the sigmoid a = s / (1 + (s/a₀ − 1) e^(−2st)).

    Args:
        t: A time, or an array of times.
        s: The mode's singular value.
        a0: Its initial strength.
        depth: D, the number of weight matrices.
        variance: d, the input variance along the mode.
        imbalance: λ = b₂² − b₁², for depth 2.

    Returns:
        The strength at each time. It tends to s / d.

    Examples:
        >>> round(float(mode_strength(1.5, s=3, a0=0.001)), 6)
        2.189612
    """
    _check(s, a0, depth, variance, imbalance)
    times, s = as_times(t) * variance, s / variance
    if depth == 1:
        return a0 - (s - a0) * np.expm1(-times)
    if imbalance:
        return _unbalanced(times, s, a0, imbalance)
    if a0 in (0, s):
        return np.full_like(times, a0)
    return _sigmoid(times, s, a0) if depth == 2 else _deep(times, s, a0, depth)


def learning_time(
    s: float,
    a0: float,
    *,
    share: float = 0.5,
    depth: int = 2,
    variance: float = 1.0,
    imbalance: float = 0.0,
) -> float:
    """The time for a decoupled mode to reach a share of its final strength.

    For D = 2 and d = 1, the time to reach a is ln(a (s − a₀) / (a₀ (s − a))) / 2s.

    Args:
        s: The mode's singular value.
        a0: Its initial strength.
        share: The share of the final strength, s / d, to reach.
        depth: D, the number of weight matrices.
        variance: d, the input variance along the mode.
        imbalance: λ = b₂² − b₁², for depth 2.

    Returns:
        The rate times the steps, or inf if the mode never gets there.

    Examples:
        >>> round(learning_time(s=3, a0=0.001, depth=3), 6)
        3.136267
    """
    _check(s, a0, depth, variance, imbalance)
    check_positive("the share", share)
    s /= variance
    a = share * s
    if a == a0:
        return 0.0
    if not min(a0, s) < a < max(a0, s) or (a0 <= 0 and depth > 1 and not imbalance):
        return math.inf
    if depth == 1:
        time = math.log((s - a0) / (s - a))
    elif imbalance:
        ratio = _offset(s, a0, imbalance) / _offset(s, a, imbalance)
        time = math.log(ratio) / (2 * math.hypot(s, imbalance / 2))
    elif depth == 2:
        time = (math.log(a * (s - a0) / (s - a)) - math.log(a0)) / (2 * s)
    else:
        start, end = _clock(np.array([a0, a]), s, depth, rising=a0 < s)
        time = float(end - start)
    return time / variance


def as_times(t: ArrayLike) -> Array:
    """Times as float64, none of them negative."""
    times = np.asarray(t, float)
    if not (times >= 0).all():
        raise InputError("times must be 0 or more")
    return np.minimum(times, 1e200)


def _check(s: float, a0: float, depth: int, variance: float, imbalance: float) -> None:
    check_positive("the singular value", s, zero=True)
    check_positive("the variance", variance)
    check_count("the depth", depth)
    if not (math.isfinite(a0) and math.isfinite(imbalance)):
        raise InputError("the initial strength and the imbalance must be finite")
    if depth != 2 and imbalance:
        raise InputError("only depth 2 has a closed form with an imbalance; use depth.predict")
    if depth > 2 and a0 < 0:
        raise InputError("beyond depth 2 the closed form needs a0 ≥ 0; use depth.predict")


def _sigmoid(t: Array, s: float, a0: float) -> Array:
    """Written with decaying exponentials only. From below zero, the mode sinks into the saddle."""
    decay = np.exp(-2 * s * t)
    elapsed = -np.expm1(-2 * s * t) / s if s else 2 * t
    return a0 / (decay + a0 * elapsed) if a0 > 0 else a0 * decay / (1 - a0 * elapsed)


def _offset(s: float, a: float, imbalance: float) -> float:
    """(z − s − K) / (z − s + K), with z = a + √(a² + λ²/4). It decays as e^(−2Kt)."""
    half = imbalance / 2
    k, root = math.hypot(s, half), math.hypot(a, half)
    z = a + root if a >= 0 else half**2 / (root - a)
    return (z - s - k) / (z + half**2 / (k + s))


def _unbalanced(t: Array, s: float, a0: float, imbalance: float) -> Array:
    k, square = math.hypot(s, imbalance / 2), imbalance**2 / 4
    c = _offset(s, a0, imbalance) * np.exp(-2 * k * t)
    z = (s + k + c * square / (k + s)) / (1 - c)
    return (z - square / z) / 2


def _clock(a: Array, s: float, depth: int, *, rising: bool) -> Array:
    """An antiderivative of dt/da, on the side of s that the mode starts from."""
    from scipy.special import hyp2f1  # Slow to import, and depth 2 does without.

    p = 2 / depth - 1
    if rising:
        return a**p * hyp2f1(1, p, p + 1, np.minimum(a / s, 1)) / (depth * p * s)
    return a ** (p - 1) * hyp2f1(1, 1 - p, 2 - p, np.minimum(s / a, 1)) / (depth * (1 - p))


def _deep(t: Array, s: float, a0: float, depth: int) -> Array:
    """Invert the clock, by bisection on the logarithm of the strength."""
    if s == 0:
        power = 2 - 2 / depth
        return a0 * (1 + depth * power * a0**power * t) ** (-1 / power)
    rising = a0 < s
    goal = _clock(np.array(a0), s, depth, rising=rising) + t
    ends = (np.full_like(t, math.log(a)) for a in (a0, s))
    return np.exp(bisect(lambda log: _clock(np.exp(log), s, depth, rising=rising) - goal, *ends))
