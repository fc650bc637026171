"""What `infer_beliefs` finds."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from glasswork.core.results import Summary
from glasswork.core.runs import Run, plain
from glasswork.lmdp.numerics.arrays import Floats
from glasswork.lmdp.worlds import storage
from glasswork.lmdp.worlds.paths import Paths
from glasswork.lmdp.worlds.results import Columns, Tabular, beside, in_words, listing

if TYPE_CHECKING:
    from jaxtyping import Float

_PARTS = ("desires", "initial_beliefs", "current_beliefs", "actual")
_PREFIXES = ("desire", "initial_belief", "current_belief", "actual")


@attrs.frozen(eq=False, repr=False)
class Beliefs(Tabular):
    """An observer's posterior means on reaching each state of each path. See `infer_beliefs`.

    The tables of `columns` are "episodes", at each path's end, and "steps".

    Examples:
        >>> scene = lmdp.Scene(lmdp.maze("AS.B"), {"left": {"A": "tea"}, "right": {"B": "tea"}})
        >>> list(lmdp.infer_beliefs(scene, [["S", "A"]]).columns())[:4]
        ['episode', 'log_likelihood', 'desire_tea', 'initial_belief_left']
    """

    KIND = "lmdp.beliefs"

    paths: Paths
    things: Sequence[str]
    worlds: Sequence[str]
    _means: tuple[Floats, ...]
    log_likelihoods: Float[np.ndarray, " paths"]
    """The log probability of each path's actions, averaged over the hypotheses."""
    settings: Mapping[str, Any]
    _places: Sequence[str] = ()  # What each place may have, in words.

    def __repr__(self) -> str:
        return f"<Beliefs of {self.paths!r}>"

    @property
    def desires(self) -> list[Float[np.ndarray, "visited things"]]:
        """For each path, the agent's reward for each thing."""
        return self.paths._split(self._means[0])

    @property
    def initial_beliefs(self) -> list[Float[np.ndarray, "visited worlds"]]:
        """For each path, the probability that the agent gave each world before it saw anything."""
        return self.paths._split(self._means[1])

    @property
    def current_beliefs(self) -> list[Float[np.ndarray, "visited worlds"]]:
        """For each path, the probability that the agent gives each world by now."""
        return self.paths._split(self._means[2])

    @property
    def actual(self) -> list[Float[np.ndarray, "visited worlds"]]:
        """For each path, the observer's own probability for each world."""
        return self.paths._split(self._means[3])

    def fields(self) -> dict[str, Any]:
        episodes = self.paths.episodes
        means = {part: dict(zip(episodes, getattr(self, part), strict=True)) for part in _PARTS}
        return dict(plain(self._metrics() | {"things": self.things, "worlds": self.worlds} | means))

    def summary(self) -> Summary:
        ends = self._tables()["episodes"]
        unsure = (self._means[3].max(axis=1) < 1 - 1e-9).any()
        shown = ("episode", "desire", "initial", *["actual"] * bool(unsure))
        table = {name: values for name, values in ends.items() if name.startswith(shown)}
        listings = [listing("Posterior means at the end of each path", table)]
        return Summary("Inferred desires and beliefs", in_words(self._metrics()), "", listings)

    def to_run(self) -> Run:
        arrays = dict(zip(_PARTS, self._means, strict=True)) | {"scores": self.log_likelihoods}
        names = {"things": self.things, "worlds": self.worlds, "places": self._places}
        run = Run(self.KIND, self.settings, None, self._metrics(), names, arrays, self._exports())
        return storage.with_world(storage.with_paths(run, self.paths), self.paths.world)

    @classmethod
    def from_run(cls, run: Run) -> Beliefs:
        paths = storage.stored_paths(run, storage.stored_world(run))
        means, names = tuple(run.arrays[part] for part in _PARTS), run.data
        things, worlds = tuple(names["things"]), tuple(names["worlds"])
        places = names.get("places", ())
        return cls(paths, things, worlds, means, run.arrays["scores"], run.settings, places)

    def _metrics(self) -> dict[str, Any]:
        sizes = {"paths": len(self.paths), "steps": len(self.paths.departures)}
        return sizes | {"log_likelihood": float(self.log_likelihoods.sum())}

    def _tables(self) -> dict[str, Columns]:
        labels = (self.things, self.worlds, self.worlds, self.worlds)
        names = [f"{p}_{name}" for p, each in zip(_PREFIXES, labels, strict=True) for name in each]
        means = np.hstack(self._means)
        ends = beside(
            {}, ["episode", "log_likelihood"], [self.paths.episodes, self.log_likelihoods]
        )
        return {
            "episodes": beside(ends, names, means[self.paths._last_rows].T),
            "steps": beside(self.paths.columns(), names, means.T),
        }
