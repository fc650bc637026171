"""A function to learn: its named, typed parameters, and examples as plain Python values."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import attrs

from glasswork.nvm.terms.types import Type, type_of

Arguments = tuple[Any, ...]


@attrs.frozen(eq=False)
class Task:
    """Each of the `inputs` has a value for each of the `names`, of the matching one of `types`.

    A symbol is a `str`, or a number if it has to be in numeric order.
    """

    names: tuple[str, ...]
    types: tuple[Type, ...]
    result: Type
    inputs: Sequence[Arguments]
    outputs: Sequence[Any]

    @classmethod
    def of(cls, names: Sequence[str], inputs: Sequence[Arguments], outputs: Sequence[Any]) -> Self:
        """A task with the narrowest types that its examples have."""
        types = tuple(map(type_of, zip(*inputs, strict=True)))
        return cls(tuple(names), types, type_of(outputs), inputs, outputs)

    def select(self, examples: Sequence[int]) -> "Task":
        """The same task with some of its examples."""
        inputs, outputs = [self.inputs[k] for k in examples], [self.outputs[k] for k in examples]
        return attrs.evolve(self, inputs=inputs, outputs=outputs)


def size_of(value: Any) -> int:
    """How many items and characters a value has."""
    if isinstance(value, dict):
        return size_of([*value.items()])
    if isinstance(value, list | tuple | set):
        return sum(map(size_of, value))
    return len(value) if isinstance(value, str) else 1


def atoms(value: Any, letters: bool = True, words: bool = True) -> Iterator[Any]:
    """The numbers and truth values in a value, and its texts as `words`, `letters` or both."""
    if isinstance(value, list | tuple | set | dict):
        for item in value.items() if isinstance(value, dict) else value:
            yield from atoms(item, letters, words)
    elif isinstance(value, str):
        yield from [value] * words
        yield from value * letters
    else:
        yield value
