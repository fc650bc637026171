"""Positions over time."""

import numpy as np
import pandas as pd
import pytest

from glasswork import InputError, lmdp

GOALS = ["12,0", "12,8"]


def frame(*rows):
    return pd.DataFrame(rows, columns=["episode", "time", "x", "y"])


def walkers(count=40):
    random, rows = np.random.default_rng(0), []
    for k in range(count):
        place, end, time = 4j, 12 + 8j * (k % 4 == 0), 0
        while abs(end - place) > 0.6:
            place += np.exp(1j * (np.angle(end - place) + random.normal(0, 0.7)))
            rows.append((k, time := time + 1, place.real, place.imag))
    return frame(*rows)


def test_skips_pauses_losses_and_gaps():
    rows = [(0, 0), (0.4, 0.1), (0.6, -0.1), (0.3, 0), (np.nan, np.nan), (3, 0), (3, 1)]
    rows = [("a", time, *place) for time, place in enumerate(rows)]
    found = lmdp.read_tracks(frame(*rows[::-1], ("a", 100, 9, 9), ("a", 101, 8, 8)), 1)
    assert found.episodes == ["a", "a (part 2)"]
    assert [*found] == [["0,0", "1,0", "2,0", "3,0", "3,1"], ["9,9", "8,8"]]


def test_pixels_on_a_map_go_round_its_walls():
    maze = lmdp.maze("S#G\n...")
    pixels = frame((1, "12:00:01", 105, 55), (1, "12:00:02", 125, 52))
    assert lmdp.read_tracks(pixels, 10, maze, origin=(100, 50))[0] == [
        "0,0",
        "0,1",
        "1,1",
        "2,1",
        "2,0",
    ]


@pytest.mark.parametrize("moves", [4, 8])
def test_any_jump_is_filled_by_a_shortest_way(moves):
    room, points = (
        lmdp.maze("\n".join(["." * 9] * 9), moves=moves),
        np.random.default_rng(0).integers(9, size=(60, 2)),
    )
    found = lmdp.read_tracks(frame(*((1, t, *p + 0.5) for t, p in enumerate(points))), 1, room)
    jumps = np.abs(np.diff(points, axis=0))
    assert len(found.moves) == (jumps.sum() if moves == 4 else jumps.max(axis=1).sum())


def test_confidence_does_not_depend_on_the_cell_size():
    early = []
    for size in (0.5, 0.25):
        found = lmdp.calibrate_goals(lmdp.read_tracks(walkers(), size, goals=GOALS), GOALS)
        assert found.columns("episodes")["goal"] == [GOALS[k % 4 == 0] for k in range(40)]
        seen = lmdp.read_tracks(walkers().query("time <= 4"), size, found.paths.world)
        early.append(np.mean([p[-1].max() for p in lmdp.infer_goals(found.basis, seen).posteriors]))
    assert 0.6 < early[0] < 0.95 and early[1] == pytest.approx(early[0], abs=0.03)


def test_goals_are_found_where_tracks_end(cli, tmp_path):
    walkers().to_csv(tmp_path / "tracks.csv", index=False)
    found = cli(
        "lmdp", "goals", tmp_path / "tracks.csv", "--cell-size", 1, "--fit", "fixed", "--json"
    ).json
    assert dict(zip(found["tasks"], found["weights"], strict=True)) == pytest.approx(
        {"12,0": 0.75, "12,8": 0.25}, abs=0.01
    )
    options = "--cell-size 2 --terms goals --goal 12,0 --goal 12,8 --history 0 --nulls 0 --json"
    found = cli("lmdp", "fit", tmp_path / "tracks.csv", *options.split()).json
    assert (found["chosen"], found["ranking"]) == ("goals", GOALS)


def test_times_under_another_title_are_not_passed_over():
    newest_first = walkers(2).rename(columns={"time": "seconds"})[::-1]
    with pytest.raises(InputError, match="'seconds' may hold times"):
        lmdp.read_tracks(newest_first, 1)
    named = lmdp.read_tracks(newest_first, 1, columns={"time": "seconds"})
    assert sorted(named) == sorted(lmdp.read_tracks(walkers(2), 1))


def test_a_tracker_s_leaps_are_not_walks():
    clean, lost = walkers(8), [0, 30, 31, 32, 33, 34, 70]
    faulty = clean.copy()
    faulty.loc[lost, ["x", "y"]] = -20.0
    assert [*lmdp.read_tracks(faulty, 0.5)] == [*lmdp.read_tracks(clean.drop(lost), 0.5)]
    there_and_back = frame(*((1, t, 4 * (8 - abs(8 - t)), 0) for t in range(17)))
    assert len(lmdp.read_tracks(there_and_back, 1).moves) == 64


def test_tracks_that_only_keep_their_heading_have_no_goals():
    random = np.random.default_rng(0)
    headings = random.uniform(0, 7, (30, 1)) + random.normal(0, 0.25, (30, 15)).cumsum(axis=1)
    places = np.ndenumerate(np.exp(1j * headings).cumsum(axis=1))
    tracks = lmdp.read_tracks(frame(*((k, t, z.real, z.imag) for (k, t), z in places)), 1.5)
    found = lmdp.calibrate_goals(tracks)
    assert found.p_value > 0.01 and not found.explained and found.aimless.all()


def test_the_order_of_rows_does_not_matter_and_a_missing_goal_is_named():
    tables = walkers(), walkers().sample(frac=1, random_state=0)
    plain, shuffled = (lmdp.calibrate_goals(lmdp.read_tracks(table, 1)) for table in tables)
    assert np.log(plain.p_value) == pytest.approx(np.log(shuffled.p_value))
    assert plain.aimless.sum() == pytest.approx(shuffled.aimless.sum())
    found = lmdp.calibrate_goals(plain.paths, ["12,0", "0,8"])
    assert found.explained and "end at '12,8', which is no candidate" in str(found)


def test_two_walkers_under_one_name_are_refused():
    with pytest.raises(InputError, match="two places at one time"):
        lmdp.read_tracks(frame((1, 0, 0, 0), (1, 0, 5, 5)), 1)
    with pytest.raises(InputError, match="no column named 'episode'"):
        lmdp.read_tracks(walkers(2).rename(columns={"episode": "ant"}), 1)


@pytest.mark.parametrize(
    ("title", "times"),
    [("time", ["0.5", "1.5"]), ("frame", ["9", "10"]), ("timestamp", ["2024-05-17", "2024-05-18"])],
)
def test_paths_with_the_newest_row_first_are_refused(title, times):
    line = lmdp.maze("A.B")
    rows = pd.DataFrame({"episode": 1, title: times, "state": ["1,0", "B"]})
    assert [*lmdp.read_paths(rows, line)] == [["1,0", "2,0"]]
    with pytest.raises(InputError, match="go backwards"):
        lmdp.read_paths(rows[::-1], line)
    rounds = rows.rename(columns={"state": "actor"}).assign(partner="0,0")
    with pytest.raises(InputError, match="go backwards"):
        lmdp.infer_roles(lmdp.Pair(line, ["B"]), rounds[::-1])
