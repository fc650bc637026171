"""Files of weights: safetensors, as PyTorch and Flax write them, and NumPy's npz."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, overload

import numpy as np
import safetensors.numpy
from numpy.typing import ArrayLike

from glasswork.core.errors import InputError, quote
from glasswork.core.files import AnyPath, read_bytes
from glasswork.core.saving import SEAL, check_file, write_file
from glasswork.core.settings import check_choice
from glasswork.depth.data.arrays import Array, read_npz
from glasswork.depth.networks.models import LoadedWeights, Model, from_named
from glasswork.depth.networks.parameters import ACTIVATIONS, as_biases
from glasswork.depth.networks.weights import MAX_WEIGHTS, Weights, as_weights

_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2", "BOOL": "?"}
_TYPES |= {f"{kind}{8 * size}": f"<{kind.lower()}{size}" for kind in "IU" for size in (1, 2, 4, 8)}


def check_new(path: AnyPath, *, overwrite: bool = False) -> None:
    """Refuse a name that `save_weights` would refuse."""
    if Path(path).suffix != ".safetensors":
        raise InputError(f"{path}: the name of a file of weights must end in .safetensors")
    if not Path(path).parent.is_dir():
        raise InputError(f"{path}: its folder does not exist")
    check_file(path, overwrite=overwrite)


def save_weights(
    path: AnyPath,
    weights: Iterable[ArrayLike],
    biases: Sequence[ArrayLike] | None = None,
    *,
    activation: str = "linear",
    overwrite: bool = False,
) -> None:
    """Write a safetensors file with the keys of a PyTorch Sequential: 0.weight, 1.weight, …

    Args:
        path: A name that ends in .safetensors.
        weights: The matrices [W₁, …, W_D], each (out, in).
        biases: One vector for each layer, to write as 0.bias, 1.bias, …
        activation: That of the hidden units. Tanh and ReLU go into the file's metadata.
        overwrite: Replace a file that this function wrote, if it is unchanged.

    Examples:
        >>> depth.save_weights("net.safetensors", [np.ones((3, 2)), np.ones((1, 3))])
    """
    check_new(path, overwrite=overwrite)
    check_choice("activation", activation, ACTIVATIONS)
    metadata = {"seal": SEAL} | ({} if activation == "linear" else {"activation": activation})
    layers = as_weights(weights)
    named = {f"{i}.weight": layer for i, layer in enumerate(layers)}
    named |= {f"{i}.bias": bias for i, bias in enumerate(as_biases(biases, layers))}
    write_file(path, safetensors.numpy.save(named, metadata=metadata), overwrite=overwrite)


@overload
def load_weights(
    path: AnyPath, *, layers: Sequence[str] = (), biases: Literal[False] = False
) -> Weights: ...
@overload
def load_weights(
    path: AnyPath, *, layers: Sequence[str] = (), biases: Literal[True]
) -> tuple[Weights, list[Array] | None]: ...
def load_weights(path: AnyPath, *, layers: Sequence[str] = (), biases: bool = False) -> Any:
    """Read the matrices in a safetensors or npz file, from the first layer to the last.

    Names that differ only in their numbers are in the order of those. Other names are in the one
    order in which the shapes fit together, and are refused if there are several. A matrix
    named "kernel" is Flax's, and is transposed. `predict` and the others take the list's activation
    from the file, as they would from a state dict, and ask for it if the file does not say.

    Args:
        path: The file.
        layers: The matrices to read, in order, by name. ".weight" may be left off.
        biases: Also return one vector for each layer, from names such as fc1.bias or b1, or None
            if there are none. Without this, a file with biases is refused.

    Returns:
        The matrices, each (out, in). With `biases`, a pair of those and the biases.

    Examples:
        >>> np.savez("net.npz", out=np.ones((1, 3)), hidden=np.ones((3, 2)))
        >>> [layer.shape for layer in depth.load_weights("net.npz")]
        [(3, 2), (1, 3)]
    """
    model = read_model(path, layers)
    if model.biases and not biases:
        raise InputError(f"{path} holds biases, and no biases were asked for; pass biases=True")
    weights = LoadedWeights(model.weights)
    weights.activation = model.activation
    return (weights, model.biases or None) if biases else weights


def read_model(path: AnyPath, layers: Sequence[str] = ()) -> Model:
    """The network in a file, with the activation that `save_weights` recorded, if it did."""
    limit = 8 * MAX_WEIGHTS + 2**20
    if Path(path).suffix == ".npz":
        return from_named(read_npz(path, limit), path, layers)
    try:
        tensors = dict(safetensors.deserialize(read_bytes(path, limit)))
        with safetensors.safe_open(path, "numpy") as file:
            recorded = (file.metadata() or {}).get("activation")
    except safetensors.SafetensorError as error:
        raise InputError(
            f"{path}: cannot read it; save the weights as safetensors or npz"
        ) from error
    model = from_named(_arrays(tensors, path), path, layers)
    return model._replace(activation=recorded or model.activation)


def _arrays(tensors: dict[str, Any], path: AnyPath) -> dict[str, Any]:
    arrays = {}
    for name, tensor in tensors.items():
        if (kind := tensor["dtype"]) not in _TYPES:
            raise InputError(f"{path}: {quote(name)} has the type {kind}; save it as float32")
        array = np.frombuffer(tensor["data"], _TYPES[kind]).reshape(tensor["shape"])
        # A bfloat16 is the upper half of a float32.
        arrays[name] = (array.astype(np.uint32) << 16).view(np.float32) if kind == "BF16" else array
    return arrays
