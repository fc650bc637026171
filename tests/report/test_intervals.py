import numpy as np
import pytest
from scipy import stats

from glasswork.report.intervals import estimate


@pytest.mark.parametrize("n", [2, 3, 30])
def test_numbers_get_students_interval(n):
    values = np.random.default_rng(n).normal(size=n)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert estimate(values.tolist()) == pytest.approx((n, values.mean(), *expected, 0, 0))


@pytest.mark.parametrize(("k", "n"), [(0, 1), (0, 5), (2, 5), (30, 30)])
def test_shares_get_wilsons(k, n):
    """Its ends are the p at which the share is 1.96 standard errors from p."""
    pull = 1.959964**2 / n
    ends = sorted(np.roots([1 + pull, -2 * k / n - pull, (k / n) ** 2]))
    assert estimate([True] * k + [False] * (n - k)) == pytest.approx((n, k / n, *ends, 0, 0))


def test_one_number_has_no_interval():
    assert estimate([3]) == (1, 3, None, None, 0, 0)


def test_bounds_give_a_lower_bound_with_no_upper_end():
    assert estimate([2, 4], [9, 9]) == (4, 6, estimate([2, 4, 9, 9]).low, None, 2, 0)


def test_there_is_no_mean_of_only_the_seeds_that_have_a_value():
    assert estimate([2, None, 4]) == (3, None, None, None, 0, 1)


def test_the_interval_of_a_loss_stops_at_zero():
    whole = estimate([0.1, 0.1, 5.0])
    assert whole.low < 0 and estimate([0.1, 0.1, 5.0], signed=False) == whole._replace(low=0)
    assert estimate([-0.1, 5.0], signed=False) == estimate([-0.1, 5.0])
