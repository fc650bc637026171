"""Composition, z-learning and search."""

from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose

from glasswork import InputError, lmdp
from oracles import lmdp as oracle

CORNERS = ["111", "222", "333"]


@pytest.mark.parametrize("seed", range(8))
def test_a_blend_equals_a_fresh_solve(seed):
    world, random = oracle.random_world(seed, 30, scale=100), np.random.default_rng(seed)
    basis = lmdp.solve_basis(world, range(4))
    rewards = dict(enumerate([*random.uniform(-5000, 5000, 3), -np.inf]))
    blend, fresh = basis.blend(rewards), lmdp.solve(world, rewards)
    assert blend.fit_error < 1e-12
    assert_allclose(blend.cost_to_go, fresh.cost_to_go, rtol=0, atol=1e-10)
    assert abs(blend.policy - fresh.policy).max() < 1e-10


@pytest.mark.parametrize("step_cost", [0.1, 50])
def test_the_span_includes_differences_of_tasks(step_cost):
    world = lmdp.maze("A.......B", step_cost=step_cost)
    blend = lmdp.solve_basis(world, {"both": "A or B", "right": "B"}).blend({"A": 1.0})
    assert_allclose(blend.weights, [np.e, -np.e])
    assert_allclose(blend.cost_to_go, lmdp.solve(world, {"A": 1, "B": -np.inf}).cost_to_go, 1e-11)


def test_outside_the_span_the_miss_is_reported():
    basis = lmdp.solve_basis(lmdp.maze("A...B"), ["A or B"])
    blend = basis.blend({"A": 0.0, "B": np.log(2)})
    assert (blend.weights[0], blend.fit_error) == pytest.approx((1.2, 0.4))
    assert blend.residual < 1e-14
    with pytest.raises(InputError, match="'2,0' ends no task"):
        basis.blend("2,0")


def test_mixing_adds_desirabilities():
    basis = lmdp.solve_basis(lmdp.hanoi(3), CORNERS)
    expected = np.exp(-basis.cost_to_go) @ [2, 0, 3]
    assert_allclose(np.exp(-basis.mix({"111": 2, "333": 3}).cost_to_go), expected)
    with pytest.raises(InputError, match="not negative"):
        basis.mix([1, -1, 1])
    with pytest.raises(InputError, match="shared=True"):
        lmdp.solve_basis(lmdp.hanoi(3), CORNERS, shared=False).mix([1, 1, 1])


@pytest.mark.parametrize("rate", [0.3, 1.0])
def test_the_compiled_update_is_the_textbook_one(rate):
    world = lmdp.hanoi(2)
    tasks = [{0: 1.0, 8: -2.0}, {4: 0.0}]
    behaviour = world.matrix(np.random.default_rng(0).uniform(0.2, 1, len(world.cost))).toarray()
    behaviour /= behaviour.sum(axis=1, keepdims=True)
    paths = lmdp.solve(lmdp.hanoi(2, step_cost=0), 3).sample(0, 60)
    steps = [(world.index(x), world.index(y)) for path in paths for x, y in pairwise(path)]
    options = {"paths": paths, "steps": 2 * len(steps), "behaviour": behaviour, "rate": rate}
    learned = lmdp.learn(world, tasks, shared=False, **options)
    for k, task in enumerate(tasks):
        z = oracle.z_learning(world, task, 2 * steps, rate, behaviour)
        assert_allclose(np.exp(-learned.cost_to_go[:, k]), z, 1e-11)


def test_the_error_falls_towards_zero():
    errors = [lmdp.learn(lmdp.hanoi(3), CORNERS, steps=10**n).errors().max() for n in (4, 5, 6)]
    assert errors[0] > 2 * errors[1] > 4 * errors[2]
    assert errors[2] < 0.1


def test_learning_does_not_underflow_and_copes_with_dead_ends():
    assert lmdp.learn(lmdp.hanoi(3, step_cost=1e4), CORNERS).errors().max() < 0.15
    assert lmdp.learn(oracle.random_world(5), [0, 1], shared=False).errors().max() < 0.05


def test_off_policy_learning_corrects_for_the_behaviour():
    world = lmdp.hanoi(2)
    keen = lmdp.solve(lmdp.hanoi(2, step_cost=0.2), "33")
    assert lmdp.learn(world, ["33"], behaviour=keen.policy).errors() < 0.03
    paths = keen.sample("11", 500)
    assert lmdp.learn(world, ["33"], paths=paths).errors() < 0.03
    assert lmdp.learn(world, ["33"], paths=paths, behaviour="passive").errors() > 0.3


def test_one_hot_features_learn_the_table():
    learned = lmdp.learn(lmdp.hanoi(2), ["33", "11"], features=np.eye(9), rate=0.002, shared=False)
    assert learned.errors().max() < 0.2


def test_two_features_generalise_to_states_never_seen():
    edges = [(x, x + 1) for x in range(40)] + [(x, x) for x in range(40)]
    world = lmdp.graph(edges)
    features = np.array([[40.0 - x, 0.1] for x in range(41)])
    paths = lmdp.solve(world, 40).sample(30, 500)
    learned = lmdp.learn(world, [40], paths=paths, features=features, steps=300_000)
    assert learned.visits[:30].sum() == 0
    assert learned[0].cost_from(0) == pytest.approx(lmdp.solve(world, 40).cost_from(0), rel=0.02)


def test_a_learned_z_guides_a_bounded_search():
    world = lmdp.hanoi(4, step_cost=3)
    taught, raw = (lmdp.learn(world, ["3333"], steps=steps)[0] for steps in (100_000, 1))
    route = taught.search("1111", budget=25)
    assert route.reached and len(route.path) == 16
    blind = raw.search("1111", budget=25)
    assert not blind.reached and blind.expanded == 25
    assert len(raw.search("1111").path) == 16


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"steps": 0}, "whole number"),
        ({"rate": 2}, "rate must be"),
        ({"behaviour": np.eye(3)[[1, 2, 0]]}, "never makes the move from '1' to '3'"),
        ({"behaviour": np.eye(3)}, "the world does not"),
        ({"features": np.zeros((3, 2))}, "features of the state '1'"),
        ({"paths": [["1", "1"]]}, "does not allow step 1 of episode '0'"),
        ({"paths": ["1", "2"]}, "list of lists"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        lmdp.learn(lmdp.hanoi(1), ["3"], **options)
