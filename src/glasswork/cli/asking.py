"""Putting a model's open question to the person at the terminal."""

import sys
from typing import TYPE_CHECKING, Any

from glasswork.cli.output import tell
from glasswork.core.errors import InputError

if TYPE_CHECKING:
    from glasswork.nvm.examples.pairs import Examples
    from glasswork.nvm.examples.style import Side, Style


def answered(model: Any) -> "Examples | None":
    """The model's examples with one more, or None if nothing is open or the person stops."""
    import attrs

    if not (question := getattr(model, "question", None)):
        return None
    examples, style = model.examples, model.style
    tell(f"{question}\nType the right output, [] for an empty one, or just Enter to stop:")
    try:
        while line := sys.stdin.readline().strip():
            try:
                pair = style.input_of(question.input), _output(line, style)
            except InputError as error:
                tell(f"{error}. Try again:")
                continue
            place = f"answer {sum(p.startswith('answer') for p in examples.places) + 1}"
            return attrs.evolve(
                examples, pairs=[*examples.pairs, pair], places=[*examples.places, place]
            )
    except KeyboardInterrupt:  # The model so far is still worth saving.
        pass
    return None


def _output(line: str, style: "Style") -> "Side":
    from glasswork.nvm.examples.typed_cells import cell_value, typed_input
    from glasswork.nvm.examples.values import Copier

    if style.symbols:
        return typed_input([line], style, 1, None)
    kind = style.kinds[-1] if style.plain else "str"
    if kind == "str":
        return ("" if line == "[]" else line,)
    value = cell_value(line, kind)
    if kind != "value" and type(value) is not (int if kind == "int" else list):
        raise InputError(f"the output is a {'whole number' if kind == 'int' else 'list'}")
    return (Copier(len(line) + 1, len(line)).copy(value),)
