"""A quick sample of what `benchmarks/compiler_agreement.py` runs 10,000 times."""

from collections import Counter

import pytest

from oracles.random_floats import check_operation
from oracles.random_python import check_mutant, check_program


@pytest.mark.parametrize("seed", range(5))
def test_cpython_and_both_engines_agree(seed):
    assert len(check_program(seed)) == 2


def test_cpython_the_evaluator_and_the_typed_code_agree():
    assert all(len(check_program(seed, "words")) == 2 for seed in range(5, 45))


@pytest.mark.parametrize("kind", ["float", "Decimal"])
def test_arithmetic_is_cpythons_bit_for_bit(kind):
    for seed in range(300):
        check_operation(seed, "symbolic" if seed > 30 else "words", kind)


def test_a_damaged_text_runs_or_gets_an_error_of_ours():
    fates = Counter(map(check_mutant, range(40)))
    assert fates["refused"] > 20
    assert fates["ran"] > 2
