"""The recursive logit."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from glasswork import InputError, lmdp
from glasswork.lmdp.routes import levels
from oracles import behaviour as oracle

GRID = lmdp.maze("....\n....\n....")
RANDOM = np.random.default_rng(0)
EDGES = pd.DataFrame({"from": GRID.sources, "to": GRID.targets}).astype(str)
EDGES["time"], EDGES["view"] = RANDOM.uniform(1, 2, len(EDGES)), RANDOM.random(len(EDGES))
PAIRS, FEATURES = [*zip(EDGES["from"], EDGES["to"], strict=True)], ["time", "view"]


def rewards(beta):
    return dict(zip(PAIRS, EDGES[FEATURES].to_numpy() @ beta, strict=True))


def trips(count, beta=(-1.5, 0.6)):
    cost = np.log(GRID.passive.data) - [*rewards(beta).values()]
    world = lmdp.World(GRID.passive, GRID.matrix(cost))
    paths = [
        lmdp.solve(world, end).sample(start, count) for start, end in ((0, 11), (3, 4), (9, 6))
    ]
    return [[*map(str, path)] for each in paths for path in each]


def test_it_is_the_maximum_of_the_literal_likelihood():
    seen = trips(4)
    found = lmdp.fit_routes(EDGES, seen, FEATURES, held_out=seen[:3])

    def literal(beta, paths=seen):
        return sum(np.log(oracle.trip_probability(PAIRS, rewards(beta), trip)) for trip in paths)

    beta, steps = (
        np.array([*found.coefficients.values()]),
        1e-3 * np.array([[1, 0], [0, 1], [1, 1]]),
    )
    top = literal(beta)
    assert found.log_likelihood == pytest.approx(top)
    assert found.fields()["held_out_log_likelihood"] == pytest.approx(literal(beta, seen[:3]))
    up, down = (np.array([literal(beta + sign * step) for step in steps]) for sign in (1, -1))
    assert_allclose((up - down) / 2e-3, 0, atol=0.05)
    a, b, both = (2 * top - up - down) / 1e-6
    covariance = np.linalg.inv([[a, (both - a - b) / 2], [(both - a - b) / 2, b]])
    assert_allclose([*found.fields()["standard_errors"].values()], np.diag(covariance) ** 0.5, 1e-2)


@pytest.mark.parametrize("columns", [3, 70])
@pytest.mark.parametrize("seed", range(4))
def test_substituting_by_levels_is_multiplying_by_the_inverse(seed, columns):
    random = np.random.default_rng(seed)
    moves = random.random((60, 60)) * (random.random((60, 60)) < 0.02 * (1 + seed))
    turns, starts = levels.arrange(sparse.csr_array(moves))
    moves = moves[np.ix_(*[np.argsort(turns)] * 2)] / abs(np.linalg.eigvals(moves)).max()
    assert levels.Factors(sparse.csc_array(1.01 * moves), starts).diverges >= 0
    factors, x = levels.Factors(sparse.csc_array(0.9 * moves), starts), random.random((60, columns))
    inverse = np.linalg.inv(np.eye(60) - 0.9 * moves)
    assert factors.diverges == -1
    assert_allclose(factors.times(x.copy()), inverse @ x)
    assert_allclose(factors.times(x.copy(), transposed=True), inverse.T @ x)


def test_planted_rewards_and_their_flows_are_recovered():
    found = lmdp.fit_routes(EDGES, trips(500), FEATURES)
    for row, planted in zip(found.estimates, (-1.5, 0.6), strict=True):
        assert planted - 0.3 < row["low"] < planted < row["high"] < planted + 0.3
    facts, table = found.fields(), found.columns("flows")
    assert facts["random_walk"] < facts["cross_validated"] < found.log_likelihood / facts["steps"]
    used = Counter(
        step for path in lmdp.solve(found.world, "6").sample("9", 4000) for step in pairwise(path)
    )
    sampled = [used[pair] / 4000 for pair in zip(table["from"], table["to"], strict=True)]
    assert_allclose(found.flows([("9", "6")]), sampled, atol=0.03)
    assert np.corrcoef(table["observed"], table["predicted"])[0, 1] > 0.99


def test_units_do_not_matter_and_twins_are_not_identified():
    edges, seen = EDGES.assign(hours=EDGES["time"] / -60), trips(30)
    plain = lmdp.fit_routes(edges, seen, FEATURES).coefficients
    assert lmdp.fit_routes(edges, seen, ["hours", "view"]).coefficients["hours"] == pytest.approx(
        -60 * plain["time"], 1e-3
    )
    twins = lmdp.fit_routes(edges, seen, ["time", "view", "hours"])
    assert [row["low"] is None for row in twins.estimates] == [True, False, True]
    assert "! The trips do not identify time, hours" in str(twins)


@pytest.mark.parametrize(
    ("edges", "paths", "message"),
    [
        (EDGES.assign(time=1.0 * (EDGES["to"] == "1")), None, "the values diverge"),
        (pd.concat([EDGES, EDGES[:1]], ignore_index=True), None, "another edge from '0' to '1'"),
        (EDGES, [["0", "1", "2", "1"]], "leaves that trip's destination"),
        (EDGES.assign(time="road"), None, "holds words"),
    ],
)
def test_clear_messages(edges, paths, message):
    with pytest.raises(InputError, match=message):
        lmdp.fit_routes(edges, paths or trips(2), ["time"])


def test_the_published_estimates_for_borlange(data):
    published = {"time": -2.494, "left": -0.933, "link": -0.411, "uturn": -4.459}
    found = lmdp.fit_routes(data / "routes/edges.csv", data / "routes/trips.csv", [*published])
    assert found.coefficients == pytest.approx(published, abs=0.002)
    assert found.log_likelihood == pytest.approx(-6302.9, abs=0.05)
    assert_allclose(
        [*found.fields()["standard_errors"].values()], [0.064, 0.026, 0.010, 0.113], atol=6e-4
    )
