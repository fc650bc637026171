"""The constants that enumeration starts from: the usual ones, and those that the examples suggest.

Witnesses solve for any others.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any

import attrs

from glasswork.nvm.synthesis.enumeration.signatures import level_of
from glasswork.nvm.terms.library import Library
from glasswork.nvm.terms.operations.forms import display
from glasswork.nvm.terms.task import Task, atoms
from glasswork.nvm.terms.term import Constant, Term, Variable
from glasswork.nvm.terms.types import INT, SYMBOL, TEXT, Type, list_of

_USUAL = (0, 1, 2, 3, 4, 5, 10, -1, 6, 7, 8, 9, 100, "", " ")
_MOST_COUNTED, _MOST_TAKEN, _FEW = 200, 8, 4


def familiar(task: Task) -> dict[Any, float]:
    """The prices of the values that most inputs or outputs have, or that are among very few."""
    prices: dict[Any, float] = {}
    stride = 1 + len(task.inputs) // _MOST_COUNTED
    for side, usual in ((task.outputs[::stride], 7), (task.inputs[::stride], 8)):
        counts = Counter(
            atom for each in side for atom in dict.fromkeys(atoms(each)) if type(atom) in (int, str)
        )
        marks = [
            a
            for a, _ in counts.most_common()
            if isinstance(a, str) and len(a) == 1 and not a.isalnum()
        ]
        for atom in dict.fromkeys([*dict(counts.most_common(_MOST_TAKEN)), *marks[:_FEW]]):
            count = counts[atom]
            if count > 1 and (
                len(counts) <= _FEW or (atom in marks[:_FEW] and 4 * count > len(side))
            ):
                prices[atom] = 6
            elif count >= (0.9 if isinstance(atom, str) else 0.5) * len(side) + 1:
                prices.setdefault(atom, usual + 2 * isinstance(atom, str))
    if task.result == TEXT and len(answers := Counter(task.outputs)) <= _FEW:
        prices |= {answer: 6 for answer, count in answers.items() if count > 1}
    keyed = [keys for each in task.inputs[::stride] if (keys := dict.fromkeys(_keys(each)))]
    common = Counter(chain.from_iterable(keyed)).most_common(2 * _MOST_TAKEN)
    fields = (key for key, count in common if count > 0.8 * len(keyed))
    return prices | dict.fromkeys(fields, 2)


def _keys(value: Any) -> Iterator[str]:
    """The texts that are keys of dicts in a value. Those that most examples have name fields."""
    if isinstance(value, dict):
        yield from (key for key in value if isinstance(key, str))
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _keys(item)


def with_constants(library: Library, task: Task) -> Library:
    """The library, with lower prices for the task's familiar constants."""
    return attrs.evolve(library, familiar={repr(v): bits for v, bits in familiar(task).items()})


def leaves(
    library: Library, task: Task, types: frozenset[Type]
) -> Iterator[tuple[Term, Type, int]]:
    """Each constant, and the list of three or more numeric parameters, with a type and a level."""
    symbols = {atom for each in task.inputs[:_MOST_COUNTED] for atom in atoms(each, letters=False)}
    values = [*dict.fromkeys([*_USUAL, *familiar(task), *_lengths(task)])]
    for value in values:
        kinds = [INT] if isinstance(value, int) else [TEXT, SYMBOL] if value else [TEXT]
        for kind in kinds:
            yield Constant(value), kind, level_of(library.constant_bits(value))
    for kind in sorted(types):
        if kind.name == "list":
            yield Constant([]), kind, 2
    if len(task.types) > 2 and set(task.types) == {INT}:
        yield display(list, *map(Variable, task.names)), list_of(INT), 4
    if 1 < len(symbols) <= 2 * _MOST_TAKEN and set(map(type, symbols)) in ({int}, {str}):
        alphabet = Constant(sorted(symbols))
        for kind in (INT,) if isinstance(alphabet.value[0], int) else (TEXT, SYMBOL):
            yield alphabet, list_of(kind), 5


def _lengths(task: Task) -> list[int]:
    """The most items that an output has, and the most that it has fewer than the first argument."""
    if not (task.result.item and task.types[0].item):
        return []
    pairs = zip(task.inputs, task.outputs, strict=True)
    found = max(map(len, task.outputs)), max(len(given[0]) - len(wanted) for given, wanted in pairs)
    return [length for length in found if length > 0]
