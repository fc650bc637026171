"""How well each task explains observed steps, and the filters and fits built on that."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy  # It loads scipy.optimize, which is slow, only on first use.
from scipy.special import logsumexp, softmax

from glasswork.core.errors import check_limit
from glasswork.core.jit import jit
from glasswork.core.progress import Progress
from glasswork.lmdp.numerics.arrays import Floats, Ints, Mask
from glasswork.lmdp.planning.composition import Basis
from glasswork.lmdp.planning.plans import Plan
from glasswork.lmdp.worlds.paths import Paths
from glasswork.lmdp.worlds.tasks import MAX_VALUES

_RESTARTS, _ROUNDS, _SETTLED = 8, 500, 1e-7


class Evidence(NamedTuple):
    """The matrices have a row for each state visited, and a column for each task."""

    bounds: Ints
    log_step: Floats  # log u of the step that leaves; 0 at the end of a path.
    active: Mask  # Whether the task has a move to make here.


def of_steps(plans: Basis | Sequence[Plan], paths: Paths) -> Evidence:
    """Look up every step under every task's policy."""
    shape = (len(paths.visited), len(plans))
    check_limit("the number of steps times tasks", shape[0] * shape[1], MAX_VALUES)
    log_step, active = np.zeros(shape), np.zeros(shape, bool)
    moves, departures = paths.moves, paths.departures
    for k in range(len(plans)):
        log_policy = plans[k]._log_steps
        log_step[departures, k] = log_policy[moves]
        moving = np.bincount(paths.world.sources, log_policy > -np.inf, len(paths.world))
        active[:, k] = moving[paths.visited] > 0
    return Evidence(paths.bounds, log_step, active)


def stopping(evidence: Evidence, *, final: bool) -> Floats:
    """For each path and task, how much likelier the path is to stop there than a stray one: a log.

    A task that is over stops the path for certain if goals are `final`, and otherwise as often as
    paths stop where some task is over. Any other path was cut off. The chance of that, after so
    many steps, is read from the paths that are then where no task is over. So an end is strong
    evidence if paths are complete, and none if all were cut at one length.
    """
    bounds, _, active = evidence
    age = np.arange(len(active)) - np.repeat(bounds[:-1], np.diff(bounds))
    last, started = np.isin(np.arange(len(active)), bounds[1:] - 1), age > 0
    arrived = started & (np.roll(active, 1, axis=0) & ~active).any(axis=1)
    open_, ends = started & ~arrived, bounds[1:] - 1
    overall = ((last & open_).sum() + 0.5) / (open_.sum() + 1)
    cut = ((np.bincount(age, last & open_) + overall) / (np.bincount(age, open_) + 1))[age[ends]]
    finish = 1.0 if final else ((last & arrived).sum() + overall) / (arrived.sum() + 1)
    return np.log(
        np.where(active[ends], cut[:, None], np.maximum(finish, cut)[:, None]) / cut[:, None]
    )


@jit()
def _normalise(logs: Floats) -> float:
    """Shift logs to sum to one, and return the log of their sum."""
    peak = logs.max()
    if peak == -np.inf:
        return peak
    total = 0.0
    for value in logs:
        total += math.exp(value - peak)
    for k in range(len(logs)):
        logs[k] = (logs[k] - peak) - math.log(total)
    return peak + math.log(total)


@jit()
def filter_fixed(evidence: Evidence, log_prior: Floats) -> tuple[Floats, Floats]:
    """The posterior at each state, and each step's log probability, if a path keeps its goal.

    `log_prior` has a row for each path.
    """
    bounds, log_step, _ = evidence
    posterior, log_chance = np.zeros(log_step.shape), np.zeros(len(log_step))
    for path in range(len(bounds) - 1):
        belief = log_prior[path].copy()
        _normalise(belief)
        for at in range(bounds[path], bounds[path + 1]):
            for k in range(len(belief)):
                posterior[at, k] = math.exp(belief[k])
                belief[k] += log_step[at, k]
            if at + 1 < bounds[path + 1]:
                log_chance[at] = _normalise(belief)
    return posterior, log_chance


class Changes(NamedTuple):
    """What the forward and backward passes find when goals may change."""

    posterior: Floats  # Of the goal behind the step that arrived, given the steps so far.
    log_chance: Floats  # At a path's end, that of stopping there.
    hindsight: Floats  # The same, given the whole path.
    drawn: Floats  # How often each task was drawn,
    offered: Floats  # and how often it could have been, per unit of prior.
    switches: float  # Draws that nothing forced,
    occasions: float  # and steps at which there could have been one.


@jit(error_model="numpy")
def forward_backward(evidence: Evidence, stops: Floats, prior: Floats, switch: float) -> Changes:
    """The forward-backward algorithm for a goal that is drawn anew with probability `switch`.

    A goal is also drawn at the start, and whenever the old one is reached or out of reach. Draws
    follow the prior over the tasks that are active at that state. `stops` is from `stopping`.
    """
    bounds, log_step, active = evidence
    count = len(prior)
    posterior, fit = np.zeros(log_step.shape), np.zeros(log_step.shape)
    log_chance, offer, free = np.zeros((3, len(log_step)))
    for path in range(len(bounds) - 1):
        first = bounds[path]
        for at in range(first, bounds[path + 1]):
            peak = -np.inf
            for k in range(count):
                if active[at, k] and prior[k] > 0.0:
                    offer[at] += prior[k]
                    peak = max(peak, log_step[at, k])
                free[at] += posterior[at, k] * (switch if active[at, k] else 1.0)
            if at == first:
                free[at] = 1.0
                for k in range(count if offer[at] > 0.0 else 0):
                    posterior[at, k] = prior[k] * active[at, k] / offer[at]
            if at + 1 == bounds[path + 1]:
                break
            total = 0.0
            for k in range(count):
                if active[at, k] and prior[k] > 0.0 and peak > -np.inf:
                    kept = posterior[at, k] * (1.0 - switch) if at > first else 0.0
                    fit[at, k] = math.exp(log_step[at, k] - peak)
                    posterior[at + 1, k] = (kept + free[at] * prior[k] / offer[at]) * fit[at, k]
                    total += posterior[at + 1, k]
            if not total > 0.0:
                log_chance[at] = -np.inf
                break
            log_chance[at] = peak + math.log(total)
            for k in range(count):
                posterior[at + 1, k] /= total
                fit[at, k] /= total

    hindsight = posterior.copy()
    drawn, offered = np.zeros((2, count))
    switches, occasions = 0.0, 0.0
    for path in range(len(bounds) - 1):
        last, future = bounds[path + 1] - 1, np.exp(stops[path])
        ending = 1e-300
        for k in range(count):
            ending += posterior[last, k] * future[k]
        log_chance[last] = math.log(ending)
        for k in range(count):
            future[k] = future[k] / ending if ending > 1e-300 else 0.0
            posterior[last, k] = hindsight[last, k] = posterior[last, k] * future[k]
        for at in range(bounds[path + 1] - 2, bounds[path] - 1, -1):
            fresh = 0.0
            for k in range(count):
                future[k] *= fit[at, k]
                fresh += future[k] * prior[k] / offer[at]
            for k in range(count):
                drawn[k] += free[at] * future[k] * prior[k] / offer[at]
                offered[k] += free[at] * fresh * active[at, k] / offer[at]
                if at > bounds[path]:
                    future[k] = (
                        switch * fresh + (1 - switch) * future[k] if active[at, k] else fresh
                    )
                    switches += active[at, k] * posterior[at, k] * switch * fresh
                    occasions += active[at, k] * posterior[at, k] * future[k]
                hindsight[at, k] = posterior[at, k] * future[k]
    return Changes(posterior, log_chance, hindsight, drawn, offered, switches, occasions)


def fit_changing(evidence: Evidence, progress: Progress) -> tuple[Floats, float, bool]:
    """The prior and the switch rate by expectation maximisation, and whether they settled."""
    count = evidence.log_step.shape[1]
    prior, switch, before = np.full(count, 1 / count), 0.1, -np.inf
    stops = stopping(evidence, final=False)
    for turn in range(_ROUNDS):
        found = forward_backward(evidence, stops, prior, switch)
        score = found.log_chance.mean()
        progress(turn / _ROUNDS, f"log-likelihood {score:.6f} a step")
        if not score > before + _SETTLED:
            return prior, switch, True
        prior = np.divide(found.drawn, found.offered, np.zeros(count), where=found.offered > 0)
        prior, before = prior / prior.sum(), score
        switch = (
            min(max(found.switches / found.occasions, 1e-9), 1.0) if found.occasions else switch
        )
    return prior, switch, False


def fit_fixed(evidence: Evidence, offsets: Floats) -> tuple[Floats, bool]:
    """The most likely log weights θ when path i draws its task from softmax(θ + offsets[i]).

    Offsets that differ between paths can give several maxima, so the search starts from the even
    point of each of several paths, and from points that favour one task.
    """
    moved = np.diff(evidence.bounds) > 1
    whole = np.add.reduceat(evidence.log_step, evidence.bounds[:-1]) + offsets
    whole += stopping(evidence, final=True)
    whole, offsets = whole[moved], offsets[moved]
    whole -= (whole - np.nan_to_num(offsets, neginf=0.0)).max(axis=1, keepdims=True)

    def loss(theta: Floats) -> tuple[float, Floats]:
        after, before = whole + theta, offsets + theta
        gradient = softmax(before, axis=1) - softmax(after, axis=1)
        return (logsumexp(before, axis=1) - logsumexp(after, axis=1)).mean(), gradient.mean(axis=0)

    even = np.unique(np.nan_to_num(-offsets, posinf=0.0), axis=0)
    starts = [even.mean(axis=0)]
    if len(even) > 1:
        votes = softmax(whole + starts[0], axis=1).sum(axis=0)
        favoured = np.argsort(-votes)[:_RESTARTS, None] == np.arange(len(votes))
        starts += [*even[:: -(-len(even) // _RESTARTS)], *(starts[0] + 4.0 * favoured)]
    options = {"ftol": 1e-14, "gtol": 1e-9, "maxiter": 4 * _ROUNDS}
    fits = [
        scipy.optimize.minimize(loss, x, jac=True, method="L-BFGS-B", options=options)
        for x in starts
    ]
    best = min(fits, key=lambda fit: fit.fun)
    possible = np.where(np.isfinite(offsets).any(axis=0), 0.0, -np.inf)
    return best.x + possible - logsumexp(best.x + possible), bool(np.abs(best.jac).max() < 1e-5)
