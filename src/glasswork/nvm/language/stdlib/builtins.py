"""The forms of built-in functions and methods that `shorthands.py` turns into calls."""


def _map(function, first, second=None):
    if second is None:
        for item in first:
            yield function(item)
    else:
        for a, b in zip(first, second):
            yield function(a, b)


def _filter(function, items):
    for item in items:
        if item if function is None else function(item):
            yield item


def _zip_strictly(first, second):
    for a in first:
        for b in second:
            yield a, b
            break
        else:
            raise ValueError
    for _ in second:
        raise ValueError


def _power(base, exponent):
    if isinstance(base, int) and isinstance(exponent, int) and exponent < 0:
        return float(base) ** exponent
    return base**exponent


def _union(*sets):
    result = sets[0].union([])
    for other in sets[1:]:
        result.update(other)
    return result


def _intersection(*sets):
    result = sets[0].union([])
    for other in sets[1:]:
        result.intersection_update(other)
    return result


def _difference(*sets):
    result = sets[0].union([])
    for other in sets[1:]:
        result.difference_update(other)
    return result
