"""Fit rewards for the features of edges to trips, and predict other trips from them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, Unpack

import attrs
import numpy as np

from glasswork.core.errors import InputError
from glasswork.core.progress import Progress, silent
from glasswork.core.reading import TableOptions, brief
from glasswork.core.results import Summary
from glasswork.core.runs import Run, plain
from glasswork.core.tables import Frame, Source, sharing
from glasswork.lmdp.numerics.arrays import Floats
from glasswork.lmdp.readers import read_paths
from glasswork.lmdp.routes import newton
from glasswork.lmdp.routes.logit import Derivatives, Logit, OutOfRange, Trips, summed
from glasswork.lmdp.worlds import storage
from glasswork.lmdp.worlds.edges import read_features
from glasswork.lmdp.worlds.paths import Observed, Paths, as_paths
from glasswork.lmdp.worlds.results import Columns, Tabular, from_records, listing, rounded
from glasswork.lmdp.worlds.states import State
from glasswork.lmdp.worlds.world import World, weighted_world

if TYPE_CHECKING:
    from jaxtyping import Float

_FOLDS, _LISTED, _Z = 5, 5, 1.959964
_VAGUE = 10.0  # A standard error, for a typical value of its feature, that only the ridge limits.


@attrs.frozen(eq=False, repr=False)
class RouteChoice(Tabular):
    """A recursive logit that was fitted to trips. `fit_routes` makes one.

    The tables of `columns` are "estimates", and "flows", each edge's observed and predicted use.

    Examples:
        >>> _ = open("edges.csv", "w").write("from,to,time\\na,b,1\\nb,c,1\\na,c,3")
        >>> found = lmdp.fit_routes("edges.csv", [["a", "b", "c"]] * 3 + [["a", "c"]], ["time"])
        >>> [round(flow, 2) for flow in found.columns("flows")["predicted"]]
        [3.0, 1.0, 3.0]
    """

    KIND = "lmdp.routes"

    _network: World
    _features: Floats  # (moves, features)
    estimates: Sequence[Mapping[str, Any]]
    """For each feature: its estimate, standard_error, robust_error, low, high and identified. The
    95% interval, from low to high, uses the larger of the two errors."""
    _flows: Floats  # The observed and the predicted.
    _facts: Mapping[str, Any]

    def __repr__(self) -> str:
        return f"<RouteChoice of {len(self.estimates)} features in {self._network!r}>"

    @property
    def coefficients(self) -> dict[str, float]:
        """The reward for a unit of each feature."""
        return {row["feature"]: row["estimate"] for row in self.estimates}

    @property
    def log_likelihood(self) -> float:
        """The sum over the trips, given their origins and destinations."""
        return float(self._facts["log_likelihood"])

    @property
    def converged(self) -> bool:
        """Whether the search reached the maximum."""
        return bool(self._facts["converged"])

    @cached_property
    def world(self) -> World:
        """The world in which `solve` gives the fitted model's plan for any destination."""
        network = self._network
        found = weighted_world(
            len(network), network.sources, network.targets, self._features @ self._beta
        )
        return World(found.passive, found.matrix(found.cost), names=network.states)

    def score(self, trips: Source | Observed) -> float:
        """The log-likelihood of other trips.

        Args:
            trips: As for `fit_routes`.

        Returns:
            The sum over the trips, given their origins and destinations.

        Examples:
            >>> _ = open("edges.csv", "w").write("from,to,time\\na,b,1\\nb,c,1\\na,c,3")
            >>> found = lmdp.fit_routes("edges.csv", [["a", "b", "c"], ["a", "c"]], ["time"])
            >>> round(found.score([["a", "c"]]), 3)
            -0.693
        """
        ends = summed(_read(trips, self._network, {}), self._features)
        return float(Logit(self._network, self._features, ends).scores(self._beta, ends).sum())

    def flows(self, demand: Iterable[tuple[State, State]]) -> Float[np.ndarray, " edges"]:
        """How often trips between given ends are expected to use each edge.

        Args:
            demand: An (origin, destination) pair for each trip.

        Returns:
            A flow for each edge, in the order of the table "flows".

        Examples:
            >>> _ = open("edges.csv", "w").write("from,to,time\\na,b,1\\nb,c,1\\na,c,3")
            >>> found = lmdp.fit_routes("edges.csv", [["a", "b", "c"], ["a", "c"]], ["time"])
            >>> found.flows([("a", "c")] * 10).round(2)
            array([5., 5., 5.])
        """
        index = self._network.index
        pairs = np.array([(index(a), index(b)) for a, b in demand], int).reshape(-1, 2)
        ends = Trips(pairs[:, 0], pairs[:, 1], np.empty((len(pairs), 0)))
        return Logit(self._network, self._features, ends).flows(self._beta, ends)[0]

    def fields(self) -> dict[str, Any]:
        errors = {row["feature"]: row["standard_error"] for row in self.estimates}
        more = {"coefficients": self.coefficients, "standard_errors": errors}
        return dict(plain({**more, **self._facts, "estimates": self.estimates}))

    def summary(self) -> Summary:
        known, vague = self._facts, [r["feature"] for r in self.estimates if not r["identified"]]
        facts = {
            name: f"{known[key]:.4g} a step, {known[key] - known['random_walk']:+.3g} over chance"
            for name, key in (("cross-validated", "cross_validated"), ("held out", "held_out"))
            if known.get(key) is not None
        }
        facts["log likelihood"] = f"{self.log_likelihood:.6g} in all"
        facts["data"] = "{trips:,} trips, {destinations:,} destinations, {steps:,} steps".format(
            **known
        )
        failures = ["The fit has not converged; its estimates may be off."] * (not self.converged)
        if vague:
            failures.append(
                f"The trips do not identify {brief(vague)}. Such a feature repeats others, is the "
                "same on every route between two ends, or alone tells used edges from unused ones."
            )
        note = "Estimates are rewards for each unit, and scores are log-likelihoods in nats."
        observed, predicted = self._flows
        worst = np.argsort(-np.abs(observed**0.5 - predicted**0.5), stable=True)[:_LISTED]
        edges = {name: [own[k] for k in worst] for name, own in self._tables()["flows"].items()}
        listings = [
            listing("Estimates", rounded(from_records(self.estimates)), 100),
            listing("The edges whose flows are predicted worst", rounded(edges)),
        ]
        return Summary("Fitted route choice", facts, "", listings, [note], failures)

    def to_run(self) -> Run:
        arrays, data = (
            {"features": self._features, "flows": self._flows},
            {"estimates": self.estimates},
        )
        settings = {"features": [*self.coefficients]}
        run = Run(self.KIND, settings, None, self._facts, data, arrays, self._exports())
        return storage.with_world(run, self._network)

    @classmethod
    def from_run(cls, run: Run) -> RouteChoice:
        return cls(
            storage.stored_world(run),
            run.arrays["features"],
            run.data["estimates"],
            run.arrays["flows"],
            run.metrics,
        )

    @property
    def _beta(self) -> Floats:
        return np.array([*self.coefficients.values()])

    def _tables(self) -> dict[str, Columns]:
        names, network = list(self._network.states), self._network
        flows: Columns = {
            "from": [names[state] for state in network.sources.tolist()],
            "to": [names[state] for state in network.targets.tolist()],
            "observed": self._flows[0].astype(int).tolist(),
            "predicted": self._flows[1].tolist(),
        }
        return {"estimates": from_records(self.estimates), "flows": flows}


def fit_routes(
    edges: Source,
    trips: Source | Observed,
    features: Sequence[str],
    *,
    held_out: Source | Observed | None = None,
    undirected: bool = False,
    progress: Progress = silent,
    **options: Unpack[TableOptions],
) -> RouteChoice:
    """Fit a recursive logit: a reward for each feature of an edge, by maximum likelihood.

    Each route to a trip's destination has a probability proportional to exp(Σ β·features), summed
    along its edges. There are no passive probabilities, and no set of routes has to be listed.

    Args:
        edges: A file or a data frame with the columns from and to, and one for each feature.
        trips: A file or a data frame with the columns episode and state, or lists of states. A
            trip's last state is its destination.
        features: The names of the columns to fit.
        held_out: Other trips to score, in the same form.
        undirected: Whether each edge goes both ways.
        progress: Called now and then with the share of the work that is done.
        **options: How to read the tables.

    Returns:
        The coefficients with their errors, the scores, and the predicted flows.

    Examples:
        >>> _ = open("edges.csv", "w").write("from,to,time\\na,b,1\\nb,c,1\\na,c,3")
        >>> found = lmdp.fit_routes("edges.csv", [["a", "b", "c"]] * 3 + [["a", "c"]], ["time"])
        >>> round(found.coefficients["time"], 2)
        -1.1
    """
    if isinstance(features, str) or not features:
        raise InputError("name the features, as a list of the edges' columns")
    with sharing(options):
        network, columns = read_features(edges, features, undirected, options)
        paths = _read(trips, network, options)
        unseen = None if held_out is None else _read(held_out, network, options)
    units = np.sqrt((columns**2).mean(axis=0))
    units[units == 0] = 1.0
    seen, moves = summed(paths, columns / units), paths.moves
    logit = Logit(network, columns / units, seen)
    beta, derivatives, converged = newton.maximise(logit, seen, paths._lengths, progress)
    progress(0.8, "cross-validating")
    left_out = _cross_validated(logit, seen, beta, derivatives)
    facts = {"trips": len(paths), "destinations": len(np.unique(seen.destinations))}
    facts |= {"steps": len(moves), "converged": converged}
    scores = {
        "log_likelihood": float(derivatives.scores.sum()),
        "random_walk": float(np.log(network.passive.data[moves]).mean()),
        "cross_validated": None if left_out is None else left_out / len(moves),
    }
    flows = np.array([np.bincount(moves, minlength=len(columns)), derivatives.flows])
    rows = _estimates(features, beta, derivatives, units)
    found = RouteChoice(network, columns, rows, flows, facts | scores)
    if unseen is None:
        return found
    total = found.score(unseen)
    tested = {"held_out": total / len(unseen.moves), "held_out_log_likelihood": total}
    return attrs.evolve(found, facts=facts | scores | tested)


def _read(trips: Any, network: World, options: Any) -> Paths:
    if isinstance(trips, str | PathLike | Frame):
        return read_paths(trips, network, **options)
    return as_paths(network, trips)


def _cross_validated(
    logit: Logit, trips: Trips, beta: Floats, derivatives: Derivatives
) -> float | None:
    """The log-likelihood of each fold of destinations, after one Newton step without it."""
    numbers = np.unique(trips.destinations, return_inverse=True)[1]
    folds = (numbers if numbers.max() >= 4 * _FOLDS else np.arange(len(numbers))) % _FOLDS
    if len(folds) < _FOLDS:
        return None
    total = 0.0
    for left in folds == np.arange(_FOLDS)[:, None]:
        gradient = derivatives.gradients[left].sum(axis=0)
        step = np.linalg.solve(newton.precision(derivatives) * (1 - left.mean()), -gradient)
        try:
            total += logit.scores(beta + step, trips.subset(left)).sum()
        except OutOfRange:
            return None
    return float(total)


def _estimates(
    names: Sequence[str], beta: Floats, derivatives: Derivatives, units: Floats
) -> list[dict[str, Any]]:
    covariance = np.linalg.inv(newton.precision(derivatives))
    errors = np.sqrt([np.diag(covariance), ((derivatives.gradients @ covariance) ** 2).sum(axis=0)])
    rows = []
    for name, value, (error, robust), known in zip(
        names, (beta / units).tolist(), (errors / units).T.tolist(), errors[0] < _VAGUE, strict=True
    ):
        reach = _Z * max(error, robust)
        spread = {"standard_error": error, "robust_error": robust}
        spread |= {"low": value - reach, "high": value + reach}
        row = {"feature": name, "estimate": value} | (spread if known else dict.fromkeys(spread))
        rows.append(row | {"identified": bool(known)})
    return rows
