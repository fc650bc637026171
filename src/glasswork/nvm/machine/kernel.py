"""`ticks.run_ticks` compiled by Numba, with SIMD in place of its NumPy helpers."""

from types import FunctionType
from typing import Any

from glasswork.core.jit import jit
from glasswork.nvm.machine import ticks
from glasswork.nvm.machine.network import DRIVE, LEARNING_RATE, NEURONS
from glasswork.nvm.machine.ticks import STEP
from glasswork.nvm.machine.vectors import load, spread, store, total

_compiled = jit(fastmath=True, error_model="numpy")
_inlined = jit(fastmath=True, error_model="numpy", forceinline=True, _nrt=False)


@_inlined
def _tanh(x: Any) -> Any:
    """Lambert's continued fraction. It is exact in float32 for a clean pattern's drive."""
    y = x * x
    above = spread(34459425) + y * (spread(4729725) + y * (spread(135135) + y * (spread(990) + y)))
    inner = spread(945945) + y * (spread(13860) + y * spread(45))
    return x * above / (spread(34459425) + y * (spread(16216200) + y * inner))


@_inlined
def _product(activity: Any, layer: Any, weights: Any, k: Any) -> Any:
    drive = spread(0)
    for i in range(NEURONS):
        drive = drive + spread(activity[layer, i]) * load(weights, k * NEURONS + i)
    return drive


@jit(inline="always")
def _scalars(array: Any) -> Any:
    return array


@_inlined
def _dot(vectors: Any, k: Any, activity: Any, layer: Any) -> Any:
    return total(load(vectors, k) * load(activity, layer))


@_inlined
def _recall(activity: Any, layer: Any, weights: Any, k: Any, scale: Any, out: Any, at: Any) -> None:
    store(out, at, _tanh(_product(activity, layer, weights, k) * spread(scale)))


@_inlined
def _learn(activity: Any, source: Any, target: Any, weights: Any, k: Any) -> None:
    wanted = spread(DRIVE / STEP) * load(activity, target)
    error = (wanted - _product(activity, source, weights, k)) * spread(LEARNING_RATE)
    for i in range(NEURONS):
        row = k * NEURONS + i
        store(weights, row, load(weights, row) + spread(activity[source, i]) * error)


@_inlined
def _copy(sources: Any, source: Any, targets: Any, target: Any) -> None:
    store(targets, target, load(sources, source))


_helpers = {"scalars": _scalars, "dot": _dot, "recall": _recall, "learn": _learn, "copy": _copy}
_names = vars(ticks) | _helpers | {"rows": _scalars, "level": _inlined(ticks.level)}
run_ticks = _compiled(FunctionType(ticks.run_ticks.__code__, _names))
