"""The user's own functions as primitives. They are checked like any program, and never executed."""

import ast
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import deepcopy
from itertools import cycle, islice, product
from typing import Any

import attrs

from glasswork.core.errors import GlassworkError, InputError, check_limit
from glasswork.nvm.compiler.execution import Executor
from glasswork.nvm.language.program import PythonProgram
from glasswork.nvm.language.syntax import MAX_CHARACTERS
from glasswork.nvm.synthesis.enumeration.signatures import universe
from glasswork.nvm.terms.library import Library
from glasswork.nvm.terms.primitive import Primitive
from glasswork.nvm.terms.task import Task
from glasswork.nvm.terms.types import BOOL, INT, SYMBOL, Type, annotated, type_of

BITS = 3
"""The user expects a function of theirs to be of use, so it costs less than most."""
_MOST_FUNCTIONS, _MOST_PARAMETERS, _TRIES, _TICKS = 50, 4, 6, 100_000


def with_functions(library: Library, source: str, task: Task) -> Library:
    """The library, with a primitive for each function at each of the task's types that it takes."""
    if not source.strip():
        return library
    check_limit("using: the length of the functions' text", len(source), MAX_CHARACTERS)
    try:
        functions = [*_functions(source)]
        check_limit("the number of functions", len(functions), _MOST_FUNCTIONS)
        samples = _samples(task)
        own = [each for function in functions for each in _primitives(function, source, samples)]
    except InputError as error:
        raise InputError(f"using: {error}") from None
    names = {function.name for function in functions}
    kept = (each for each in library.primitives if not names & each.calls)
    return attrs.evolve(library, primitives=(*own, *kept))


def _parsed(source: str) -> ast.Module:
    try:
        return ast.parse(source)
    except SyntaxError as error:
        raise InputError(f"line {error.lineno}: {error.msg}") from None
    except (RecursionError, MemoryError, ValueError):
        raise InputError("the text is nested too deeply, or is not Python") from None


def _functions(source: str) -> Iterator[ast.FunctionDef]:
    defined = [node for node in _parsed(source).body if isinstance(node, ast.FunctionDef)]
    if not defined:
        raise InputError("there is no function in it")
    for function in defined:
        if function.name == "program":
            raise InputError("the name `program` is kept for the function that is learned")
        if not function.name.startswith("_"):
            yield function


def _primitives(
    function: ast.FunctionDef, source: str, samples: dict[Type, list[Any]]
) -> Iterator[Primitive]:
    """It is tried on values from the examples, to learn the types that it takes and gives."""
    parameters = function.args.args[: len(function.args.args) - len(function.args.defaults)]
    check_limit(f"the number of parameters of {function.name}", len(parameters), _MOST_PARAMETERS)
    run = _runner(Executor(PythonProgram(source, name=function.name), _TICKS))
    written = [annotated(each.annotation) if each.annotation else None for each in parameters]
    choices = [[kind for kind in samples if _admits(each, kind)] for each in written]
    names = [f"v{k}" for k in range(len(parameters))]
    for types in product(*choices) if parameters else ():
        results = []
        streams = [islice(cycle(samples[kind]), k, k + _TRIES) for k, kind in enumerate(types)]
        for arguments in zip(*streams, strict=True):
            with suppress(ValueError):
                results.append(run(*arguments))
        if results:
            header = ", ".join(f"{name}: {kind}" for name, kind in zip(names, types, strict=True))
            code = f"{function.name}({', '.join(names)})"
            signature = f"{header} -> {type_of(results)}"
            yield Primitive(signature, code, BITS, definition=source, runner=run)


def _admits(written: Type | None, kind: Type) -> bool:
    if written is None or written == SYMBOL:
        return kind != BOOL
    parts = zip(written.parts, kind.parts, strict=False)
    return written.name == kind.name and all(a == b or _admits(a, b) for a, b in parts)


def _samples(task: Task) -> dict[Type, list[Any]]:
    """A few values of each type, from the examples and from inside them."""
    found: dict[Type, list[Any]] = {}
    known = universe(task)[0]
    waiting = [
        *(value for each in task.inputs[-_TRIES:] for value in each),
        *task.outputs[-_TRIES:],
    ]
    while waiting:
        value = waiting.pop(0)
        if value not in ([], "") and (kind := type_of([value])) in known:
            found.setdefault(kind, []).append(value)
        if isinstance(value, list | tuple):
            waiting += value[:_TRIES]
    return {INT: [1, 2, 3], BOOL: [True, False], **found}


def _runner(executor: Executor) -> Callable[..., Any]:
    known: dict[str, Any] = {}

    def run(*arguments: Any) -> Any:
        if (key := repr(arguments)) not in known:
            try:
                known[key] = executor.call([*map(deepcopy, arguments)], "symbolic")
            except GlassworkError:
                known[key] = None
        if known[key] is None:
            raise ValueError("the function has no result")
        return known[key]

    return run
