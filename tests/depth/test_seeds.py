from itertools import product

import attrs
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from glasswork import InputError, depth
from glasswork.depth import Dataset, Init

DATA = Dataset.of_items(np.diag([9, 4, 3.9, 1]))


def test_each_seed_is_the_run_with_that_seed():
    found = depth.spread(DATA, weights=Init(hidden=8, seed=3), seeds=6, momentum=0.5)
    options = {"rate": found.first.rate, "momentum": 0.5}
    runs = [depth.predict(DATA, weights=Init(hidden=8, seed=s), **options) for s in range(3, 9)]
    times = np.array([run.half_times for run in runs])
    assert_allclose(found.half_times, times)
    assert_allclose(found.intervals.T, stats.t.interval(0.95, 5, times.mean(0), stats.sem(times)))
    assert found.stages == [[0], [1, 2], [3]]
    assert "mode 1, then modes 2–3 in any order, then mode 4" in str(found)


@pytest.mark.parametrize("seed", range(20))
def test_orders_hold_in_every_seed_and_no_finer_ones_do(seed):
    rng = np.random.default_rng(seed)
    times = rng.permutation(4) + rng.normal(0, 0.5, (3, 4)).round(1)
    times[times > 3] = np.nan
    found = attrs.evolve(depth.spread(DATA, seeds=3, steps=0), half_times=times)

    def always(i, j):
        return all(t[i] < t[j] or (np.isnan(t[j]) and not np.isnan(t[i])) for t in times)

    assert found.always_before.tolist() == [[always(i, j) for j in range(4)] for i in range(4)]
    groups = ({i for i in range(4) if chosen[i]} for chosen in product([0, 1], repeat=4))
    early = [g for g in groups if g and all(always(i, j) for i in g for j in {0, 1, 2, 3} - g)]
    stages = found.stages
    assert [set().union(*stages[: k + 1]) for k in range(len(stages))] == sorted(early, key=len)


def test_a_mode_that_some_seeds_miss_has_no_interval():
    times = depth.spread(DATA, seeds=6).half_times[:, 3]
    found = depth.spread(DATA, seeds=6, steps=int(times.max()))
    assert np.isnan(found.intervals[:, 0]).tolist() == [False, False, False, True]
    assert "in 5 of 6 seeds" in str(found)


def test_a_simulation_also_varies_its_batches():
    weights = Init().weights(DATA)
    found = depth.spread(DATA, weights=weights, seeds=2, learn=depth.simulate, batch=2, steps=200)
    assert found.half_times[0, 0] != found.half_times[1, 0]
    with pytest.raises(InputError, match="one exact forecast"):
        depth.spread(DATA, weights=weights)
    with pytest.raises(InputError, match="2 or more"):
        depth.spread(DATA, seeds=1)


def test_the_interval_of_a_half_time_stops_at_zero():
    wide = attrs.evolve(
        depth.spread([[1.0]], [[2.0]], seeds=2, steps=2), half_times=np.array([[1.0], [9.0]])
    )
    assert wide.intervals[0, 0] == 0 and wide.intervals[0, 1] > 9
