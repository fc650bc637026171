"""What a user gives to `fit`: features of states, candidate goals, terms, and paths."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from glasswork.core.errors import InputError, check_limit, quote
from glasswork.core.headers import is_amount
from glasswork.core.settings import check_choice
from glasswork.core.tables import Source, read_table
from glasswork.lmdp.fitting.groups import Unit
from glasswork.lmdp.fitting.models import TERMS
from glasswork.lmdp.numerics.arrays import Floats, Ints, check_count, real_array
from glasswork.lmdp.worlds.columns import spare_columns
from glasswork.lmdp.worlds.edges import MAX_FEATURES
from glasswork.lmdp.worlds.paths import Observed, Paths, as_paths, from_lists
from glasswork.lmdp.worlds.tasks import Goals, as_tasks
from glasswork.lmdp.worlds.visits import place_columns, states_in
from glasswork.lmdp.worlds.world import World

MAX_SUBJECTS, ENOUGH_PATHS = 1000, 10
_SHORTEST_PIECE = 20
Features = Mapping[str, Any] | Source
"""For each name, a number for each state; or a table with a row for each state."""
Grouped = Observed | Mapping[Any, Observed]
"""Paths; or the paths of each subject, or of each pair (subject, condition)."""


def as_features(world: World, given: Features | None) -> dict[str, Floats]:
    """Check a user's features."""
    named = {} if given is None else given if isinstance(given, Mapping) else _read(world, given)
    check_limit("the number of features", len(named), MAX_FEATURES)
    features = {str(name): real_array(f"the feature {quote(name)}", named[name]) for name in named}
    for name, values in features.items():
        if values.shape != (len(world),) or not np.isfinite(values).all():
            raise InputError(
                f"the feature {quote(name)} needs a finite number for each of {len(world):,} states"
            )
        if not np.ptp(values):
            raise InputError(
                f"the feature {quote(name)} is the same in every state, so its reward cannot be "
                "told from the step cost; leave it out"
            )
    return features


def _read(world: World, source: Source) -> dict[str, Floats]:
    """Each column of numbers is a feature. It is 0 in the states that have no row."""
    table = read_table(source, [("state", "x")])
    places = place_columns(table, world)
    spare = (c for c in spare_columns(table, places) if not table.is_index(c))
    columns = [c for c in spare if any(is_amount(row[c]) for row in table.rows)]
    names, states = [*map(table.title, columns)], states_in(table, world, places)
    if not names or len(set(names)) < len(names):
        raise InputError(
            f"{table.source}: give each feature a column of numbers, with its own name"
        )
    check_limit("the number of features", len(names), MAX_FEATURES)
    for row in np.setdiff1d(np.arange(len(states)), np.unique(states, return_index=True)[1])[:1]:
        name = quote(world.states.name(states[row]))
        raise InputError(f"{table.where(row)}: the state {name} already has a row")
    values = np.zeros((len(names), len(world)))
    values[:, states] = table.numbers(columns).T
    absent = ["features are 0 in the other states"] * (len(states) < len(world))
    table.report({"state": places, "feature": columns}, absent)
    return dict(zip(names, values, strict=True))


def as_goals(world: World, goals: Goals | None) -> dict[str, Ints] | None:
    """The states of each candidate goal."""
    if goals is None:
        return None
    tasks = as_tasks(world, goals, shared=False)
    if tasks.rewards[tasks.ends].any():
        raise InputError("give each candidate goal without a reward; the fit finds its weight")
    return {name: tasks.task(k).terminals for k, name in enumerate(tasks.names)}


def as_terms(terms: Sequence[str] | None, history: int, features: object) -> list[str] | None:
    """Check a user's terms."""
    if terms is None:
        return None
    if isinstance(terms, str) or not terms:
        raise InputError(f"give the terms as a list of some of {', '.join(TERMS)}")
    for term in terms:
        check_choice("term", term, TERMS)
    if "features" in terms and not features:
        raise InputError('the term "features" needs a table of features')
    if "history" in terms and not history:
        raise InputError('the term "history" needs a length of at least 1')
    return [term for term in TERMS if term in terms or (term == "goals" and "switching" in terms)]


def as_units(world: World, given: Grouped | None) -> dict[Unit, Paths]:
    """Check the paths of each subject in each condition."""
    if not isinstance(given, Mapping):
        return {} if given is None else {Unit(): as_paths(world, given)}
    check_count("the number of subjects", len(given), most=MAX_SUBJECTS)
    found = {}
    for key, paths in given.items():
        paired = isinstance(key, tuple) and len(key) == 2
        unit = (
            Unit(key[0] if key[0] is None else str(key[0]), str(key[1]))
            if paired
            else Unit(str(key))
        )
        with about(unit):
            found[unit] = as_paths(world, paths)
    if len({(unit.subject is None, unit.condition is None) for unit in found}) > 1:
        raise InputError("name a subject in every key or in none, and likewise a condition")
    if len({unit.name for unit in found}) < len(given):
        raise InputError("two of the keys of the paths have the same name")
    return found


@contextmanager
def about(unit: Unit) -> Iterator[None]:
    """Say in any error whose paths are at fault."""
    try:
        yield
    except InputError as error:
        noun = "condition" if unit.subject is None else "subject"
        raise InputError(f"{noun} {quote(unit.name)}: {error}") from None


def pieces(paths: Paths) -> Paths:
    """The paths that have a step. While there are too few, the longest is cut in half."""
    parts = [path for path in paths._split(paths.visited) if len(path) > 1]
    while len(parts) < ENOUGH_PATHS:
        at = int(np.argmax([*map(len, parts)]))
        if (middle := (len(parts[at]) - 1) // 2) < _SHORTEST_PIECE:
            break
        parts[at : at + 1] = parts[at][: middle + 1], parts[at][middle:]
    if len(parts) < 2:
        raise InputError(
            f"cross-validation needs two paths, or one of {2 * _SHORTEST_PIECE} steps; for less, "
            "use `lmdp goals`"
        )
    return from_lists(paths.world, parts)
