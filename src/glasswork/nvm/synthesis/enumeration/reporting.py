"""From the search's terms to checked programs, with their rivals and any reason to doubt them."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from typing import Any

from glasswork.core.errors import GlassworkError
from glasswork.nvm.compiler.execution import Executor
from glasswork.nvm.examples.style import Side
from glasswork.nvm.examples.tasks import arguments_for
from glasswork.nvm.language.program import PythonProgram
from glasswork.nvm.results.checking import output_of
from glasswork.nvm.synthesis.enumeration.search import Result, Search, with_slices
from glasswork.nvm.synthesis.enumeration.support import weakest_part
from glasswork.nvm.synthesis.enumeration.thresholds import gaps
from glasswork.nvm.synthesis.found import Answer, Found, Gap, Rival
from glasswork.nvm.synthesis.learner import Request
from glasswork.nvm.terms.evaluation import FAILED, as_function
from glasswork.nvm.terms.operations.forms import IF
from glasswork.nvm.terms.operations.sequences import EMPTY
from glasswork.nvm.terms.printing import source
from glasswork.nvm.terms.term import Call, Constant, Term, call, substituted, subterms
from glasswork.nvm.terms.types import BOOL, INT, SYMBOL, TEXT, Type, list_of

_CHECKED, _MOST_TRIED, _MOST_RIVALS, _FEW_MISSES = 6, 6, 40, 0.15
_IDLE_BITS = 2


class Reporter:
    """Turns the best term of a search into a program, once for each term."""

    def __init__(self, request: Request, search: Search) -> None:
        self._request, self._search, self._task = request, search, search.task
        self._program = cache(self._compiled)
        self._told: set[Term] = set()

    def best(self) -> Result | None:
        """The cheapest fit that the language can say. Those that it cannot are ruled out."""
        for result in self._ranked()[:_MOST_TRIED]:
            if self._program(result):
                return result
            self._search.rule_out(result)
        return None

    def reports(self, last: bool) -> Iterator[Found]:
        """The best fit, and the closest miss if that is worth showing."""
        best, closest = self.best(), self._search.closest
        if closest and closest.term not in self._told:
            few = len(closest.misses) <= max(_FEW_MISSES * len(self._task.inputs), 1)
            worth = few and closest.cost < best.cost if best else few or last
            if worth and (program := self._program(closest)):
                self._told.add(closest.term)
                yield Found(program, closest.bits, self._search.misses(closest.term), cut=True)
        if best and (last or best.term not in self._told) and (program := self._program(best)):
            self._told.add(best.term)
            others = [each for each in self._ranked() if each != best][: _MOST_RIVALS * last]
            rivals = [self._rival(each, best) for each in others]
            doubt = weakest_part(self._search, best) if last else ""
            answer = self._answer(best.term)
            room = [self._gap(ends, best) for ends in gaps(self._search, best)]
            yield Found(program, best.bits, best.misses, True, doubt, None, answer, rivals, room)

    def _gap(self, ends: dict[int, Term], best: Result) -> Gap:
        rivals = [self._rival(best._replace(term=term), best) for term in ends.values()]
        return Gap(min(ends), max(ends), rivals)

    def _rival(self, result: Result, best: Result) -> Rival:
        """One that is the best term and a call more is less likely: no example shows that call.

        That does not hold if the best term does nothing, as few would ask for such a function.
        """
        term = result.term
        calls = (each for each in subterms(term) if isinstance(each, Call) and each.arguments)
        idle = any(substituted(term, {each: each.arguments[0]}) == best.term for each in calls)
        bits = max(result.cost, best.cost) + _IDLE_BITS * (idle and isinstance(best.term, Call))
        return Rival(bits, self._answer(term), partial(self._text, term))

    def _ranked(self) -> list[Result]:
        """A slice goes before the list of one item that it extends to shorter inputs."""
        fits = sorted(self._search.fits, key=lambda each: each.cost)
        sliced = [each for each in fits if each.term == with_slices(fits[0].term)]
        return [*sliced, *(each for each in fits if each not in sliced)]

    def _fails(self, term: Term, lengths: tuple[int, ...]) -> bool:
        task = self._task
        if [kind.name for kind in (*task.types, task.result)] != ["list", "list"]:
            return False
        function = as_function(term, self._search.parameters)
        return any(function(task.inputs[-1][0][:length]) is FAILED for length in lengths)

    def _guarded(self, term: Term) -> Term:
        """A list that needs an item of the input is empty when the input is."""
        if self._fails(term, (0,)) and not self._fails(term, (1,)):
            return call(IF, call(EMPTY, self._search.parameters[0]), Constant([]), term)
        return term

    def _text(self, term: Term) -> str:
        return source(term, self._task.names, self._task.types, None)

    def _answer(self, term: Term) -> Answer:
        function, request = as_function(term, self._search.parameters), self._request

        def answer(given: Side) -> Side | None:
            value = function(*arguments_for(given, request.style, self._task))
            if value is FAILED or not request.style.symbols:
                return None if value is FAILED else (value,)
            with suppress(ValueError):  # Python does not write numbers of thousands of digits.
                return tuple(map(str, value if isinstance(value, list) else [value]))
            return None

        return answer

    def _compiled(self, result: Result) -> PythonProgram | None:
        """A program that gives the outputs that the term does, with the most general types."""
        request, term = self._request, self._guarded(result.term)
        misses = set(self._search.misses(result.term) if result.misses else ())
        right = (pair for k, pair in enumerate(request.pairs) if k not in misses)
        pairs = [*islice(right, 2 * _CHECKED)][::-2]
        for types, returned in self._signatures():
            with suppress(GlassworkError):
                program = PythonProgram(source(term, self._task.names, types, returned))
                run = output_of(Executor(program), request.style)
                if all(tuple(run(given, "symbolic")) == wanted for given, wanted in pairs):
                    return program
        return None

    def _signatures(self) -> Iterator[tuple[Any, Type | None]]:
        """A list of symbols is a plain list, if the program only moves and compares its items."""
        types, result = self._task.types, self._task.result
        if self._request.style.symbols and types[0].name == "list":
            general = list_of(SYMBOL)
            yield (
                [general],
                general if result.name == "list" else result if result == BOOL else None,
            )
            types = (list_of(INT if types[0].item == INT else TEXT),)
        if SYMBOL not in result.walk():
            yield types, result
        yield types, None
