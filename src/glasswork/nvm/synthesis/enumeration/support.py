"""Whether every part of a term is borne out by enough examples."""

from collections import Counter
from collections.abc import Iterator

from glasswork.nvm.synthesis.enumeration.search import Result, Search, prunings
from glasswork.nvm.terms.library import Library
from glasswork.nvm.terms.operations.forms import IF
from glasswork.nvm.terms.operations.sequences import EMPTY, GET, LOOK_UP
from glasswork.nvm.terms.term import Call, Constant, Term, is_call, substituted, subterms

_SMALL_BITS, _FREE_BITS, _BITS_EACH = 6, 24, 0.75
_BITS_PER_EXAMPLE, _MOST_ENTRIES, _RARE_SHARE = 7, 40, 0.25


def shape_bits(library: Library, term: Term) -> float:
    """The price of a term if none of its constants were longer than a small number."""
    constants = (each for each in subterms(term) if isinstance(each, Constant))
    return library.bits(term) - sum(max(library.bits(each) - _SMALL_BITS, 0) for each in constants)


def weakest_part(search: Search, result: Result) -> str:
    """A reason for doubt, if the term, a case or an entry of it rests on too few examples."""
    longest = max(shape_bits(search.library, each) for each in _cases(result.term))
    if longest > _FREE_BITS + _BITS_EACH * len(search.task.inputs):
        return "it has many parts for so few examples"
    for part, simpler in prunings(result.term):
        guard = isinstance(part, Call) and is_call(part.arguments[0], EMPTY)
        needed = len(search.misses(simpler, 12)) - len(result.misses)
        saved = result.bits - search.bits(simpler)
        if not guard and (needed <= 1 or (needed < 4 and saved > _BITS_PER_EXAMPLE * (1 + needed))):
            return (
                f"one of its cases rests on {'a single example' if needed <= 1 else 'few examples'}"
            )
    uses = Counter(
        len(search.misses(term, 2)) - len(result.misses) for term in _entries(result.term)
    )
    if uses[1] > _RARE_SHARE * uses.total():
        return "some entries of its table rest on one example each"
    return ""


def _cases(term: Term) -> Iterator[Term]:
    """The parts that have no branches: each test and side, and what lies around them."""
    branches = [each for each in subterms(term) if isinstance(each, Call) and each.primitive is IF]
    without = dict.fromkeys(branches, Constant(0))
    for part in (term, *(argument for each in branches for argument in each.arguments)):
        yield substituted(part, without)


def _entries(term: Term) -> Iterator[Term]:
    """The term without each entry of its tables, in turn."""
    for part in subterms(term):
        if isinstance(part, Call) and part.primitive in (GET, LOOK_UP):
            table = part.arguments[0]
            for key in [*table.value][:_MOST_ENTRIES] if isinstance(table, Constant) else ():
                assert isinstance(table, Constant)
                rest = {k: v for k, v in table.value.items() if k != key}
                yield substituted(term, {table: Constant(rest)})
