"""The primitives. Every value is one word: a number, a symbol, or an address in memory.

A list, a tuple or a text is the address of three cells: its length, the address of its items, and
the room there. A text's items are texts of one character, each of which is stored only once.
"""

from typing import Any

from glasswork.nvm.language.builtins import (
    Countable,
    Known,
    Ordered,
    Row,
    Single,
    Sized,
    operation,
    primitive,
)


@primitive
@operation("+", "+=", "positive")
def _plus(a: int, b: int) -> Any:
    """The sum."""


@primitive
@operation("-", "-=", "negative")
def _minus(a: int, b: int) -> Any:
    """The difference."""


@primitive
def _times_ten(a: int) -> Any:
    """The digits moved up one place."""


@primitive
def _tens(a: int) -> Any:
    """The digits moved down one place, which rounds down."""


@primitive
def _units(a: int) -> Any:
    """The last digit."""


@primitive
def _load(address: Any) -> Any:
    """The word at an address."""


@primitive
def _header(address: Any) -> Any:
    """The same for a list's length, its room or its items' address, which need fewer digits."""


@primitive
def _in_memory(number: int) -> None:
    """Nothing. It tells range analysis that a number is an address or a length."""


@primitive
@operation("len")
def _length(whole: Sized) -> Any:
    """The first word of a list, a tuple or a text."""


@primitive
def _store(address: Any, word: Any) -> None:
    """Put a word at an address."""


@primitive
def _heap() -> Any:
    """The first free address."""


@primitive
def _set_heap(address: int) -> None:
    """Change the first free address."""


@primitive
def _stack() -> Any:
    """The end of the free addresses. Recursive calls keep their variables from there up."""


@primitive
def _constants_end() -> Any:
    """The address past the program's constants."""


@primitive
def _known_characters() -> Any:
    """The address of the list of all the network's characters, in order."""


@primitive
def _absent() -> Any:
    """The word for None, as a number. It also ends an input."""


@primitive
def _read() -> Any:
    """The next word of the input."""


@primitive
def _emit(kind: int, word: Any) -> None:
    """Put a word on the output layer, beside a constant that says what kind of word it is."""


@primitive
def _property(character: str, name: str) -> Any:
    """A character's `code`, its `decimal` value or -1, or the result of the method `name`."""


@primitive
def _tuple(address: int, *items: Any) -> Any:
    """The new list at an address as a tuple, filled with the items."""


@primitive
@operation("[]")
def _field(whole: tuple, place: Known) -> Any:
    """The item of a tuple at a constant place."""


@primitive
def _rest(whole: tuple) -> Any:
    """A view of a tuple without its first item, which serves only `_field`."""


@primitive
@operation(".keys")
def _keys(table: dict) -> Any:
    """A dict's own list of keys."""


@primitive
@operation(".values")
def _values(table: dict) -> Any:
    """A dict's own list of values."""


@primitive
@operation("size", "same size", "keys", "same keys")
def _unwatched(whole: Sized, size: int = 0) -> Any:
    """Nothing. Only a dict must keep its size during a loop."""


@primitive
@operation("reach")
def _reach(items: list, index: int) -> Any:
    """A list's length. A loop goes on while that is above its index."""


@primitive
def _resume(generator: Any) -> Any:
    """Run a generator up to its next item, and say whether there was one."""


@primitive
def _name_of(function: Any) -> Any:
    """The name of a class that serves as a function."""


@primitive
@operation("class name")
def _class_name(value: Single) -> Any:
    """The name of a value's class."""


# The rest do nothing in a run. They only tell the type checker what a word is.


@primitive
def _address(word: Any) -> Any:
    """Any word as a number."""


@primitive
@operation("int", "number", "math.trunc")
def _whole(number: int) -> Any:
    """A number or a truth value as a whole number."""


@primitive
def _like(word: Any, example: Any) -> Any:
    """A word as a value of the example's type."""


@primitive
def _list(address: int) -> Any:
    """An address as a new list."""


@primitive
def _dict(address: int, keys: list, values: list) -> Any:
    """An address as a dict with these lists."""


@primitive
def _item_of(word: Any, whole: list) -> Any:
    """A word as an item of the list."""


@primitive
def _holds(whole: list, item: Any) -> None:
    """The list may hold this item."""


@primitive
def _key(value: Any) -> Any:
    """A value, which must be fit to be a key."""


@primitive
def _unpackable(whole: Any, count: int) -> Any:
    """A value, which must have `count` items if it is a tuple."""


@primitive
@operation("for", "unordered")
def _characters(text: str) -> Any:
    """A text as the list of its characters."""


@primitive
@operation("for", "unordered")
def _tuple_items(whole: Row) -> Any:
    """A tuple as a list."""


@primitive
def _row(items: list) -> Any:
    """A list that nothing else has, as a tuple."""


@primitive
def _set_of(items: list) -> Any:
    """A list of distinct items as a set."""


@primitive
@operation("unordered")
def _members(whole: set) -> Any:
    """A set's own list."""


@primitive
def _present(value: Any) -> Any:
    """A value that is known not to be None."""


@primitive
def _prefixed(address: int, first: Any, rest: tuple) -> Any:
    """An address as a tuple with an item like `first`, and then items like those of `rest`."""


@primitive
def _adopts(whole: list, source: list, count: int) -> None:
    """The last so many words of the list, or with -1 all, were copied from one like `source`."""


@primitive
def _record(value: Any, name: str, factory: Any = None) -> Any:
    """A value as the inside of a record, such as a float or a Counter."""


@primitive
def _inner(record: Any) -> Any:
    """The inside of a record."""


@primitive
def _factory(table: Any) -> Any:
    """The function that makes a defaultdict's values."""


@primitive
def _generator(address: int) -> Any:
    """A frame as the generator that this function makes."""


@primitive
def _slot(generator: Any, number: int) -> Any:
    """A generator as a list whose items have the type of one of its saved values."""


@primitive
def _unboxed(union: Any, place: int) -> Any:
    """A union as the tuple of a tag and one of its members."""


@primitive
def _any_order(whole: Any) -> Any:
    """A round of a loop starts here. If the loop is over a set, `typed_orders.py` checks it."""


@primitive
def _needs(digits: int) -> None:
    """The network's words must have so many digits."""


@primitive
@operation("commutes", "adds up", "min ties", "max ties", "sorted ties", "sortable")
def _nothing(whole: Ordered = None, part: Any = None) -> None:
    """No value. Only for a set must it be checked that the order did not matter."""


@primitive
@operation("commutes")
def _commutes(whole: set, part: Countable) -> None:
    """These may be added up in any order."""
