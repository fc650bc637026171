import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise

import attrs
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from glasswork import GlassworkError, InputError, lmdp
from glasswork.lmdp.numerics import elimination, ordering, sweeps, wide
from oracles import lmdp as oracle


def chain(size, forward, step_cost):
    """A corridor that drifts, with reflecting ends."""
    passive = sparse.diags_array(
        [1 - forward, forward], offsets=[-1, 1], shape=(size, size)
    ).tolil()
    passive[0, 1] = passive[-1, -2] = 1
    return lmdp.World(passive, step_cost)


@pytest.mark.parametrize("scale", [0, 1e-9, 1, 300, 1e6])
@pytest.mark.parametrize("free", [0, 0.3])
def test_a_series_of_goals_matches_a_high_precision_solve(scale, free):
    for seed in range(6):
        world, random = (
            oracle.random_world(seed, scale=scale, free=free),
            np.random.default_rng(seed),
        )
        for count in (1, 3, 1, 5, 2):
            states = random.choice(len(world), count, replace=False).tolist()
            rewards = dict(
                zip(states, random.uniform(-5000, 5000, count) * (seed % 2), strict=True)
            )
            plan = lmdp.solve(world, rewards)
            assert_allclose(plan.cost_to_go, oracle.cost_to_go(world, rewards), 1e-13, 1e-13)
            assert plan.residual < 1e-11


@pytest.mark.parametrize("seed", range(12))
def test_the_policy_and_the_most_probable_path(seed):
    world, rewards = oracle.random_world(seed, scale=2), {0: 0.0, 1: -1.5, 2: -np.inf}
    plan, u = lmdp.solve(world, rewards), oracle.policy(world, rewards)
    assert_allclose(plan.policy.toarray(), u, atol=1e-13)
    for start in np.flatnonzero(np.isfinite(plan.cost_to_go)):
        chance = np.prod([u[step] for step in pairwise(plan.path(start))])
        assert chance == pytest.approx(oracle.best_path_chance(u, start, {0, 1}))
        route = plan.search(start)
        assert route.reached
        assert np.prod([u[step] for step in pairwise(route.path)]) == pytest.approx(chance)


def test_monte_carlo_agrees():
    world, rewards = chain(6, 0.6, 0.2), {0: 1.0, 5: -0.5}
    plan = lmdp.solve(world, rewards)
    walks = lmdp.solve(chain(6, 0.6, 0.0), [0, 5]).sample(2, 20_000, seed=1)
    returns = np.array([np.exp(rewards[path[-1]] - 0.2 * (len(path) - 1)) for path in walks])
    assert abs(returns.mean() - np.exp(-plan.cost_to_go[2])) < 4 * returns.std() / 20_000**0.5
    counts = np.bincount(plan.sample(2, 20_000, seed=2).moves, minlength=10)
    seen = world.matrix(counts).toarray()[1:5]
    assert_allclose(seen / seen.sum(axis=1, keepdims=True), plan.policy.toarray()[1:5], atol=0.02)


def test_samples_are_seeded_and_can_be_cut_short():
    plan = lmdp.solve(lmdp.hanoi(3), "333")
    assert list(plan.sample("111", 5, seed=3)) == list(plan.sample("111", 5, seed=3))
    assert list(plan.sample("111", 5, seed=3)) != list(plan.sample("111", 5, seed=4))
    assert {len(path) for path in plan.sample("111", 3000, max_steps=4)} == {5}
    assert {(p[0], p[-1]) for p in plan.sample("111", 3000)} == {("111", "333")}
    assert list(plan.sample("333", 2)) == [["333"], ["333"]]


def test_a_free_walk_against_the_drift_still_arrives():
    assert_allclose(lmdp.solve(chain(3000, 0.1, 0.0), {2999: 2.0}).cost_to_go, -2, atol=1e-11)


def test_far_apart_rewards_on_a_long_chain():
    plan = lmdp.solve(chain(5000, 0.9, 1.0), {0: 6000.0, 4999: 0.0})
    assert plan.residual < 1e-12
    assert (plan.path(1000)[-1], plan.path(4000)[-1]) == (0, 4999)


@pytest.mark.parametrize("cost", [1e3, 1e9, 1e14])
def test_the_policy_keeps_its_digits_at_any_cost(cost):
    edges = [("s", "a", 1), ("s", "b", 2), ("a", "g"), ("b", "g")]
    policy = lmdp.solve(lmdp.graph(edges, step_cost=cost), "g").policy
    assert_allclose(policy.toarray()[0], [0, 1 / 3, 2 / 3, 0], atol=1e-14)


def test_the_residual_notices_a_wrong_answer():
    plan = lmdp.solve(lmdp.hanoi(3), "333")
    assert attrs.evolve(plan, world=lmdp.hanoi(3, step_cost=1.001)).residual > 1e-4


@pytest.mark.parametrize("discs", [1, 2, 5, 8])
def test_hanoi_takes_the_fewest_moves(discs):
    plan = lmdp.solve(lmdp.hanoi(discs, step_cost=1e6), "all on peg 3")
    assert plan.path_length("1" * discs) == 2**discs - 1


@pytest.mark.parametrize("cost", [0.01, 1, 100])
def test_large_worlds_are_exact(cost, data):
    maze = lmdp.read_world(data / "maps" / "maze512-1-0.map", step_cost=cost)
    for world in (maze, lmdp.hanoi(10, step_cost=cost)):
        plan = lmdp.solve(world, len(world) - 1)
        assert np.isfinite(plan.cost_to_go).all()
        assert plan.residual < 1e-12


@pytest.mark.parametrize(("name", "every"), [("arena", 1), ("lak110d", 1), ("8room_000", 900)])
def test_published_path_lengths(name, every, data):
    world = lmdp.read_world(data / "maps" / f"{name}.map", step_cost=1e6)
    for line in (data / "maps" / f"{name}.map.scen").read_text().splitlines()[1::every]:
        *_, x0, y0, x1, y1, length = line.split()
        found = lmdp.solve(world, f"{x1},{y1}").path_length(f"{x0},{y0}")
        assert found == pytest.approx(float(length), rel=1e-5)


def test_negative_costs_are_fine_until_a_cycle_pays():
    edges = [
        (0, 1, 1, -900),
        (1, 2, 1, -0.5),
        (2, 1, 1, 0),
        (2, 3, 1, 1),
        (1, 4, 0.01, 0),
        (4, 4, 1, -5),
    ]
    world = lmdp.graph(edges)
    assert_allclose(
        lmdp.solve(world, 3).cost_to_go, oracle.cost_to_go(world, {3: 0.0}), atol=1e-12, rtol=0
    )
    greedy = lmdp.graph(edges, step_cost=2)
    with pytest.raises(InputError, match=r"no finite solution.*state '[12]'"):
        lmdp.solve(greedy, 3)
    assert_allclose(lmdp.solve(greedy, 2).cost_to_go, oracle.cost_to_go(greedy, {2: 0.0}), 1e-13)


def test_later_goals_reuse_the_factors(monkeypatch):
    world, redone = lmdp.hanoi(6), []
    lmdp.solve(world, 0)
    eliminate = elimination._eliminate
    monkeypatch.setattr(
        elimination, "_eliminate", lambda *a: redone.append(a[4].sum()) or eliminate(*a)
    )
    lmdp.solve(world, 17)
    assert not redone
    lmdp.solve(world, [17, 400])
    assert 0 < sum(redone) < len(world) / 5


def test_a_world_can_be_shared_by_threads_and_pickled():
    world, goals = lmdp.hanoi(6), [[k, 700 - k][: 1 + k % 2] for k in range(12)]
    with ThreadPoolExecutor(3) as pool:
        plans = list(pool.map(lambda goal: lmdp.solve(world, goal), goals))
    assert max(plan.residual for plan in plans) < 1e-12
    assert lmdp.solve(pickle.loads(pickle.dumps(world)), 3).residual < 1e-12


def test_hubs_and_lone_states():
    star = lmdp.graph([(0, leaf) for leaf in range(1, 5000)], undirected=True)
    assert lmdp.solve(star, 7).residual < 1e-12
    assert lmdp.solve(lmdp.World(np.full((80, 80), 1 / 80)), 7).residual < 1e-12
    assert lmdp.solve(lmdp.maze(".#."), "0,0").cost_to_go.tolist() == [0, np.inf]


@pytest.mark.parametrize("scale", [0.1, 1, 1e6])
def test_sweeps_match_a_high_precision_solve(scale):
    for seed in range(6):
        world, rewards = oracle.random_world(seed, scale=scale), {0: 0.0, 1: 3000.0, 2: -np.inf}
        z = sweeps.iterate(world.passive, world.cost, np.arange(3), np.array([*rewards.values()]))
        assert_allclose(wide.to_cost(z), oracle.cost_to_go(world, rewards), 1e-12, 1e-12)


def test_a_large_random_world_needs_no_factors(monkeypatch):
    monkeypatch.delattr("glasswork.lmdp.worlds.world.analyse")
    size = 30_000
    targets = np.random.default_rng(0).integers(size, size=3 * size)
    passive = sparse.coo_array((np.full(3 * size, 1 / 3), (np.arange(3 * size) // 3, targets)))
    passive.resize(size, size)
    plan = lmdp.solve(lmdp.World(passive), {targets[0]: 0.0, targets[1]: -4000.0})
    assert np.isfinite(plan.cost_to_go).all() and plan.residual < 1e-13


def test_a_world_with_too_much_fill_is_solved_without_factors(monkeypatch):
    monkeypatch.setattr(ordering, "MAX_FILL", 10)
    world = lmdp.hanoi(3)
    assert_allclose(lmdp.solve(world, {0: 0.0}).cost_to_go, oracle.cost_to_go(world, {0: 0.0}))


@pytest.mark.parametrize("cost", [0.0, -0.01])
def test_too_much_fill_is_refused_where_sweeps_cannot_converge(monkeypatch, cost):
    monkeypatch.setattr(ordering, "MAX_FILL", 10)
    with pytest.raises(InputError, match=r"too densely connected.*higher step costs"):
        lmdp.solve(lmdp.hanoi(3, step_cost=cost), 0)


@pytest.mark.parametrize(
    ("goal", "start", "message"),
    [
        ("9,9", None, "no state '9,9'; write a cell as X,Y"),
        ("1,0", None, "blocked"),
        ("0,0", "2,0", "no goal can be reached from '2,0'"),
        ({}, None, "at least one goal"),
        ({"0,0": np.nan}, None, "reward for '0,0' is nan"),
        ({"0,0": np.inf}, None, "reward for '0,0' is inf"),
        ({"0,0": 1, (0, 0): 2}, None, "'0,0' is given two rewards"),
        (-1, None, "no state '-1'"),
    ],
)
def test_bad_goals(goal, start, message):
    with pytest.raises(InputError, match=message):
        lmdp.solve(lmdp.maze(".#.."), goal, start=start)


def test_value_iteration_is_the_limit_of_high_costs():
    world = oracle.random_world(3, size=40, scale=1e9, free=0)
    values = lmdp.value_iteration(lmdp.MDP.from_world(world, {0: -1e9, 1: 0}))
    assert_allclose(lmdp.solve(world, {0: -1e9, 1: 0}).cost_to_go, values.cost_to_go, 1e-6)


def test_value_iteration_with_chance():
    safe = [[0.75, 0.25, 0], [0, 1, 0], [0, 0, 1]]
    risky = [[0, 0.9, 0.1], [0, 1, 0], [0, 0, 1]]
    mdp = lmdp.MDP.from_actions([safe, risky], 1.0, goal=1)
    values = lmdp.value_iteration(mdp)
    assert_allclose(values.cost_to_go, [4, 0, np.inf], atol=1e-7)
    assert values.actions.tolist() == [0, -1, -1]
    assert_allclose(lmdp.value_iteration(mdp, discount=0.5).cost_to_go, [1.1, 0, 2], atol=1e-7)
    with pytest.raises(GlassworkError, match="not settled after 3"):
        lmdp.value_iteration(mdp, max_sweeps=3)


def test_value_iteration_does_not_circle_where_moves_are_free():
    free = lmdp.MDP.from_world(lmdp.maze("S..G", step_cost=0), "G")
    assert lmdp.value_iteration(free).actions.tolist() == [1, 2, 3, -1]
    loop = lmdp.MDP.from_world(lmdp.graph([("a", "a", 1, 0), ("a", "g", 1, 5)]), "g")
    with pytest.raises(InputError, match="circle for ever"):
        lmdp.value_iteration(loop)
    assert lmdp.value_iteration(loop, discount=0.9).cost_to_go.tolist() == [0, 0]


@pytest.mark.parametrize("seed", [-1, 1.5])
def test_every_seed_is_checked(seed):
    world, paths = lmdp.maze("A.S.B"), [["S", "3,0", "B"]] * 10
    fit = lmdp.fit(world, paths, terms=["goals"], history=0, bootstrap=0, nulls=0)
    for call in (
        partial(lmdp.solve(world, "A").sample, "S"),
        partial(lmdp.learn, world, ["A"]),
        partial(lmdp.discover_subtasks, world, 2),
        partial(lmdp.discover_subtasks(world, 2).learn, "A", steps=10),
        partial(lmdp.fit, world, paths),
        partial(lmdp.recover, fit),
    ):
        with pytest.raises(InputError, match="the seed"):
            call(seed=seed)


def test_a_goal_past_the_last_is_refused():
    world = lmdp.maze("A.S.B")
    assert len(list(lmdp.solve_basis(world, ["A", "B"]))) == 2
    with pytest.raises(InputError, match="unknown task"):
        lmdp.reason(world, ["A", "B"], start="S").actor(2)
