"""Where a term rests on too few examples, which its description length does not show."""

import re
from collections.abc import Sequence
from itertools import pairwise

from glasswork.nvm.synthesis.text.arithmetic import information, targets
from glasswork.nvm.synthesis.text.calculations import is_one_number
from glasswork.nvm.synthesis.text.problem import Problem
from glasswork.nvm.synthesis.text.steps import LIBRARY, branches, parts_of, text_of
from glasswork.nvm.terms.operations.decimals import WRITE_MINUTES, WRITE_NUMBER
from glasswork.nvm.terms.rows import Rows
from glasswork.nvm.terms.term import Term, is_call, variables

THIN = "a case of the function rests on too few examples"


def cases(term: Term, rows: Rows) -> Sequence[int]:
    """The branch that each row takes, counted from 0."""
    tests = [rows.values(test) for test, _ in branches(term) if test]
    return [(*row, True).index(True) for row in zip(*tests, strict=True)] or [0] * rows.count


def shows_no_rule(term: Term, problem: Problem) -> str:
    """Why the examples support the term on no row at all, if that is so."""
    if len(problem.outputs) == 1:
        return "a single example shows no rule"
    return "" if variables(term) else "the examples all have the same result, which shows no rule"


def thin_cases(term: Term, problem: Problem) -> list[int]:
    """The branches that have one example, or that make up their numbers rather than find them."""
    taken, texts = cases(term, problem.examples), [text for _, text in branches(term)]
    amounts, thin = is_one_number(problem.outputs), []
    for case in sorted(set(taken)):
        own = [output for k, output in zip(taken, problem.outputs, strict=True) if k == case]
        lucky = len(texts) > 1 and _is_too_long(texts[case], own)
        thin += [case] * (len(own) == 1 or (amounts and lucky) or _is_spliced(texts[case], amounts))
    return thin


def _is_too_long(text: Term, outputs: Sequence[str]) -> bool:
    """Whether a calculation takes more bits than the digits that it explains."""
    listing = max(map(information, targets(outputs)), default=0)
    return bool(listing) and LIBRARY.bits(text) > listing


def _is_spliced(text: Term, is_amount: bool) -> bool:
    """Whether a calculated number runs on into another, or within an amount into any digits."""
    parts = [
        each
        for each in parts_of(text)
        if not (is_amount and re.fullmatch(r"[\d.,]+", text_of(each)))
    ]
    return any(
        not (text_of(a) or text_of(b))
        and sum(is_call(each, WRITE_NUMBER, WRITE_MINUTES) for each in (a, b)) >= 2 - is_amount
        for a, b in pairwise(parts)
    )
