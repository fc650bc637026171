"""The size of memory, from the bounds alone. Nothing is run."""

from typing import NamedTuple

from glasswork.core.errors import check_limit
from glasswork.nvm.compiler.graph import Range
from glasswork.nvm.compiler.linking import Linked
from glasswork.nvm.language.instances import Instance
from glasswork.nvm.language.symbol_constants import first_symbol
from glasswork.nvm.machine.network import BASE

MAX_CELLS = 4_000_000
_LEAST_CELLS, _CELLS_PER_ITEM, _MOST_BY_DEFAULT = 20_000, 8, 250_000


class Sizes(NamedTuple):
    """The program's `digits`, the `cells` of memory, and the words of `inputs` and of `symbols`."""

    digits: int
    cells: int
    inputs: Range
    symbols: Range

    @property
    def limit(self) -> int:
        """Where a sum overflows. It leaves room for an address, however few the digits."""
        return first_symbol(self.digits)

    @property
    def none(self) -> int:
        """What stands for None until range analysis has found it a smaller word."""
        return absent(self.digits)

    @property
    def addresses(self) -> Range:
        """The range of an address or a length."""
        return Range(0, self.cells)


def absent(digits: int) -> int:
    """A word for None, and for the end of the input. It lies above all numbers and symbols."""
    return 2 * first_symbol(digits)


def memory(linked: Linked, constants: int, length: int, cells: int | None) -> int:
    """The given number of `cells`, or else an estimate for this length of input, in whole banks."""
    needed = constants + length + BASE
    check_limit("the memory that the constants and the input need, in cells,", needed, MAX_CELLS)
    if cells is None:
        demand = min(_LEAST_CELLS + _demand(linked, length), max(_MOST_BY_DEFAULT, 100 * length))
        if (count := _allocations(linked, linked.procedures[0])) is not None:
            demand = min(demand, (length + 3) * 2**count)  # Each may copy all that came before.
        cells = min(constants + demand, MAX_CELLS)
    check_limit("the number of cells of memory", cells, MAX_CELLS)
    return -(-max(cells, needed) // BASE) * BASE


def _allocations(linked: Linked, procedure: Instance) -> int | None:
    """How many lists a run makes at most, if it makes none in a loop and none grows."""
    if procedure.routine.name == "_new":
        return 1
    if procedure in linked.reach[procedure] or procedure.routine.name in ("_grow", "_table"):
        return None
    total = sum(len(site.operands) for site in procedure.sites.values() if site.callee == "_tuple")
    for at, callee in linked.callees(procedure).items():
        count = _allocations(linked, callee)
        if count is None or (count and procedure.routine.loops_round(at)):
            return None
        total += count
    return total


def _demand(linked: Linked, length: int) -> int:
    """Each call that takes memory may copy the input, and in a loop may do so for every item."""
    allocating = {
        procedure
        for procedure, reached in linked.reach.items()
        if any(each.routine.name == "_allocate" for each in reached)
    }
    demand = 0
    for procedure in (each for each in linked.procedures if not each.built_in):
        for at, callee in linked.callees(procedure).items():
            if callee.built_in and callee in allocating:
                loops = len(procedure.routine.loops_round(at)) + (
                    procedure in linked.reach[procedure]
                )
                copies = callee.routine.name not in ("_append", "_new", "_enter")
                demand += _CELLS_PER_ITEM * length + 2 * length**2 * (loops + copies > 1)
    return demand
