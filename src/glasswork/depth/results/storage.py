"""Results to and from run folders. A field is stored under its own name, so fields of the
result classes are part of the file format: add new ones with defaults, and rename none.
"""

from collections.abc import Mapping
from itertools import count, takewhile
from typing import Any, Self, TypeVar

import attrs
import numpy as np

from glasswork.core.results import Result
from glasswork.core.runs import Run

T = TypeVar("T")
_LAYER_KEYS = {2: "weight", 1: "bias"}  # By the number of axes, as PyTorch names them.


def holds(*classes: type) -> dict[str, Any]:
    """The metadata of a field whose value is an object of one of these classes, or a list."""
    return {"classes": classes}


def _pack(result: Any, prefix: str = "") -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Split an attrs object into JSON data and named arrays."""
    data: dict[str, Any] = {}
    arrays: dict[str, np.ndarray] = {}
    for field in attrs.fields(type(result)):
        value, name = getattr(result, field.name), prefix + field.name
        if isinstance(value, np.ndarray):
            arrays[name] = value
        elif isinstance(value, list) and value and isinstance(value[0], np.ndarray):
            arrays |= {f"{name}.{i}.{_LAYER_KEYS[a.ndim]}": a for i, a in enumerate(value)}
        elif isinstance(value, list) and "classes" in field.metadata:
            parts = [_pack(item, f"{name}.{i}.") for i, item in enumerate(value)]
            data[field.name] = [part for part, _ in parts]
            arrays |= {key: array for _, inner in parts for key, array in inner.items()}
        elif attrs.has(type(value)):
            data[field.name], inner = _pack(value, f"{name}.")
            arrays |= inner
        else:
            data[field.name] = value
    return data, arrays


def _unpack(
    cls: type[T], data: Mapping[str, Any], arrays: Mapping[str, np.ndarray], prefix: str = ""
) -> T:
    """Undo `_pack`."""
    values: dict[str, Any] = {}
    for field in attrs.fields(cls):  # type: ignore[arg-type]
        name, value = prefix + field.name, data.get(field.name)
        if name in arrays:
            values[field.name] = arrays[name]
        elif isinstance(value, list) and (classes := field.metadata.get("classes")):
            items = enumerate(value)
            values[field.name] = [_unpack(classes[0], v, arrays, f"{name}.{i}.") for i, v in items]
        elif value and (classes := field.metadata.get("classes")):
            inner = max(classes, key=lambda each: len(value.keys() & attrs.fields_dict(each)))
            values[field.name] = _unpack(inner, value, arrays, f"{name}.")
        elif field.name in data:
            values[field.name] = value
        elif layers := _layers(arrays, name):
            values[field.name] = layers
    return cls(**values)


def _layers(arrays: Mapping[str, np.ndarray], name: str) -> list[np.ndarray]:
    return [
        arrays[key]
        for ending in _LAYER_KEYS.values()
        for key in takewhile(arrays.__contains__, (f"{name}.{i}.{ending}" for i in count()))
    ]


class Packed(Result):
    """A result whose run holds its fields."""

    __slots__ = ()

    @classmethod
    def from_run(cls, run: Run) -> Self:
        """The inverse of `to_run`."""
        return _unpack(cls, run.data, run.arrays)

    def _packed(
        self,
        settings: Mapping[str, Any],
        seed: int | None,
        metrics: Mapping[str, Any],
        exports: Mapping[str, bytes],
    ) -> Run:
        return Run(self.KIND, settings, seed, metrics, *_pack(self), exports)
