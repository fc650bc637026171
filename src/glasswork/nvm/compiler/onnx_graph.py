"""Writing an ONNX graph as nested calls: `g.Add(a, 1)` adds a node, and returns its output."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any

import numpy as np
from onnx import GraphProto, ModelProto, TensorProto, ValueInfoProto, helper, numpy_helper

from glasswork.nvm.language.failures import Status

FLOAT, INT, BOOL = TensorProto.FLOAT, TensorProto.INT64, TensorProto.BOOL
_OPSET, _IR_VERSION = 18, 8
tensor = helper.make_tensor_value_info


class Graph:
    """An operand is an earlier output's name, or a constant, which goes among the `weights`."""

    def __init__(self, outer: "Graph | None" = None) -> None:
        self.nodes: list[Any] = []
        self.weights: list[TensorProto] = outer.weights if outer else []
        self._names: Iterator[int] = outer._names if outer else count()

    def __getattr__(self, operator: str) -> Callable[..., Any]:
        def add(*operands: Any, outputs: int = 1, **attributes: Any) -> Any:
            names = [f"{operator}_{next(self._names)}" for _ in range(outputs)]
            inputs = [each if isinstance(each, str) else self.weight(each) for each in operands]
            self.nodes.append(helper.make_node(operator, inputs, names, **attributes))
            return names if outputs > 1 else names[0]

        return add

    def weight(self, value: Any, name: str | None = None) -> str:
        """A constant, as int64 or float32."""
        array = np.asarray(value)
        array = array.astype({"i": np.int64, "f": np.float32}.get(array.dtype.kind, array.dtype))
        self.weights.append(numpy_helper.from_array(array, name or f"c_{next(self._names)}"))
        return self.weights[-1].name

    def count(self, truths: str) -> Any:
        """How many of a row of truth values hold."""
        return self.ReduceSum(self.Concat([0], self.Cast(truths, to=INT), axis=0), keepdims=0)

    def any(self, truths: str) -> Any:
        """Whether one of them does."""
        return self.Greater(self.count(truths), 0)

    def tick(
        self, state: list[ValueInfoProto], going_on: str, outputs: list[ValueInfoProto]
    ) -> GraphProto:
        """The body of a `Loop`. Its `outputs` are the next state, and then what each tick gives."""
        inputs = [tensor("tick", INT, []), tensor("running", BOOL, []), *state]
        return helper.make_graph(self.nodes, "tick", inputs, [tensor(going_on, BOOL, []), *outputs])

    def model(
        self,
        inputs: Sequence[str],
        output: str,
        status: str,
        ticks: str,
        metadata: Mapping[str, object],
        note: str,
    ) -> ModelProto:
        """The whole model, with the weights of its `Loop` too. Each input is a row of integers."""
        results = {"output": output, "status": status, "ticks": ticks}
        self.nodes += (helper.make_node("Identity", [v], [name]) for name, v in results.items())
        graph = helper.make_graph(
            self.nodes,
            "network",
            [tensor(name, INT, [f"{name}_count"]) for name in inputs],
            [tensor(name, INT, ["m"] if name == "output" else []) for name in results],
            self.weights,
        )
        model = helper.make_model(
            graph,
            opset_imports=[helper.make_opsetid("", _OPSET)],
            ir_version=_IR_VERSION,
            producer_name="glasswork",
            doc_string=note,
        )
        metadata = {**metadata, "statuses": [status.name.lower() for status in Status]}
        helper.set_model_props(model, {key: json.dumps(value) for key, value in metadata.items()})
        return model
