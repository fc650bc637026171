"""A fit in words. The answer comes first, then what is wanted, and then the evidence."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from glasswork.core.errors import quote
from glasswork.core.reading import brief
from glasswork.core.results import Listing, Summary
from glasswork.lmdp.fitting.groups import Unit
from glasswork.lmdp.worlds.results import Columns, from_records, listing, rounded
from glasswork.lmdp.worlds.world import World

Fields = Mapping[str, Any]
_STATES = 8  # The most wanted states that are listed, and the most avoided.
_MINOR = ("reward", "tendency")  # Of these kinds, only the clear estimates are listed.
_HABIT = 0.05  # The least gain in probability that is listed as a habit.
_SCORES = (
    "Scores are log-likelihoods a step, in nats, and ± is one standard error. In the table of "
    "models it is that of the difference from the chosen one, the simplest of those near the top."
)
_TENDENCIES = (
    "Tendencies are controls for ways of walking. They also take up what the model lacks, such as "
    "walls that are not on the map, so do not read them as traits."
)


def label(world: World, row: Fields) -> str:
    """What an estimate is called. A state goes by its letter on the map, if it has one."""
    if row["kind"] in ("goal", "reward") and (state := world.states.find(row["name"])) is not None:
        return (
            world.states._label(state) if world.states.name(state) == row["name"] else row["name"]
        )
    return str(row["name"])


def summary(fit: Fields, world: World, units: Sequence[Unit], habits: Columns) -> Summary:
    """The summary of a fit's fields, and of the table of its habits, which may be empty."""
    subjects = len({unit.subject for unit in units})
    whose = f", for the population of {subjects} subjects" * (
        subjects > 1 and "best_baseline" in fit
    )
    listings = [*_estimates(fit, world, whose)]
    listings += _habits(habits)
    if rows := [row for row in fit.get("conditions", ()) if row["kind"] not in _MINOR]:
        means = [{"condition": row["condition"]} | _shown(world, row) for row in rows]
        listings.append(listing("Each condition", rounded(from_records(means)), 60))
    if contrasts := [row for row in fit.get("contrasts", ()) if row["kind"] != "reward"]:
        contrasts.sort(key=lambda row: (row["p"] is None, row["kind"] == "tendency"))
        rows = [row | {"name": label(world, row)} for row in contrasts]
        listings.append(listing("Contrasts, with 95% intervals", rounded(from_records(rows)), 60))
    if units:
        rows = [
            {"paths of": name, "chosen": each["chosen"], "most wanted": _most_wanted(each, world)}
            for name, each in fit["subjects"].items()
        ]
        listings.append(listing("Each alone", rounded(from_records(rows)), 100))
    models = [
        {"chosen": "→" * (row["name"] == fit["chosen"]), "cross_validated": None} | row
        for row in fit["models"]
    ]
    table = {name: column for name, column in from_records(models).items() if name != "converged"}
    listings.append(listing("Models", rounded(table), 40))
    notes = [*_unidentified(fit, world), _SCORES, *fit["notes"]]
    notes += [_TENDENCIES] * ("tendencies" in fit["model"])
    return Summary("Fitted behaviour", dict(_answer(fit)), "", listings, notes, [*_failures(fit)])


def _answer(fit: Fields) -> Iterator[tuple[str, object]]:
    rows = {row["name"]: row for row in fit["models"]}
    chosen, chance = rows[fit["chosen"]], rows["random walk"]
    yield "chosen", fit["chosen"]
    gain = chosen["cross_validated"] - chance["cross_validated"]
    yield "above chance", f"{gain:.3g} ± {chance['standard_error']:.2g} a step"
    if "gain" in fit:
        gain = f"{fit['gain']:+.3g} ± {fit['gain_error']:.2g} a step"
        gain += ", counting where paths stop" * fit["stops_count"]
        yield "best baseline", fit["best_baseline"]
        yield "gain over it", gain + f', for "{fit["contender"]}"' * fit["baseline_wins"]
        if nulls := fit["null_gains"]:
            yield (
                "gain on aimless walkers",
                f"{max(nulls):+.3g}, the most of {len(nulls)} simulated",
            )
    yield "data", f"{fit['paths']:,} paths, {fit['steps']:,} steps"


def _most_wanted(fit: Fields, world: World) -> str | None:
    rows = (row for row in fit["estimates"] if row["kind"] in ("goal", "reward"))
    return None if fit["baseline_wins"] else next((label(world, row) for row in rows), None)


def _shown(world: World, row: Fields) -> dict[str, Any]:
    shown = {"kind": row["kind"], "name": label(world, row), "estimate": row["estimate"]}
    return shown | {"95% interval": _interval(row)}


def _estimates(fit: Fields, world: World, whose: str) -> Iterator[Listing]:
    rows = fit["estimates"]
    main = [row for row in rows if row["kind"] not in _MINOR]
    states, tendencies = ([r for r in rows if r["kind"] == kind and _clear(r)] for kind in _MINOR)
    for title, found, most in (
        (f"Estimates of {fit['model']}{whose}", main, 60),
        ("Most rewarding states", [row for row in states if row["estimate"] > 0], _STATES),
        ("Most avoided states", [row for row in states[::-1] if row["estimate"] < 0], _STATES),
        (f"Clear tendencies{whose}", tendencies, 20),
    ):
        if found:
            yield listing(title, rounded(from_records([_shown(world, row) for row in found])), most)


def _habits(table: Columns) -> Iterator[Listing]:
    """The moves that habit favours most, after the shortest history that shows it."""
    rows = [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]
    rows.sort(key=lambda row: (round(row["passive"] - row["probability"], 1), len(row["history"])))
    moves: dict[object, Fields] = {}
    for row in (row for row in rows if row["probability"] - row["passive"] > _HABIT):
        moves.setdefault((row["from"], row["to"]), row | {"history": row["history"] or None})
    if moves:
        yield listing("Strongest habits", rounded(from_records([*moves.values()])), _STATES)


def _clear(row: Fields) -> bool:
    """Whether the paths identify an estimate, and its interval leaves out 0."""
    return bool(row["identified"] and (row["low"] is None or row["low"] * row["high"] > 0))


def _interval(row: Fields) -> str | None:
    if not row["identified"]:
        return "not identified"
    return None if row["low"] is None else f"{row['low']:.3g} to {row['high']:.3g}"


def _unidentified(fit: Fields, world: World) -> Iterator[str]:
    rows = (r for r in fit["estimates"] if not r["identified"] and r["kind"] != "tendency")
    if names := [f"{row['kind']} {label(world, row)}".strip() for row in rows]:
        yield f"The paths do not identify these, whose values rest on the priors: {brief(names)}."


def _failures(fit: Fields) -> Iterator[str]:
    if fit["baseline_wins"]:
        cause = f'no model with any predicts them clearly better than "{fit["chosen"]}"'
        if fit.get("null_gains"):
            cause = "the best model with any gains as much on simulated walkers who have none"
        yield f"A baseline wins. These paths show no goals or rewards: {cause}." + (
            " The estimates are no evidence of what is wanted." * bool(fit["ranking"])
        )
    subjects = fit.get("subjects", {})
    if not fit["converged"]:
        names = [quote(name) for name, each in subjects.items() if not each["converged"]]
        yield (
            f'The fit of "{fit["model"]}" has not converged{f" for {brief(names)}" * bool(names)}, '
            "so its figures may be off. Try fewer terms or candidate goals."
        )
