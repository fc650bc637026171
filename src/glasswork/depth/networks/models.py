"""Users' own networks: PyTorch modules and state dicts, and Flax parameters.

Neither library is imported. A module is known by its class's name, and a parameter by its key.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, pairwise, permutations, takewhile
from typing import Any, NamedTuple

import numpy as np

from glasswork.core.errors import InputError, quote
from glasswork.core.reading import brief
from glasswork.core.settings import check_choice
from glasswork.depth.data.arrays import Array, untracked
from glasswork.depth.networks.weights import Weights, as_weights

_ACTIVATIONS = {"Tanh": "tanh", "ReLU": "relu"}
_NOT_DENSE = re.compile(r"(.*\.)?(embedding|weight_\D.*|in_proj_weight)|.*parametrizations\..*")
_HOOKS = ("_forward_pre_hooks", "_forward_hooks", "_backward_pre_hooks", "_backward_hooks")
_MAX_STEMS = 6  # Every order of the differently named groups of layers is tried.


class Model(NamedTuple):
    """A user's network, with the activation of its hidden units if that is known.

    A module is sure of it, and `witness` names the layer that shows it. Parameters only suggest
    one, which the user may replace.
    """

    weights: Weights
    biases: list[Array]
    activation: str | None
    witness: str | None = None

    def units(self, asked: str | None) -> str:
        """The activation of the hidden units, which the user may have `asked` for as well."""
        if self.witness and asked not in (None, self.activation):
            raise InputError(
                f"the model's hidden units are {self.activation}, not {asked}: see layer "
                f"{self.witness}"
            )
        if not (activation := asked or self.activation):
            raise InputError(
                "these weights do not say what lies between their layers; name it with "
                "--activation linear, tanh or relu, or in Python with activation="
            )
        return activation


class LoadedWeights(list[Array]):
    """The matrices from a file, which may not be those of a linear network."""

    activation: str | None = None


def as_model(given: Any) -> Model | None:
    """The network, if `given` is a module, a mapping of parameters or a file's matrices."""
    if isinstance(given, LoadedWeights):
        return Model([*given], [], given.activation)
    if hasattr(given, "named_parameters"):
        return _from_module(given)
    if not isinstance(given, Mapping):
        return None
    arrays = {name: np.asarray(untracked(value)) for name, value in _leaves(given)}
    model = from_named(arrays, "the model")
    _check_last_layer([*getattr(given, "_metadata", ())], arrays)
    return model


def from_named(arrays: Mapping[str, Any], source: object, layers: Sequence[str] = ()) -> Model:
    """The network in some named arrays. Flax's matrices, named "kernel", are (in, out)."""
    arrays = {name.replace("/", "."): array for name, array in arrays.items()}
    matrices = {name: array for name, array in arrays.items() if array.ndim == 2}
    matrices |= {name: array.T for name, array in matrices.items() if name.endswith("kernel")}
    for name in sorted(arrays.keys() - matrices.keys() - {*map(_bias_of, matrices)}):
        raise _not_dense(source, name)
    titles = {_layer_of(name): name for name in matrices}
    chosen = [_layer_of(name.replace("/", ".")) for name in layers]
    for title in chosen:
        check_choice("layer", title, titles)
    for name in filter(_NOT_DENSE.fullmatch, [] if chosen else matrices):
        raise _not_dense(source, name)
    order = [titles[title] for title in chosen] or _order(source, matrices)
    biases = {
        name: arrays[_bias_of(name)] for name in order if _bias_of(name) in arrays.keys() - matrices
    }
    _check_biases(source, {quote(_layer_of(name)): name in biases for name in order})
    weights = as_weights(matrices[name] for name in order)
    vectors = [np.array(bias, float) for bias in biases.values()]
    return Model(weights, vectors, "linear" if _adjacent(order) else None)


def _adjacent(names: Sequence[str]) -> bool:
    """Whether nothing can lie between these matrices: a Sequential numbers its activations too."""
    steps = pairwise(re.fullmatch(r"(\d{1,9})\.weight", name) for name in names)
    return all(a and b and int(b[1]) == int(a[1]) + 1 for a, b in steps)


def _leaves(tree: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in tree.items():
        if isinstance(value, Mapping):
            yield from _leaves(value, f"{prefix}{key}.")
        elif value is not None:
            yield f"{prefix}{key}", value


def _check_last_layer(modules: Sequence[str], parameters: Iterable[str]) -> None:
    """A PyTorch state dict lists its modules, and a numbered one is listed in the order of use."""
    dense = {name.rpartition(".")[0] for name in parameters}
    for name in takewhile(lambda name: name not in dense, reversed(modules)):
        if name.rpartition(".")[2].isdigit():
            raise InputError(
                f"layer {quote(name)} cannot be followed: it comes after the last weights, and the "
                "state dict does not say what it does; pass the model itself"
            )


def _layer_of(name: str) -> str:
    return re.sub(r"\.(weight|kernel)$", "", name)


def _bias_of(name: str) -> str:
    return re.sub(r"(weight|kernel)$|^[Ww](?=_?\d)", lambda m: "bias" if m[1] else "b", name)


def _not_dense(source: object, name: str) -> InputError:
    return InputError(
        f"{source}: {quote(name)} is neither the matrix nor the biases of a dense layer, and no "
        "other layer can be followed"
    )


def _check_biases(source: object, biased: Mapping[str, bool]) -> None:
    if len({*biased.values()}) > 1:
        raise InputError(
            f"{source}: layer {min(biased, key=biased.__getitem__)} has no biases, but others "
            "have; give biases to every layer or to none"
        )


def _order(source: object, matrices: Mapping[str, Array]) -> list[str]:
    stems: dict[str, list[str]] = {}
    for name in sorted(matrices, key=lambda name: [*map(int, re.findall(r"\d{1,18}", name))]):
        stems.setdefault(re.sub(r"\d+", "0", name), []).append(name)
    groups = permutations(stems.values()) if len(stems) <= _MAX_STEMS else ()
    orders = [[*chain(*each)] for each in groups]
    if len(stems) > 1:
        orders = [
            order
            for order in orders
            if all(len(matrices[a]) == matrices[b].shape[1] for a, b in pairwise(order))
        ]
    if len(orders) != 1:
        raise InputError(
            f"{source}: the order of {brief(sorted(matrices))} is unclear; number the matrices, as "
            "in W1 and W2, or give a file's order with --layers A,B"
        )
    return orders[0]


def _from_module(model: Any) -> Model:
    """Linear layers, with the same activation between each two of them, or with none."""
    dense: dict[str, Any] = {}
    after: list[tuple[str, str]] = []  # The activation after each of those, and its layer.
    for title, kind, layer in _sequence(model):
        if kind == "Linear":
            _check_trainable(title, layer, dense)
            dense[title] = layer
            after.append(("linear", title))
        elif kind in _ACTIVATIONS and after and after[-1][0] == "linear":
            after[-1] = _ACTIVATIONS[kind], title
        elif kind == "Dropout" and layer.training and layer.p:
            raise InputError(
                f"layer {title} cannot be followed while it drops units; switch it off with "
                "model.eval(), or measure the model with a Recorder"
            )
        elif kind not in ("Identity", "Flatten", "Dropout"):
            raise InputError(
                f"layer {title} cannot be followed: a model must be a Sequential of Linear layers, "
                "with Tanh, ReLU or nothing between them. A Recorder measures any other"
            )
    if not dense:
        raise InputError("the model has no Linear layer")
    *hidden, last = after
    if last[0] != "linear":
        raise InputError(f"layer {last[1]} cannot be followed: the outputs must be linear")
    activation, first = hidden[0] if hidden else last
    for other, title in hidden:
        if other != activation:
            raise InputError(
                f"layer {title} cannot be followed: it gives {other} units, but the first hidden "
                f"units are {activation}, and all must be alike"
            )
    _check_biases("the model", {title: layer.bias is not None for title, layer in dense.items()})
    biases = [np.array(untracked(layer.bias)) for layer in dense.values() if layer.bias is not None]
    weights = as_weights(layer.weight for layer in dense.values())
    return Model(weights, biases, activation, first)


def _sequence(module: Any, name: str = "") -> Iterator[tuple[str, str | None, Any]]:
    """Each layer in the order of use: its title, its kind if it is PyTorch's own, and itself."""
    owner = next(each for each in type(module).__mro__ if "forward" in vars(each))
    kind = owner.__name__ if owner.__module__.startswith("torch.nn.modules.") else None
    title = f"{quote(name or 'model')} ({type(module).__name__})"
    if kind == "Sequential":
        for key, child in module._modules.items():  # named_children skips a layer that recurs.
            yield from _sequence(child, f"{name}.{key}" if name else key)
    else:
        yield title, kind, module
    _check_unaltered(title, module)


def _check_unaltered(title: str, module: Any) -> None:
    if "forward" in vars(module):
        raise InputError(f"layer {title} cannot be followed: its forward has been replaced")
    parts = [module, *module.parameters(recurse=False)]
    if any(getattr(part, hooks, None) for part in parts for hooks in _HOOKS):
        raise InputError(
            f"layer {title} cannot be followed: it has a hook, which may change its outputs or "
            "gradients; remove the hook, or measure the model with a Recorder"
        )


def _check_trainable(title: str, layer: Any, earlier: Mapping[str, Any]) -> None:
    parameters = dict(layer.named_parameters())
    used = {id(each) for other in earlier.values() for each in other.parameters()}
    faults = {
        "its weights are computed from other parameters": parameters.keys() - {"weight", "bias"},
        "it is frozen": not all(each.requires_grad for each in parameters.values()),
        "it shares its weights": used & {*map(id, parameters.values())},
    }
    for fault in filter(faults.get, faults):
        raise InputError(f"layer {title} cannot be followed: {fault}")
