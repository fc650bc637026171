"""Chance states, discounts, slippery grids and Gymnasium's toy-text environments."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy import sparse

from glasswork import GlassworkError, InputError, lmdp
from glasswork.lmdp.numerics import krylov, newton
from oracles import behaviour as oracle

COIN = "from,to,chance\nstart,safe,\nstart,coin,\ncoin,heads,yes\ncoin,tails,yes\n"
PRIZES = {"safe": 2.0, "heads": 10.0, "tails": -100.0}


def gamble(**options):
    edges = [("start", "safe"), ("start", "coin"), ("coin", "heads"), ("coin", "tails")]
    world = lmdp.graph(edges)
    return lmdp.World(world.passive, 0.0, names=list(world.states), **options)


def test_the_safe_prize_beats_the_coin_only_if_the_coin_is_chance():
    assert lmdp.solve(gamble(), PRIZES).path("start")[-1] == "heads"
    plan = lmdp.solve(gamble(chance=["coin"]), PRIZES)
    assert plan.path("start") == ["start", "safe"]
    assert plan.cost_from("coin") == approx(45)
    assert plan.policy[[plan.world.index("coin")]].data == approx([0.5, 0.5])
    assert plan.end_probability("start", "heads") == approx(np.exp(-47) / 2, rel=1e-9, abs=0)


@pytest.mark.parametrize("discount", [1.0, 0.9])
@pytest.mark.parametrize("scale", [0.0, 1.0, 300.0])
def test_small_worlds_agree_with_value_iteration(scale, discount):
    rewards, finite = {0: 3.0, 1: -2.0, 2: -np.inf}, 0
    for seed in range(25):
        world = oracle.random_chance_world(seed, scale=scale, discount=discount)
        plan = lmdp.solve(world, rewards)
        assert_allclose(plan.cost_to_go, oracle.cost_to_go(world, rewards), 1e-9, 1e-9)
        assert plan.residual < 1e-10
        moving = np.isfinite(plan.cost_to_go[3:])
        assert_allclose(plan.policy.sum(axis=1)[3:], moving)
        finite += moving.sum()
    assert finite > 40


@pytest.mark.parametrize(("slip", "cost"), [(0.2, 1.0), (2 / 3, 100.0), (0.5, 0.0)])
def test_iterative_and_direct_steps_agree(slip, cost, monkeypatch):
    world = lmdp.maze(("." * 30 + "\n") * 30, slip=slip, step_cost=cost)
    goal = {"29,29": 5.0, "7,3": -40.0, "12,12": -np.inf}
    iterative = lmdp.solve(world, goal)
    monkeypatch.setattr(newton, "_INEXACT_ROUNDS", 1)  # They are given up, and closer ones follow.
    assert_allclose(iterative.cost_to_go, lmdp.solve(world, goal).cost_to_go, 1e-9, 1e-9)
    monkeypatch.setattr(newton, "_DIRECT_UP_TO", 1000)
    assert_allclose(iterative.cost_to_go, lmdp.solve(world, goal).cost_to_go, 1e-9, 1e-9)
    assert iterative.residual < 1e-10


@pytest.mark.parametrize("seed", range(3))
def test_bicgstab_agrees_with_a_dense_solve(seed):
    random = np.random.default_rng(seed)
    policy = random.random((60, 60)) * (random.random((60, 60)) < 0.2)
    policy *= 0.99 / policy.sum(axis=1, keepdims=True)
    parts = (sparse.csr_array(part) for part in (np.tril(policy, -1), np.triu(policy, 1)))
    triangles = [(p.indptr.astype(np.uint32), p.indices.astype(np.uint32), p.data) for p in parts]
    system, given = krylov.System(1 - policy.diagonal(), *triangles), random.normal(size=60)
    expected = np.linalg.solve(np.eye(60) - policy, given)
    assert_allclose(krylov.iterate(system, given, 1e-12), expected, atol=1e-8)


def test_high_costs_give_the_ordinary_mdp():
    world = lmdp.maze("S..#\n.#..\n...G", slip=0.3, step_cost=1e7)
    hard = lmdp.value_iteration(lmdp.MDP.from_world(world, "G"), tolerance=1e-4)
    assert_allclose(lmdp.solve(world, "G").cost_to_go, hard.cost_to_go, rtol=1e-6)
    mdp = lmdp.MDP.from_actions([[[0.9, 0.1], [0, 1]], [[0.2, 0.8], [0, 1]]], [1e6, 9e6], 1)
    soft = lmdp.solve(mdp.world(discount=0.9), mdp.goal).cost_to_go[:2]
    assert_allclose(soft, lmdp.value_iteration(mdp, discount=0.9).cost_to_go, rtol=1e-6)


def test_paths_on_a_slippery_grid_list_cells_and_can_be_explained():
    world = lmdp.maze("A.S.B\n.....", slip=0.4, stay=True)
    plan = lmdp.solve(world, "B")
    assert plan.path("S") == ["2,0", "3,0", "4,0"]
    both = (plan.policy @ plan.policy)[world.index("S"), world.index("2,1")]
    assert plan.log_likelihood([["S", "2,1"]]) == approx(np.log(both))
    assert plan.policy[world.index("S"), world.index("2,0:right")] > 0.5
    basis = lmdp.solve_basis(world, ["A", "B"])
    assert lmdp.infer_goals(basis, list(basis["B"].sample("S", 5))).ranking()[0] == "B"


def test_a_discount_needs_no_goal():
    plan = lmdp.solve(lmdp.maze("S..", stay=True, discount=0.9), {}, start="S")
    assert plan.cost_to_go == approx([10, 10, 10])
    assert "path" not in plan.fields()


def test_chance_worlds_are_stored(tmp_path):
    plan = lmdp.solve(lmdp.maze("S.H\n..G", slip=0.2, discount=0.9), {"G": 5, "H": -5}, start="S")
    plan.save(tmp_path / "run")
    loaded = lmdp.load(tmp_path / "run")
    assert loaded.fields() == plan.fields()
    assert loaded.columns("policy") == plan.columns("policy")


@pytest.mark.parametrize("options", [{"chance": ["coin"]}, {"discount": 0.5}])
def test_what_needs_linearity_says_why(options):
    world, paths = gamble(**options), [["start", "safe"]]
    basis = lmdp.solve_basis(world, [PRIZES])
    for attempt in (
        lambda: basis.blend("safe"),
        lambda: basis.mix([1]),
        lambda: basis[0].search("start"),
        lambda: lmdp.learn(world, ["safe"]),
        lambda: lmdp.fit_goals(basis, paths),
        lambda: lmdp.infer_physics(world, [(PRIZES, paths)]),
    ):
        with pytest.raises(InputError, match=r"linear.*(such as 'coin'|discount of 0.5)"):
            attempt()


def test_clear_messages(monkeypatch):
    with pytest.raises(InputError, match="for certain from 'coin'"):
        lmdp.solve(gamble(chance=["coin"]), "heads", start="coin")
    with pytest.raises(InputError, match="no finite solution"):
        lmdp.solve(lmdp.maze("S...G", slip=0.1, step_cost=-2), "G")
    with pytest.raises(InputError, match="discount"):
        gamble(discount=0)
    with pytest.raises(InputError, match="did you mean 'coin'"):
        gamble(chance=["Coin"])
    with pytest.raises(InputError, match="states and actions"):
        lmdp.maze(("." * 1020 + "\n") * 1020, slip=0.1)
    monkeypatch.setattr(newton, "MAX_ROUNDS", 1)
    with pytest.raises(GlassworkError, match="had not converged"):
        lmdp.solve(lmdp.maze("S...G", slip=0.1), "G")


@pytest.mark.parametrize("chance", [[], [0]])
def test_a_paying_cycle_matters_only_where_it_can_be_reached(chance):
    edges = [("a", "b", 1, 2), ("b", "c", 1, 3), ("c", "d", 1, 2), ("d", "a", 1, 1), ("x", "y")]
    far = lmdp.graph([*edges, ("y", "y", 1, -1), ("y", "z"), ("z", "x"), ("z", "a")])
    world = lmdp.World(far.passive, far.matrix(far.cost), names=list(far.states), chance=chance)
    plan = lmdp.solve(world, "d", start="b")
    assert plan.cost_to_go == approx([7, 5, 2, 0, -np.inf, -np.inf, -np.inf])
    assert (plan.fields()["unbounded"], plan.fields()["terminals"]) == (3, 1)
    assert plan.residual < 1e-12
    for start in ("x", None):
        with pytest.raises(InputError, match="no finite solution"):
            lmdp.solve(world, "d", start=start)


def test_frozen_lake_is_crossed_as_often_as_possible(cli):
    gymnasium = pytest.importorskip("gymnasium")
    from glasswork.lmdp.gym import read_env

    env = gymnasium.make("FrozenLake-v1").unwrapped
    world, goal = read_env(env)
    plan = lmdp.solve(world, goal | {15: 1e5})
    assert plan.end_probability(0, 15) == approx(14 / 17, abs=0.005)
    policy, random, crossed = plan.policy.toarray(), np.random.default_rng(0), 0
    actions = [[world.index(f"{x}:{a}") for a in range(4)] for x in range(16)]
    for seed in range(300):
        (state, _), ended = env.reset(seed=seed), False
        while not ended:
            state, reward, ended, *_ = env.step(random.choice(4, p=policy[state, actions[state]]))
        crossed += reward
    assert crossed / 300 == approx(14 / 17, abs=0.07)
    found = cli("lmdp", "solve", "gym:FrozenLake-v1", "--goal", "15=1e5", "--start", 0, "--json")
    assert found.json["end_probabilities"]["15"] == approx(plan.end_probability(0, 15))


def test_other_toy_text_environments():
    pytest.importorskip("gymnasium")
    from glasswork.lmdp.gym import read_env

    cliff = lmdp.solve(*read_env("CliffWalking-v1", reward_scale=1e6))
    assert cliff.cost_from(36) / 1e6 == approx(13, abs=1e-3)
    from gymnasium.envs.toy_text.taxi import TaxiEnv

    taxi = TaxiEnv()  # From red to green: a pickup, 8 moves, and a drop-off that pays 20.
    plan = lmdp.solve(*read_env(taxi, reward_scale=1e6))
    assert plan.cost_from(taxi.encode(0, 0, 0, 1)) / 1e6 == approx(9 - 20, abs=1e-3)
    with pytest.raises(InputError, match="does not list its transitions"):
        read_env("CartPole-v1")


def test_the_chance_column(tmp_path, cli):
    (tmp_path / "coin.csv").write_text(COIN)
    goals = [word for pair in PRIZES.items() for word in ("--goal", "{}={}".format(*pair))]
    found = cli("lmdp", "solve", tmp_path / "coin.csv", *goals, "--start", "start", "--json").json
    assert found["path"] == ["start", "safe"]
    for text, message in (
        (COIN.replace("tails,yes", "tails,no"), "row 5.*'coin' is a chance state in"),
        (COIN.replace("yes", "0.5"), "name it probability"),
    ):
        (tmp_path / "coin.csv").write_text(text)
        with pytest.raises(InputError, match=message):
            lmdp.read_world(tmp_path / "coin.csv")


def test_parallel_edges_out_of_a_chance_state_average_their_costs():
    world = lmdp.graph([("c", "g", 1, 0), ("c", "g", 3, 100)], chance=["c"])
    assert lmdp.solve(world, "g").cost_from("c") == approx(75)
