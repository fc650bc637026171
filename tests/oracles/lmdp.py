"""Slow, literal oracles for glasswork.lmdp's fast paths, and seeded worlds to try them on."""

import itertools
import math

import mpmath
import numpy as np
from scipy import sparse

from glasswork import lmdp


def random_world(seed, size=12, scale=1.0, free=0.3):
    """Directed, with self-loops, free moves, and as a rule some states that reach nothing."""
    random = np.random.default_rng(seed)
    weights = random.random((size, size)) * (random.random((size, size)) < 2.5 / size)
    passive = weights / weights.sum(axis=1, keepdims=True).clip(1e-300)
    cost = scale * random.random((size, size)) * (random.random((size, size)) >= free)
    return lmdp.World(sparse.csr_array(passive), cost)


def moves(world):
    """(from, to, probability, cost) for each move."""
    columns = (world.sources, world.targets, world.passive.data, world.cost)
    return list(zip(*(column.tolist() for column in columns), strict=True))


def cost_to_go(world, rewards):
    """Dense Gauss-Jordan elimination of (I − M)·z = b with 60 digits and unbounded exponents."""
    alive = {state for state, reward in rewards.items() if reward > -math.inf}
    for _ in range(len(world)):
        alive |= {x for x, y, _, _ in moves(world) if y in alive and x not in rewards}
    size = len(world)
    with mpmath.workdps(60):
        rows = [[mpmath.mpf(x == y) for y in range(size + 1)] for x in range(size)]
        for x, y, chance, cost in moves(world):
            if x in alive and x not in rewards:
                total = mpmath.fsum(p for source, _, p, _ in moves(world) if source == x)
                rows[x][y] -= chance / total * mpmath.exp(-cost)
        for state, reward in rewards.items():
            rows[state][size] = mpmath.exp(reward)
        for k, i in itertools.product(range(size), repeat=2):
            if i != k and rows[i][k]:
                factor = rows[i][k] / rows[k][k]
                rows[i] = [a - factor * b for a, b in zip(rows[i], rows[k], strict=True)]
                rows[i][k] = 0
        return np.array([float(-mpmath.log(rows[x][size] / rows[x][x])) for x in range(size)])


def policy(world, rewards):
    v, u = cost_to_go(world, rewards), np.zeros((len(world), len(world)))
    for x, y, chance, cost in moves(world):
        if x not in rewards and v[x] < math.inf:
            u[x, y] = chance * math.exp(v[x] - cost - v[y])
    return u


def best_path_chance(u, start, goals):
    """The probability of the most probable path, by trying every path without a repeat."""

    def best(path):
        if path[-1] in goals:
            return 1.0
        onward = [y for y in np.flatnonzero(u[path[-1]]) if y not in path]
        return max((u[path[-1], y] * best([*path, y]) for y in onward), default=0.0)

    return best([start])


def hanoi_moves(discs):
    """Every legal move, as a pair of names."""
    for pegs in itertools.product("123", repeat=discs):
        for disc, peg in itertools.product(range(discs), "123"):
            if peg != pegs[disc] and not {peg, pegs[disc]} & set(pegs[:disc]):
                yield "".join(pegs), "".join([*pegs[:disc], peg, *pegs[disc + 1 :]])


def z_learning(world, rewards, steps, rate, behaviour):
    """The textbook update in plain floats, for one task and a list of (x, y) steps."""
    z = np.zeros(len(world))
    z[list(rewards)] = np.exp(list(rewards.values()))
    table = {(x, y): (chance, cost) for x, y, chance, cost in moves(world)}
    for x, y in steps:
        if x not in rewards:
            chance, cost = table[x, y]
            z[x] = (1 - rate) * z[x] + rate * math.exp(-cost) * z[y] * chance / behaviour[x, y]
    return z


def changing_goals(policies, prior, switch, path):
    """A path's probability, and each step's goal in hindsight, by summing over goal sequences."""
    steps = list(itertools.pairwise(path))
    total, marginals = 0.0, np.zeros((len(steps), len(prior)))
    for goals in itertools.product(range(len(prior)), repeat=len(steps)):
        chance = 1.0
        for t, (x, y) in enumerate(steps):
            active = np.array([u[x].any() for u in policies])
            fresh = (prior * active)[goals[t]] / (prior * active).sum()
            if t and active[goals[t - 1]]:
                fresh = switch * fresh + (1 - switch) * (goals[t] == goals[t - 1])
            chance *= fresh * policies[goals[t]][x, y]
        total += chance
        marginals[range(len(steps)), goals] += chance
    return total, marginals / total


def plug_in_physics(counts, cost, rewards):
    """With h = 1/z, solve h = exp(cost)·U·h; then p = exp(cost)·U·h(y)/h(x)."""
    gain = math.exp(cost) * counts / counts.sum(axis=1, keepdims=True).clip(1)
    ends = np.zeros(len(counts))
    ends[list(rewards)] = np.exp(-np.array(list(rewards.values())))
    h = np.linalg.solve(np.eye(len(counts)) - gain, ends)
    return gain * h / h[:, None]
