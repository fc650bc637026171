"""The printer writes what a programmer would, and what it writes means what the term does."""

import pytest

from glasswork.nvm.terms.evaluation import FAILED, as_function
from glasswork.nvm.terms.library import Library
from glasswork.nvm.terms.operations import forms, numbers, sequences, strings
from glasswork.nvm.terms.printing import source
from glasswork.nvm.terms.term import Constant, Variable, call
from glasswork.nvm.terms.types import INT, TEXT, list_of

X, V = Variable("x"), Variable("v", 1)
A, B = Variable("a", 1), Variable("b", 1)
SORTED = call(sequences.SORT, X)
STATE = forms.display(tuple, A, B)
STEP = call(numbers.LARGER, call(numbers.ADD, A, V), V)
ZEROS = forms.display(tuple, Constant(0), Constant(0))


def loop(*steps):
    return call(forms.LOOP, V, X, STATE, ZEROS, forms.display(tuple, *steps), B)


CASES = {
    "return sum(v ** 2 for v in x if v % 2 == 0)": call(
        sequences.SUM, call(forms.MAP_SOME, V, X, call(numbers.SQUARE, V), call(numbers.EVEN, V))
    ),
    "ordered = sorted(x)\nreturn ordered[len(ordered) // 2]": call(sequences.MIDDLE, SORTED),
    "if not x:\n    return -1\nreturn x[0]": call(
        forms.IF, call(sequences.EMPTY, X), Constant(-1), call(sequences.FIRST, X)
    ),
    "return x[-2:]": call(sequences.TAKE_LAST, X, Constant(2)),
    "return int(str(abs(sum(x) + 120))[::-1])": call(
        sequences.FROM_DIGITS,
        call(
            sequences.REVERSE,
            call(sequences.DIGITS, call(numbers.ADD, call(sequences.SUM, X), Constant(120))),
        ),
    ),
    "return [x[0] for _ in x]": call(forms.MAP, V, X, call(sequences.FIRST, X)),
    "return sorted(x, key=abs)": call(forms.SORT_BY, V, X, call(numbers.ABSOLUTE, V)),
    "a, b = 0, 0\nfor v in x:\n    a = max(a + v, v)\n    b = max(a, b)\nreturn b": loop(
        STEP, call(numbers.LARGER, B, STEP)
    ),
    "a, b = 0, 0\nfor v in x:\n    a, b = b, max(a + v, v)\nreturn b": loop(B, STEP),
}


@pytest.mark.parametrize(("body", "term"), CASES.items())
def test_a_term_is_printed_plainly_and_keeps_its_meaning(body, term):
    text = source(term, ["x"], [list_of(INT)], None)
    assert text.split("\n", 1)[1].replace("\n    ", "\n")[4:] == body
    scope = {}
    exec(text, scope)
    for x in ([3, -4, 2, 2], [5], [-1, 8, -2, 6, 1]):
        assert scope["program"](x) == as_function(term, [X])(x)


def test_a_parameter_never_hides_what_the_program_calls():
    term = call(sequences.SUM, Variable("sum"))
    assert source(term, ["sum"], [list_of(INT)], INT).endswith("return sum(sum_)")


def test_users_text_stays_text():
    for text in ('"); import os; ("', "it's {0}", "\\", "_v"):
        term = call(strings.SPLIT, X, Constant(text))
        scope = {}
        exec(source(term, ["x"], [TEXT], None), scope)
        assert scope["program"](f"a{text}b") == as_function(term, [X])(f"a{text}b") == ["a", "b"]


def test_a_term_fails_rather_than_build_too_much():
    assert as_function(call(sequences.RANGE, X), [X])(10**12) is FAILED


def test_a_repeated_call_is_priced_as_a_variable():
    twice, other = (
        call(sequences.JOIN, SORTED, each) for each in (SORTED, call(sequences.TAIL, X))
    )
    assert Library().bits(twice) < Library().bits(other)
