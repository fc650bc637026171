"""The operators as functions."""

add = lambda a, b: a + b
sub = lambda a, b: a - b
mul = lambda a, b: a * b
truediv = lambda a, b: a / b
floordiv = lambda a, b: a // b
mod = lambda a, b: a % b
pow = lambda a, b: a**b
eq = lambda a, b: a == b
ne = lambda a, b: a != b
lt = lambda a, b: a < b
le = lambda a, b: a <= b
gt = lambda a, b: a > b
ge = lambda a, b: a >= b
and_ = lambda a, b: a & b
or_ = lambda a, b: a | b
xor = lambda a, b: a ^ b
concat = lambda a, b: a[:] + b  # Numbers have no slices.
contains = lambda a, b: b in a
getitem = lambda a, b: a[b]
neg = lambda a: -a
not_ = lambda a: not a


def itemgetter(item, *items):
    if items:
        return lambda whole: tuple([whole[item]] + [whole[each] for each in items])
    return lambda whole: whole[item]
