"""`reduce`. `partial`, `cmp_to_key` and the caches are built in."""


def reduce(function, iterable, *initial):
    if initial:
        return _folded(function, iterable, initial[0])
    items = iter(iterable)
    for first in items:
        return _folded(function, items, first)
    raise TypeError


def _folded(function, items, value):
    for item in items:
        value = function(value, item)
    return value
