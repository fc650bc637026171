"""Inferred goals in words. The answer comes first, and then the evidence."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from glasswork.core.errors import quote
from glasswork.core.results import Summary
from glasswork.lmdp.numerics.arrays import rows_of
from glasswork.lmdp.worlds.results import in_words, listing, rounded

if TYPE_CHECKING:
    from glasswork.lmdp.inference.desires import Desires


def summary(found: Desires) -> Summary:
    """What is wanted, how well that explains the paths, and each path's goal."""
    tables, facts = found._tables(), in_words(found.report())
    listings = [listing("Goals", rounded(tables["goals"]), 15)] * found.explained
    listings.append(listing("Each path's most probable goal", rounded(tables["episodes"])))
    answer = {"most wanted": found.ranking()[0], **dict(_gains(found))}
    answer = answer if facts.pop("explained") else {}
    if found.p_value is not None:
        facts["p value"] = f"{found.p_value:.2g}, if no walker had a goal"
    notes = [f"All {len(found.paths):,} paths are in episodes.csv, and in --json."]
    notes = notes * (len(found.paths) > len(listings[-1].rows)) + [*_unexplained(found)]
    return Summary("Inferred goals", answer | facts, "", listings, notes, [*_failures(found)])


def _gains(found: Desires) -> Iterator[tuple[str, str]]:
    """How much better the goals predict the paths that some task could take."""
    paths, possible = found.paths, np.isfinite(found.log_likelihoods)
    chances = np.log(paths.world.passive.data[paths.moves])
    chance = np.bincount(rows_of(paths.bounds)[paths.departures], chances, len(paths))
    steps = max((np.diff(paths.bounds) - 1)[possible].sum(), 1)
    for name, gain, counting in (
        ("above chance", found.log_likelihoods - chance, ""),
        ("above aimless walkers", -found._odds, ", counting where paths stop"),
    ):
        yield name, f"{gain[possible].sum() / steps:+.3g} nats a step{counting}"


def _unexplained(found: Desires) -> Iterator[str]:
    """Where the paths without a goal end, and why no task could have taken some step."""
    paths, strays = found.paths, (found.aimless > 0.5) & (np.diff(found.paths.bounds) > 1)
    ends = np.bincount(paths.visited[paths.bounds[1:] - 1][strays], minlength=len(paths.world))
    ends[found.basis._tasks.boundary[found.basis._tasks.boundary < len(ends)]] = 0
    if ends.max() > max(3, strays.sum() / 5) and not found._doubted:
        yield (
            f"Of the {strays.sum():,} paths that fit no goal, {ends.max():,} end at "
            f"{quote(paths.world.states.name(int(ends.argmax())))}, which is no candidate."
        )
    for at in np.flatnonzero(np.isneginf(found._followed[1]))[:1]:
        yield (
            f"No task explains {paths._describe_step(at)}: each has ended by then, or cannot reach "
            "its goal that way. If paths pass through other tasks' goals, do not share the "
            "boundary; if they go on after their own, let goals change."
        )


def _failures(found: Desires) -> Iterator[str]:
    if not found.converged:
        yield "The fit has not converged; its weights may be off."
    if found._doubted:
        yield (
            "No goal explains these tracks: walkers who have none could steer for these places as "
            "much, and stop at them as often. Few tracks, or short ones, seldom show otherwise."
        )
    elif not found.explained:
        yield (
            f"No goal explains {'most of ' * bool(found.aimless.mean() < 0.8)}these paths: at this "
            "step cost, most are likelier from a walker who has none. `lmdp fit` tries other costs "
            "and other goals."
        )
