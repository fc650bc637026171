"""The forms of a row and of its result, as far as they matter to a function.

A cell that is only copied matters just in being empty or not. One that is cut matters in its
punctuation, and one that is read as a number in what stands around the number.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial

from glasswork.nvm.synthesis.text.steps import calls_in, text_of
from glasswork.nvm.terms.operations import calendars, cutting, decimals, editing
from glasswork.nvm.terms.term import Call, Constant, Term, Variable, is_call, variables

Forms = dict[str, Callable[[str], str]]
"""Ways to look at a text, by the names under which a run saves them. An empty form is never odd."""
RESULT, OR, FRACTION = "", "\x1f", "fraction"
_NUMBER = re.compile(r"[-+−]?(?:\d+(?:[.,' \xa0\u202f]\d+)*|[.,]\d+)(?:[eE][-+]?\d+)?")
_WORDS = re.compile(r"[^\W_]+(?:(?:\s+|[\u0300-\u0ece]+|(?<=\d)[.,](?=\d))[^\W_]*)*")
_JOINT = re.compile(r"[-'’](?<=[^\W_].)(?=[^\W_])")
_SIGN = re.compile(r"[-+](?<![\w.].)(?=\d)")
_CURRENCY = re.compile("[$€£¥]$")  # The minus may then stand on either side of it.
_LEAST_CODE = 7
_AT_MARKS = (cutting.FIELD, cutting.AFTER, cutting.BEFORE, cutting.WORD_WITH, editing.FIELDS)
_CUTS = (*cutting.BY_POSITION, *cutting.BY_LANDMARK, editing.RUNS, editing.FIELDS, editing.ONLY)
_ANYWHERE = (editing.RUNS, editing.FIELDS, editing.ONLY, cutting.WORD_WITH)
"""The cuts to which it makes no difference how many parts there are, or where."""
_ROUNDINGS = (decimals.ROUND, decimals.ROUND_DIGITS)
_CLEANING = (editing.UNACCENTED, editing.SUBSTITUTE)
_DIFFERENCES = (decimals.MINUS, calendars.DAYS_BETWEEN, calendars.SECONDS_BETWEEN)


def forms_of(term: Term) -> dict[str, Forms]:
    """What to look at in each parameter, and under `RESULT` in the result."""
    found: dict[str, Forms] = {each.name: {"filled": _filled} for each in variables(term)}
    found[RESULT] = {}
    calls = [each for each in calls_in(term) if each.arguments]
    marks = _word_punctuation if all(map(_keeps_words, calls)) else punctuation
    if all(is_call(each, *_ANYWHERE) for each in calls if is_call(each, *_CUTS, *_CLEANING)):
        marks = _kinds_of_mark
    for each in calls:
        text, *others = each.arguments
        own = found[text.name] if isinstance(text, Variable) else {}
        if is_call(each, *_CUTS):
            if not is_call(each, *_ANYWHERE):
                own["punctuation"] = marks
            found[RESULT] |= {"punctuation": marks, "has marks": _has_marks, "digits": _digits}
            if is_call(each, *cutting.BY_POSITION) and isinstance(others[0], Constant):
                own["length"] = _length
        elif is_call(each, *_CLEANING):  # Other marks may be unwelcome too.
            own["punctuation"] = marks
        elif each.primitive is decimals.READ_NUMBER:
            own["unit"] = _unit
        elif each.primitive is decimals.OR_ZERO:
            own.pop("filled", None)
        elif each.primitive is decimals.WRITE_NUMBER and not is_call(text, *_ROUNDINGS):
            found[RESULT][FRACTION] = partial(_long_fraction, others[3] == Constant(","))
        elif each.primitive is decimals.WRITE_MINUTES:
            found[RESULT]["hours"] = _past_a_day
        elif is_call(each, *_DIFFERENCES) or _CURRENCY.search(text_of(each)):
            found[RESULT]["sign"] = _sign
    for name, forms in _counts(calls):
        found[name] |= forms
    return found


def _keeps_words(term: Call) -> bool:
    """Whether a call treats a word with a hyphen or an apostrophe as it does any other."""
    if is_call(term, *_AT_MARKS):
        mark = term.arguments[1]
        return isinstance(mark, Constant) and not {*mark.value} & {*"-'’"}
    return is_call(term, cutting.WORD) or not is_call(term, *_CUTS, *_CLEANING)


def _counts(calls: Sequence[Call]) -> Iterator[tuple[str, Forms]]:
    """For a cell that is cut from both its ends, how many parts it has.

    With too few the pieces overlap, and with more than usual some are left out.
    """
    ends: dict[str, dict[bool, Call]] = defaultdict(dict)
    for each in (each for each in calls if is_call(each, *cutting.BY_LANDMARK)):
        match each.arguments:
            case (Variable(name), *_, Constant(index)):
                ends[name][index < 0] = each
    for name, cuts in ends.items():
        if len(cuts) == 2:
            yield name, {"parts": partial(_parts, cuts[True], 1000)}
            yield name, {"several parts": partial(_parts, cuts[True], 2)}


def _parts(cut: Call, most: int, text: str) -> str:
    return str(min(count_parts(cut, text), most))


def count_parts(cut: Call, text: str) -> int:
    """The number of words, fields or runs among which a cut chooses."""
    landmark = [each.value for each in cut.arguments[1:-1] if isinstance(each, Constant)]
    by_runs = landmark and not is_call(cut, *_AT_MARKS)
    return len(editing.RUNS.function(text, *landmark) if by_runs else text.split(*landmark))


def punctuation(text: str) -> str:
    """A text with `a` for each stretch of words and numbers.

    >>> punctuation("Flat 2, Elm Road (rear)"), punctuation("-1,200.50")
    ('a, a(a)', 'a')
    """
    return _WORDS.sub("a", _SIGN.sub("", text))


@lru_cache(maxsize=10_000)
def _word_punctuation(text: str) -> str:
    return punctuation(_JOINT.sub("", text))


def _kinds_of_mark(text: str) -> str:
    return "".join(sorted(set(punctuation(text))))


def _past_a_day(text: str) -> str:
    """A clock would start again where a duration does not."""
    hours = map(int, re.findall(r"(?<![\d:])(\d{1,9}):", text))
    return "days" if max(hours, default=0) > 23 else ""


def _has_marks(text: str) -> str:
    return "no" if _word_punctuation(text) == "a" else "yes"


def _digits(text: str) -> str:
    """Whether there are any, and how many in a long code such as a telephone number."""
    count = sum(map(str.isdecimal, text))
    return str(count) if not count or (count >= _LEAST_CODE and count > len(text) / 2) else ""


def _long_fraction(comma: bool, text: str) -> str:
    """A result with more decimals than money has might have been rounded."""
    return "long" if re.search(r",\d{3}" if comma else r"\.\d{3}", text) else ""


def _filled(text: str) -> str:
    return "yes" if text else "no"


def _length(text: str) -> str:
    return str(len(text))


def _unit(text: str) -> str:
    """What stands around a number, such as a currency or "km"."""
    return "".join(_NUMBER.sub("9", text).replace("-", "").split())


def _sign(text: str) -> str:
    return "-" if re.search(r"(?<!\w)-\d", text) else "+"
