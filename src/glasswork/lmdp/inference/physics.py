"""Physics from actions and desires: social causal learning.

An agent's moves mix what the world makes easy with what the agent wants. Given the wants, the
passive dynamics p are fitted by maximum likelihood, with a weak Dirichlet prior. The gradient with
respect to log p(y|x) is the observed count of that move minus the count that the policy expects.
"""

from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

import attrs
import numpy as np
import scipy  # It loads scipy.optimize, which is slow, only on first use.
from scipy import sparse
from scipy.sparse.linalg import spsolve

from glasswork.core.errors import InputError
from glasswork.core.progress import Progress, silent
from glasswork.core.results import Listing, Summary
from glasswork.core.runs import Run, plain
from glasswork.core.settings import check_not_path, check_type
from glasswork.lmdp.numerics.arrays import Floats, Ints, Mask, log, log_sum_rows
from glasswork.lmdp.planning.plans import Plan, solve
from glasswork.lmdp.worlds import storage
from glasswork.lmdp.worlds.paths import Observed, Paths, as_paths
from glasswork.lmdp.worlds.results import Columns, Tabular, as_columns, in_words
from glasswork.lmdp.worlds.states import Name
from glasswork.lmdp.worlds.tasks import Goal, Task, as_task
from glasswork.lmdp.worlds.world import World

Demonstrations = Iterable[tuple[Goal, Observed]]
"""Pairs of a goal and the paths of an agent that had it."""

_ROUNDS, _SETTLED, _LISTED = 1000, 1e-3, 20
_NOTES = {
    "unvisited": "No path leaves these states, so their moves keep the prior's probabilities",
    "forbidden": "No goal can be reached after these moves, so agents shun them however easy they "
    "are. They keep the prior's probabilities, on which the other estimates depend",
    "unseen": "No path makes these moves, so their probabilities have only an upper bound",
}


@attrs.frozen(eq=False, repr=False)
class Physics(Tabular):
    """The passive dynamics that `infer_physics` found, and what the data could not identify.

    The one table of `columns` is "physics".

    Examples:
        >>> world = lmdp.graph([("s", "c"), ("s", "d")])
        >>> lmdp.infer_physics(world, [(["c", "d"], [["s", "c"]])]).unidentified["unseen"]
        [('s', 'd')]
    """

    KIND = "lmdp.physics"

    COLUMNS: ClassVar = ("from", "to", "probability", "count", "status")

    world: World
    """The world with the inferred dynamics, ready to plan in."""
    _counts: Ints
    _possible: Mask  # Whether any task that left a move's source could have made the move.
    log_likelihood: float
    converged: bool
    prior: float
    held_out: float | None = None
    """The `score` of the paths that `lmdp physics --held-out` named."""

    def __repr__(self) -> str:
        return f"<Physics of {self.world!r}>"

    @property
    def passive(self) -> sparse.csr_array:
        """Row x is the inferred p(·|x)."""
        return self.world.passive

    @property
    def counts(self) -> sparse.csr_array:
        """How often each move was observed."""
        return self.world.matrix(self._counts)

    @property
    def unidentified(self) -> dict[str, list[Any]]:
        """The "unvisited" states, and the "forbidden" and the "unseen" moves as (from, to)."""
        world, status = self.world, self._status()
        name = world.states.name
        found: dict[str, list[Any]] = {
            kind: [
                (name(world.sources[m]), name(world.targets[m]))
                for m in np.flatnonzero(status == kind)
            ]
            for kind in ("forbidden", "unseen")
        }
        unvisited = np.unique(world.sources[status == "unvisited"])
        return {"unvisited": [name(state) for state in unvisited], **found}

    def score(self, demonstrations: Demonstrations) -> float:
        """The log-likelihood of other demonstrations under the inferred physics.

        Args:
            demonstrations: (goal, paths) pairs.

        Returns:
            The sum over their steps, given their starts.

        Examples:
            >>> shown = [(["c", "d"], [["s", "c"], ["s", "d"]])]
            >>> physics = lmdp.infer_physics(lmdp.graph([("s", "c"), ("s", "d")]), shown)
            >>> round(physics.score(shown), 3)
            -1.386
        """
        pairs = _pairs(demonstrations)
        return sum(solve(self.world, goal).log_likelihood(paths) for goal, paths in pairs)

    def report(self) -> dict[str, Any]:
        """The headline numbers."""
        return {
            "steps": int(self._counts.sum()),
            "log_likelihood": self.log_likelihood,
            **({} if self.held_out is None else {"held_out_log_likelihood": self.held_out}),
            "converged": self.converged,
        }

    def rows(self) -> Iterator[tuple[Name, Name, float, int, str]]:
        """The `COLUMNS` of every move."""
        world = self.world
        ends = (map(world.states.name, end) for end in (world.sources, world.targets))
        columns = (self.passive.data, self._counts, self._status())
        return zip(*ends, *(column.tolist() for column in columns), strict=True)

    def fields(self) -> dict[str, Any]:
        moves = [dict(zip(self.COLUMNS, row, strict=True)) for row in self.rows()]
        return dict(plain(self.report() | {"moves": moves, "unidentified": self.unidentified}))

    def summary(self) -> Summary:
        facts = in_words(self.report())
        rows = sorted(self.rows(), key=lambda row: -row[3])[:_LISTED]
        title = "Moves" if len(rows) == len(self._counts) else "The most observed moves"
        notes = [
            f"{_NOTES[kind]}: {_some(items)}." for kind, items in self.unidentified.items() if items
        ]
        notes.append("The scale of the costs and rewards (the temperature) is given, not inferred.")
        listing = Listing(title, self.COLUMNS, rows)
        failures = ["The fit has not converged; try a stronger prior."] * (not self.converged)
        return Summary("Inferred physics", facts, "", [listing], notes, failures)

    def to_run(self) -> Run:
        run = Run(
            Physics.KIND,
            settings={"prior": self.prior},
            metrics=self.report(),
            arrays={"counts": self._counts, "possible": self._possible},
            attachments=self._exports(),
        )
        return storage.with_world(run, self.world)

    @classmethod
    def from_run(cls, run: Run) -> "Physics":
        fit = (run.metrics["log_likelihood"], run.metrics["converged"], run.settings["prior"])
        seen = (run.arrays["counts"], run.arrays["possible"])
        return cls(storage.stored_world(run), *seen, *fit, storage.stored_held_out(run))

    def _tables(self) -> dict[str, Columns]:
        return {"physics": as_columns(self.COLUMNS, self.rows())}

    def _status(self) -> np.ndarray:
        left = np.bincount(self.world.sources, self._counts)[self.world.sources]
        cases = [left == 0, ~self._possible, self._counts == 0]
        return np.select(cases, list(_NOTES), "estimated")


def _pairs(demonstrations: Demonstrations) -> list[tuple[Goal, Observed]]:
    check_not_path(demonstrations, "demonstrations", "lmdp.read_demonstrations")
    pairs = list(demonstrations) if isinstance(demonstrations, Iterable) else []
    if not pairs or not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
        raise InputError("give the demonstrations as a list of (goal, paths) pairs")
    return pairs


def _some(items: list[Any]) -> str:
    shown = [" → ".join(map(str, i)) if isinstance(i, tuple) else str(i) for i in items[:6]]
    return "; ".join(shown) + f"; … ({len(items):,} in all)" * (len(items) > len(shown))


class _Demonstration:
    """One task's paths, reduced to what the likelihood needs."""

    def __init__(self, world: World, task: Task, paths: Paths) -> None:
        self.task, moves = task, paths.moves
        allowed = self.plan(world)._log_policy > -np.inf
        for at in paths.departures[~allowed[moves]][:1]:
            raise InputError(
                f"no agent with this goal would take {paths._describe_step(at)}: the task has "
                "ended by then, or no goal can be reached that way"
            )
        self.counts = np.bincount(moves, minlength=len(world.cost))
        left = np.bincount(world.sources, self.counts, len(world))
        self.possible = allowed & (left[world.sources] > 0)
        self.net_starts = left - np.bincount(world.targets, self.counts, len(world))

    def plan(self, world: World) -> Plan:
        return Plan(world, self.task, world._desirability(*self.task))

    def fit(self, world: World) -> tuple[float, Floats]:
        """The log-likelihood, and its gradient with respect to each move's log probability."""
        log_policy, made = self.plan(world)._log_policy, self.counts > 0
        policy = np.exp(log_policy)
        flow = sparse.eye_array(len(world), format="csr") - world.matrix(policy)
        visits = spsolve(flow.T, self.net_starts, permc_spec="MMD_AT_PLUS_A")
        score = float(self.counts[made] @ log_policy[made])
        return score, self.counts - visits[world.sources] * policy


def infer_physics(
    world: World, demonstrations: Demonstrations, *, prior: float = 1.0, progress: Progress = silent
) -> Physics:
    """The passive dynamics under which agents with known goals would have acted as they did.

    It maximises Σ log u(y|x) over the observed steps, where u is the optimal policy under p, with a
    Dirichlet prior on each row of p.

    Args:
        world: The possible moves and their costs. Its passive dynamics are the prior's mean.
        demonstrations: (goal, paths) pairs, one for each task. Paths may be cut short.
        prior: How many passive steps from each state the prior is worth.
        progress: Called now and then with the share of the work that is done.

    Returns:
        The world with the inferred dynamics, and what could not be identified.

    Examples:
        An agent who wants c, and still ends at d half of the time, shows that c is hard to reach.

        >>> world, paths = lmdp.graph([("s", "c"), ("s", "d")]), [["s", "c"], ["s", "d"]] * 500
        >>> lmdp.infer_physics(world, [({"c": 2.0, "d": 0.0}, paths)]).passive.data.round(2)
        array([0.12, 0.88])
    """
    check_type(world, World, "lmdp.read_world")
    world._need_linear("inferring the passive dynamics")
    if not 0 < prior < np.inf:
        raise InputError(f"the prior must be a positive number, not {prior}")
    if (world.cost < 0).any():
        raise InputError("physics can be inferred only in a world without negative costs")
    pairs = _pairs(demonstrations)
    shown = [
        _Demonstration(world, as_task(world, goal), as_paths(world, paths)) for goal, paths in pairs
    ]
    counts = np.sum([task.counts for task in shown], axis=0)
    possible = np.any([task.possible for task in shown], axis=0)

    # Only the possible moves compete; they share the chance that the prior gives them together.
    free, guess = np.flatnonzero(possible), world.passive.data
    rows = np.unique(world.sources[free], return_inverse=True)[1]
    bounds, share = np.append(0, np.cumsum(np.bincount(rows))), np.bincount(rows, guess[free])[rows]
    pseudocounts = prior * guess[free]
    unit = 1 / np.sqrt(counts[free] + pseudocounts + 1)  # About one standard error of each logit.

    def physics(x: Floats) -> tuple[World, Floats]:
        logits = log(guess[free]) + unit * x
        within = logits - log_sum_rows(logits, bounds)[rows]
        chances = guess.copy()
        chances[free] = np.maximum(share * np.exp(within), 1e-300)
        return world._with(passive=chances), within

    def loss(x: Floats) -> tuple[float, Floats]:
        trial, within = physics(x)
        scores, gradients = zip(*(task.fit(trial) for task in shown), strict=True)
        gradient = np.sum(gradients, axis=0)[free] + pseudocounts
        gradient -= np.exp(within) * np.bincount(rows, gradient)[rows]
        return -(sum(scores) + pseudocounts @ within), -unit * gradient

    rounds = iter(range(_ROUNDS + 1))
    best = scipy.optimize.minimize(
        loss,
        np.zeros(len(free)),
        jac=True,
        method="L-BFGS-B",
        callback=lambda _: progress(next(rounds) / _ROUNDS, "fitting"),
        options={"maxiter": _ROUNDS, "maxcor": 30, "ftol": 1e-15, "gtol": _SETTLED / 100},
    )
    found = physics(best.x)[0]
    score = float(sum(task.fit(found)[0] for task in shown))
    return Physics(found, counts, possible, score, bool(np.abs(best.jac).max() < _SETTLED), prior)
