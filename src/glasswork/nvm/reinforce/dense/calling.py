"""A trained controller. It works on symbols as text, and `program` takes numbers too."""

import re
from collections.abc import Callable, Iterable
from typing import Any


def run(
    on_texts: Callable[[list[str]], list[str]],
    x: Any,
    numeric_inputs: bool,
    numeric_outputs: bool,
    single_outputs: bool,
) -> Any:
    """The output for one input, with the types that the examples had, or else those of `x`."""
    symbols = [*x] if isinstance(x, Iterable) else [x]
    given = {str(symbol): symbol for symbol in reversed(symbols)}
    has_numbers = not all(isinstance(symbol, str) for symbol in symbols)
    numeric = has_numbers if symbols and numeric_inputs == numeric_outputs else numeric_outputs
    known = given if numeric == has_numbers else {}
    texts = on_texts([*map(str, symbols)])
    output = [known.get(text, _number(text) if numeric else text) for text in texts]
    return output[0] if single_outputs and len(output) == 1 else output


def _number(text: str) -> Any:
    if re.fullmatch(r"0|-?[1-9][0-9]*", text):
        return int(text)
    if re.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,3})?", text):
        return float(text)
    return {"True": True, "False": False}.get(text, text)
