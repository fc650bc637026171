"""The pieces that every stored result is made of."""

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np
from scipy import sparse

from glasswork.core.runs import Run
from glasswork.lmdp.numerics.wide import Wides
from glasswork.lmdp.worlds.actions import WithActions
from glasswork.lmdp.worlds.floors import Floor
from glasswork.lmdp.worlds.grids import Cells
from glasswork.lmdp.worlds.paths import Paths
from glasswork.lmdp.worlds.states import Named, States
from glasswork.lmdp.worlds.towers import Towers
from glasswork.lmdp.worlds.world import World


def with_world(run: Run, world: World) -> Run:
    """Add a whole world to a run, so that the folder needs no other file."""
    states, arrays = world.states._stored()
    arrays |= {
        "world_indptr": world.passive.indptr,
        "world_targets": world.targets,
        "world_passive": world.passive.data,
        "world_cost": world.cost,
    }
    data: dict[str, Any] = {"states": states}
    if not world.linear:
        arrays["world_chance"], data["discount"] = world.chance, world.discount
    return extended(run, data=data, arrays=arrays)


def stored_world(run: Run) -> World:
    """The world that `with_world` added."""
    arrays, states = run.arrays, _stored_states(run.data["states"], run.arrays)
    layout, shape = (arrays["world_targets"], arrays["world_indptr"]), (len(states), len(states))
    return World(
        sparse.csr_array((arrays["world_passive"], *layout), shape),
        sparse.csr_array((arrays["world_cost"], *layout), shape),
        names=states,
        chance=arrays.get("world_chance", ()),
        discount=run.data.get("discount", 1.0),
    )


def _stored_states(about: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> States:
    match about["kind"]:
        case "named":
            return Named(about["names"])
        case "cells":
            return Cells(arrays["free"], about["marks"])
        case "floor":
            return Floor(tuple(about["shape"]), tuple(about["first"]), about["size"])
        case "towers":
            return Towers(about["discs"])
        case "actions":
            actions = (arrays["action_owner"], arrays["action_label"], about["labels"])
            return WithActions(_stored_states(about["base"], arrays), *actions)
    return States(about["count"])


def with_paths(run: Run, paths: Paths) -> Run:
    """Add paths to a run."""
    arrays = {"visited": paths.visited, "bounds": paths.bounds}
    return extended(run, data={"episodes": paths.episodes}, arrays=arrays)


def stored_paths(run: Run, world: World) -> Paths:
    """The paths that `with_paths` added."""
    return Paths(world, run.arrays["visited"], run.arrays["bounds"], run.data["episodes"])


def stored_held_out(run: Run) -> float | None:
    """The held-out log-likelihood, if there is one. JSON has made −inf into null."""
    value = run.metrics.get("held_out_log_likelihood", "absent")
    return None if value == "absent" else -np.inf if value is None else value


def extended(run: Run, kind: str | None = None, **parts: Mapping[str, Any]) -> Run:
    """A run with more settings, metrics, data, arrays or attachments."""
    merged: dict[str, Any] = {name: {**getattr(run, name), **more} for name, more in parts.items()}
    return attrs.evolve(run, kind=kind or run.kind, **merged)


def packed(numbers: Wides) -> np.ndarray:
    """Wide numbers as floats, with a last axis of (mantissa, exponent)."""
    return np.stack([numbers.real, numbers.imag], axis=-1)


def unpacked(pairs: np.ndarray) -> Wides:
    """The inverse of `packed`."""
    return np.array(pairs).view(np.complex128)[..., 0]
