"""From the estimates of subjects to those of their population, and contrasts between conditions.

Each subject counts once, as a draw from the population, so the intervals are Student's.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from scipy.special import stdtr, stdtrit

from glasswork.lmdp.fitting.estimates import SHARES, Estimate


class Unit(NamedTuple):
    """Whose paths these are, and under which condition. Either may be unnamed."""

    subject: str | None = None
    condition: str | None = None

    @property
    def name(self) -> str:
        """As in "m1/drug"."""
        return "/".join(part for part in self if part is not None)


class _Mean(NamedTuple):
    """The mean of one parameter over subjects."""

    value: float
    deviations: dict[str | None, float]  # By subject. Their squares sum to the mean's variance.
    floor: float  # The variance that the subjects' own errors give.
    identified: bool


def population(
    fits: Mapping[Unit, Sequence[Estimate]], pooled: Sequence[Estimate], intervals: bool
) -> list[Estimate]:
    """The mean over subjects of each parameter. A subject's value is its mean over conditions."""
    found = []
    for whole, *rows in zip(pooled, *fits.values(), strict=True):
        (kind, name, *_), mean = whole, _mean(dict(zip(fits, rows, strict=True)), whole)
        if not (mean.identified and intervals):
            found.append(Estimate(kind, name, mean.value, identified=mean.identified))
            continue
        error = max(_variance(mean), mean.floor) ** 0.5
        reach = float(stdtrit(len(mean.deviations) - 1, 0.975)) * error
        low, high = mean.value - reach, mean.value + reach
        if kind in (*SHARES, "step cost"):  # The priors keep each subject's share off 0 and 1.
            low = max(low, 0.0) if whole.low else 0.0
        if kind in SHARES:
            high = min(high, 1.0) if whole.high != 1 else 1.0
        found.append(Estimate(kind, name, mean.value, low, high, error))
    return found


def conditions(
    fits: Mapping[Unit, Sequence[Estimate]], pooled: Sequence[Estimate], intervals: bool
) -> Iterator[dict[str, Any]]:
    """The estimates in each condition: the population's, if it has several subjects."""
    for condition in dict.fromkeys(unit.condition for unit in fits if unit.condition is not None):
        own = {unit: rows for unit, rows in fits.items() if unit.condition == condition}
        rows = population(own, pooled, intervals) if len(own) > 1 else next(iter(own.values()))
        yield from ({"condition": condition, **row._asdict()} for row in rows)


def contrasts(
    fits: Mapping[Unit, Sequence[Estimate]], pooled: Sequence[Estimate]
) -> Iterator[dict[str, Any]]:
    """For each pair of conditions and each parameter, the later one's mean less the earlier's."""
    conditions = dict.fromkeys(unit.condition for unit in fits)
    for first, second in combinations(conditions, 2):
        for whole, *rows in zip(pooled, *fits.values(), strict=True):
            own = dict(zip(fits, rows, strict=True))
            a, b = (
                _mean({u: own[u] for u in own if u.condition == c}, whole) for c in (first, second)
            )
            row = {"condition": second, "against": first, "kind": whole.kind, "name": whole.name}
            yield row | {"difference": b.value - a.value} | _test(a, b)


def _test(a: _Mean, b: _Mean) -> dict[str, float | None]:
    """A paired t-test where subjects are in both conditions, and Welch's where they are not."""
    subjects, counts = a.deviations | b.deviations, (len(a.deviations), len(b.deviations))
    variance = sum((b.deviations.get(s, 0) - a.deviations.get(s, 0)) ** 2 for s in subjects)
    if len(subjects) == 1:  # Only the paths vary.
        freedom = 1e9
    elif len(subjects) == sum(counts) and min(counts) > 1 and variance:
        freedom = variance**2 / sum(_variance(m) ** 2 / (len(m.deviations) - 1) for m in (a, b))
    else:
        freedom = min(counts) - 1
    error, difference = max(variance, a.floor + b.floor) ** 0.5, b.value - a.value
    if not (a.identified and b.identified and freedom and error):
        return dict.fromkeys(["low", "high", "p"])
    reach, p = stdtrit(freedom, 0.975) * error, 2 * stdtr(freedom, -abs(difference) / error)
    return {"low": float(difference - reach), "high": float(difference + reach), "p": float(p)}


def _mean(rows: Mapping[Unit, Estimate], pooled: Estimate) -> _Mean:
    """It is identified if it is in most of the rows.

    A subject who never went to a goal has a vague share of it, but one that is rightly near 0. So
    among several subjects, a goal's share is also identified if all the paths together identify it.
    """
    own: dict[str | None, list[float]] = {}
    for unit, row in rows.items():
        own.setdefault(unit.subject, []).append(row.estimate)
    means = {subject: sum(values) / len(values) for subject, values in own.items()}
    value, scale = sum(means.values()) / len(own), max(len(own) * (len(own) - 1), 1) ** 0.5
    floor = sum((row.standard_error or 0) ** 2 for row in rows.values()) / len(rows) ** 2
    identified = 2 * sum(row.identified for row in rows.values()) > len(rows)
    identified |= pooled.kind == "goal" and pooled.identified and len(own) > 1
    return _Mean(value, {s: (m - value) / scale for s, m in means.items()}, floor, identified)


def _variance(mean: _Mean) -> float:
    return sum(deviation**2 for deviation in mean.deviations.values())
