"""Beam search over grammars, each step aimed at the simplest example that is not yet right."""

import math
from collections import Counter
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Sequence
from itertools import groupby, islice
from random import Random
from typing import NamedTuple

from glasswork.nvm.examples.pairs import Pair
from glasswork.nvm.synthesis.grammar.contexts import Contexts
from glasswork.nvm.synthesis.grammar.fitting import fitted
from glasswork.nvm.synthesis.grammar.proposals import Extensions, simpler
from glasswork.nvm.synthesis.grammar.semantics import Case, Meanings, Semantics
from glasswork.nvm.synthesis.grammar.syntax import SLOT, Parse, Priority, Rule, Shape, Syntax
from glasswork.nvm.synthesis.learner import Work

FEW = 40
"""From fewer examples than this a fit may have close rivals, and a value may not have been seen."""

_MOST_TARGETS = 6  # Examples that do not parse, among which one is sought that a new shape helps.
_EXAMPLE_BITS = 22  # What the search takes an example to be worth.
_PATIENCE = 3  # Steps without a better grammar, after which a beam is dropped.
_PER_LENGTH, _COUNTEREXAMPLES, _MOST_CONTEXTS = 16, 16, 3_000
_UNSUPPORTED_BITS = 4  # For a shape that the inputs do not bear out.
_WORD_SECONDS, _STEP_SECONDS, _EXTENSION_SECONDS = 2.5e-6, 1e-6, 6e-5

Parses = dict[int, Parse]
"""The parse of each example of the sample that reduces to the right number of values."""

Change = tuple[Syntax, Parses, list[Rule]]
"""A syntax to try, its parses, and the rules to find new meanings for."""


class Grammar(NamedTuple):
    """A syntax with meanings, and the examples of the sample that it gets wrong or cannot parse."""

    syntax: Syntax
    meanings: Meanings
    bits: float
    wrong: list[int]
    unparsed: list[int]

    @property
    def key(self) -> Hashable:
        texts = ((rule, meaning.text) for rule, meaning in self.meanings.items())
        return frozenset(self.syntax.ranked().items()), frozenset(texts)


class Fit(NamedTuple):
    """A grammar, and all the examples that it misses, which are no more than it may."""

    grammar: Grammar
    misses: tuple[int, ...]


class Search:
    """The search for a grammar under one semantics.

    It works on a sample of the examples, and adds to it those that refute a grammar which fits it.

    Args:
        semantics: What the values are.
        pairs: The examples, shortest input first.
        errors: How many of them may be wrong.
        seed: Chooses the sample.

    Attributes:
        explained: From 0 to 1, how far beyond guessing the best grammar so far has come.
        has_fit: Whether a fit has been found.
    """

    def __init__(self, semantics: Semantics, pairs: Sequence[Pair], errors: int, seed: int) -> None:
        self.semantics, self.pairs, self.errors = semantics, pairs, errors
        self.sample = _sample(pairs, semantics.evidence, Random(seed))
        self.explained, self.has_fit = 0.0, False
        self._vocabulary = max(len(set[str]().union(*(pairs[k][0] for k in self.sample))), 2)
        values = () if semantics.stack else semantics.lexicon
        self._contexts = Contexts((given for given, _ in pairs[:_MOST_CONTEXTS] if values), values)
        self._extensions = Extensions(semantics, self._contexts, self._vocabulary)
        # A grammar that guesses gains nothing: what it gets right is offset by what it gets wrong.
        chance = min(max(Counter(wanted for _, wanted in pairs).values()) / len(pairs), 0.5)
        self._wrong_bits = 2 + _EXAMPLE_BITS / (1 - chance)
        self._words, self._reported = len(pairs) // 2, 0.0
        self._wanted = {k: semantics.wanted(pairs[k][1]) for k in self.sample}

    def run(self, width: int, support: int) -> Iterator[Fit | Work]:
        """Yield each fit from a beam of this width, in which new shapes need so much support."""
        lexicon, self._extensions.support = self.semantics.lexicon, support
        syntax = Syntax({Shape((word,)): Priority() for word in lexicon})
        beam = [self._scored(syntax, {((word,), 0): meaning for word, meaning in lexicon.items()})]
        seen, least, idle, start = (
            set[Hashable](),
            math.inf,
            0,
            self.cost(beam[0]) / len(self.sample),
        )
        while beam and idle < _PATIENCE:
            children: dict[Hashable, Grammar] = {}
            for grammar in beam:
                offspring = yield from self._children(grammar, width)
                children |= {key: child for child in offspring if (key := child.key) not in seen}
                if not self._fits_sample(grammar) or self._is_improved(grammar, offspring):
                    continue
                if len(misses := (yield from self._misses(grammar))) > self.errors:
                    self._include(misses)
                    children[grammar.key], least = grammar, math.inf
                    children = {k: self._scored(*child[:2]) for k, child in children.items()}
                    break
                self.has_fit = True
                yield Fit(grammar, misses)
                if len(self.pairs) >= FEW:
                    return
            beam = _diverse(sorted(children.values(), key=self.cost), width)
            seen.update(grammar.key for grammar in beam)
            cost = min(map(self.cost, beam), default=least)
            least, idle = (cost, 0) if cost < least - 1 else (least, idle + 1)
            self.explained = max(self.explained, 1 - cost / len(self.sample) / start)

    def fits(self, grammar: Grammar, examples: Iterable[int]) -> bool:
        """Whether a grammar misses no more of these examples than it may."""
        parsed = ((self._parse(grammar.syntax, k), k) for k in examples)
        missed = (k for parse, k in parsed if not self._is_right(parse, k, grammar.meanings))
        return next(islice(missed, self.errors, None), None) is None

    def _fits_sample(self, grammar: Grammar) -> bool:
        return len(grammar.wrong) + len(grammar.unparsed) <= self.errors

    def _is_improved(self, grammar: Grammar, children: Sequence[Grammar]) -> bool:
        """Whether a child is as good a fit and shorter, so that a slow check can wait for it."""
        fitting = (self.cost(child) for child in children if self._fits_sample(child))
        return len(self.pairs) >= FEW and min(fitting, default=math.inf) < self.cost(grammar) - 1

    def cost(self, grammar: Grammar) -> float:
        """The bits of a grammar, and of the examples in the sample that it leaves unexplained."""
        failures = _EXAMPLE_BITS * len(grammar.unparsed) + self._wrong_bits * len(grammar.wrong)
        return grammar.bits + failures

    def _children(self, grammar: Grammar, width: int) -> Generator[Work, None, list[Grammar]]:
        children = []
        for syntax, parses, refit in self._changes(grammar, width):
            rules = [rule for shape in syntax.shapes for rule in shape.rules]
            known = {
                r: grammar.meanings[r] for r in rules if r in grammar.meanings and r not in refit
            }
            cases = [Case(p, w) for k, p in parses.items() if (w := self._wanted[k]) is not None]
            free = [rule for rule in rules if rule not in known]
            for meanings in fitted(self.semantics, cases, known, free)[: 1 + width // 2]:
                children.append(self._scored(syntax, meanings, parses))
            yield from self._work()
        return children

    def _changes(self, grammar: Grammar, width: int) -> Iterator[Change]:
        """What to try next: repairs, new shapes, and ways to simplify a fit."""
        syntax = grammar.syntax
        for k in grammar.wrong[: 1 + min(self.errors, 2)]:
            yield from self._repairs(grammar, k, width)

        def novelty(k: int) -> tuple[int, int]:
            return len(set(self.pairs[k][0]) - syntax.words), len(self.pairs[k][0])

        unparsed = sorted(grammar.unparsed, key=novelty)[:_MOST_TARGETS]
        effort, kept = 10 * width, 8 + 3 * width
        options = (list(self._extended(syntax, k, effort, kept, self._gain)) for k in unparsed)
        for changes in islice(filter(None, options), 1 + (self.errors > 0) + (width > 3)):
            yield from changes
        if self._fits_sample(grammar):
            yield from (
                (shorter, self._parses(shorter), []) for shorter in simpler(syntax, self.semantics)
            )

    def _repairs(self, grammar: Grammar, k: int, width: int) -> Iterator[Change]:
        """For a wrong example: another priority, another meaning, or a shape of its own."""
        syntax, words = grammar.syntax, self.pairs[k][0]
        if self._wanted[k] is None:
            return
        parse, parses = syntax.parse(words), self._parses(syntax)
        for shape in dict.fromkeys(parse.contested):
            for moved in syntax.moving(shape):
                if moved.parse(words).steps != parse.steps:
                    yield moved, (reparsed := self._parses(moved)), []
                    if width > 1 or len(self.sample) < 40:
                        yield moved, reparsed, shape.rules
        used = [rule for rule in dict(parse.steps) if grammar.meanings[rule].bits]
        phrases = [rule for rule in used if len(rule[0]) > 1]
        yield from ((syntax, parses, [rule]) for rule in used)
        if len(phrases) > 1:
            yield syntax, parses, phrases

        def gain(reparsed: Parses) -> float:
            """A shape of its own helps where it changes wrong examples, and leaves right ones."""
            changed = (j for j in parses.keys() & reparsed if reparsed[j][0] != parses[j][0])
            return sum(1 if j in grammar.wrong else -0.5 for j in changed) + self._gain(reparsed)

        yield from self._extended(syntax, k, 1, 3 + 2 * width, gain)

    def _gain(self, parses: Parses) -> float:
        """The examples that parse as they should, less those that parse and should not."""
        return sum(1 if self._wanted[k] is not None else -1 for k in parses)

    def _extended(
        self, syntax: Syntax, k: int, effort: int, kept: int, gain: Callable[[Parses], float]
    ) -> Iterator[Change]:
        """The extensions that parse an example, and promise to gain most on the others."""
        words, values = self.pairs[k][0], self.semantics.left_by(self.pairs[k][1])
        options = self._extensions.of(syntax, words, values, effort)
        parsed = [(option, self._parses(option)) for option in options[: 4 * kept]]
        parsed.sort(key=lambda each: self._syntax_bits(each[0]) - _EXAMPLE_BITS * gain(each[1]))
        yield from ((option, parses, []) for option, parses in parsed[:kept])

    def _parses(self, syntax: Syntax) -> Parses:
        return {k: parse for k in self.sample if (parse := self._parse(syntax, k))}

    def _parse(self, syntax: Syntax, k: int) -> Parse | None:
        words, output = self.pairs[k]
        self._words += 1
        if not syntax.words.issuperset(words):
            return None
        self._words += len(words)
        parse = syntax.parse(words)
        return parse if parse.rest == (SLOT,) * self.semantics.left_by(output) else None

    def _is_right(self, parse: Parse | None, k: int, meanings: Meanings) -> bool:
        wanted = self._wanted[k] if k in self._wanted else self.semantics.wanted(self.pairs[k][1])
        if parse is None or wanted is None:
            return parse is None and wanted is None
        return self.semantics.is_right(Case(parse, wanted), meanings)

    def _scored(self, syntax: Syntax, meanings: Meanings, parses: Parses | None = None) -> Grammar:
        parses = self._parses(syntax) if parses is None else parses
        failed = [k for k in self.sample if not self._is_right(parses.get(k), k, meanings)]
        bits = self.semantics.bits + self._syntax_bits(syntax)
        bits += sum(meaning.bits for meaning in meanings.values())
        wrong, unparsed = [k for k in failed if k in parses], [k for k in failed if k not in parses]
        return Grammar(syntax, meanings, bits, wrong, unparsed)

    def _syntax_bits(self, syntax: Syntax) -> float:
        given = self.semantics.lexicon
        learned = [s for s in syntax.shapes if len(s.items) > 1 or s.items[0] not in given]
        unsupported = sum(not self._contexts.support(shape) for shape in learned)
        right = sum(priority.right for priority in syntax.shapes.values())
        bits = sum(shape.bits(self._vocabulary) for shape in learned)
        return bits + 2 * right + _UNSUPPORTED_BITS * unsupported

    def _misses(self, grammar: Grammar) -> Generator[Work, None, tuple[int, ...]]:
        """All the examples that a grammar misses, or the shortest few if they are too many."""
        misses = []
        for k in range(len(self.pairs)):
            if not self._is_right(self._parse(grammar.syntax, k), k, grammar.meanings):
                misses.append(k)
            if len(misses) > self.errors + _COUNTEREXAMPLES:
                break
            yield from self._work()
        return tuple(misses)

    def _include(self, examples: Sequence[int]) -> None:
        self.sample = sorted({*self.sample, *examples})
        self._wanted |= {k: self.semantics.wanted(self.pairs[k][1]) for k in examples}

    def _work(self) -> Iterator[Work]:
        spent = _WORD_SECONDS * self._words + _STEP_SECONDS * self.semantics.evaluated
        spent += _EXTENSION_SECONDS * self._extensions.tried
        if spent - self._reported > 0.02:
            yield Work(spent - self._reported)
            self._reported = spent


def _diverse(grammars: list[Grammar], width: int) -> list[Grammar]:
    """The first grammars, preferring those that differ in the examples that they fail on."""
    ranks, counts = [], Counter[Hashable]()
    for grammar in grammars:
        counts[failures := (*grammar.wrong, None, *grammar.unparsed)] += 1
        ranks.append(counts[failures] > 1 + width // 3)
    return [grammars[k] for k in sorted(range(len(grammars)), key=ranks.__getitem__)[:width]]


def _sample(pairs: Sequence[Pair], evidence: int, rng: Random) -> list[int]:
    """Some examples of each of the shortest lengths, and the shortest few with each word."""
    per_length = max(_PER_LENGTH, evidence * 2 // 3)
    lengths = (list(ks) for _, ks in groupby(range(len(pairs)), lambda k: len(pairs[k][0])))
    drawn = (k for ks in lengths for k in rng.sample(ks, min(len(ks), per_length)))
    chosen, uses = set(islice(drawn, 60 + 2 * evidence)), Counter[str]()
    common: set[str] = set()
    for k, (given, _) in enumerate(pairs):
        if not common.issuperset(given):
            chosen.add(k)
            uses.update(set(given) - common)
            common.update(word for word in given if uses[word] >= 3)
    return sorted(chosen)
