"""Optimisers, with the meanings and the defaults that they have in `torch.optim`."""

import math
from collections.abc import Callable, Sequence
from inspect import signature
from typing import TypedDict

import attrs
import numpy as np

from glasswork.core.errors import InputError, quote
from glasswork.core.settings import check_choice
from glasswork.depth.data.arrays import Array, check_positive

ADAM_RATE = 1e-3
_BETAS, _EPS = (0.9, 0.999), 1e-8


def _pair(betas: Sequence[float]) -> tuple[float, ...]:
    if np.shape(betas) != (2,):
        raise InputError(f"the betas must be two numbers, such as 0.9, 0.999, not {quote(betas)}")
    return tuple(betas)


@attrs.frozen
class Optimizer:
    """How gradients become steps. The rate η is given separately.

    For a weight w with gradient g, and weight decay λ:

        sgd     g ← g + λw;  v ← μv + g;  w ← w − ηv, or w − η(g + μv) with `nesterov`
        adam    g ← g + λw;  m ← β₁m + (1 − β₁)g;  v ← β₂v + (1 − β₂)g²;
                w ← w − η m̂ / (√v̂ + ε), with m̂ = m / (1 − β₁ᵗ) and v̂ = v / (1 − β₂ᵗ)
        adamw   w ← (1 − ηλ)w, and then Adam's step with g as it is

    Args:
        kind: "sgd", "adam" or "adamw".
        momentum: μ, for SGD.
        nesterov: Use Nesterov's form of momentum.
        weight_decay: λ. It acts on biases too, and is not counted in the reported loss. The
            default is 0, or 0.01 for AdamW.
        betas: β₁ and β₂, for Adam and AdamW.
        eps: ε, for Adam and AdamW.

    Examples:
        >>> print(Optimizer("sgd", momentum=0.9, weight_decay=0.01))
        SGD, momentum 0.9, weight decay 0.01
    """

    kind: str = "sgd"
    momentum: float = attrs.field(default=0.0, kw_only=True)
    nesterov: bool = attrs.field(default=False, kw_only=True)
    weight_decay: float = attrs.field(kw_only=True)
    betas: tuple[float, ...] = attrs.field(default=_BETAS, converter=_pair, kw_only=True)
    eps: float = attrs.field(default=_EPS, kw_only=True)

    @weight_decay.default
    def _default_decay(self) -> float:
        return 0.01 if self.kind == "adamw" else 0.0

    def __attrs_post_init__(self) -> None:
        check_choice("optimizer", self.kind, ("sgd", "adam", "adamw"))
        check_positive("the weight decay", self.weight_decay, zero=True)
        check_positive("eps", self.eps)
        for name, value in (("the momentum", self.momentum), *(("a beta", b) for b in self.betas)):
            check_positive(name, value, zero=True)
            if value >= 1:
                raise InputError(f"{name} must be below 1, not {value}")
        if self.kind == "sgd":
            if self.nesterov and not self.momentum:
                raise InputError("Nesterov's method needs a momentum above 0, such as 0.9")
            if (self.betas, self.eps) != (_BETAS, _EPS):
                raise InputError("betas and eps are settings of adam and adamw, not of sgd")
        elif self.nesterov or self.momentum not in (0, self.betas[0]):
            raise InputError(
                f"momentum and nesterov are settings of sgd; the momentum of {self.kind} is the "
                "first of its betas"
            )

    def __str__(self) -> str:
        parts = [{"sgd": "SGD", "adam": "Adam", "adamw": "AdamW"}[self.kind]]
        if self.kind == "sgd" and self.momentum:
            parts.append(f"{'Nesterov ' * self.nesterov}momentum {self.momentum:g}")
        if (self.betas, self.eps) != (_BETAS, _EPS):
            parts.append(f"betas {self.betas[0]:g} and {self.betas[1]:g}, eps {self.eps:g}")
        if self.weight_decay:
            parts.append(f"weight decay {self.weight_decay:g}")
        return ", ".join(parts)


class OptimizerSettings(TypedDict, total=False):
    """The keywords that an entry point passes on to `Optimizer`."""

    momentum: float
    nesterov: bool
    weight_decay: float
    betas: tuple[float, float]
    eps: float


def as_optimizer(
    optimizer: str | Optimizer, settings: OptimizerSettings, entry: Callable[..., object]
) -> Optimizer:
    """The optimiser that an `entry` point was given, whole or as a name with settings."""
    own = [name for name in signature(entry).parameters if name != "settings"]
    for name in settings:
        check_choice("argument", name, [*own, *OptimizerSettings.__annotations__])
    if isinstance(optimizer, Optimizer):
        return attrs.evolve(optimizer, **settings)
    if not isinstance(optimizer, str):
        raise InputError('give the optimizer by name, as in optimizer="adam"')
    return Optimizer(optimizer.lower(), **settings)


class Updater:
    """An optimiser's running averages for some arrays, which it changes in place."""

    def __init__(self, optimizer: Optimizer, arrays: Sequence[Array]) -> None:
        self._optimizer, self._arrays = optimizer, arrays
        count = 2 if optimizer.kind != "sgd" else 1 if optimizer.momentum else 0
        self._averages = [[np.zeros_like(array) for _ in range(count)] for array in arrays]
        self._rule = self._sgd if optimizer.kind == "sgd" else self._adam
        self._rate, self.steps = 0.0, 0

    def begin_step(self, rate: float) -> None:
        """Start a step, in which every part of every array is then updated once."""
        self._rate = rate
        self.steps += 1

    def update(self, index: int, gradient: Array, rows: slice = slice(None)) -> None:
        """Update some rows of one array. `gradient` is for those rows, and is overwritten."""
        weights, decay = self._arrays[index][rows], self._optimizer.weight_decay
        if decay and self._optimizer.kind == "adamw":
            weights *= 1 - self._rate * decay
        elif decay:
            gradient += decay * weights
        weights -= self._rule(gradient, [average[rows] for average in self._averages[index]])

    def _sgd(self, gradient: Array, averages: list[Array]) -> Array:
        direction = gradient
        if momentum := self._optimizer.momentum:
            (velocity,) = averages
            velocity *= momentum
            velocity += gradient
            direction = gradient + momentum * velocity if self._optimizer.nesterov else velocity
        return np.multiply(direction, self._rate, out=gradient)

    def _adam(self, gradient: Array, averages: list[Array]) -> Array:
        (mean, square), (first, second) = averages, self._optimizer.betas
        mean *= first
        mean += (1 - first) * gradient
        gradient *= gradient
        gradient *= 1 - second
        square *= second
        square += gradient
        # Both bias corrections are folded into scalars, which saves passes over the arrays.
        correction = math.sqrt(1 - second**self.steps)
        step = np.sqrt(square, out=gradient)
        step += self._optimizer.eps * correction
        np.divide(mean, step, out=step)
        step *= self._rate * correction / (1 - first**self.steps)
        return step
