"""The step between symbols and words, which is all that happens outside the network."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from typing import Any

from glasswork.core.errors import InputError, check_limit, quote
from glasswork.nvm.compiler.sizing import absent
from glasswork.nvm.language import signatures, types, values
from glasswork.nvm.language.failures import Failure, Status
from glasswork.nvm.language.program import PythonProgram
from glasswork.nvm.language.symbol_constants import first_symbol
from glasswork.nvm.language.types import ListType, Type
from glasswork.nvm.machine.gates import RunError
from glasswork.nvm.machine.symbols import alphabet_of, integer, order_of


class Kind(IntEnum):
    """What an output word is. `language/builtins/streams.py` writes these."""

    SYMBOL = 0
    ATOM = 1
    NEGATIVE = 2
    TRUTH = 3
    TEXT = 4
    OPEN_LIST = 5
    OPEN_TUPLE = 6
    OPEN_TEXT = 7
    CLOSE = 8
    TAG = 9


TAGS = ("None", "None", "printed", *values.MAKERS)
"""What the word of a tag means: no result, None as an item, or what the next value is."""


class Symbols:
    """The words for the symbols of a plain list, which compare as the symbols do.

    A whole number is itself, and other symbols follow all numbers. In a program that never sets a
    symbol beside a number, every symbol goes by its rank, so that 2.5 lies between 2 and 3.
    For a network those ranks count `from_zero`, unless the program has symbols of its own.
    """

    def __init__(
        self, program: PythonProgram, alphabet: Iterable[str], from_zero: bool = False
    ) -> None:
        distinct, constants = set(alphabet), program.symbol_constants
        mixes, numbers = program.inference.lattice.mixes, {s: integer(s) for s in distinct}
        self._limit = word = first_symbol(program.digits)
        self.words = {s: n for s, n in numbers.items() if n is not None and abs(n) < word and mixes}
        order = "numeric" if mixes else order_of(distinct)
        others = alphabet_of(distinct - self.words.keys() | constants.keys(), order)[1:]
        numerals = [symbol for symbol in others[:1] if order_of([symbol]) == "numeric"]
        if mixes and program.inference.lattice.orders_symbols and numerals:
            raise InputError(
                f"the program compares its symbols with whole numbers, and {quote(others[0])} "
                f"is not one of at most {program.digits} digits"
            )
        room = self._limit // (len(constants) + 1) - 1
        check_limit("the number of distinct symbols (see digits= or --digits)", len(others), room)
        self.words |= constants
        self.are_ranks = from_zero and not mixes and not constants
        word = -1 if self.are_ranks else constants.get("", word)
        for symbol in others:
            self.words[symbol] = word = constants.get(symbol, word + 1)
        self._symbols = {word: symbol for symbol, word in self.words.items()}

    def in_arguments(self, program: PythonProgram, given: Sequence[Any]) -> list[Any]:
        """A value for each parameter, with the word of each symbol in its place."""
        pairs = zip(given, program.parameters, strict=True)
        return [types.with_symbols(*pair, lambda s: self.words[str(s)]) for pair in pairs]

    def restore(self, value: Any, kind: Type) -> Any:
        """A result with the text of each symbol in place of its word."""
        return types.with_symbols(value, kind, lambda word: self._symbols.get(word, word))

    def shown(self, word: int) -> int | str:
        """A word in a trace: a number as itself, and any other symbol as its text."""
        return self._symbols.get(word, word) if word >= self._limit or self.are_ranks else word


def arguments(program: PythonProgram, given: Sequence[str], symbols: Symbols) -> list[Any]:
    """An input, which is a list's symbols or else a text for each column, as the parameters."""
    if program.item is types.SYMBOL:
        return [[symbols.words[symbol] for symbol in given]]
    if program.item is types.INT:
        return [[whole_number(program, symbol) for symbol in given]]
    if program.item is types.TEXT:
        return [list(given)]
    if program.takes_literals:
        return symbols.in_arguments(program, signatures.from_literals(program.function, given))
    signatures.check_count(program.function, len(given))
    columns = zip(given, program.parameters, strict=True)
    return [text if kind is types.TEXT else whole_number(program, text) for text, kind in columns]


def words(program: PythonProgram, given: Sequence[Any], texts: Mapping[str, int]) -> list[int]:
    """The arguments as `language/builtins/streams.py` reads them. `texts` has their addresses."""
    end = absent(program.digits)

    def spelled(value: Any, kind: Type) -> Iterator[int]:
        match kind:
            case types.OptionalType(present=present):
                yield from [end] if value is None else [0, *spelled(value, present)]
            case types.UnionType():
                member = values.member_of(value, kind)
                yield from [types.tag(member), *spelled(value, member)]
            case types.RecordType():
                yield from values.fields(value)
            case types.TupleType(items=items):
                for pair in zip(value, items, strict=True):
                    yield from spelled(*pair)
            case types.DictType(keys=keys, values=entries):
                yield from [*spelled(value, keys), *spelled(value.values(), entries)]
            case _ if kind is types.TEXT or program.item is types.TEXT:
                yield from [*(texts[each] for each in value), end]
            case ListType() | types.RowType() | types.SetType():
                [item] = types.parts(kind)
                for each in value:
                    yield from [*[0] * (item not in types.ATOMS), *spelled(each, item)]
                yield end
            case _:
                yield int(value)

    pairs = zip(given, program.parameters, strict=True)
    return [*(word for pair in pairs for word in spelled(*pair)), end]


def whole_number(program: PythonProgram, symbol: str) -> int:
    """A symbol that must spell a whole number, of no more digits than the program has."""
    digits = symbol.removeprefix("-")
    if not (digits.isascii() and digits.isdigit()) or (digits[0] == "0" and symbol != "0"):
        raise RunError(f"the program takes whole numbers, and {quote(symbol)} is not one")
    if len(digits) > program.digits:
        raise program.error(Failure(Status.OVERFLOW))
    return int(symbol)


def split_printed(
    outputs: Iterable[tuple[int, int]], texts: dict[int, str]
) -> tuple[str, list[tuple[int, int]]]:
    """The text that a run printed, and the outputs after it."""
    said, printed = deque(outputs), list[str]()
    while len(said) > 1 and said[0] == (Kind.TAG, TAGS.index("printed")):
        said.popleft()
        kind, word = said.popleft()
        if kind == Kind.TEXT:
            printed.append(texts[word])
            continue
        while said and (character := said.popleft())[0] == Kind.TEXT:  # Up to the closing mark.
            printed.append(texts[character[1]])
    return "".join(printed), [*said]


def result(outputs: Iterable[tuple[int, int]], kind: Type, texts: dict[int, str]) -> Any:
    """The value that some (kind, word) outputs spell. `texts` are the constants by address."""
    said, kind = [*outputs], types.present(kind)
    if said == [(Kind.TAG, 0)]:
        return None
    stream = iter(said)

    def items() -> Iterator[Any]:
        for sort, word in stream:
            match sort:
                case Kind.SYMBOL | Kind.ATOM | Kind.NEGATIVE:
                    yield -word if sort == Kind.NEGATIVE else word
                case Kind.TRUTH:
                    yield bool(word)
                case Kind.TEXT:
                    yield texts[word]
                case Kind.OPEN_LIST | Kind.OPEN_TUPLE:
                    yield (list if sort == Kind.OPEN_LIST else tuple)(items())
                case Kind.OPEN_TEXT:
                    yield "".join(items())
                case Kind.TAG if TAGS[word] == "None":
                    yield None
                case Kind.TAG:
                    yield values.MAKERS[TAGS[word]](next(items()))
                case Kind.CLOSE:
                    return

    if isinstance(kind, ListType):
        return list(items())
    return "".join(items()) if kind is types.TEXT else next(items())
