"""The learner named "grammar": a lexicon, shapes, their priorities and their meanings."""

import math
import re
from collections.abc import Hashable, Iterator

import attrs

from glasswork.core.errors import GlassworkError
from glasswork.nvm.compiler.execution import Executor
from glasswork.nvm.examples.pairs import Word
from glasswork.nvm.language.program import PythonProgram
from glasswork.nvm.results.evidence import Question
from glasswork.nvm.synthesis.found import MISS_BITS, Found
from glasswork.nvm.synthesis.grammar.doubts import doubt_about
from glasswork.nvm.synthesis.grammar.readings import readings
from glasswork.nvm.synthesis.grammar.search import FEW, Fit, Grammar, Search
from glasswork.nvm.synthesis.grammar.semantics import Semantics
from glasswork.nvm.synthesis.grammar.source import program_of
from glasswork.nvm.synthesis.grammar.syntax import SLOT
from glasswork.nvm.synthesis.learner import GaveUp, Request, Work
from glasswork.nvm.synthesis.sequences import on_sequences
from glasswork.nvm.terms.library import VARIABLE_BITS, Library

MOST_WORDS = 1_000
_PASSES = ((1, 2), (3, 1), (1, 0), (9, 2), (9, 1), (9, 0), (27, 1), (27, 0))
"""The width of the beam, and the support that a new shape needs, in each pass of a search."""
_RIVAL_BITS, _MOST_RIVALS = 8, 8


@attrs.define
class _Entry:
    """A reading of the outputs, and how far its search has come."""

    semantics: Semantics
    rank: int
    search: Search | None = None
    spent: float = 0.0

    @property
    def wait(self) -> float:
        """Scheduling priority: the lowest runs next. It favours likely readings and progress."""
        explained = self.search.explained if self.search else 0
        return (self.spent + 0.01) * math.sqrt(self.rank + 1) / (0.25 + explained) ** 2

    def reports(self, request: Request) -> Iterator[Fit | Work]:
        """Every pass, or with many examples every pass up to the first that has a fit."""
        self.search = Search(self.semantics, request.pairs, request.errors, request.seed)
        for width, support in _PASSES:
            yield from self.search.run(width, support)
            if self.search.has_fit and len(request.pairs) >= FEW:
                return


@on_sequences
def learn(request: Request) -> Iterator[Found | Work]:
    """Search for a grammar under each reading of the outputs, by turns.

    Args:
        request: The examples, of which `request.errors` may be wrong.

    Raises:
        GaveUp: If the examples have no words to make rules of, or no grammar fits them.
    """
    entries = [_Entry(semantics, k) for k, semantics in enumerate(_readings(request))]
    running = {entry.rank: entry.reports(request) for entry in entries}
    few, least, rivals, written = len(request.pairs) < FEW, math.inf, 0, set[Hashable]()
    while running:
        entry = min((entries[k] for k in running), key=lambda entry: entry.wait)
        match next(running[entry.rank], None):
            case None:
                del running[entry.rank]
            case Work() as work:
                entry.spent += work.seconds
                yield work
            case Fit(grammar, misses):
                cost = grammar.bits + MISS_BITS * len(misses)
                close = few and cost < least + _RIVAL_BITS and rivals < _MOST_RIVALS
                if (cost < least or close) and (entry.rank, grammar.key) not in written:
                    written.add((entry.rank, grammar.key))
                    least, rivals = min(least, cost), (rivals + 1) * (cost >= least)
                    yield _found(grammar, misses, entry, request)
                if not few:
                    running = {entry.rank: running[entry.rank]}
    if least == math.inf:
        raise GaveUp("no grammar that it tried fits the examples")


def _found(grammar: Grammar, misses: tuple[int, ...], entry: _Entry, request: Request) -> Found:
    """A fit as a program, with the question that it leaves open."""
    found = Found(program_of(entry.semantics, grammar), _bits(grammar, entry.semantics), misses)
    if not (entry.search and (doubt := doubt_about(grammar, entry.search))):
        return found
    rival = doubt.rival and program_of(entry.semantics, doubt.rival)
    own, other = (_output(program, doubt.probe) for program in (found.program, rival))
    question = Question.of(request.style, doubt.probe, own, other, str(rival) if rival else None)
    return attrs.evolve(found, doubt=doubt.reason, question=question)


def _bits(grammar: Grammar, semantics: Semantics) -> float:
    """The library's price of the parser's call, the rules and their meanings.

    The search ranks grammars by a finer measure of its own, which knows what rules are likely.
    """
    meanings = [meaning.text for meaning in grammar.meanings.values() if meaning.bits]
    written = {symbol for text in meanings for symbol in re.findall(r'"([^"]+)"', text)}
    library = Library().with_alphabet(grammar.syntax.words | written)
    learned = [
        s for s in grammar.syntax.shapes if s.items[1:] or s.items[0] not in semantics.lexicon
    ]
    words = [item for shape in learned for item in shape.items if item != SLOT]
    slots = sum(shape.items.count(SLOT) + shape.is_open for shape in learned)
    code = sum(map(library.source_bits, ["parse(x)", *meanings]))
    return code + sum(map(library.constant_bits, words)) + VARIABLE_BITS * slots


def _output(program: PythonProgram | None, given: Word) -> Word | None:
    try:
        return tuple(Executor(program).output(given)) if program else None
    except GlassworkError:
        return None


def _readings(request: Request) -> list[Semantics]:
    """The readings that leave some words to learn, and no more of them than there are examples."""
    pairs = request.pairs
    words = set[str]().union(*(given for given, _ in pairs))
    if len(words) > MOST_WORDS:
        raise GaveUp(f"the inputs have more than {MOST_WORDS:,} different words")
    found = [s for s in readings(pairs, words) if 0 < len(words - set(s.lexicon)) <= len(pairs)]
    if not found:
        raise GaveUp("no word of the inputs recurs as an operator, a bracket or a command would")
    return found
