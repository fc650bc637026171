"""One attempt at training: where it starts, which inputs it practises, and when it ends."""

import math
import time
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from glasswork.nvm.examples.pairs import Pair
from glasswork.nvm.machine.symbols import alphabet_of
from glasswork.nvm.reinforce.finite import design as d
from glasswork.nvm.reinforce.finite.design import Design, Floats, Ints
from glasswork.nvm.reinforce.finite.kernel import GROUP, RATE, Game, Weights, greedy_run, train
from glasswork.nvm.reinforce.finite.policy import Mask, Policy
from glasswork.nvm.reinforce.finite.pruning import prune

INPUTS = 16
"""The inputs of one step."""
_STRIDE, _PATIENCE = 10, 60  # Steps between two looks at the greedy policy, and without a gain.
_LONGER, _MISSED, _MISSED_SHARE = 0.85, 5, 0.25
_SOFTENED = 4  # How far below the open gate's logit the others start, when training goes on.


class Outcome(NamedTuple):
    """A greedy policy, and the examples that it `misses`."""

    policy: Policy
    misses: tuple[int, ...]


class Trainer:
    """The examples in the kernel's form, and the count of the `episodes` played on them."""

    def __init__(self, pairs: Sequence[Pair], seed: int, graded: bool = True) -> None:
        counts = Counter(symbol for pair in pairs for side in pair for symbol in side)
        self.alphabet = alphabet_of(counts, "numeric")
        common = {symbol for symbol, _ in counts.most_common(d.MAX_NAMED)}
        self.named = tuple(symbol for symbol in self.alphabet if symbol in common)
        self.graded, self.rng, self.episodes = graded, np.random.default_rng(seed), 0
        self._places = {symbol: k for k, symbol in enumerate(self.alphabet)}
        self._forwards, self._backwards = (
            np.array([self._places[s] for x, y in each for s in ("", *x, *y)])
            for each in (pairs, map(_mirrored, pairs))
        )
        sizes = np.array([(len(given) + 1, len(wanted)) for given, wanted in pairs])
        ends = sizes.sum(1).cumsum()
        self._bounds = np.column_stack([ends - sizes.sum(1), ends - sizes[:, 1], ends])
        _, ranks, peers = np.unique(sizes[:, 0], return_inverse=True, return_counts=True)
        self._curriculum = _LONGER ** np.minimum(ranks, 20) / peers[ranks]

    def game(self, design: Design) -> Game:
        """The examples on a machine."""
        constants = np.array([self._places[symbol] for symbol in design.named], np.int64)
        layout = design.kinds(self.alphabet), constants, np.array(design.situations), design.starts
        symbols = self._backwards if design.backwards else self._forwards
        return Game(symbols, self._bounds, *layout, self.graded)

    def warm_up(self) -> None:
        """Have Numba load or compile the kernel, by calls that play nothing."""
        game = self.game(Design())._replace(bounds=self._bounds[:0])
        greedy_run(game, np.zeros((0, len(d.GROUPS)), np.int64))
        train(game, _zero_weights(Design()), np.zeros((0, INPUTS), np.int64), 0, self.rng)

    def attempt(
        self, design: Design, saved: Policy | None, errors: int, deadline: float
    ) -> Outcome:
        """Train until the greedy policy fits, or has stopped getting more examples right."""
        design = saved.design.joined(design) if saved else design
        weights = self._continued(design, saved) if saved else self._fresh(design)
        game, best, steps, since = self.game(design), None, 0, 0
        own_rows = np.arange(len(weights.rows)).reshape(design.states, -1)
        while True:
            policy = Policy(design, weights.shared[weights.rows].sum(1), own_rows)
            right, _ = greedy_run(game, policy.choices)
            if best is None or (~right).sum() < len(best.misses):
                best, since = Outcome(policy, tuple(np.flatnonzero(~right).tolist())), steps
            stalled = steps - since >= _PATIENCE or time.monotonic() > deadline
            if stalled or len(best.misses) <= errors:
                return best
            train(game, weights, self._batches(right), steps, self.rng)
            steps += _STRIDE
            self.episodes += _STRIDE * INPUTS * GROUP

    def pruned(self, policy: Policy, worth: float = math.inf) -> Outcome:
        """The policy without what its reward does not need, if it has at most `worth` bits."""
        game = self.game(policy.design)
        policy = policy.generalised(greedy_run(game, policy.table)[1] > 0)
        policy = prune(policy, game) if policy.bits <= worth else policy
        right, _ = greedy_run(game, policy.table)
        return Outcome(policy.renumbered(), tuple(np.flatnonzero(~right).tolist()))

    def _batches(self, right: Mask) -> Ints:
        """Short inputs more often than long ones, and missed ones more often than the rest."""
        missed, rest = self._curriculum * ~right, self._curriculum * right
        boost = max(_MISSED, _MISSED_SHARE / (1 - _MISSED_SHARE) * rest.sum() / missed.sum())
        odds = (boost * missed + rest).cumsum()
        return odds.searchsorted(self.rng.random((_STRIDE, INPUTS)) * odds[-1])

    def _fresh(self, design: Design) -> Weights:
        """Small random weights that lean towards reading on to the blank, more or less silently."""
        weights = _zero_weights(design)
        shared, starts, silence = weights.shared, design.starts, self.rng.choice([0, 2, 5])
        shared += self.rng.uniform(-0.5, 0.5, shared.shape) * weights.pace[:, None] / RATE
        at_blank, at_symbol = shared[: 2 * design.states].reshape(-1, 2, starts[-1]).swapaxes(0, 1)
        for leaning in (at_blank, at_symbol):
            leaning[:, d.FIRST_CONSTANT : starts[d.MOVE]] -= math.log(max(len(design.named), 1))
            leaning[:, design.absent] = d.CLOSED
        at_blank[:, starts[d.HALT] + 1] -= 0 if silence == 5 else 2
        at_symbol[:, starts[d.HALT] + 1] -= 6
        at_symbol[:, starts[d.MOVE] + d.RIGHT] += 4
        at_symbol[:, d.SILENT] += silence
        return weights

    def _continued(self, design: Design, saved: Policy) -> Weights:
        """A saved controller's choices, softened, on a machine that has at least its parts."""
        old, fresh = saved.design, self._fresh(design)
        logits = fresh.shared[fresh.rows].sum(1).reshape(*design.situations, -1)
        kinds = old.kinds(("", "", *design.named))[: design.situations[1]]
        kinds[d.UNNAMED] = d.UNNAMED
        sizes = zip(design.situations[2:], old.situations[2:], strict=True)
        outcomes = [np.minimum(np.arange(size), known - 1) for size, known in sizes]
        states = np.array(sorted(saved.trees))
        rows = saved.rows.reshape(old.situations)[np.ix_(states, kinds, *outcomes)]
        opened = saved.choices[rows]
        if old.constants:
            renamed = [_constant(design, symbol) for symbol in old.named]
            opened[..., d.EMIT] = np.array([*range(d.FIRST_CONSTANT), *renamed])[
                opened[..., d.EMIT]
            ]
        known = np.zeros_like(logits[states])
        np.put_along_axis(known, design.starts[:-1] + opened, _SOFTENED, -1)
        known[..., design.absent] = d.CLOSED
        logits[states] = known
        weights = _zero_weights(design)
        weights.shared[weights.rows[:, -1]] = logits.reshape(len(weights.rows), -1)
        return weights


def _mirrored(pair: Pair) -> tuple[Sequence[str], Sequence[str]]:
    """An example from its end. What the stack cannot hold is blank, which no episode emits."""
    given, wanted = pair
    room = len(given) + 1
    return given[::-1], [*wanted[::-1][:room], *[""] * (len(wanted) - room)]


def _constant(design: Design, symbol: str) -> int:
    return d.FIRST_CONSTANT + design.named.index(symbol) if symbol in design.named else d.SILENT


def _zero_weights(design: Design) -> Weights:
    """A state has rows for all symbols alike, and for each; and both again for each outcome."""
    states, kinds = design.situations[:2]
    outcomes = math.prod(design.situations[2:])
    state, kind, outcome = np.indices((states, kinds, outcomes)).reshape(3, -1)
    alike, own = 2 * state + (kind != d.IS_BLANK), kinds * state + kind
    summands = [(alike, 1.0)]
    if design.symbols:
        summands.append((own, 1.0))
    if outcomes > 1:
        summands.append((outcomes * alike + outcome, 1.0))
    if design.symbols and outcomes > 1:
        summands.append((outcomes * own + outcome, 0.5))
    sizes = [rows[-1] + 1 for rows, _ in summands]
    rows = np.column_stack([rows for rows, _ in summands]) + np.cumsum([0, *sizes[:-1]])
    pace: Floats = np.repeat([RATE * share for _, share in summands], sizes).astype(np.float32)
    shape = len(pace), design.starts[-1]
    return Weights(np.zeros(shape, np.float32), rows, pace, np.zeros((2, *shape), np.float32))
