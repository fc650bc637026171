"""Learning rules on rows of data. Each returns the direction in which every layer should move."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import attrs
import numpy as np
from numpy.random import Generator

from glasswork.core.errors import InputError
from glasswork.core.settings import check_choice
from glasswork.depth.data.arrays import Array, check_positive
from glasswork.depth.data.strengths import errors
from glasswork.depth.networks.parameters import ACTIVATIONS, Parameters, backward, forward, slopes
from glasswork.depth.networks.weights import Weights

if TYPE_CHECKING:
    from jaxtyping import Float

_SETTLING_SWEEPS = 500
_FAINTEST = 1e-10  # A fainter teaching signal would be lost in rounding.


@attrs.frozen
class Rule:
    """How a network learns.

    Args:
        kind: "gradient" (backpropagation), "generec" (O'Reilly, 1996) or "agrel" (Roelfsema and
            van Ooyen, 2005).
        activation: That of the hidden units: "linear", "tanh" or "relu". Outputs are linear.
        loss: "squared", which is ½‖y − ŷ‖², or "cross-entropy" over a softmax, which AGREL needs
            and takes by default.
        feedback: The strength of GeneRec's top-down weights.

    Examples:
        >>> rule = Rule(activation="relu")
        >>> rule.forward([np.array([[1.0], [-1.0]]), np.ones((1, 2))], np.array([[-3.0]]))[-1]
        array([[3.]])
    """

    kind: str = "gradient"
    activation: str = attrs.field(default="linear", kw_only=True)
    loss: str = attrs.field(kw_only=True)
    feedback: float = attrs.field(default=0.01, kw_only=True)

    @loss.default
    def _default_loss(self) -> str:
        return "cross-entropy" if self.kind == "agrel" else "squared"

    def __attrs_post_init__(self) -> None:
        check_choice("rule", self.kind, ("gradient", "generec", "agrel"))
        check_choice("activation", self.activation, ACTIVATIONS)
        check_choice("loss", self.loss, ("squared", "cross-entropy"))
        check_positive("the feedback", self.feedback)
        if self.kind == "agrel" and self.loss == "squared":
            raise InputError("AGREL chooses among classes, so its loss is the cross-entropy")

    def forward(
        self,
        weights: Weights,
        x: Float[np.ndarray, "rows inputs"],
        biases: Sequence[Float[np.ndarray, " out"]] = (),
    ) -> list[Float[np.ndarray, "rows units"]]:
        """The activity of every layer, from the inputs `x` to the outputs before any softmax."""
        return forward(Parameters(weights, biases), x, activation=self.activation)

    def _response(
        self, outputs: Float[np.ndarray, "rows targets"]
    ) -> Float[np.ndarray, "rows targets"]:
        """What the network answers: its `outputs`, or their softmax."""
        return outputs if self.loss == "squared" else np.exp(_log_softmax(outputs))

    def _total_loss(
        self, outputs: Float[np.ndarray, "rows targets"], y: Float[np.ndarray, "rows targets"]
    ) -> float:
        """The loss of `outputs` against the targets `y`, summed over the rows."""
        if self.loss == "squared":
            return float(np.sum(errors(outputs, y) ** 2) / 2)
        return float(-np.vdot(y, _log_softmax(outputs)))

    def _directions(
        self,
        weights: Weights,
        layers: list[Float[np.ndarray, "rows units"]],
        y: Float[np.ndarray, "rows targets"],
        rng: Generator,
        biases: Sequence[Array] = (),
    ) -> list[Array]:
        """The change to each layer for a rate of 1, summed over the rows.

        Args:
            weights: The matrices.
            layers: The result of `forward`.
            y: The targets. NaN is a masked cell.
            rng: Draws AGREL's choices.
            biases: A vector for each layer, if the network has biases.

        Returns:
            A change for each matrix, and then one for each vector of biases.
        """
        if self.kind == "generec":
            signals, layers = self._recirculate(weights, biases, layers, y)
        else:
            answer = self._response(layers[-1])
            error = _reward_error(answer, y, rng) if self.kind == "agrel" else -errors(answer, y)
            signals = backward(weights, error, slopes(self.activation, layers))
        moves = [signal.T @ below for signal, below in zip(signals, layers[:-1], strict=True)]
        return moves + [signal.sum(axis=0) for signal in signals if len(biases)]

    def _recirculate(
        self, weights: Weights, biases: Sequence[Array], layers: list[Array], y: Array
    ) -> tuple[list[Array], list[Array]]:
        """GeneRec (O'Reilly, 1996): ΔW = (h⁺ − h⁻) · (h⁻ of the layer below)ᵀ. Returns both.

        Activity settles with the outputs free (−), and with them clamped to the targets (+). The
        difference fades by `feedback` at each layer on its way down, which a layer's rate undoes.
        """
        fading = self.feedback ** np.arange(len(weights))[::-1]
        if fading[0] < _FAINTEST:
            least = _FAINTEST ** (1 / (len(weights) - 1))
            raise InputError(
                f"feedback {self.feedback:g} is lost in rounding over {len(weights)} layers; "
                f"use more than {least:.2g}, or fewer layers"
            )

        def free(hidden: Array) -> Array:
            return self._response(_preactivation(weights, biases, -1, hidden))

        minus = self._settle(weights, biases, layers, free)
        plus = self._settle(weights, biases, minus, lambda h: np.where(np.isnan(y), free(h), y))
        phases = zip(plus[1:], minus[1:], fading, strict=True)
        return [(clamped - settled) / faded for clamped, settled, faded in phases], minus

    def _settle(
        self,
        weights: Weights,
        biases: Sequence[Array],
        start: list[Array],
        output: Callable[[Array], Array],
    ) -> list[Array]:
        layers, activate = [*start[:-1], output(start[-2])], ACTIVATIONS[self.activation][0]
        tolerance = max(1e-7 * self.feedback ** (len(weights) - 1), 1e-14)
        for _ in range(_SETTLING_SWEEPS):
            before = list(layers)
            for i in range(len(weights) - 1, 0, -1):
                top_down = self.feedback * layers[i + 1] @ weights[i]
                bottom_up = _preactivation(weights, biases, i - 1, layers[i - 1])
                layers[i] = activate(bottom_up + top_down)
            layers[-1] = output(layers[-2])
            moves = zip(layers[1:], before[1:], strict=True)
            if all(np.abs(a - b).max() <= tolerance * np.abs(a).max() for a, b in moves):
                return layers
        raise Unsettled(
            f"activity does not settle with feedback {self.feedback:g}; use weaker feedback"
        )


class Unsettled(InputError):
    """GeneRec's weights have grown too large for its feedback."""


def _preactivation(weights: Weights, biases: Sequence[Array], number: int, below: Array) -> Array:
    weighted = below @ weights[number].T
    return weighted + biases[number] if len(biases) else weighted


def _log_softmax(outputs: Float[np.ndarray, "rows targets"]) -> Float[np.ndarray, "rows targets"]:
    shifted = outputs - outputs.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def _reward_error(
    chances: Float[np.ndarray, "rows targets"], y: Float[np.ndarray, "rows targets"], rng: Generator
) -> Float[np.ndarray, "rows targets"]:
    """AGREL (Roelfsema and van Ooyen, 2005): choose a class, and be told only if it was right.

    The chosen unit alone feeds back. It carries −1 after an error, and (1 − p)/p after a reward
    that had the chance p. The mean over choices is y − p, the cross-entropy's gradient.
    """
    rows = np.arange(len(y))
    passed = chances.cumsum(axis=1)[:, :-1] <= rng.random((len(y), 1))
    choice = passed.sum(axis=1)
    error = np.zeros_like(chances)
    error[rows, choice] = y[rows, choice] / chances[rows, choice] - 1
    return error
