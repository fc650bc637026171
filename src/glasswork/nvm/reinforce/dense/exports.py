"""Taking a trained controller away. What is exported is its own weights, never a program's."""

import inspect
from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from glasswork.core.errors import InputError, needing_extras, quote
from glasswork.core.files import AnyPath
from glasswork.core.saving import SEAL, check_file, write_file
from glasswork.nvm.examples.style import as_text
from glasswork.nvm.reinforce.dense import standalone
from glasswork.nvm.reinforce.dense.assembly import Assembly
from glasswork.nvm.results.model import Model


class Exports(Model):
    """A model whose network is a trained controller."""

    __slots__ = ()

    def export(self, path: AnyPath, *, overwrite: bool = False, **bounds: Any) -> None:
        """As `Model.export`, with the weights of the controller and its machine."""
        if (writer := self._writers().get(Path(path).suffix.lower())) is None:
            super().export(path, overwrite=overwrite, **bounds)
            return
        check_file(path, overwrite=overwrite, sealed=True)
        write_file(path, writer(self._bounded(**bounds)), overwrite=overwrite)

    def torch(self, **bounds: Any) -> Any:
        """As `Model.torch`, with the weights of the controller and its machine."""
        assembly = self._bounded(**bounds)
        with needing_extras():
            from glasswork.nvm.reinforce.dense.torch_module import ControllerModule

        return ControllerModule(assembly)

    def _writers(self) -> dict[str, Callable[[Assembly], bytes]]:
        return {".onnx": onnx_bytes, ".py": _python_bytes}

    @abstractmethod
    def _assembly(
        self, alphabet: Sequence[str] | None, length: int | None, max_ticks: int | None
    ) -> Assembly:
        """The network for inputs of these symbols, up to this length. None is the default."""

    def _bounded(
        self,
        alphabet: Iterable[Any] | None = None,
        max_length: int | None = None,
        memory: int | None = None,
        max_ticks: int | None = None,
    ) -> Assembly:
        if memory is not None:
            raise InputError("a trained controller's memory is its tape, which max_length sizes")
        for name, value in (("max_length", max_length), ("max_ticks", max_ticks)):
            if value is not None and (not isinstance(value, Integral) or not 0 < value < 2**62):
                raise InputError(f"{name} must be a positive whole number, not {quote(value)}")
        symbols = None if alphabet is None else as_text(alphabet, {})
        if symbols == ():
            raise InputError('a network needs the symbols of its inputs, as in --alphabet "a b c"')
        return self._assembly(symbols, max_length and int(max_length), max_ticks and int(max_ticks))


def onnx_bytes(assembly: Assembly) -> bytes:
    """An `.onnx` file."""
    with needing_extras():
        from glasswork.nvm.reinforce.dense.onnx_export import to_onnx

    return bytes(to_onnx(assembly, SEAL).SerializeToString())


def _python_bytes(assembly: Assembly) -> bytes:
    """The text of `standalone`, and then the weights. Only a controller with a clock needs it."""
    wiring, controller, rings = assembly.wiring, assembly.controller, assembly.rings
    machine, (source, sink) = wiring.machine, assembly.ends
    assert assembly.clock
    signs = map(tuple, (assembly.codes[sink] > 0).tolist())
    drive = [controller.recurrent, *controller.observe, controller.bias]
    net = {
        "inputs": dict(zip(assembly.inputs, assembly.fed, strict=True)),
        "outputs": dict(zip(signs, wiring.values[sink], strict=True)),
        "max_length": assembly.max_length,
        "clock": attrs.asdict(assembly.clock),
        **{"input": source, "output": sink, "rho": machine.rho, "linear": machine.rule == "linear"},
        **{"sources": wiring.sources, "targets": wiring.targets, "starts": wiring.starts},
        "choices": assembly.layout.choices,
        "plastic": [p for p, pathway in enumerate(machine.pathways) if pathway.plastic],
        "relu": controller.relu,
        "drive": np.column_stack(drive).tolist(),
        "readout": np.column_stack([controller.readout, controller.readout_bias]).tolist(),
        "codes": [rows.tolist() for rows in assembly.codes],
        "weights": [matrix.tolist() for matrix in assembly.factors],
        "rings": {p: targets.tolist() for p, targets in rings.items()},
    }
    entries = "".join(f"    {name!r}: {value!a},\n" for name, value in net.items())
    entry = "def program(x):\n    return run(NETWORK, list(x))\n"
    text = f"# {SEAL}\n\n{inspect.getsource(standalone)}\n\n{entry}\n\nNETWORK = {{\n{entries}}}\n"
    return text.encode()
