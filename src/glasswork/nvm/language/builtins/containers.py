"""The classes of `collections`. Each has most of its methods from the dict or the list inside."""

from typing import Any

from glasswork.nvm.language.builtins import (
    Bound,
    Counter,
    Function,
    Generator,
    OrderedDict,
    Single,
    _do,
    defaultdict,
    deque,
    operation,
)
from glasswork.nvm.language.builtins.machine import (
    _address,
    _factory,
    _header,
    _inner,
    _record,
    _store,
)
from glasswork.nvm.language.builtins.memory import _copied
from glasswork.nvm.language.builtins.tables import _check_unchanged


@operation("collections.Counter")
def _counter(items: Any = ()) -> Counter:
    counts = _record({}, "Counter")
    counts.update(items)
    return counts


@operation(".update")
def _add_counts(counts: Counter, more: dict) -> None:
    for key, count in more.items():
        counts[key] += count


@operation(".update")
def _count_all(counts: Counter, items: Single) -> None:
    for item in items:
        counts[item] += 1


@operation("take in")
def _count_one(counts: Counter, item: Any) -> None:
    counts[item] += 1


@operation(".subtract")
def _subtract_counts(counts: Counter, fewer: Any) -> None:
    for key, count in _counter(fewer).items():
        counts[key] -= count


@operation("[]")
def _count_of(counts: Counter, key: Any) -> Any:
    return _inner(counts).get(key, 0)


@operation("del")
def _forget_count(counts: Counter, key: Any) -> None:
    if key in counts:
        del _inner(counts)[key]


@operation(".copy")
def _copy_counter(counts: Counter) -> Counter:
    return _counter(counts)


@operation(".total")
def _total(counts: Counter) -> Any:
    return sum(counts.values())


@operation(".most_common")
def _most_common(counts: Counter, n: Bound = None) -> list:
    entries = sorted(counts.items(), key=lambda entry: entry[1], reverse=True)
    return entries if n is None else entries[: max(n, 0)]


@operation(".elements")
def _elements(counts: Counter) -> Generator:
    for key, count in counts.items():
        for _ in range(count):
            yield key


def _side_by_side(a: Counter, b: Counter) -> list:
    return [(key, a[key], b[key]) for key in list(a) + [key for key in b if key not in a]]


@operation("+")
def _counter_sum(a: Counter, b: Counter) -> Counter:
    return _counter({key: m + n for key, m, n in _side_by_side(a, b) if m + n > 0})


@operation("-")
def _counter_difference(a: Counter, b: Counter) -> Counter:
    return _counter({key: m - n for key, m, n in _side_by_side(a, b) if m > n})


@operation("&")
def _counter_minimum(a: Counter, b: Counter) -> Counter:
    return _counter({key: min(m, n) for key, m, n in _side_by_side(a, b) if min(m, n) > 0})


@operation("|")
def _counter_maximum(a: Counter, b: Counter) -> Counter:
    return _counter({key: max(m, n) for key, m, n in _side_by_side(a, b) if max(m, n) > 0})


def _refilled(counts: Counter, other: Counter) -> Counter:
    counts.clear()
    counts.update(other)
    return counts


@operation("+=")
def _keep_sum(a: Counter, b: Counter) -> Counter:
    return _refilled(a, a + b)


@operation("-=")
def _keep_difference(a: Counter, b: Counter) -> Counter:
    return _refilled(a, a - b)


@operation("&=")
def _keep_minimum(a: Counter, b: Counter) -> Counter:
    return _refilled(a, a & b)


@operation("|=")
def _keep_maximum(a: Counter, b: Counter) -> Counter:
    return _refilled(a, a | b)


@operation("==")
def _equal_counters(a: Counter, b: Counter) -> bool:
    return all(m == n for _, m, n in _side_by_side(a, b))


@operation("defaultdict")
def _defaultdict(factory: Function, empty: dict) -> defaultdict:
    """The caller makes the dict, so that two with the same factory have types of their own."""
    return _record(empty, "defaultdict", factory)


@operation("[]")
def _look_up_or_make(table: defaultdict, key: Any) -> Any:
    if key not in table:
        table[key] = _do("call", _factory(table))
    return _inner(table)[key]


@operation("collections.OrderedDict")
def _ordered_dict(entries: Any = ()) -> OrderedDict:
    table = _record({}, "OrderedDict")
    table.update(entries)
    return table


@operation(".move_to_end")
def _move_to_end(table: OrderedDict, key: Any, last: int = True) -> None:
    value = table.pop(key)
    others = [] if last else [table.popitem() for _ in range(len(table))]
    table[key] = value
    table.update(reversed(others))


@operation(".popitem")
def _take_an_end(table: OrderedDict, last: int = True) -> tuple:
    if last or not table:
        return _inner(table).popitem()
    key = next(iter(table))
    return key, table.pop(key)


@operation("==")
def _equal_in_order(a: OrderedDict, b: OrderedDict) -> bool:
    return list(a.items()) == list(b.items())


@operation("collections.deque")
def _deque(items: list) -> deque:
    return _record(list(items), "deque")


@operation(".copy")
def _copy_deque(queue: deque) -> deque:
    return _deque(_inner(queue))


@operation("keys")
def _copy_of_items(queue: deque) -> int:
    return _copied(_address(queue))


@operation("same keys")
def _check_items(queue: deque, copy: int) -> None:
    _check_unchanged(_address(queue), copy)


@operation(".pop")
def _pop_right(queue: deque) -> Any:
    return _inner(queue).pop()


@operation(".popleft")
def _popleft(queue: deque) -> Any:
    """The list starts one cell later, so nothing moves."""
    item, header = queue[0], _address(queue)
    _store(header, _header(header) - 1)
    _store(header + 1, _header(header + 1) + 1)
    _store(header + 2, _header(header + 2) - 1)
    return item


@operation(".appendleft")
def _appendleft(queue: deque, item: Any) -> None:
    queue.insert(0, item)


@operation(".extendleft")
def _extendleft(queue: deque, items: Any) -> None:
    for item in list(items):
        queue.insert(0, item)


@operation(".rotate")
def _rotate(queue: deque, steps: int = 1) -> None:
    for _ in range(-steps % len(queue) if queue else 0):
        queue.append(queue.popleft())


@operation("==")
def _equal_deques(a: deque, b: deque) -> bool:
    return _inner(a) == _inner(b)
