"""Episodes and steps of Adam, compiled. With orthogonal codes every product is a row lookup.

An episode draws its gates when it first meets a situation, and keeps them. So a loop is as likely
as its first round, and each situation counts once in the likelihood (Eq. 15).

It ends at its first wrong symbol. Each symbol that it falls short, the halt counted as one, divides
its reward R by 3, and with nothing right it earns 0. The steps ascend

    mean over inputs x of  log E[R | x]  +  α (1 − E[R | x]) × entropy

in which a rare success on a hard input counts as much as many on an easy one.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswork.core.jit import jit
from glasswork.nvm.reinforce.finite import design as d
from glasswork.nvm.reinforce.finite.design import Floats, Ints

GROUP = 16
"""The episodes on each input, whose mean reward is its baseline."""
RATE, ENTROPY, SHORTFALL = 0.2, 0.05, 1 / 3
_GROUPS = len(d.GROUPS)
_compiled = jit(error_model="numpy")


class Game(NamedTuple):
    """Examples on one machine. A symbol is its place in the alphabet, with 0 for the blank."""

    symbols: Ints  # For each example its tape, blank first, and then its output.
    bounds: Ints  # (examples, 3): where its tape starts, where its output starts, and its end.
    kinds: Ints  # For each symbol.
    constants: Ints  # The symbol of each gate from FIRST_CONSTANT on.
    situations: Ints
    starts: Ints
    graded: bool  # Whether part of an output earns anything.


class Weights(NamedTuple):
    """A situation's logits are the sum of its `rows` of `shared`. Adam moves each by its `pace`."""

    shared: Floats  # (rows, gates)
    rows: Ints  # (situations, summands)
    pace: Floats  # (rows,)
    moments: Floats  # (2, rows, gates)


@_compiled
def play(
    game: Game, examples: Ints, table: Ints, odds: Floats, rng: np.random.Generator
) -> tuple[Ints, Ints, Ints]:
    """An episode on each example, with gates drawn by cumulative `odds`, or else from the `table`.

    Returns how far each fell short; a row for each situation that it met, with the gates; and
    where each episode's rows start.
    """
    symbols, bounds, kinds, constants, situations, starts, _ = game
    _, kinds_seen, a_seen, t_seen, m_seen = situations
    short, firsts = np.empty(len(examples), np.int64), np.zeros(len(examples) + 1, np.int64)
    met, memory = np.full(len(table), -1), np.zeros(len(kinds), np.int64)
    log, logged = np.empty((4 * len(examples) + len(table), 1 + _GROUPS), np.int64), 0
    for episode, example in enumerate(examples):
        if logged + len(table) > len(log):
            log = np.concatenate((log, log))
        tape, wanted, end = bounds[example, 0], bounds[example, 1], bounds[example, 2]
        last = wanted - tape - 1
        i, j, state, a, idle, halted = min(1, last), 0, 0, 0, 0, False
        while idle <= 2 * last + 4:
            s, t, m = symbols[tape + i], symbols[tape + j], memory[a]
            of_a = d.IS_BLANK if a == 0 else d.EQUAL if s == a else d.BELOW if s < a else d.ABOVE
            of_t = d.IS_BLANK if t == 0 else d.SAME if s == t else d.DIFFERENT
            now = (state * kinds_seen + kinds[s]) * a_seen + min(of_a, a_seen - 1)
            now = (now * t_seen + min(of_t, t_seen - 1)) * m_seen + min(m, m_seen - 1)
            if met[now] != episode:
                met[now], log[logged, _GROUPS] = episode, now
                for group in range(_GROUPS):
                    if len(odds):
                        gate, final = starts[group], starts[group + 1] - 1
                        draw = rng.random() if gate < final else 0.0
                        while gate < final and odds[now, gate] <= draw:
                            gate += 1
                        table[now, group] = gate - starts[group]
                    log[logged, group] = table[now, group]
                logged += 1

            gate, idle = table[now, d.EMIT], idle + 1
            if gate >= d.FIRST_CONSTANT:
                said = constants[gate - d.FIRST_CONSTANT]
            else:
                said = (0, s, a, t, m)[gate]
            if said and (wanted == end or symbols[wanted] != said):
                break
            if said:
                wanted, idle = wanted + 1, 0
            if table[now, d.HALT]:
                halted = wanted == end
                break
            if table[now, d.STORE]:
                memory[a] = s
            a, state = s if table[now, d.LOAD] else a, table[now, d.GOTO]
            j = (
                i
                if table[now, d.MOVE_SECOND] == d.JOIN
                else _moved(j, table[now, d.MOVE_SECOND], last)
            )
            i = _moved(i, table[now, d.MOVE], last)
        for place in range(tape, tape + (last + 1) * (m_seen - 1)):
            memory[symbols[place]] = 0
        short[episode], firsts[episode + 1] = end - wanted + (not halted), logged
    return short, log[:logged], firsts


@_compiled
def _moved(head: int, gate: int, last: int) -> int:
    if gate == d.RIGHT:
        return head + 1 if head < last else 0
    if gate == d.LEFT:
        return head - 1 if head else last
    return head


@_compiled
def train(game: Game, weights: Weights, batches: Ints, done: int, rng: np.random.Generator) -> None:
    """A step on each row of examples, after `done` earlier steps."""
    shared, _, pace, moments = weights
    for step, batch in enumerate(batches, done + 1):
        slopes = gradient(game, weights, batch, rng)
        first, second = np.float32(1 - 0.9**step), np.float32(1 - 0.99**step)
        for row in range(len(shared)):
            for gate in range(shared.shape[1]):
                slope = slopes[row, gate]
                moments[0, row, gate] += np.float32(0.1) * (slope - moments[0, row, gate])
                moments[1, row, gate] += np.float32(0.01) * (slope**2 - moments[1, row, gate])
                spread = np.sqrt(moments[1, row, gate] / second) + np.float32(1e-3)
                shared[row, gate] += pace[row] * moments[0, row, gate] / (first * spread)


@_compiled
def gradient(game: Game, weights: Weights, batch: Ints, rng: np.random.Generator) -> Floats:
    """An estimate of the objective's gradient with respect to `shared`."""
    shared, rows, _, _ = weights
    starts, bounds = game.starts, game.bounds
    probs, logs, odds = _policy(shared, rows, starts)
    examples = np.empty(len(batch) * GROUP, np.int64)
    for episode in range(len(examples)):
        examples[episode] = batch[episode // GROUP]
    short, log, firsts = play(game, examples, np.empty((len(rows), _GROUPS), np.int64), odds, rng)

    taken = np.zeros(probs.shape, np.float32)
    advantages, bonuses = np.zeros(len(rows), np.float32), np.zeros(len(rows), np.float32)
    relative = np.empty(GROUP)
    for first in range(0, len(examples), GROUP):
        example, best = examples[first], short[first : first + GROUP].min()
        most = (bounds[example, 2] - bounds[example, 1]) * game.graded
        for k in range(GROUP):  # Rewards are taken over the best, as long outputs would underflow.
            relative[k] = SHORTFALL ** (short[first + k] - best) * (short[first + k] <= most)
        mean = relative.sum() / GROUP
        reward = mean * SHORTFALL**best
        for k in range(GROUP):
            advantage = relative[k] / mean - 1 if mean else 0.0
            for entry in range(firsts[first + k], firsts[first + k + 1]):
                now = log[entry, _GROUPS]
                advantages[now] += advantage
                bonuses[now] += ENTROPY * (1 - reward)
                for group in range(_GROUPS):
                    taken[now, starts[group] + log[entry, group]] += advantage

    slopes = np.zeros(shared.shape, np.float32)
    for now in range(len(rows)):
        for group in range(_GROUPS if bonuses[now] else 0):
            entropy = 0.0
            for gate in range(starts[group], starts[group + 1]):
                entropy -= probs[now, gate] * logs[now, gate]
            for gate in range(starts[group], starts[group + 1]):
                against = advantages[now] + bonuses[now] * (logs[now, gate] + entropy)
                slope = (taken[now, gate] - probs[now, gate] * against) / len(examples)
                for summand in range(rows.shape[1]):
                    slopes[rows[now, summand], gate] += slope
    return slopes


@_compiled
def _policy(shared: Floats, rows: Ints, starts: Ints) -> tuple[Floats, Floats, Floats]:
    """Eq. 8 in every situation: the probabilities, their logarithms, and their running sums."""
    logs = np.zeros((len(rows), shared.shape[1]), np.float32)
    probs, odds = np.zeros(logs.shape, np.float32), np.zeros(logs.shape, np.float32)
    for now in range(len(rows)):
        for summand in range(rows.shape[1]):
            for gate in range(shared.shape[1]):
                logs[now, gate] += shared[rows[now, summand], gate]
        for group in range(_GROUPS):
            first, end = starts[group], starts[group + 1]
            top, total = logs[now, first], np.float32(0)
            for gate in range(first, end):
                top = max(top, logs[now, gate])
            for gate in range(first, end):
                if logs[now, gate] > top - 16:  # The rest is lost in rounding.
                    probs[now, gate] = np.exp(logs[now, gate] - top)
                total += probs[now, gate]
                odds[now, gate] = total
            scale = top + np.log(total)
            for gate in range(first, end):
                probs[now, gate] /= total
                odds[now, gate] /= total
                logs[now, gate] -= scale
    return probs, logs, odds


def greedy_run(game: Game, table: Ints) -> tuple[NDArray[np.bool_], Ints]:
    """Whether some gates are right on each example, and how many examples meet each situation."""
    examples, unused = np.arange(len(game.bounds)), np.zeros((0, 0), np.float32)
    short, log, _ = play(game, examples, table, unused, _NO_DRAWS)
    return short == 0, np.bincount(log[:, _GROUPS], minlength=len(table))


_NO_DRAWS = np.random.default_rng(0)
