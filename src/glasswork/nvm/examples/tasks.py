"""Examples as a typed task, in which symbols that spell numbers have become numbers."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from glasswork.nvm.examples.style import Side, Style
from glasswork.nvm.examples.values import whole
from glasswork.nvm.machine.symbols import order_of
from glasswork.nvm.terms.task import Arguments, Task
from glasswork.nvm.terms.types import BOOL, INT, SYMBOL, TEXT, Type, list_of

_TRUTHS = {"True": True, "False": False}
Meanings = dict[str, Any]
"""The value of each symbol."""


def task_of(pairs: Sequence[tuple[Side, Side]], style: Style) -> Task:
    """The task, with its examples in the same order.

    A sequence of whole numbers is a `list[int]`, and one of any other symbols a list of `SYMBOL`.
    Where each input or output was one symbol rather than a list, it is that one value.
    """
    inputs, outputs = [given for given, _ in pairs], [wanted for _, wanted in pairs]
    if not style.symbols:
        return Task.of(style.names(len(inputs[0])), inputs, [result for (result,) in outputs])
    given, item = _input_meanings(set(chain.from_iterable(inputs)))
    wanted, result = _output_meanings(pairs, given, item)
    arguments: list[Any] = [[*map(given.__getitem__, word)] for word in inputs]
    results: list[Any] = [[*map(wanted.__getitem__, word)] for word in outputs]
    name = "x"
    if style.single_inputs and item == INT and set(map(len, inputs)) == {1}:
        name, arguments = "n", [number for (number,) in arguments]
    else:
        item = list_of(item)
    if style.gives_one_symbol and set(map(len, outputs)) == {1}:
        results = [value for (value,) in results]
    else:
        result = list_of(result)
    return Task((name,), (item,), result, [(argument,) for argument in arguments], results)


def input_for(arguments: Arguments, style: Style) -> Side:
    """Arguments of the task's types, in the form of the examples' inputs."""
    if not style.symbols:
        return tuple(arguments)
    [argument] = arguments
    return tuple(map(str, argument if isinstance(argument, list) else [argument]))


def arguments_for(given: Side, style: Style, task: Task) -> Arguments:
    """The inverse of `input_for`. A symbol that is not of the task's type stays text."""
    if not style.symbols:
        return given
    texts = task.types[0].item == SYMBOL and any(isinstance(s, str) for s in task.inputs[-1][0])
    values = [*given] if texts else [*map(_input_meanings({*given})[0].__getitem__, given)]
    return (values,) if task.types[0].item else tuple(values)


def _input_meanings(symbols: set[str]) -> tuple[Meanings, Type]:
    numbers = {symbol: whole(symbol) for symbol in symbols}
    if None not in numbers.values():
        return numbers, INT
    if order_of(symbols) == "numeric":  # Such symbols are in numeric order.
        decimals = {s: float(s) if number is None else number for s, number in numbers.items()}
        if len(set(decimals.values())) == len(symbols):
            return decimals, SYMBOL
    return {symbol: symbol for symbol in symbols}, SYMBOL


def _output_meanings(
    pairs: Sequence[tuple[Side, Side]], given: Meanings, item: Type
) -> tuple[Meanings, Type]:
    """An output's symbol means what it does in the inputs, unless the outputs are calculated."""
    symbols = set(chain.from_iterable(wanted for _, wanted in pairs))
    if symbols <= given.keys() and (item == INT or all({*b} <= {*a} for a, b in pairs)):
        return given, item
    if symbols <= _TRUTHS.keys() - given.keys():
        return _TRUTHS, BOOL
    numbers = {symbol: number for symbol in symbols if (number := whole(symbol)) is not None}
    if len(numbers) == len(symbols):
        return numbers, INT
    if item == INT and not numbers:
        return {symbol: symbol for symbol in symbols}, TEXT
    return {symbol: given.get(symbol, numbers.get(symbol, symbol)) for symbol in symbols}, SYMBOL
