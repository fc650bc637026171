"""Telling examples of text, such as "red fox" and "R.F.", from examples of symbols.

Text is the reading only where the other readings would have to invent symbols: where most outputs
hold something that their own input lacks, and that is not from a small vocabulary.
"""

import re
from collections import Counter
from collections.abc import Sequence

from glasswork.nvm.examples.cells import SYMBOL

_SAMPLE, _LONGEST = 200, 1_000
_NUMBER = re.compile(r"[-+−]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_LIST = re.compile(r"\[.*\]|\([^()]*\)", re.DOTALL)
_ENCLOSED = re.compile(r"[\w.]*[({].*[)}]")  # As in {1, 2} and c(1, 2).
_WORD = re.compile(r"[^\W\d_]{2}")
_DATE_OR_AMOUNT = re.compile(
    r"\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])(?:\d\d?|[A-Za-z]{3})\2\d{4}"
    r"|\d\d?:\d\d(?::\d\d)?(?i:[ap]m)?|[-$€£]?\d+\.\d+|[\w.+-]+@[\w-]+\.[\w.]+"
)
_MANY_LETTERS = 10


def is_text(pairs: Sequence[tuple[str, str]]) -> bool:
    """Whether cells are better read as whole texts than as words or characters.

    >>> is_text([("red fox", "R.F."), ("barn owl", "B.O.")]), is_text([("red fox", "fox red")])
    (True, False)
    """
    pairs = list(dict.fromkeys(pairs[:_SAMPLE]))
    cells = [cell for pair in pairs for cell in pair if cell]
    if not cells or max(map(len, cells)) > _LONGEST:
        return False
    if any(
        all(_LIST.fullmatch(cell) for cell in side if cell) for side in zip(*pairs, strict=True)
    ):
        return False
    if all(map(_ENCLOSED.fullmatch, cells)):
        return False
    if all(map(SYMBOL.fullmatch, cells)):
        return _rewrites_values(pairs) or _changes_case(pairs)
    return _makes_words(pairs) or (_is_open_ended(pairs) and _adds_commas(pairs))


def _most(truths: Sequence[object]) -> bool:
    return 2 * sum(map(bool, truths)) > len(truths)


def _is_open_ended(pairs: Sequence[tuple[str, str]]) -> bool:
    """Whether most inputs have a word or number of several characters that no other input has."""
    symbols = [set(SYMBOL.findall(given)) for given, _ in pairs]
    counts = Counter(symbol for found in symbols for symbol in found)
    new = [any(counts[s] == 1 and len(s) > 1 for s in found) for found in symbols]
    return _most(new)


def _makes_words(pairs: Sequence[tuple[str, str]]) -> bool:
    """Whether most outputs have new symbols, of many kinds, that are spelt from the input."""
    made = []
    for given, wanted in pairs:
        new = set(SYMBOL.findall(wanted)) - set(SYMBOL.findall(given))
        worded = _WORD.search(given) or not all(map(_NUMBER.fullmatch, SYMBOL.findall(given)))
        made.append({s for s in new if _is_spelt_from(s, given, bool(worded))})
    kinds = len(set().union(*made))
    vocabulary = {symbol for given, _ in pairs for symbol in SYMBOL.findall(given)}
    no_table = kinds > len(vocabulary) or _is_open_ended(pairs)  # One from word to word, that is.
    return _most(made) and no_table and kinds >= min(max(2, 0.6 * len(pairs)), 20)


def _is_spelt_from(symbol: str, given: str, worded: bool) -> bool:
    """Whether a symbol has a word or a number that is cut from the input, or joins initials."""
    folded, pieces = given.casefold(), re.findall(r"[^\W\d_]+|\d+", symbol.casefold())
    if _NUMBER.fullmatch(symbol):  # It may have been calculated, unless it lies inside a word.
        return worded and len(symbol) > 2 and symbol in given
    initials = "".join(word[0] for word in SYMBOL.findall(folded))
    words = [word for word in re.findall(r"[^\W\d_]+|\d+", folded) if len(word) > 2]
    cut = any(piece in folded or piece == initials for piece in pieces)
    shuffled = len(symbol) > 2 and Counter(symbol) <= Counter(given)
    return cut or shuffled or any(word in piece for word in words for piece in pieces)


def _adds_commas(pairs: Sequence[tuple[str, str]]) -> bool:
    """As from "Ada Lovelace" to "Lovelace, Ada", where words would lose the comma."""
    return all(_WORD.search(a) and "," not in a and b.count(", ") == 1 for a, b in pairs)


def _rewrites_values(pairs: Sequence[tuple[str, str]]) -> bool:
    """Whether the inputs are dates, times, amounts or addresses, and gain new characters."""
    recognised = all(_DATE_OR_AMOUNT.fullmatch(given) for given, _ in pairs)
    labels = len({wanted for _, wanted in pairs}) <= len(pairs) / 2
    return recognised and not labels and any(set(wanted) - set(given) for given, wanted in pairs)


def _changes_case(pairs: Sequence[tuple[str, str]]) -> bool:
    """Whether letters change case, and are too many for the examples to show each one twice."""
    changed = [[c for c in b if c not in a and c.swapcase() in a] for a, b in pairs]
    counts = Counter(char for given, _ in pairs for char in given if char.isalpha())
    return _most(changed) and len(counts) >= _MANY_LETTERS and min(counts.values()) == 1
