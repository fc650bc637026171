"""Desires from actions, and physics from actions and desires."""

import runpy
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from glasswork import InputError, lmdp
from oracles import lmdp as oracle

ROOM = "A...B\n.....\n.....\n.....\n....C"
PLANTED = np.array([0.6, 0.3, 0.1])


@pytest.fixture(scope="module")
def basis():
    return lmdp.solve_basis(lmdp.maze(ROOM), ["A", "B", "C"])


def test_the_posterior_is_a_ratio_of_desirabilities(basis):
    paths = basis["B"].sample("2,2", 3)
    desires = lmdp.infer_goals(basis, paths, prior=PLANTED)
    for path, posterior, score in zip(
        paths, desires.posteriors, desires.log_likelihoods, strict=True
    ):
        z = np.exp(-basis.cost_to_go[[basis.world.index(state) for state in path]])
        odds = PLANTED * z / z[0]
        assert_allclose(posterior, odds / odds.sum(axis=1, keepdims=True), atol=1e-13)
        assert score == pytest.approx(np.log(PLANTED[1]) + basis["B"].log_likelihood([path]))


def test_a_goal_that_seemed_hopeless_can_come_back():
    basis = lmdp.solve_basis(lmdp.maze("A.....B", step_cost=1000), ["A", "B"])
    path = [(x, 0) for x in (3, 4, 5, 4, 3, 2)]
    assert_allclose(
        lmdp.infer_goals(basis, [path]).posteriors[0][[2, 4, 5], 0], [0, 0.5, 1], atol=1e-9
    )


def test_planted_weights_are_recovered_better_from_more_paths(basis):
    def error(count):
        seen = (basis.mix(PLANTED).sample("2,2", count, seed=s, max_steps=3) for s in range(5))
        return np.mean(
            [abs(lmdp.fit_goals(basis, paths).weights - PLANTED).sum() for paths in seen]
        )

    errors = [error(count) for count in (100, 1000, 10_000)]
    assert errors[0] > errors[1] > errors[2]
    assert errors[2] < 0.05


def test_held_out_paths_tell_the_models_apart(basis):
    starts = ("1,1", "3,1", "3,3")
    plan = basis.mix(PLANTED)
    seen, unseen = ([p for s in starts for p in plan.sample(s, 300, seed=k)] for k in (1, 2))
    blend, fixed = (lmdp.fit_goals(basis, seen, model=model) for model in ("blend", "fixed"))
    assert blend.converged and fixed.converged
    assert blend.log_likelihood == pytest.approx(basis.mix(blend.weights).log_likelihood(seen))
    assert blend.score(unseen) > fixed.score(unseen) + 100
    ends = [sum(basis.world.index(p[-1]) == basis.world.index(g) for p in seen) for g in "ABC"]
    assert_allclose(fixed.weights, np.divide(ends, len(seen)), atol=1e-6)


def test_the_higher_of_two_maxima_is_found():
    world = lmdp.graph(pairwise(range(21)), undirected=True, step_cost=0.5)
    basis = lmdp.solve_basis(world, [0, 20])
    for extra in ([5, 4], [15, 16]):
        paths = [[5, 4, 3], [5, 6, 7], [15, 14, 13], [15, 16, 17]] * 5 + [extra]
        scan = [basis.mix([np.exp(t), 1]).log_likelihood(paths) for t in np.arange(-20, 20, 0.25)]
        assert lmdp.fit_goals(basis, paths).log_likelihood >= max(scan) - 1e-9


def test_changing_goals_match_a_sum_over_goal_sequences():
    world, path = lmdp.hanoi(2), [0, 1, 2, 5, 4, 3]
    basis = lmdp.solve_basis(world, [2, 4, 8], shared=False)
    policies = [oracle.policy(world, {goal: 0.0}) for goal in (2, 4, 8)]
    desires = lmdp.infer_goals(basis, [path, [1], path[:4]], prior=PLANTED, switch=0.2)
    chance, hindsight = oracle.changing_goals(policies, PLANTED, 0.2, path)
    assert desires.log_likelihoods[0] == pytest.approx(np.log(chance))
    assert_allclose(desires.hindsight[0][1:], hindsight, atol=1e-13)
    early = oracle.changing_goals(policies, PLANTED, 0.2, path[:4])[1]
    assert_allclose(desires.posteriors[0][3], early[-1], atol=1e-13)


def test_a_planted_switch_rate_is_recovered():
    world, random = lmdp.maze(ROOM), np.random.default_rng(0)
    basis = lmdp.solve_basis(world, ["A", "B", "C"], shared=False)
    policies, path, goal = np.array([basis[k].policy.toarray() for k in range(3)]), [12], 0
    for _ in range(8000):
        active = policies[:, path[-1]].any(axis=1)
        if not active[goal] or random.random() < 0.2:
            goal = random.choice(3, p=PLANTED * active / (PLANTED @ active))
        path.append(random.choice(25, p=policies[goal, path[-1]]))
    found = lmdp.fit_goals(basis, [path], model="changing")
    assert found.converged
    assert found.switch == pytest.approx(0.2, abs=0.03)
    assert_allclose(found.weights, PLANTED, atol=0.04)


def test_impossible_paths(basis):
    through = [["1,0", "0,0", "0,1"]]
    for found in (lmdp.infer_goals(basis, through), lmdp.fit_goals(basis, through)):
        assert not found.explained and found.columns("episodes")["goal"] == ["no goal"]
        assert "No task explains step 2 of episode '0', from '0,0'" in str(found)
    for switch in (0, 0.1):
        assert lmdp.infer_goals(basis, [["1,0", "0,0"]], switch=switch).score(through) == -np.inf


def test_a_goal_on_the_way_to_another_gets_the_paths_that_stop_there():
    basis = lmdp.solve_basis(lmdp.maze("S..#...\n...A..B\n...#..."), ["A", "B"], shared=False)
    whole = [*basis["A"].sample("S", 70), *basis["B"].sample("S", 30)]
    found = lmdp.fit_goals(basis, whole, model="fixed")
    assert_allclose(found.weights, [0.7, 0.3], atol=0.005)
    assert found.columns("episodes")["goal"] == ["A"] * 70 + ["B"] * 30
    cut = lmdp.infer_goals(basis, basis["B"].sample("S", 300, max_steps=4))  # Many are cut at A.
    assert np.mean([each[-1, 0] for each in cut.posteriors]) == pytest.approx(0.5, abs=0.02)


def test_no_goal_explains_random_walks(basis):
    passive = lmdp.solve(lmdp.maze(ROOM, step_cost=0), "C").sample("2,2", 30, max_steps=20)
    found = lmdp.infer_goals(lmdp.solve_basis(basis.world, ["A", "B"], shared=False), list(passive))
    assert not found.explained and found.fields()["ranking"] == []
    assert "! No goal explains these paths" in str(found)
    assert lmdp.infer_goals(basis, basis["A"].sample("2,2", 30)).explained


def test_the_mouse(data, capsys, monkeypatch):
    file = data / "labyrinth" / "rosenberg_nodes.csv"
    monkeypatch.setattr(sys, "argv", ["mouse.py", str(file)])
    runpy.run_path(str(Path(__file__).parents[2] / "examples/lmdp/mouse.py"), run_name="__main__")
    assert "node 116 ranks 1 of 65" in capsys.readouterr().out


def worlds(seed, step_cost=0.3):
    """A 2-disc Hanoi graph with uneven physics, and the same graph with even physics."""
    blank = lmdp.hanoi(2, step_cost=step_cost)
    weights = blank.matrix(np.random.default_rng(seed).uniform(0.1, 1, len(blank.cost)))
    return lmdp.World(weights / weights.sum(axis=1)[:, None], step_cost), lmdp.World(
        blank.passive, step_cost
    )


def test_with_a_faint_prior_physics_is_the_plug_in_estimate():
    (truth, blank), goal = worlds(0), {8: 0.0, 4: 1.0}
    found = lmdp.infer_physics(blank, [(goal, lmdp.solve(truth, goal).sample(0, 5000))], prior=1e-9)
    expected = oracle.plug_in_physics(found.counts.toarray(), 0.3, goal)
    interior = [0, 1, 2, 3, 5, 6, 7]
    assert found.converged
    assert_allclose(found.passive.toarray()[interior], expected[interior], atol=1e-5)
    assert found.unidentified == {"unvisited": [4, 8], "forbidden": [], "unseen": []}


def test_planted_physics_is_recovered_from_several_tasks_and_partial_paths():
    truth, blank = worlds(1)

    def shown(count, seed=0):
        plans = {(s, g): lmdp.solve(truth, g) for s, g in ((0, 8), (8, 4), (4, 0))}
        return [
            (g, plan.sample(s, count, seed=seed + s, max_steps=6)) for (s, g), plan in plans.items()
        ]

    fits = [lmdp.infer_physics(blank, shown(count)) for count in (30, 1000, 30_000)]
    errors = [abs(found.passive - truth.passive).max() for found in fits]
    assert errors[0] > 2 * errors[1] > 4 * errors[2]
    assert errors[2] < 0.02
    assert fits[2].score(shown(1000, 50)) > fits[0].score(shown(1000, 50))


def test_few_paths_at_a_high_cost_still_give_an_answer():
    blank = worlds(0, step_cost=5)[1]
    found = lmdp.infer_physics(blank, [(8, [[0, 1, 0, 1, 2, 5, 2, 1, 7, 8]])])
    assert found.converged and found.passive.data.min() > 0


def test_physics_says_what_it_could_not_identify():
    edges = [("s", "g"), ("s", "a"), ("s", "b"), ("s", "pit"), ("a", "g"), ("b", "g"), ("b", "a")]
    world = lmdp.graph(edges)
    found = lmdp.infer_physics(world, [("g", [["s", "g"], ["s", "a", "g"]])])
    expected = {"unvisited": ["b"], "forbidden": [("s", "pit")], "unseen": [("s", "b")]}
    assert found.unidentified == expected
    assert found.passive[0, world.index("pit")] == pytest.approx(0.25)
    assert "temperature" in found.summary().notes[-1]
    with pytest.raises(InputError, match="step 1 of episode '0', from 's' to 'pit'"):
        lmdp.infer_physics(world, [("g", [["s", "pit"]])])
