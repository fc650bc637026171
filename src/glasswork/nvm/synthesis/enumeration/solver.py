"""The top-down search: each witness proposes terms for a goal, and the cheapest right one wins."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import attrs

from glasswork.nvm.synthesis.enumeration.bank import Space
from glasswork.nvm.synthesis.enumeration.goals import Goal
from glasswork.nvm.synthesis.enumeration.witnesses import (
    arithmetic,
    conditions,
    counting,
    dicts,
    inverses,
    items,
    loops,
    matches,
    orders,
    pieces,
    polynomials,
    recurrences,
    reductions,
    tables,
)
from glasswork.nvm.terms.term import Term

RIVAL_BITS = 6
"""How much dearer than the best a term may be, and still be worth a look."""
_MOST_PROPOSALS = 20
_ANY = (bool, int, str, float, list, tuple, set, dict, type(None), object)
_VALUES, _SEQUENCES = _ANY[1:], (list, str)


@attrs.frozen
class _Witness:
    """It serves goals of some `kinds`, with at least so many `bits` and seconds of `effort` left.

    Once it has used its `share` of the effort, the goals that it sets get only a quick look.
    """

    propose: Callable[[Goal], Iterator[Term]]
    kinds: tuple[type, ...]
    bits: float
    effort: float
    share: float = 0


_WITNESSES = (
    _Witness(matches.in_bank, _ANY, 0, 0),
    _Witness(matches.constant, _ANY, 0, 0),
    _Witness(matches.constant_arguments, _SEQUENCES, 10, 1e-2),
    _Witness(conditions.equalities, (bool,), 12, 5e-3),
    _Witness(conditions.conjunctions, (bool,), 8, 5e-4, 0.7),
    _Witness(arithmetic.affine, (int,), 10, 5e-4),
    _Witness(arithmetic.operands, (int,), 10, 1e-3),
    _Witness(polynomials.polynomials, (int,), 20, 2e-2),
    _Witness(conditions.thresholds, _VALUES, 30, 2e-3),
    _Witness(conditions.two_cases, _VALUES, 14, 1e-3, 0.3),
    _Witness(conditions.defaults, (object,), 12, 3e-3, 1.5),
    _Witness(arithmetic.extremes, (int,), 14, 2e-3),
    _Witness(pieces.concatenations, _SEQUENCES, 8, 2e-3),
    _Witness(matches.selections, _SEQUENCES, 10, 5e-3),
    _Witness(pieces.slices, _SEQUENCES, 16, 2e-2, 0.15),
    _Witness(matches.beyond_bank, (int, str, list), 10, 5e-3),
    _Witness(inverses.conversions, (str, tuple, set), 4, 1e-3, 2),
    _Witness(pieces.repeats, _SEQUENCES, 8, 1e-3, 2),
    _Witness(orders.sort_keys, (list,), 10, 3e-3),
    _Witness(orders.partial_orders, (list,), 24, 0.05),
    _Witness(items.filters, (list,), 8, 3e-3, 0.7),
    _Witness(orders.rankings, (list,), 16, 0.04, 0.3),
    _Witness(items.flat_maps, _SEQUENCES, 12, 2e-2, 0.7),
    _Witness(items.maps, (list,), 6, 3e-3, 1),
    _Witness(pieces.displays, (list, tuple), 4, 1e-3, 1.5),
    _Witness(dicts.dicts, (dict,), 6, 3e-3, 1.5),
    _Witness(reductions.reductions, (int, bool, str, list), 10, 8e-3),
    _Witness(reductions.sums_of_pairs, (int,), 32, 1),
    _Witness(arithmetic.quotients, (int,), 16, 5e-2),
    _Witness(tables.lookups, _VALUES, 20, 2e-3),
    _Witness(recurrences.scans, (list,), 20, 2e-2, 0.5),
    _Witness(recurrences.series, (list,), 30, 0.1, 0.4),
    _Witness(items.loose_maps, (list,), 14, 3e-2),
    _Witness(loops.folds, (int,), 24, 0.1),
    _Witness(counting.first_passing, (int,), 20, 0.2, 0.5),
    _Witness(tables.weights, (int,), 24, 0.1),
    _Witness(pieces.ends, _SEQUENCES, 14, 1e-2, 0.4),
    _Witness(inverses.undone, (list, int), 14, 1e-2, 0.4),
    _Witness(conditions.chains, _VALUES, 20, 3e-3, 0.7),
    _Witness(conditions.splits, _VALUES, 24, 5e-2, 0.3),
)


class Solver:
    """Solves goals, and remembers the `alternatives` that it finds for each solution."""

    def __init__(self, space: Space) -> None:
        self.alternatives: dict[Term, list[Term]] = {}
        self._space = space
        self._tried: dict[Any, tuple[float, float, Term | None]] = {}

    def __call__(self, goal: Goal) -> Term | None:
        """The cheapest term that can be found for a goal, within its limit."""
        key = goal.bank, goal.columns.tobytes(), goal.cells.tobytes(), goal.kind
        limit, effort, best = self._tried.get(key, (0, 0, None))
        if goal.effort > 1.5 * effort or (goal.limit > limit and not best):
            limit = goal.limit
            self._tried[key] = limit, goal.effort, best
            found = sorted(self.solutions(goal, 2, goal.bits), key=goal.bits)
            if found:
                best = found[0]
                self.alternatives.setdefault(best, []).extend(found[1:])
            self._tried[key] = limit, goal.effort, best
            return best if best and goal.bits(best) <= limit else None
        return best if best and goal.bits(best) <= goal.limit else None

    def solutions(
        self, goal: Goal, margin: float, price: Callable[[Term], float]
    ) -> Iterator[Term]:
        """Right terms, each no dearer than the best so far by more than a margin."""
        meter, seen, route = self._space.meter, set(), goal.after
        stop = goal.stop
        for witness in _WITNESSES:
            affordable = goal.limit >= witness.bits and goal.effort >= witness.effort
            if (
                goal.kind in witness.kinds
                and affordable
                and (meter.seconds < stop or not witness.effort)
            ):
                goal.after = (*route, witness.propose)
                goal.stop = min(stop, meter.seconds + (witness.share or 1) * goal.effort)
                for term in islice(witness.propose(goal), _MOST_PROPOSALS):
                    if term not in seen and goal.is_met_by(term):
                        goal.limit = min(goal.limit, price(term) + margin)
                        yield term
                    seen.add(term)
