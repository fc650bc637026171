"""The forms of a row and of its result, as far as they matter to a function.

A cell that is only copied matters just in being empty or not. One that is cut matters in its
punctuation, and one that is read as a number in what stands around the number.
"""

import re
from collections.abc import Callable

from glasswork.nvm.terms.operations import calendars, cutting, decimals, editing
from glasswork.nvm.terms.term import Call, Constant, Term, Variable, is_call, subterms, variables

Form = Callable[[str], str]
RESULT = ""
_NUMBER = re.compile(r"[-+−]?(?:\d+(?:[.,' \xa0]\d+)*|[.,]\d+)(?:[eE][-+]?\d+)?")
_WORDS = re.compile(r"[^\W_]+(?:(?:\s+|[\u0300-\u0ece]+|(?<=\d)[.,](?=\d))[^\W_]*)*")
_CUTS = (*cutting.BY_POSITION, *cutting.BY_LANDMARK, editing.RUNS, editing.FIELDS, editing.ONLY)
_DIFFERENCES = (decimals.MINUS, calendars.DAYS_BETWEEN, calendars.SECONDS_BETWEEN)


def forms_of(term: Term) -> dict[str, list[Form]]:
    """What to look at in each parameter, and under `RESULT` in the result."""
    found: dict[str, list[Form]] = {each.name: [] for each in variables(term) if not each.depth}
    found[RESULT] = []
    for each in (t for t in subterms(term) if isinstance(t, Call) and t.arguments):
        text, *others = each.arguments
        name = text.name if isinstance(text, Variable) and not text.depth else None
        if is_call(each, *_CUTS):
            found[RESULT].append(punctuation)
            fixed = is_call(each, *cutting.BY_POSITION) and isinstance(others[0], Constant)
            if name:
                found[name] += [punctuation, *[length] * fixed]
        elif name and each.primitive is decimals.READ_NUMBER:
            found[name].append(unit)
        elif is_call(each, *_DIFFERENCES):
            found[RESULT].append(sign)
    return {name: [*dict.fromkeys(forms)] for name, forms in found.items()}


def punctuation(text: str) -> str:
    """A text with `a` for each stretch of words and numbers.

    >>> punctuation("Flat 2, Elm Road (rear)"), punctuation("-1,200.50")
    ('a, a(a)', 'a')
    """
    return _WORDS.sub("a", re.sub(r"(?<![\w.])[-+](?=\d)", "", text))


def length(text: str) -> str:
    """The number of characters, for a text that is cut by position."""
    return str(len(text))


def unit(text: str) -> str:
    """What stands around a number, such as a currency or "km"."""
    return "".join(_NUMBER.sub("9", text).replace("-", "").split())


def sign(text: str) -> str:
    """Whether a text has a negative number."""
    return "-" if re.search(r"(?<!\w)-\d", text) else "+"
