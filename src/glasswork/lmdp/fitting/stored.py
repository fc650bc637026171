"""The stored form of one fit, and the migration of those that version 0.1 wrote."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from glasswork.core.runs import Run
from glasswork.lmdp.fitting.design import Design
from glasswork.lmdp.fitting.estimates import Estimate, values
from glasswork.lmdp.fitting.groups import Unit
from glasswork.lmdp.fitting.models import Agent, Model
from glasswork.lmdp.numerics.arrays import Floats, Ints
from glasswork.lmdp.worlds.paths import Paths
from glasswork.lmdp.worlds.world import World


def store(fit: Mapping[str, Any], prefix: str) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """JSON and arrays, from the attributes of a `Fit`."""
    agent, paths = fit["_agent"], fit["_paths"]
    about = {name: fit[name] for name in ("models", "chosen")}
    about |= {name: fit[f"_{name}"] for name in ("estimates", "facts", "notes")}
    about |= {"terms": sorted(agent.model.terms), "history": agent.model.history}
    about |= {"goals": _pairs(agent.goals), "candidates": _pairs(fit["_candidates"] or {})}
    features = np.reshape([*agent.design.features.values()], (-1, len(agent.world)))
    arrays = agent.split(fit["_x"]) | {"feature values": features, "scales": agent.design.scales}
    arrays |= {"visited": paths.visited, "bounds": paths.bounds} if paths else {}
    about["features"] = [*agent.design.features]
    return about, {prefix + name: array for name, array in arrays.items()}


def restore(run: Run, world: World, k: int) -> dict[str, Any]:
    """The arguments of the k-th `Fit` in a run."""
    about, prefix = run.data["fits"][k], f"fit{k}_"
    arrays = {n.removeprefix(prefix): a for n, a in run.arrays.items() if n.startswith(prefix)}
    old, columns, terms = "estimates" not in about, arrays["feature values"], about["terms"]
    if old:  # Features were scaled but not shifted, and every agent planned.
        arrays["scales"] = np.outer([0, 1], np.abs(columns).max(axis=1))
        terms = [*terms, "step cost"]
    design = Design(world, dict(zip(about["features"], columns, strict=True)), arrays["scales"])
    agent = Agent(design, Model(frozenset(terms), about["history"]), _goals(about["goals"]))
    x, paths = agent.join(arrays), None
    if "bounds" in arrays:
        episodes = [*map(str, range(len(arrays["bounds"]) - 1))]
        paths = Paths(world, arrays["visited"], arrays["bounds"], episodes)
    rows = _old_estimates(agent, x, arrays["intervals"]) if old else about["estimates"]
    return {name: about[name] for name in ("models", "chosen", "facts", "notes")} | {
        "agent": agent,
        "x": x,
        "estimates": [Estimate(*row) for row in rows],
        "settings": run.settings,
        "paths": paths,
        "candidates": _goals(about.get("candidates", ())) or None,
    }


def units(run: Run) -> list[Unit]:
    """Whose fits follow the first."""
    if "units" in run.data:
        return [Unit(*unit) for unit in run.data["units"]]
    return [*map(Unit, run.data["subjects"])]


def _old_estimates(agent: Agent, x: Floats, intervals: Floats) -> list[tuple[Any, ...]]:
    later = {("offset", ""), *(("feature", name) for name in agent.design.sums)}
    rows = [(*key, value) for key, value in values(agent, x).items() if key not in later]
    ends = intervals.tolist() or [()] * len(rows)
    return [(*row, *end) for row, end in zip(rows, ends, strict=True)][not agent.model.motivated :]


def _pairs(goals: Mapping[str, Ints]) -> list[tuple[str, list[int]]]:
    return [(name, states.tolist()) for name, states in goals.items()]


def _goals(pairs: Any) -> dict[str, Ints]:
    return {name: np.array(states) for name, states in pairs}
