import math
from collections import Counter
from itertools import pairwise

import networkx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, softmax

from glasswork import InputError, lmdp
from glasswork.lmdp.fitting import baselines, histories, optimising, posterior, tilting
from glasswork.lmdp.fitting.design import Design
from glasswork.lmdp.fitting.models import Agent, Model
from glasswork.lmdp.fitting.simulation import simulate
from glasswork.lmdp.worlds.paths import as_paths
from oracles import behaviour as oracle

ROOM = "A....\n..#..\n..S..\n....B"
QUICK = {"history": 1, "folds": 3, "bootstrap": 0, "nulls": 2}


def walks(world, count, length, seed=0):
    random, paths = np.random.default_rng(seed), []
    for _ in range(count):
        path = [int(random.integers(len(world)))]
        for _ in range(length):
            path.append(int(random.choice(world.targets[world.sources == path[-1]])))
        paths.append(path)
    return paths


def errands(share, step_cost=0.6, count=120, seed=0):
    world = lmdp.maze(ROOM, step_cost=step_cost)
    counts = {"A": round(share * count), "B": count - round(share * count)}
    return [p for g, n in counts.items() for p in lmdp.solve(world, g).sample("S", n, seed=seed)]


EVERYTHING = "goals switching features rewards lapse tendencies habits"


@pytest.fixture(params=[("goals", 0), (EVERYTHING, 2), ("tendencies habits", 1)])
def case(request, monkeypatch):
    monkeypatch.setattr(tilting, "BATCH", 30)
    terms, history = request.param
    world, random = lmdp.maze("...\n..#\n...", moves=8, stay=True), np.random.default_rng(history)
    goals, features = {"a": np.array([0]), "b": np.array([4, 7])}, {"f": random.random(8)}
    agent = Agent(Design(world, features), Model(frozenset(terms.split()), history), goals)
    paths = walks(world, 3, 7)
    return agent, random.normal(0, 0.2, agent.size), paths, agent.steps(as_paths(world, paths))


def test_the_likelihood_agrees_with_dense_solves(case):
    agent, x, paths, steps = case
    graph, world, memory, parameters = (
        agent.graph,
        agent.world,
        agent.model.history + 1,
        agent.split(x),
    )
    feature, own = agent.design.features["f"], parameters.get("rewards", np.zeros(8))
    feature = (feature - np.median(feature)) / np.ptp(feature)
    reward = (
        own - own.mean() + parameters.get("features", 0) * feature + parameters.get("offset", 0)
    )
    cost = (
        np.exp(parameters["step cost"]) * world.cost / world.cost.mean()
        if agent.goals
        else np.ones(len(world.cost))
    )
    moves = zip(graph.sources, graph.targets, graph.move, agent.habits(parameters), strict=True)
    weight = {
        (graph.walks[a], graph.walks[b]): habit * math.exp(reward[graph.state[b]] - cost[move])
        for a, b, move, habit in moves
    }
    defaults = {"switch": [-np.inf], "finish": [np.inf], "cut": [0.0], "lapse": [-np.inf]}
    *rates, lapse = (expit(parameters.get(name, default)[0]) for name, default in defaults.items())
    tilts = dict(zip(agent.design.tendencies[0], parameters.get("tendencies", ()), strict=False))
    found = agent.evaluate(x, steps)
    for path, score, stop in zip(paths, found.scores, found.stops, strict=True):
        nodes = [tuple(path[max(0, t + 1 - memory) : t + 1]) for t in range(len(path))]

        def bend(t, policies, path=path, nodes=nodes):
            bent = np.zeros_like(policies)
            for k, node in enumerate(graph.walks):
                if (nodes[t], node) in weight:
                    tilt = sum(
                        w * oracle.tendency(world, name, path[: t + 1], node[-1])
                        for name, w in tilts.items()
                    )
                    mixed = (1 - lapse) * policies[:, k] + lapse * world.passive[path[t], node[-1]]
                    bent[:, k] = mixed * math.exp(tilt)
            return bent / bent.sum(axis=1, keepdims=True).clip(1e-300)

        goals, prior = [*agent.goals.values()], softmax(parameters.get("goals", [0.0]))
        chances, whole = oracle.step_probabilities(
            graph.walks, weight, goals, prior, rates, nodes, bend
        )
        assert (score, score + stop) == pytest.approx(np.log([math.prod(chances), whole]), abs=1e-7)


def test_the_gradient_agrees_with_differences(case):
    agent, x, _, steps = case
    steps, random = steps._replace(repeats=np.array([2.0, 0.0, -1.0])), np.random.default_rng(1)
    gradient = agent.evaluate(x, steps).gradient
    for block, size in agent.sizes.items():
        step = agent.join({block: 1e-6 * random.normal(size=size)})
        up, down = (agent.evaluate(x + s, steps).log_likelihood for s in (step, -step))
        assert (up - down) / 2 == pytest.approx(gradient @ step, rel=1e-4), block


def test_simulated_paths_have_the_likelihood_s_distribution(case, monkeypatch):
    """The gradient of a true log-likelihood has a mean of 0."""
    agent, x, paths, _ = case
    monkeypatch.undo()
    like = as_paths(agent.world, paths * 1000)
    steps = agent.steps(simulate(agent, x, like, np.random.default_rng(0)))
    batches = np.arange(3000) // 100 == np.arange(30)[:, None]
    found = np.array([agent.evaluate(x, steps._replace(repeats=1.0 * b)).gradient for b in batches])
    found = found[:, posterior.fixed_effects(agent)]
    assert (np.abs(found.mean(axis=0)) <= 4 * found.std(axis=0) / 30**0.5).all()


def test_markov_baselines_agree_with_counting(monkeypatch):
    monkeypatch.setattr(baselines, "_STRENGTHS", np.array([2.0]))
    world = lmdp.maze("...\n...")
    *seen, unseen = walks(world, 4, 30)
    found = baselines.chains(as_paths(world, [*seen, unseen]), np.arange(4) < 3, 2)
    chances = [world.passive[x, y] for x, y in pairwise(unseen)]
    for order, (scores, _) in enumerate(found):
        assert scores[3] == pytest.approx(np.log(chances).sum())

        def events(path, order=order + 1):
            return [(*path[max(0, t - order) : t], path[t]) for t in range(1, len(path))]

        times = Counter(event for path in seen for event in events(path))
        visits = Counter(event[:-1] for event in times.elements())
        pairs = zip(events(unseen), chances, strict=True)
        chances = [(times[event] + 2 * p) / (visits[event[:-1]] + 2) for event, p in pairs]


def test_planted_goals_are_found_without_being_named():
    world = lmdp.maze(ROOM)
    found = lmdp.fit(world, errands(0.75), held_out=errands(0.75, seed=1), **QUICK)
    assert (found.chosen, found.baseline_wins, found.converged) == ("goals", False, True)
    assert found.ranking()[:2] == ["0,0", "4,3"]
    cost, _, first = found.estimates[:3]
    assert_allclose([cost["estimate"], first["estimate"]], [0.6, 0.75], atol=0.1)
    best = max(row["held_out"] for row in found.models if row["baseline"])
    assert found.fields()["held_out"] > best


def test_held_out_paths_decide_nothing():
    world, options = lmdp.maze(ROOM), {"goals": ["A", "B"], "terms": ["goals"], **QUICK}
    plain = lmdp.fit(world, errands(0.5), **options)
    tested = lmdp.fit(world, errands(0.5), held_out=(other := walks(world, 5, 9)), **options)
    assert (tested.chosen, tested.estimates) == (plain.chosen, plain.estimates)
    assert tested.fields()["held_out"] == pytest.approx(plain.score(other) / 45)


def test_a_feature_is_priced_and_intervals_cover_it():
    world = lmdp.maze(ROOM)
    wet = 1.0 * (world.states.y == 1)
    truth = lmdp.World(world.passive, world.matrix(0.5 + wet[world.targets]), names=world.states)
    paths = lmdp.solve(truth, "B").sample("A", 300)
    frame = pd.DataFrame({"state": list(world.states), "wet": wet, "remark": "checked"})
    options = {"goals": ["B"], "terms": ["goals", "features"], "folds": 2}
    found = lmdp.fit(world, paths, features=frame, **options)
    rows = {row["kind"]: row for row in found.estimates}
    for kind, planted in {"step cost": 0.5, "feature": -1.0, "no goal": 0.0}.items():
        assert planted - 0.6 < rows[kind]["low"] <= planted < rows[kind]["high"] < planted + 0.6


@pytest.mark.parametrize("onward", [False, True])
def test_a_winning_baseline_is_named_plainly(onward):
    world = lmdp.graph([(k, (k + 1) % 6) for k in range(6)], undirected=True)
    circling = [[(way * t) % 6 for t in range(30)] for way in (1, -1) * 10]
    paths = circling if onward else walks(world, 20, 30)
    found = lmdp.fit(world, paths, terms=["goals"], **QUICK)
    assert (found.chosen == "random walk") != onward
    assert found.baseline_wins and "! A baseline wins" in str(found)


def test_subjects_are_fitted_alone_and_stored(tmp_path):
    world, paths = lmdp.maze(ROOM), {"p": errands(0.9, count=30), "q": errands(0.1, 1.5, 30)}
    options = {
        "goals": ["A", "B"],
        "terms": ["goals", "habits"],
        "folds": 2,
        "bootstrap": 3,
        "nulls": 0,
    }
    found = lmdp.fit(world, paths, held_out={"q": paths["p"]}, **options)
    assert [each.ranking()[0] for each in found.subjects.values()] == ["A", "B"]
    assert found.subjects["p"].models[0]["held_out"] is None
    assert set(pd.DataFrame(found.columns("subjects"))["subject"]) == {"p", "q"}
    habits = pd.DataFrame(found.columns("habits"))
    assert_allclose(habits.groupby("from")["probability"].sum(), 1)
    found.save(tmp_path / "fit")
    loaded = lmdp.load(tmp_path / "fit")
    assert loaded.fields() == found.fields()
    assert loaded.subjects["q"].score(paths["p"]) == found.subjects["q"].score(paths["p"])


def test_graphs_and_frames_go_in_and_frames_come_out():
    world = lmdp.graph(networkx.grid_2d_graph(3, 3))
    frame = pd.DataFrame(lmdp.solve(world, [(2, 2)]).sample((0, 0), 30).columns())
    frame["mouse"] = frame["episode"].astype(int) % 2
    found = lmdp.fit(world, dict([*frame.groupby("mouse")]), terms=["goals"], **QUICK)
    assert (len(world), found.ranking()[0], [*found.subjects]) == (9, "(2, 2)", ["0", "1"])
    assert pd.DataFrame(found.columns()).set_index("name").loc["random walk", "baseline"]


def test_one_long_path_is_cut_into_pieces():
    world = lmdp.maze(ROOM)
    found = lmdp.fit(world, walks(world, 1, 100), terms=["rewards"], **QUICK)
    assert (found.fields()["paths"], found.fields()["steps"]) == (4, 100)
    assert "cut into 4" in str(found) and "unreliable" in str(found)


def test_a_fit_that_stops_early_says_so(monkeypatch, cli, tmp_path):
    monkeypatch.setattr(optimising, "MAX_ROUNDS", 1)
    (tmp_path / "room.txt").write_text(ROOM)
    (tmp_path / "paths.csv").write_bytes(as_paths(lmdp.maze(ROOM), errands(0.5)).csv())
    files = (tmp_path / "room.txt", tmp_path / "paths.csv")
    outcome = cli("lmdp", "fit", *files, "--terms", "goals", "--bootstrap", 0)
    assert outcome.status == 1 and '! The fit of "goals" has not converged' in outcome.out


def test_a_history_that_is_too_large_is_left_out_with_a_note(monkeypatch):
    monkeypatch.setattr(histories, "MAX_MOVES", 400)
    found = lmdp.fit(lmdp.maze(ROOM), errands(0.5), terms=["habits", "history"], bootstrap=0)
    assert "A history of 2 was not tried" in str(found)
    with pytest.raises(InputError, match="past the limit"):
        lmdp.fit(lmdp.hanoi(5), [[0, 1]])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"paths": [["S", "3,2"]]}, "needs two paths"),
        ({"paths": {"p": [["S", "A"]]}}, "subject 'p': the world does not allow"),
        ({"terms": ["gaols"]}, "did you mean 'goals'"),
        ({"terms": ["features"]}, "needs a table of features"),
        ({"features": {"f": np.ones(19)}}, "same in every state"),
        ({"features": {"f": [1, 2]}}, "each of 19 states"),
        ({"features": pd.DataFrame({"state": ["A", "0,0"], "f": 1})}, "already has a row"),
        ({"goals": [{"A": 2.0}]}, "without a reward"),
        ({"history": 7}, "past the limit"),
        ({"paths": {("p", "a"): [["S", "3,2"]], "q": [["S", "3,2"]]}}, "in every key or in none"),
        ({"bootstrap": 1}, "at least 2"),
        ({"world": lmdp.maze(ROOM, slip=0.1)}, "chance states"),
        ({"world": lmdp.maze(ROOM, step_cost=0)}, "not all 0"),
    ],
)
def test_clear_messages(options, message):
    with pytest.raises(InputError, match=message):
        lmdp.fit(**{"world": lmdp.maze(ROOM), "paths": errands(0.5, count=4)} | options)
