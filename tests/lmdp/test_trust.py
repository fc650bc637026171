"""What a paper needs of a fit: no goals without evidence, true sizes, and honest intervals."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from glasswork import lmdp
from glasswork.lmdp.fitting import groups, nulls
from glasswork.lmdp.fitting.estimates import Estimate
from glasswork.lmdp.fitting.groups import Unit
from glasswork.lmdp.worlds.paths import as_paths
from glasswork.report.lmdp import figures

ROOM = lmdp.maze("......A\n.......\nS..#...\n.......\n......B")
MUD = 1.0 * np.isin(ROOM.states.y, (1, 3)) * (abs(ROOM.states.x - 3) < 2)
NAMED = {"goals": ["A", "B"], "history": 0, "folds": 2, "nulls": 0}


def errands(count, share=0.6, rewards=0 * MUD, seed=0):
    world = lmdp.World(ROOM.passive, ROOM.matrix(0.6 - rewards[ROOM.targets]), names=ROOM.states)
    counts = {"A": round(share * count), "B": count - round(share * count)}
    return [
        p for g, n in counts.items() for p in lmdp.solve(world, g).sample("S", n, seed=seed + n)
    ]


def wander(log_odds, seed=0):
    random = np.random.default_rng(seed)
    paths = [[start] for start in random.integers(len(ROOM), size=40)]
    for path in paths:
        for _ in range(25):
            near = ROOM.targets[ROOM.sources == path[-1]]
            path.append(near[np.argmax(log_odds(path, near) + random.gumbel(size=len(near)))])
    return paths


def rows(found):
    return {f"{row['kind']} {row['name']}".strip(): row for row in found.estimates}


def test_a_walker_who_only_goes_straight_has_no_goals():
    place = ROOM.states.x + 1j * ROOM.states.y
    paths = wander(
        lambda path, near: 2.0 * (place[near] + place[path[-2:][0]] == 2 * place[path[-1]])
    )
    found = lmdp.fit(ROOM, paths, goals=["A", "B"], folds=3)
    assert (found.chosen, found.baseline_wins, found.ranking()) == ("tendencies", True, [])
    assert (
        rows(found)["tendency going straight"]["low"]
        < 2
        < rows(found)["tendency going straight"]["high"]
    )
    assert figures(found)["map"].axes[0].get_title() == "no goals or rewards were found"


def test_a_gain_that_aimless_walkers_reach_is_no_evidence(monkeypatch):
    paths, options = errands(40), NAMED | {"terms": ["goals"], "nulls": 19}
    found = lmdp.fit(ROOM, paths, **options).fields()
    assert found["chosen"] == "goals" and 4 <= len(found["null_gains"]) < 19

    def as_purposeful(search, random):
        return as_paths(ROOM, errands(40, seed=random.integers(1000)))

    monkeypatch.setattr(nulls, "aimless_paths", as_purposeful)
    found = lmdp.fit(ROOM, paths, **options)
    assert found.baseline_wins and "as much on simulated walkers" in str(found)


def test_a_feature_is_preferred_to_state_rewards_that_add_little():
    folder = Path(__file__).parents[2] / "examples" / "lmdp"
    world = lmdp.read_world(folder / "rooms.txt")
    paths, options = lmdp.read_paths(folder / "commutes.csv", world), {"nulls": 0, "bootstrap": 0}
    found = lmdp.fit(
        world, paths, goals=[*"ABC"], features=folder / "floor.csv", history=0, **options
    )
    assert found.chosen == "goals + features"
    assert (rows(found)["goal A"]["estimate"], rows(found)["goal A"]["identified"]) == (0, False)


def test_a_feature_whose_effect_a_condition_reverses_is_estimated():
    effects = {"before": 0.4, "after": -0.4}
    paths = {(None, name): errands(80, rewards=size * MUD) for name, size in effects.items()}
    found = lmdp.fit(ROOM, paths, features={"mud": MUD}, bootstrap=10, **NAMED)
    assert (found.chosen, found.model) == ("goals", "goals + features")
    contrasts = {row["kind"]: row for row in found.contrasts}
    assert contrasts["feature"]["low"] < -0.8 < contrasts["feature"]["high"] < 0
    assert contrasts["step cost"]["p"] > 0.05
    own = [row for row in found.fields()["conditions"] if row["kind"] == "feature"]
    assert [row["low"] < effects[row["condition"]] < row["high"] for row in own] == [True, True]


def test_a_goal_that_each_subject_seldom_has_is_still_clear_in_all():
    rare = {Unit(str(k)): [Estimate("goal", "C", 0.1 + k / 100, 0.0, 0.3)] for k in range(5)}
    for pooled_low, low in ((0.07, 0.1004), (0.0, 0.0)):
        (found,) = groups.population(rare, [Estimate("goal", "C", 0.12, pooled_low, 0.2)], True)
        assert found.low == pytest.approx(low, abs=1e-4)


def test_the_width_of_the_habits_prior_is_learned():
    for width in (0.0, 1.0):
        habits = np.random.default_rng(0).normal(0, width, (len(ROOM), len(ROOM)))
        paths = wander(lambda path, near, habits=habits: habits[path[-1], near])
        found = lmdp.fit(ROOM, paths, terms=["habits"], **NAMED)
        assert ("Strongest habits" in str(found)) == bool(width)
        assert found.fields()["prior_widths"]["habits 0"] == pytest.approx(width, abs=0.25)


def test_state_rewards_keep_their_size():
    found = lmdp.fit(ROOM, errands(300, rewards=-1.25 * MUD), terms=["goals", "rewards"], **NAMED)
    own = [rows(found)[f"reward {state}"] for state in ROOM.states]
    values = np.array([row["estimate"] for row in own])
    assert values[MUD == 1].mean() - values[MUD == 0].mean() == pytest.approx(-1.25, abs=0.2)
    truth = -1.25 * (1 - MUD.mean())
    assert sum(row["low"] < truth < row["high"] for row in np.compress(MUD, own)) >= 5
    assert "Most avoided states" in str(found)


def test_a_feature_s_zero_and_unit_change_nothing():
    paths, options = errands(100, rewards=-MUD), NAMED | {"terms": ["goals", "features"]}
    plain = lmdp.fit(ROOM, paths, features={"f": MUD}, **options)
    assert rows(plain)["feature f"]["low"] < -1 < rows(plain)["feature f"]["high"]
    for zero, unit in ((20, 5), (1e6, -0.01)):
        other = lmdp.fit(ROOM, paths, features={"f": zero + unit * MUD}, **options)
        assert other.chosen == plain.chosen == "goals + features"
        for name, row in rows(other).items():
            ends = np.sort([row["low"], row["high"]]) * (unit if name == "feature f" else 1)
            assert_allclose(
                np.sort(ends), [rows(plain)[name][end] for end in ("low", "high")], 1e-3
            )


def test_what_paths_cannot_show_gets_no_interval():
    chequers = 1.0 * ((ROOM.states.x + ROOM.states.y) % 2)  # Every step changes its colour.
    features = {"mud": MUD, "wet": 2 * MUD + 7, "black": chequers}
    options = NAMED | {"goals": ["A", "B", "S"], "terms": ["goals", "features"]}
    found = rows(lmdp.fit(ROOM, errands(100, rewards=-MUD), features=features, **options))
    vague = {name for name, row in found.items() if not row["identified"]}
    assert vague == {"feature mud", "feature wet", "feature black", "step cost", "goal S"}
    assert vague == {name for name, row in found.items() if row["low"] is None}
    assert found["feature mud + 2 × wet"]["low"] < -1 < found["feature mud + 2 × wet"]["high"]
    assert (found["goal S"]["estimate"], found["goal A"]["estimate"]) == pytest.approx(
        (0, 0.6), abs=0.01
    )


def test_a_lapse_rate_is_recovered():
    random, paths = np.random.default_rng(0), [[ROOM.index("S")] for _ in range(600)]
    policy = lmdp.solve(ROOM._with(cost=3.0 * ROOM.cost), "A").policy.toarray()
    policy = 0.8 * policy + 0.2 * ROOM.passive.toarray()
    for path in paths:
        while path[-1] != ROOM.index("A"):
            path.append(random.choice(len(ROOM), p=policy[path[-1]]))
    lapse = rows(lmdp.fit(ROOM, paths, terms=["goals", "lapse"], **NAMED))["lapse"]
    assert 0.1 < lapse["low"] < 0.2 < lapse["high"] < 0.3


def test_intervals_are_about_the_population_of_subjects(tmp_path):
    shares = {("p", "a"): 0.2, ("q", "a"): 0.5, ("r", "a"): 0.35}
    shares |= {(subject, "b"): share + 0.4 for (subject, _), share in shares.items()}
    paths = {key: errands(60, share) for key, share in shares.items()}
    found = lmdp.fit(ROOM, paths, terms=["goals"], bootstrap=5, **NAMED)
    expected = stats.ttest_1samp([0.4, 0.7, 0.55], 0).confidence_interval()
    assert_allclose([rows(found)["goal A"][end] for end in ("low", "high")], expected, atol=0.02)
    (contrast,) = (row for row in found.contrasts if row["name"] == "A")
    assert (contrast["condition"], contrast["against"]) == ("b", "a")
    assert 0 < contrast["low"] < 0.4 < contrast["high"] and "population of 3" in str(found)
    assert [*figures(found)] == ["map", "models", "estimates", "contrasts"]
    found.save(tmp_path / "fit")
    assert lmdp.load(tmp_path / "fit").fields() == found.fields()


@pytest.mark.parametrize("paired", [False, True])
def test_contrasts_are_t_tests(paired):
    values = np.random.default_rng(0).normal([[0], [1]], [[1], [3]], (2, 7))
    fits = {
        Unit(f"{k}" if paired else f"{k}{condition}", condition): [Estimate("feature", "f", value)]
        for condition, own in zip("ab", values, strict=True)
        for k, value in enumerate(own)
    }
    test = (
        stats.ttest_rel(*values[::-1])
        if paired
        else stats.ttest_ind(*values[::-1], equal_var=False)
    )
    (found,) = groups.contrasts(fits, [Estimate("feature", "f", 0.0)])
    assert_allclose(
        [found["low"], found["high"], found["p"]], [*test.confidence_interval(), test.pvalue]
    )


def test_recovery(cli, tmp_path):
    lmdp.fit(ROOM, errands(60), terms=["goals"], **NAMED).save(tmp_path / "fit")
    found = cli(
        "lmdp", "recover", tmp_path / "fit", "--runs", 6, "--json", "--out", tmp_path / "run"
    ).json
    goal = next(row for row in found["parameters"] if row["name"] == "A")
    assert goal["truth"] == pytest.approx(0.6, abs=0.01)
    assert abs(goal["bias"]) < 0.06 < 3 * goal["root_mean_square_error"]
    assert found["coverage"] > 0.8 and found["wrong_model"] == found["false_alarms"] == 0
    assert lmdp.load(tmp_path / "run").fields() == found
    assert (tmp_path / "run" / "parameters.png").exists()


def test_a_fit_of_version_0_1_scores_as_it_did():
    found = lmdp.load(Path(__file__).parents[1] / "saved" / "lmdp.fit")
    paths = lmdp.read_paths(Path(__file__).parents[2] / "examples/lmdp/walks.csv", found.world)
    assert found.score(paths) == pytest.approx(-86.571977)
    assert_allclose(
        [rows(found)["feature wet"][key] for key in ("estimate", "low", "high")],
        [-0.915825812, -1.118246888, -0.713404735],
    )
