"""Mode curves for any model, from its predictions during training."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import attrs
import numpy as np
from numpy.typing import ArrayLike

from glasswork.core.errors import InputError, check_limit
from glasswork.depth.data.arrays import Array, as_matrix, check_count, untracked
from glasswork.depth.data.dataset import Dataset, as_dataset
from glasswork.depth.data.held_out import with_held_out
from glasswork.depth.data.strengths import ModeMeter, errors
from glasswork.depth.forecasting.assumptions import tie_notes
from glasswork.depth.forecasting.forecast import Forecast
from glasswork.depth.forecasting.prediction import predict
from glasswork.depth.networks.initialisation import Start
from glasswork.depth.networks.parameters import Biases
from glasswork.depth.results.curves import MAX_RECORD, Curves
from glasswork.depth.results.generalisation import held_out_scores
from glasswork.depth.results.network import data_settings
from glasswork.depth.training.recording import Recording

if TYPE_CHECKING:
    from jaxtyping import Float


class Recorder:
    """Takes a model's predictions as it trains, and measures the data's modes in them.

    A mode's strength is uᵀ E[ŷxᵀ] v, which needs only the predictions ŷ, so any architecture,
    loss and framework will do. The predictions themselves are not kept.

    Args:
        x: The training inputs, one sample a row, or a `Dataset`, which holds the targets too. With
            `centre` or `whiten`, train the model on the `Dataset`'s `rows()`.
        y: The targets.
        test: Held-out data: a pair (x, y), or a `Dataset`.
        biases: For a model with biases, True or its initial biases. The modes are then those of
            the covariance, and the linear forecast has biases too.

    Examples:
        >>> x, y, w = np.eye(2), np.diag([4.0, 2.0]), np.zeros((2, 2))
        >>> recorder = Recorder(x, y)
        >>> for step in range(20):
        ...     recorder.record(x @ w.T)
        ...     w += 0.5 * (y - x @ w.T).T @ x / len(x)
        >>> recording = recorder.result([np.zeros((2, 2))], rate=0.5)
        >>> recording.half_times.round(2).tolist(), recording.gap < 1e-12
        ([2.44, 2.44], True)
    """

    def __init__(
        self,
        x: ArrayLike | Dataset,
        y: ArrayLike | None = None,
        *,
        test: Dataset | tuple[ArrayLike, ArrayLike] | None = None,
        biases: Biases = False,
    ) -> None:
        if isinstance(test, float):
            raise InputError("the model must not train on held-out data; use depth.split first")
        self._data, self._test = with_held_out(as_dataset(x, y), test)
        # Copied now, because training changes the model's own arrays in place.
        self._biases = biases if isinstance(biases, bool | None) else [*map(_copy, biases)]
        self._meter = ModeMeter(self._data, bool(self._biases))
        self._steps: list[int] = []
        self._records: list[tuple[float, Array, float]] = []
        self._outputs: Array | None = None
        self._test_outputs: Array | None = None

    def __repr__(self) -> str:
        return f"<Recorder: {len(self._steps)} records>"

    def record(
        self, predictions: ArrayLike, *, step: int | None = None, test: ArrayLike | None = None
    ) -> None:
        """Measure the model as it is now. A call that is refused loses no earlier record.

        Args:
            predictions: The outputs for all the training rows, in their order: a NumPy or JAX
                array, or a PyTorch tensor on any device. For a classifier, give probabilities.
            step: The number of updates so far. The default is 0, and then one more than the last.
            test: The outputs for the held-out rows, if the recorder has any.
        """
        earliest = self._steps[-1] + 1 if self._steps else 0
        step = earliest if step is None else step
        check_count("the step, which must rise from one record to the next,", step, least=earliest)
        if self._records:
            kept = len(self._records) * self._records[0][1].size
            check_limit("the number of values recorded", kept, MAX_RECORD)
        if (test is None) != (self._test is None):
            raise InputError(
                "give test=(x, y) to the recorder, and test= to every record; or neither"
            )
        outputs, test_loss = _outputs("predictions", predictions, self._data, step), np.nan
        if self._test is not None:
            self._test_outputs = _outputs("test predictions", _copy(test), self._test, step)
            test_loss = _loss(self._test, self._test_outputs)
        batches = ((self._data.rows(chunk)[0], outputs[chunk]) for chunk in self._data._chunks())
        measured = self._meter.correlation(batches)
        if self._data.masked:  # The modes depend on the last record, so they are measured later.
            self._outputs = outputs.copy()
        else:
            measured = self._meter.modes._along(measured)
        self._steps.append(int(step))
        self._records.append((_loss(self._data, outputs), measured, test_loss))

    def result(
        self, weights: Start = None, *, rate: float | None = None, **options: Any
    ) -> Recording:
        """The curves so far, with the forecast for a linear network over them.

        Args:
            weights: The linear network's initial matrices, each (out, in), or an `Init`.
            rate: Its rate, for the loss (1/2P) Σ ‖y − ŷ‖². Without one, it is fitted so that the
                strongest mode that the model learned in training has the same half-time in both.
            **options: Further arguments of `predict`, such as `optimizer` and `momentum`.

        Returns:
            A result that prints, saves and plots like a simulation.
        """
        if not self._records:
            raise InputError("nothing is recorded yet; call record(predictions) during training")
        loss, strengths, test_loss = map(np.array, zip(*self._records, strict=True))
        meter = self._meter
        if (last := self._outputs) is not None:
            options["modes"] = meter.completed(lambda _, rows: last[rows])
            meter = attrs.evolve(meter, given=options["modes"])
            strengths = np.array([*map(meter.modes._along, strengths)])
        recording = Recording(
            modes=meter.modes,
            steps=np.array(self._steps),
            loss=loss,
            strengths=strengths,
            settings=data_settings(self._data) | {"biases": self._meter.biases},
            notes=[*self._data.notes, *tie_notes(meter.modes)],
            forecast=None,
        )
        if self._test is not None and (outputs := self._test_outputs) is not None:
            baseline, gains = held_out_scores(meter, self._test, lambda _, rows: outputs[rows])
            recording = attrs.evolve(
                recording, test_loss=test_loss, test_baseline=baseline, test_gains=gains
            )
        options |= {"weights": weights, "biases": self._biases, "test": self._test}
        forecast, note = self._forecast(recording, rate, options)
        return attrs.evolve(recording, forecast=forecast, notes=[*recording.notes, *note])

    def _forecast(
        self, recorded: Curves, rate: float | None, options: dict[str, Any]
    ) -> tuple[Forecast | None, list[str]]:
        if rate is not None:
            return predict(self._data, rate=rate, steps=self._steps[-1], **options), []
        unscheduled: dict[str, Any] = options | {"test": None, "schedule": None}
        if (timed := recorded.half_times > self._steps[0]).any():
            forecast = predict(self._data, **unscheduled)
            timed &= forecast.half_times != 0
        if not timed.any():
            return None, ["There is no forecast: no rate was given, and no half-time fixes one."]
        mode, wanted = timed.argmax(), recorded.half_times[timed.argmax()]
        # A half-time goes nearly as 1 / rate, so a few corrections settle it.
        for _ in range(4):
            time = forecast.half_times[mode]
            factor = 2 if np.isnan(time) else time / wanted
            rate = min(float(f"{forecast.rate * factor:.3g}"), forecast.stable_rate / 2)
            forecast = predict(self._data, rate=rate, steps=self._steps[-1], **options)
        return forecast, [
            f"No rate was given, so the forecast's was fitted to the half-time of mode {mode + 1}, "
            "within half the stable rate. Compare the order and the spacing of the modes."
        ]


def _copy(values: Any) -> Array:
    return np.array(untracked(values))


def _outputs(
    name: str, values: Any, data: Dataset, step: int
) -> Float[np.ndarray, "samples targets"]:
    outputs = as_matrix(f"the {name}", values).astype(float, copy=False)
    if outputs.shape != data.y.shape:
        raise InputError(
            f"the {name} have shape {outputs.shape}, but the targets have {data.y.shape}; give "
            "the outputs for all the rows in their order, not for one batch"
        )
    if not np.isfinite(outputs).all():
        raise InputError(f"the {name} at step {step:,} are not finite, so training has diverged")
    return outputs


def _loss(data: Dataset, outputs: Float[np.ndarray, "samples targets"]) -> float:
    misses = (errors(outputs[chunk], data.rows(chunk)[1]) for chunk in data._chunks())
    return sum(float(np.vdot(miss, miss)) for miss in misses) / (2 * len(data))
