"""Slow, literal oracles for lmdp's chance states, beliefs, fits, hierarchies and recursion."""

import math
from collections import Counter
from itertools import combinations, pairwise, permutations, product

import numpy as np

from glasswork import lmdp
from oracles.lmdp import moves, random_world


def random_chance_world(seed, size=10, scale=1.0, discount=1.0):
    """A random directed world, in which about a third of the states are chance states."""
    world = random_world(seed, size, scale)
    chance = np.random.default_rng(seed).random(size) < 0.35
    return lmdp.World(world.passive, world.matrix(world.cost), chance=chance, discount=discount)


def safe_states(world, rewards):
    """Where v is finite, by taking away states until none is left to take away."""
    goals = {x for x, reward in rewards.items() if reward > -math.inf}
    safe = goals | (set(range(len(world))) - set(rewards))
    while True:
        kept = set(goals)
        for x in safe - goals:
            onward = [y in safe for source, y, _, _ in moves(world) if source == x]
            if onward and (all(onward) if world.chance[x] else any(onward)):
                kept.add(x)
        arriving = set(goals) if world.discount == 1 else kept
        for _ in range(len(world)):
            arriving |= {x for x, y, _, _ in moves(world) if x in kept and y in arriving}
        if arriving == safe:
            return safe
        safe = arriving


def cost_to_go(world, rewards):
    """Value iteration, one state and one move at a time."""
    safe, table = safe_states(world, rewards), moves(world)
    v = [-rewards.get(x, 0.0) if x in safe else math.inf for x in range(len(world))]
    for _ in range(200_000):
        change = 0.0
        for x in safe - set(rewards):
            terms = []
            for source, y, p, cost in table:
                if source == x:
                    instant = world.chance[y] and not world.chance[x]
                    terms.append((p, cost + (1 if instant else world.discount) * v[y]))
            if world.chance[x]:
                new = sum(p * value for p, value in terms)
            else:
                least = min(value for _, value in terms)
                new = least - math.log(sum(p * math.exp(least - value) for p, value in terms))
            change, v[x] = max(change, abs(new - v[x]) / max(1, abs(new))), new
        if change < 1e-14:
            return np.array(v)
    raise AssertionError("value iteration did not settle")


def desires_and_beliefs(layout, worlds, visible, path, actual, rewards, beliefs, beta, discount):
    """Posterior means of the desires and the initial belief after a path that ends by taking.

    `worlds` is a list of {state: thing}, and `visible` maps a place to the states that see it.
    """
    things = list(dict.fromkeys(t for world in worlds for t in world.values() if t != "#"))

    def still_possible(known, state, truth):
        places = [place for place, states in visible.items() if state in states] + [state]
        return frozenset(
            w for w in known if all(worlds[w].get(p) == worlds[truth].get(p) for p in places)
        )

    def actions(state, known, desire, belief, value):
        here = worlds[min(known)]
        q = {state: discount * value.get((state, known), 0.0)}
        for x, y, _, cost in moves(layout):
            if x == state and here.get(y) != "#":
                ahead = sum(
                    belief[w] * value.get((y, still_possible(known, y, w)), 0.0) for w in known
                )
                q[y] = discount * ahead / sum(belief[w] for w in known) - cost
        if here.get(state, "#") != "#":
            q["take"] = desire[things.index(here[state])] - layout.cost.mean()
        return q

    everything = range(len(worlds))
    subsets = [frozenset(s) for n in everything for s in combinations(everything, n + 1)]
    hypotheses, weights = [], []
    for desire, belief in product(product(rewards, repeat=len(things)), beliefs):
        value, before = {}, None
        while value != before:
            before = dict(value)
            for node in product(range(len(layout)), subsets):
                value[node] = max(actions(*node, desire, belief, value).values())
        known, weight = frozenset(everything), 1.0
        for state, action in zip(path, [*path[1:], "take"], strict=True):
            known = still_possible(known, state, actual)
            q = actions(state, known, desire, belief, value)
            weight /= sum(math.exp(beta * (other - q[action])) for other in q.values())
        hypotheses.append([*desire, *belief])
        weights.append(weight)
    return np.average(hypotheses, axis=0, weights=weights)


def tendency(world, name, past, to):
    """A feature of the move to `to`, after the states in `past`, on a grid."""
    place, near = world.states.x + 1j * world.states.y, Counter(world.sources.tolist())
    moved = [t for t in range(1, len(past)) if past[t] != past[t - 1]]

    def direction(a, b):
        return (place[b] - place[a]) / max(abs(place[b] - place[a]), 1)

    def mean(kept):
        total = 0j
        for t in moved:
            total += max(1 - kept, 1 / t) * (direction(past[t - 1], past[t]) - total)
        return total

    older, last = [0j, 0j, *(direction(past[t - 1], past[t]) for t in moved)][-2:]
    way, ages = direction(past[-1], to), [k for k, x in enumerate(past[-2::-1]) if x == to]
    turn = way * np.conj(last)
    return {
        "drifting in x": way.real,
        "drifting in y": way.imag,
        "moving along x": way.real**2 - way.imag**2,
        "hugging walls": near[to] < max(near.values()),
        "entering corners": 1 - near[to] / max(near.values()),
        "staying": to == past[-1],
        "dear moves": world.matrix(world.cost)[past[-1], to] / world.cost.mean(),
        "turning back": bool(moved) and to == past[moved[-1] - 1],
        "revisiting": bool(ages),
        "revisiting soon": 0.8 ** ages[0] if ages else 0,
        "going straight": turn.real > 0.99,
        "veering": turn.imag,
        "turning alike": turn.imag * (last * np.conj(older)).imag,
        "keeping a heading": (way * np.conj(mean(0.6))).real,
        "keeping a course": (way * np.conj(mean(0.95))).real,
        "turning gently": turn.real,
    }[name]


def trip_probability(edges, reward, trip):
    """The recursive logit, step by step, from value iteration. `reward` is that of each edge."""
    z = Counter({trip[-1]: 1.0})
    for _ in range(300):
        ahead = Counter({trip[-1]: 1.0})
        for x, y in edges:
            ahead[x] += math.exp(reward[x, y]) * z[y] * (x != trip[-1])
        z = ahead
    return math.prod(math.exp(reward[x, y]) * z[y] / z[x] for x, y in pairwise(trip))


def step_probabilities(nodes, weight, goals, prior, rates, path, bend):
    """Each step's probability, given that there is one; and that of the steps and the end.

    A node is a tuple of recent states, and `weight` maps a (node, next node) to its weight. The
    last of the `prior` is for the task that may end anywhere. `bend` turns the tasks' policies
    at the t-th step into their probabilities of each next node.
    """
    switch, finish, cut = rates
    matrix = np.array([[weight.get((a, b), 0.0) for b in nodes] for a in nodes])
    policies = []
    for goal in [*goals, None]:
        ends = np.array([goal is not None and node[-1] in goal for node in nodes])
        z = np.linalg.solve(np.eye(len(nodes)) - matrix * ~ends[:, None], ends | (goal is None))
        terms = matrix * z * ~ends[:, None]
        policies.append(terms / terms.sum(axis=1, keepdims=True).clip(1e-300))
    policies, chances, mass = np.array(policies), [], None
    for t, (here, there) in enumerate(zip(path, [*path[1:], None], strict=True)):
        active = policies[:, nodes.index(here)].sum(axis=1) > 0
        draw = prior * active / (prior @ active)
        if mass is None:
            mass = draw
        elif there is None:
            break
        else:
            redrawn = (1 - cut) * switch * mass[active].sum() + (1 - finish) * mass[~active].sum()
            mass = (1 - cut) * (1 - switch) * mass * active + redrawn * draw
        ahead = active * bend(t, policies[:, nodes.index(here)])[:, nodes.index(there)]
        before, mass = mass.sum(), mass * ahead
        chances.append(mass.sum() / before)
    return chances, cut * mass[active].sum() + finish * mass[~active].sum()


def expected_visits(policy, start):
    return np.linalg.inv(np.eye(len(policy)) - policy)[start]


def partner_steps(size, policy, goal, sign, care, effort, discount):
    """On a line of cells, the probability of each next (actor, partner) from each such pair."""

    def options(actor, partner):
        for to in (partner - 1, partner, partner + 1):
            landing = actor + (to - partner) * (to == actor)
            if 0 <= to < size and 0 <= landing < size:
                after = Counter({(landing, to): 1.0} if landing == goal else {})
                for step in np.flatnonzero(policy[landing]):
                    after[landing if step == to else step, to] += policy[landing, step]
                yield effort * (to != partner) + sign * care, after

    def weighed(pair):
        for cost, after in options(*pair):
            yield math.exp(-cost - discount * sum(p * v[y] for y, p in after.items())), after

    v = dict.fromkeys(permutations(range(size), 2), 0.0)
    going = [pair for pair in v if pair[0] != goal]
    for _ in range(150):
        for pair in going:
            v[pair] = -math.log(np.mean([weight for weight, _ in weighed(pair)]))
    steps = Counter()
    for pair in going:
        total = sum(weight for weight, _ in weighed(pair))
        for weight, after in weighed(pair):
            steps.update({(pair, y): p * weight / total for y, p in after.items()})
    return steps
