"""What a deep network learns from a table of data, and when.

>>> table = [[1, 1, 0], [1, 0, 1]]
>>> data = Dataset.of_items(table, ["canary", "salmon"], ["moves", "flies", "swims"])
>>> forecast = predict(data, weights=Init("small", hidden=[16]))
>>> forecast.modes.items(1).brief(), forecast.modes.features(1).brief()
('canary vs salmon', 'flies vs swims')
"""

from glasswork.core.files import AnyPath
from glasswork.core.results import restore
from glasswork.core.runs import load_run
from glasswork.depth import theory
from glasswork.depth.advising.advice import Advice
from glasswork.depth.advising.advising import advise
from glasswork.depth.curricula.curriculum import Curriculum, TaskCurves
from glasswork.depth.curricula.learning import curriculum
from glasswork.depth.data.dataset import Dataset
from glasswork.depth.data.held_out import split
from glasswork.depth.data.mnist import download_mnist, read_mnist
from glasswork.depth.data.modes import Contrast, Modes
from glasswork.depth.data.moments import Moments
from glasswork.depth.data.tables import read_data
from glasswork.depth.forecasting.forecast import Forecast
from glasswork.depth.forecasting.prediction import predict
from glasswork.depth.forecasting.stability import stable_rate
from glasswork.depth.forecasting.sweep import RateSweep, sweep_rates
from glasswork.depth.networks.initialisation import Init
from glasswork.depth.networks.isometry import (
    MeanField,
    critical_gain,
    jacobian_spectrum,
    mean_field,
)
from glasswork.depth.networks.optimizers import Optimizer
from glasswork.depth.networks.rules import Rule
from glasswork.depth.networks.weight_files import load_weights, save_weights
from glasswork.depth.results.curves import Curves
from glasswork.depth.results.network import NetworkCurves
from glasswork.depth.training.recorder import Recorder
from glasswork.depth.training.recording import Recording
from glasswork.depth.training.seeds import Spread, spread
from glasswork.depth.training.simulating import simulate
from glasswork.depth.training.simulation import Simulation

__all__ = [
    "Advice",
    "Contrast",
    "Curriculum",
    "Curves",
    "Dataset",
    "Forecast",
    "Init",
    "MeanField",
    "Modes",
    "Moments",
    "NetworkCurves",
    "Optimizer",
    "RateSweep",
    "Recorder",
    "Recording",
    "Rule",
    "Simulation",
    "Spread",
    "TaskCurves",
    "advise",
    "critical_gain",
    "curriculum",
    "download_mnist",
    "jacobian_spectrum",
    "load",
    "load_weights",
    "mean_field",
    "predict",
    "read_data",
    "read_mnist",
    "save_weights",
    "simulate",
    "split",
    "spread",
    "stable_rate",
    "sweep_rates",
    "theory",
]


def load(folder: AnyPath) -> Forecast | Simulation | Recording | Spread | Advice | Curriculum:
    """Open a run folder that `save` or `--out` wrote.

    Args:
        folder: The run folder.

    Returns:
        The result, as it was saved.

    Examples:
        >>> predict([[1.0]], [[2.0]], steps=10).save("forecast")
        >>> len(load("forecast").loss)
        11
    """
    return restore(load_run(folder, "depth."), folder)
