"""The Bellman equation of a world: its solution from one start, its policy and its residual."""

import numpy as np

from glasswork.lmdp.numerics import chance, wide
from glasswork.lmdp.numerics.arrays import Floats, log, log_sum_rows, reduce_rows
from glasswork.lmdp.worlds.tasks import Task
from glasswork.lmdp.worlds.world import Unbounded, World, reaching


def solve_from(world: World, task: Task, start: int | None) -> tuple[Task, wide.Wides]:
    """The task as it was solved, and its z.

    States that can reach a negative-cost cycle become terminals with a reward of +inf, if there
    is a start and it is not among them. No state with a finite cost-to-go enters them.
    """
    while True:
        terminals, rewards = task
        closed = np.where(rewards == np.inf, -np.inf, rewards)
        try:
            return task, world._desirability(terminals, closed)
        except Unbounded as error:
            usable = np.isin(
                world.sources, chance.finite_states(world._moves, terminals, closed)[0]
            )
            unbounded = np.flatnonzero(reaching(world.matrix(usable), np.array([error.state])))
            if start is None or start in unbounded:
                raise
        terminals = np.append(terminals, unbounded)
        order = np.argsort(terminals)
        task = Task(terminals[order], np.append(rewards, np.full(len(unbounded), np.inf))[order])


def log_policy(world: World, task: Task, z: wide.Wides) -> Floats:
    """log u for each move."""
    indptr, ended = world.passive.indptr, np.isin(world.sources, task.terminals)
    if world.linear:  # Exponents cancel exactly, before any logarithm is taken.
        weight, ahead = wide.from_log(-world.cost, world.passive.data), z[world.targets]
        blocks = np.where(ended, -np.inf, weight.imag + ahead.imag)
        peak = np.nan_to_num(reduce_rows(np.maximum, blocks, indptr, 0.0), neginf=0.0)
        terms = wide.BLOCK * (blocks - peak[world.sources]) + log(weight.real * ahead.real)
    else:
        v = wide.to_cost(z)
        regret = np.where(world.chance[world.sources], 0.0, _action_values(world, v))
        least = np.nan_to_num(reduce_rows(np.minimum, regret, indptr, 0.0), posinf=0.0)
        terms = log(world.passive.data) - (regret - least[world.sources])
        terms[ended | np.isinf(v[world.sources])] = -np.inf
    return terms - np.nan_to_num(log_sum_rows(terms, indptr), neginf=0.0)[world.sources]


def log_two_moves(world: World, log_policy: Floats) -> Floats:
    """log Σ u(a|x)·p(y|a) over the actions a, for each step of the observable world."""
    way_in = np.zeros(len(world), np.int64)  # An action has only one.
    way_in[world.targets] = np.arange(len(world.targets))
    outcomes = np.flatnonzero(world.chance[world.sources])
    choices = way_in[world.sources[outcomes]]
    steps = world._observable._find_moves(world.sources[choices], world.targets[outcomes])
    order = np.argsort(steps, kind="stable")
    bounds = np.searchsorted(steps[order], np.arange(len(world._observable.cost) + 1))
    return log_sum_rows((log_policy[choices] + log_policy[outcomes])[order], bounds)


def residual(world: World, task: Task, v: Floats) -> float:
    """The largest |v − Bellman backup of v| / max(1, |v|); inf if only one of them is finite."""
    v = np.where(v == -np.inf, np.inf, v)
    values, indptr = _action_values(world, v), world.passive.indptr
    backup = -log_sum_rows(log(world.passive.data) - values, indptr)
    if world.chance.any():
        expected = reduce_rows(np.add, world.passive.data * values, indptr, np.inf)
        backup = np.where(world.chance, expected, backup)
    backup[task.terminals] = v[task.terminals]
    if not np.array_equal(finite := np.isfinite(v), np.isfinite(backup)):
        return np.inf
    errors = np.abs(v[finite] - backup[finite]) / np.maximum(1.0, np.abs(v[finite]))
    return float(errors.max(initial=0.0))


def _action_values(world: World, v: Floats) -> Floats:
    """cost + γ·v(y) for each move."""
    ahead = v[world.targets]
    return world.cost + (ahead if world.discount == 1 else world._discounts * ahead)
