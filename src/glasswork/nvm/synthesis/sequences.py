"""Letting a learner of symbols take a function of one list or text, whatever its name and types."""

import re
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any

import attrs

from glasswork.nvm.examples.style import Style
from glasswork.nvm.language.program import PythonProgram
from glasswork.nvm.results.model import as_number
from glasswork.nvm.synthesis.found import Found
from glasswork.nvm.synthesis.learner import GaveUp, Request, Work
from glasswork.nvm.terms.types import BOOL, INT, TEXT, Type, list_of

_FEW = 40  # With so few examples, the time is better spent on the typed search.
_READS = {TEXT: "list({})", list_of(TEXT): "{}", list_of(INT): "[str(v) for v in {}]"}
_WRITES = {
    TEXT: '"".join({})',
    INT: "int({}[0])",
    BOOL: '{} == ["True"]',
    list_of(TEXT): "{}",
    list_of(INT): "[int(v) for v in {}]",
}
Learn = Callable[[Request], Iterator[Found | Work]]


def on_sequences(learn: Learn) -> Learn:
    """A learner whose programs take and give `list[str]`, for any request that can be put so."""

    @wraps(learn)
    def adapted(request: Request) -> Iterator[Found | Work]:
        if request.machine:
            raise GaveUp("it needs the built-in machine")
        if request.style.symbols:
            return learn(request)
        task = request.task
        if not (len(task.types) == 1 and task.types[0] in _READS and task.result in _WRITES):
            raise GaveUp("it applies only to a function of one flat list or text")
        if not (request.style.plain and request.style.titles):  # Others have a reading as symbols.
            raise GaveUp("it applies only to sequences of symbols")
        if len(request.pairs) <= _FEW:
            raise GaveUp(f"with a named argument, it needs more than {_FEW} examples")
        pairs = [(_symbols(given), _symbols(wanted)) for (given,), (wanted,) in request.pairs]
        if any("" in side for pair in pairs for side in pair):
            raise GaveUp("empty text cannot be a symbol")
        reports = learn(attrs.evolve(request, pairs=pairs, style=Style(), unlabelled=()))
        return (each if isinstance(each, Work) else _typed(each, request) for each in reports)

    return adapted


def _symbols(value: Any) -> tuple[str, ...]:
    return tuple(map(str, value if isinstance(value, str | list) else [value]))


def _typed(found: Found, request: Request) -> Found:
    """The same program behind an entry of the task's types, and its question in those."""
    [name], [kind], result = request.task.names, request.task.types, request.task.result
    name += "_" * (name in ("list", "str", "int", "on_symbols"))
    call = _WRITES[result].format(f"on_symbols({_READS[kind].format(name)})")
    inner = re.sub(r"(?m)^def program\(", "def on_symbols(", found.program.source).rstrip()
    source = f"{inner}\n\n\ndef program({name}: {kind}) -> {result}:\n    return {call}\n"
    if question := found.question:
        given = request.style.given((_value(question.input, kind),))
        own, other = (_value(each, result) for each in (question.output, question.rival_output))
        question = attrs.evolve(question, input=given, output=own, rival_output=other, plain=True)
    program = PythonProgram(source, found.program.digits)
    return attrs.evolve(found, program=program, question=question)


def _value(symbols: tuple[str, ...] | None, kind: Type) -> Any:
    if symbols is None or kind == TEXT:
        return symbols if symbols is None else "".join(symbols)
    items = [*symbols] if kind == list_of(TEXT) else [*map(as_number, symbols)]
    return items if kind.item else items[0]
