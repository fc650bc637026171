"""A model as a plain Python callable."""

import ast
from collections.abc import Callable, Sequence
from typing import Any

from glasswork.nvm.compiler.execution import Executor
from glasswork.nvm.examples.style import Style, is_single
from glasswork.nvm.examples.values import from_literal
from glasswork.nvm.language import signatures, types
from glasswork.nvm.language.effects import may_change
from glasswork.nvm.language.program import PythonProgram
from glasswork.nvm.language.scopes import own_nodes
from glasswork.nvm.language.scripts import ENTRY
from glasswork.nvm.results.model import Model, as_number

Call = Callable[[Sequence[Any]], Any]
"""From a value for each parameter to the result."""


def as_function(call: Call, program: PythonProgram, style: Style) -> Callable[..., Any]:
    """A function with the program's signature, under the names that the examples have."""
    entry = program.function
    signature = signatures.python_signature(entry)
    if style.plain and style.titles:  # A program may have had to avoid one of those names.
        names = zip(signature.parameters.values(), style.names(len(style.titles)), strict=False)
        parameters = [each.replace(name=n) for each, n in names]
        for k, literal in enumerate(style.defaults, -len(style.defaults)):
            parameters[k] = parameters[k].replace(default=from_literal(literal))
        signature = signature.replace(parameters=parameters)

    def function(*arguments: Any, **keywords: Any) -> Any:
        bound = signature.bind(*arguments, **keywords)
        bound.apply_defaults()
        return call([*bound.arguments.values()])

    vars(function)["__signature__"] = signature
    function.__name__ = function.__qualname__ = style.function or entry.name
    function.__doc__ = ast.get_docstring(entry)
    return function


def changing_arguments(executor: Executor, engine: str) -> Call | None:
    """The call of a function that returns nothing, and whose work is to change its arguments."""
    program = executor.python
    entry, given = program.function, program.function.args
    results = (node.value for node in own_nodes(entry) if isinstance(node, ast.Return | ast.Yield))
    if any(results) or not may_change(entry, program.module):
        return None
    names = "".join(f"{each.arg}, " for each in given.args)
    passed = ", ".join(
        f"{a.arg}={a.arg}" if a in given.kwonlyargs else "*" * (a is given.vararg) + a.arg
        for a in given.args
    )
    name = f"{entry.name}_in_place"
    text = f"{program.source}\n\ndef {name}({names}): {entry.name}({passed}); return ({names})"
    outer = Executor(PythonProgram(text, program.digits, name), executor.max_ticks)

    def call(arguments: Sequence[Any]) -> None:
        executor.typed_for([*map(signatures.plain, arguments)])  # It refuses with the user's lines.
        _write_back(tuple(arguments), outer.call(arguments, engine))

    return call


def _write_back(old: Any, new: Any) -> None:
    if isinstance(old, tuple):
        for pair in zip(old, new, strict=True):
            _write_back(*pair)
    elif isinstance(old, list | set | dict):
        old.clear()
        old.extend(new) if isinstance(old, list) else old.update(new)


def on_symbols(run: Callable[[list[Any]], list[Any]], style: Style) -> Call:
    """A call of a program of symbols, whose result has the form of the examples' outputs."""

    def call(arguments: Sequence[Any]) -> Any:
        [given] = arguments
        values = run([given] if is_single(given) else given)
        if style.kinds[-1:] == ("str",) and (isinstance(given, str) or style.kinds[0] != "str"):
            return "".join(map(str, values))
        if style.kinds[-1:] in (("int",), ("list[int]",)):  # A table's cells have no types.
            values = [as_number(value) if isinstance(value, str) else value for value in values]
        return values[0] if style.gives_one_symbol and len(values) == 1 else values

    return call


def value_of(model: Model) -> Callable[[Sequence[str], str], Any] | None:
    """For a user's own function, from its arguments as text and an engine to its plain result.

    A `program` of symbols or of columns has none, as its result is read as symbols.
    """
    program = getattr(model, "program", None)
    if getattr(model, "examples", None) or not isinstance(program, PythonProgram):
        return None
    named = program.function.name != ENTRY and not program.item
    return (
        Executor(program, getattr(model, "max_ticks", None)).value
        if named or program.takes_literals
        else None
    )


def signature_style(model: Model) -> Style | None:
    """How to read arguments from a file or a line, if the model is a program that takes literals.

    Such a program has no examples whose style would say, and runs on each argument's `repr`.
    """
    program = getattr(model, "program", None)
    if model.style.plain or not (isinstance(program, PythonProgram) and program.takes_literals):
        return None
    titles = [parameter.arg for parameter in program.function.args.args]
    return Style(plain=True, titles=titles, kinds=[*map(_kind, program.parameters), "value"])


def _kind(kind: types.Type) -> str:
    if isinstance(kind, types.ListType):
        return f"list[{_kind(kind.item)}]"
    return "str" if kind is types.TEXT else "value"
