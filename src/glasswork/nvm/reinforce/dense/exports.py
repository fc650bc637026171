"""Taking a trained controller away. What is exported is its own weights, never a program's."""

import inspect
import re
from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from glasswork.core.errors import InputError, needing_extras
from glasswork.core.files import AnyPath
from glasswork.core.saving import SEAL, check_file, write_file
from glasswork.nvm.examples.style import as_text
from glasswork.nvm.reinforce.dense import calling, standalone
from glasswork.nvm.reinforce.dense.assembly import Assembly
from glasswork.nvm.results.exporting import NEEDS_ALPHABET, Bounds
from glasswork.nvm.results.model import Model


class Exports(Model):
    """A model whose network is a trained controller."""

    __slots__ = ()

    def export(self, path: AnyPath, *, overwrite: bool = False, **bounds: Any) -> None:
        """As `Model.export`, with the weights of the controller and its machine."""
        if (suffix := Path(path).suffix.lower()) not in (".onnx", ".py"):
            super().export(path, overwrite=overwrite, **bounds)
            return
        check_file(path, overwrite=overwrite, sealed=True)
        if suffix == ".py":
            content = f"# {SEAL}\n\n{self._source(**bounds)}\n".encode()
        else:
            with needing_extras():
                from glasswork.nvm.reinforce.dense.onnx_export import to_onnx

            content = to_onnx(self._bounded(**bounds), SEAL).SerializeToString()
        write_file(path, content, overwrite=overwrite)

    def torch(self, **bounds: Any) -> Any:
        """As `Model.torch`, with the weights of the controller and its machine."""
        assembly = self._bounded(**bounds)
        with needing_extras():
            from glasswork.nvm.reinforce.dense.torch_module import ControllerModule

        return ControllerModule(assembly, self.style)

    @abstractmethod
    def _assembly(
        self, alphabet: Sequence[str] | None, length: int | None, max_ticks: int | None
    ) -> Assembly:
        """The network for inputs of these symbols, up to this length. None is the default."""

    def _bounded(self, **bounds: Any) -> Assembly:
        alphabet, max_length, memory, max_ticks = Bounds(**bounds).checked()
        if memory is not None:
            raise InputError("a trained controller's memory is its tape, which max_length sizes")
        symbols = None if alphabet is None else as_text(alphabet, {})
        if symbols == ():
            raise InputError(NEEDS_ALPHABET)
        return self._assembly(symbols, max_length and int(max_length), max_ticks and int(max_ticks))

    def _source(self, **bounds: Any) -> str:
        """Python whose `program(x)` takes and gives what `run` does."""
        style, names = self.style, ("numeric_inputs", "numeric_outputs", "single_outputs")
        options = ", ".join(f"{name}={getattr(style, name)}" for name in names)
        entry = f"def program(x):\n    return run(controller, x, {options})"
        parts = [inspect.getsource(calling), self._on_text(**bounds), entry]
        if style.function and not re.search(rf"\b{style.function}(\(|\.\w)", "".join(parts)):
            parts.append(f"{style.function} = program")
        return "\n\n\n".join(part.strip() for part in parts)

    def _on_text(self, **bounds: Any) -> str:
        """Python that defines `controller(x)`. To the weights 1 is "1", and is not 1.0."""
        weights = _weights_text(self._bounded(**bounds))
        entry = "def controller(x):\n    return run_network(NETWORK, x)\n"
        return "\n\n".join([inspect.getsource(standalone), entry, weights])


def _weights_text(assembly: Assembly) -> str:
    """What `standalone` needs of a controller with a clock."""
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
    return f"NETWORK = {{\n{entries}}}"
