"""The spellings of the general operations that the text learner uses too."""

import re
from collections.abc import Callable
from typing import Any

from glasswork.nvm.terms.operations.cutting import has_plain_spaces
from glasswork.nvm.terms.spelling import Spelt

Spellings = dict[str, Any]
_SQL_TITLE = (
    "array_to_string([upper(w[1]) || lower(w[2:]) FOR w IN "
    r"regexp_extract_all({0}, '\pL+|\PL+')], '')"
)


def _when(holds: Callable[[str], bool], formula: str, sql: str) -> Spellings:
    """Templates that mean what Python does for the texts of which something holds."""

    def spelling(template: str) -> Callable[[Spelt], str]:
        return lambda text: template.format(text) * all(map(holds, text.values))

    return {"formula": spelling(formula), "sql": spelling(sql)}


def _has_simple_case(text: str) -> bool:
    """Whether each letter changes its case by itself, into one letter."""
    return not re.search("[ßİıΣςŉǰΐΰ\u01c4-\u01cc\u0300-\u036f\u1e96-\u1fff\ufb00-\ufb17]", text)


def _has_cases(text: str) -> bool:
    return _has_simple_case(text) and all(c.upper() != c.lower() for c in text if c.isalpha())


LOWER = _when(_has_simple_case, "LOWER({0})", "lower({0})")
UPPER = _when(_has_simple_case, "UPPER({0})", "upper({0})")
TITLE = _when(_has_cases, "PROPER({0})", _SQL_TITLE)
CAPITALIZE = _when(
    _has_simple_case,
    "UPPER(LEFT({0},1))&LOWER(MID({0},2,32767))",
    "upper(left({0}, 1)) || lower(substr({0}, 2))",
)
STRIP: Spellings = {
    "formula": lambda s: (
        f"TRIM({s})" * all(v.strip() == re.sub(" +", " ", v).strip(" ") for v in s.values)
    ),
    "sql": lambda s: f"trim({s})" * all(v.strip() == v.strip(" ") for v in s.values),
}
WORDS: Spellings = {
    "formula": lambda s: (
        (f'TRIM(MID(SUBSTITUTE(TRIM({s})," ",REPT(" ",255)),ROW(INDIRECT("1:128"))*255-254,255))')
        * has_plain_spaces(s)
    ),
    "sql": lambda s: rf"regexp_extract_all({s}, '\S+')" * has_plain_spaces(s),
}
IS_DIGIT = _when(
    str.isascii,
    'AND({0}<>"",SUM(1*ISERROR(FIND(MID({0},ROW(INDIRECT("1:255")),1),"0123456789")))=0)',
    r"regexp_full_match({0}, '\d+')",
)
IS_LETTER = _when(
    _has_cases,
    'AND({0}<>"",SUM(1-EXACT(UPPER(MID({0},ROW(INDIRECT("1:255")),1)),'
    'LOWER(MID({0},ROW(INDIRECT("1:255")),1))))=LEN({0}))',
    r"regexp_full_match({0}, '\pL+')",
)
IS_UPPER = _when(
    _has_simple_case,
    "AND(EXACT({0},UPPER({0})),NOT(EXACT({0},LOWER({0}))))",
    "({0} = upper({0}) AND {0} <> lower({0}))",
)
IS_LOWER = _when(
    _has_simple_case,
    "AND(EXACT({0},LOWER({0})),NOT(EXACT({0},UPPER({0}))))",
    "({0} = lower({0}) AND {0} <> upper({0}))",
)
LENGTH: Spellings = {
    "formula": lambda s: f"LEN({s})" * all(isinstance(v, str) for v in s.values),
    "sql": lambda s: f"len({s})",
}
