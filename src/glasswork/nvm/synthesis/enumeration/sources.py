"""The lists that are worth looping over, given some variables, and the names of their items."""

from collections.abc import Iterator, Mapping
from itertools import combinations, permutations
from typing import NamedTuple

from glasswork.nvm.synthesis.enumeration.signatures import level_of, result_type
from glasswork.nvm.terms.library import Library
from glasswork.nvm.terms.operations import forms, sequences, strings
from glasswork.nvm.terms.primitive import Primitive
from glasswork.nvm.terms.term import Call, Constant, Term, Variable, call, variables
from glasswork.nvm.terms.types import ELLIPSIS, INT, TEXT, Type, list_of

_OF_ONE = (
    *(strings.WORDS, forms.ENTRIES, forms.NEIGHBOURS, sequences.RUNS),
    *(sequences.UP_TO, sequences.DIGITS, sequences.TRANSPOSE, forms.TRIPLES, forms.PAIRS),
    *(forms.MIRRORED, sequences.SUBLISTS, sequences.KEYS, sequences.RANGE),
)
_OF_TWO = (forms.ZIP, forms.ZIP_TEXTS, sequences.FROM_TO, forms.CROSS)
_IN_PARTS = (sequences.CHUNKS, sequences.WINDOWS)
_INNER, _RARE_LEVELS = (sequences.DIGITS, forms.ZIP), 2


class Source(NamedTuple):
    """A `term` for a list, its type and level, and the typed variables that an item is given to."""

    term: Term
    kind: Type
    level: int
    variables: tuple[tuple[Variable, Type], ...]

    @classmethod
    def of(cls, term: Term, kind: Type, level: int, depth: int, letters: bool = False) -> "Source":
        """The source for a loop that is inside `depth` others."""
        item = kind.parts[0]
        hint = term.primitive.item if isinstance(term, Call) else "c" * letters
        names = (hint or {"str": "word", "list": "row"}.get(item.name, "v")).split()
        kinds = item.parts if len(names) > 1 else [item]
        named = (Variable(name, depth + 1) for name in names)
        return cls(term, kind, level, tuple(zip(named, kinds, strict=True)))

    @property
    def pattern(self) -> Term:
        """What stands after `for`."""
        names = [name for name, _ in self.variables]
        return names[0] if len(names) == 1 else forms.display(tuple, *names)

    @property
    def listed(self) -> Term:
        """The term as a list, though it may be a text or an iterator."""
        return call(forms.TO_LIST, self.term)

    @property
    def indexed(self) -> bool:
        """Whether an item's index is likely to matter."""
        return not isinstance(self.term, Call) or self.term.primitive not in (
            *(sequences.UP_TO, sequences.FROM_TO, forms.PAIRS, forms.CROSS, forms.TRIPLES),
            *(sequences.SUBLISTS, sequences.RANGE, sequences.COMBINATIONS),
            *(forms.COUNT_UP, forms.COUNT_DOWN, forms.RANGE_FROM),
        )


def sources(typed: Mapping[Variable, Type], depth: int, library: Library) -> Iterator[Source]:
    """Those for a bank at a depth, cheapest first. Inside a loop they are fewer."""
    if not any(each.result.name == "list" for each in library.primitives):
        return iter(())  # A library without lists has no use for loops.
    own = {name: kind for name, kind in typed.items() if name.depth == depth and name.name != "i"}
    own = own if depth else dict(typed)
    found: list[tuple[Term, Type | None]] = []
    for name, kind in own.items():
        if kind.name in ("tuple", "set") and len(set(kind.parts) - {ELLIPSIS}) == 1:
            found.append((name, list_of(kind.parts[0])))
            if kind.name == "tuple" and not depth:
                own[name] = list_of(kind.parts[0])
        elif kind.item and not _is_letter(name, kind):
            found.append((name, list_of(kind.item)))
        if kind == TEXT and not depth:
            runs = call(sequences.RUNS, call(strings.CHARACTERS, name))
            found.append((runs, list_of(list_of(TEXT))))
        if kind == list_of(INT) and not depth:
            found.append((call(sequences.COMBINATIONS, name, Constant(3)), list_of(kind)))
    choices: list[tuple[Primitive, tuple[Variable, ...]]]
    choices = [(each, (name,)) for name in own for each in _OF_ONE]
    choices += [(each, pair) for pair in combinations(own, 2) for each in _OF_TWO]
    choices += [(each, pair) for pair in permutations(own, 2) for each in _IN_PARTS]
    for primitive, names in choices:
        if not depth or primitive in _INNER:
            found.append((call(primitive, *names), result_type(primitive, [own[n] for n in names])))
    if depth == 1:
        found += _again(typed)

    def level(term: Term) -> int:
        """Where there are lists to loop over, a loop over a number's range or digits is rarer."""
        rare = {typed[each] for each in variables(term)} == {INT} < set(typed.values())
        return level_of(library.bits(term)) + _RARE_LEVELS * (rare and not depth)

    listed = [
        Source.of(term, kind, level(term), depth, (term, TEXT) in typed.items())
        for term, kind in found
        if kind
    ]
    return iter(sorted(listed, key=lambda source: source.level))


def _is_letter(name: Variable, kind: Type) -> bool:
    return kind == TEXT and name.depth > 0 and name.name in ("c", "a", "b")


def _again(typed: Mapping[Variable, Type]) -> Iterator[tuple[Term, Type]]:
    """Inside a loop: a whole parameter, and for numbers its parts on either side of the item."""
    index, item = Variable("i", 1), Variable("v", 1)
    for name, kind in typed.items():
        if name.depth == 0 and kind == list_of(INT) and typed.get(item) == INT:
            yield name, kind
            yield call(sequences.TAKE, name, index), kind
            yield call(sequences.BEYOND, name, index), kind
        elif name.depth == 0 and kind.name == "list" and typed.get(item) == kind.item:
            yield name, kind
