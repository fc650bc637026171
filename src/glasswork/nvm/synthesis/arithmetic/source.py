"""Arithmetic on digit strings as the text of a program."""

from collections.abc import Mapping

from glasswork.nvm.examples.pairs import Word
from glasswork.nvm.language.literals import literal
from glasswork.nvm.synthesis.arithmetic.problem import NAMES, Formula, Layout, Problem

_ORDERS = {False: "highest", True: "lowest"}


def source_of(problem: Problem, terms: Mapping[Word | None, Formula], layout: Layout) -> str:
    """The program that reads the numbers, applies the operator's term and writes the result."""
    reads, writes = problem.reads, problem.writes
    numerals = "NUMERALS" if reads.numerals == writes.numerals else "OUTPUT_NUMERALS"
    alphabets = {"NUMERALS": reads.numerals, numerals: writes.numerals}
    run = "run[::-1]" if reads.lowest_first else "run"
    number = "long_abs(result)" if problem.sign and not layout.wrap else "result"
    options = f", {layout.text}" * (layout.text != "1" or layout.wrap) + ", wrap=True" * layout.wrap
    output = "digits" + f" + {literal(problem.ending)}" * bool(problem.ending)
    if number != "result":
        output = f"({literal([str(problem.sign)])} if long_sign(result) < 0 else []) + {output}"
    body = [
        f"runs = digit_runs(x, NUMERALS)  # The {_ORDERS[reads.lowest_first]} digit comes first.",
        f"numbers = [number_from_digits({run}, NUMERALS) for run in runs]",
        *_calculation(problem.count, terms),
        f"digits = digits_from_number({number}, {numerals}{options})"
        + "[::-1]" * writes.lowest_first,
        f"return {output}",
    ]
    return "\n".join(
        [
            *(f"{name} = {literal(alphabet)}" for name, alphabet in alphabets.items()),
            "\n",
            "def program(x: list[str]) -> list[str]:",
            *(f"    {line}" for line in body),
            "",
        ]
    )


def _calculation(count: int | None, terms: Mapping[Word | None, Formula]) -> list[str]:
    if count is None:
        step = terms[None].text
        return ["result = numbers[0]", "for number in numbers[1:]:", f"    result = {step}"]
    lines = [
        f"if len(numbers) != {count}:",
        f'    raise ValueError("the input should have {count} number{"s" * (count > 1)}")',
        f"{', '.join(NAMES[:count])} = {', '.join(f'numbers[{k}]' for k in range(count))}",
    ]
    if None in terms:
        return [*lines, f"result = {terms[None].text}"]
    lines.append("operator = [symbol for symbol in x if symbol not in NUMERALS]")
    for k, (marks, term) in enumerate(terms.items()):
        lines += [f"{'elif' if k else 'if'} operator == {literal(marks or ())}:"]
        lines += [f"    result = {term.text}"]
    return [*lines, "else:", '    raise ValueError("no example has this operator")']
