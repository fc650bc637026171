"""Functions of whole numbers, and those of floats that need no series."""

from math import copysign

pi = 3.141592653589793
tau = 6.283185307179586
e = 2.718281828459045
inf = 1e999
nan = -(inf - inf)


def _check_whole(number):
    for _ in range(number, number):  # A range takes no float.
        pass


def gcd(*integers):
    result = 0
    for number in integers:
        _check_whole(number)
        while number:
            result, number = int(number), result % number
    return abs(result)


def lcm(*integers):
    result = 1
    for number in integers:
        result = result // gcd(result, number) * abs(number) if number else 0
    return result


def prod(iterable, *, start=1):
    for number in iterable:
        start = start * number
    return start


def isqrt(n):
    _check_whole(n)
    if n < 0:
        raise ValueError
    root, better = n + 0, n - n // 2
    while better < root:
        root, better = better, (better + n // better) // 2
    return root


def factorial(n):
    return perm(n, n)


def perm(n, k=None):
    count = n if k is None else k
    if n < 0 or count < 0:
        raise ValueError
    result = 1
    for factor in range(max(n - count + 1, 0), n + 1 if count <= n else 1):
        result *= factor
    return result


def comb(n, k):
    _check_whole(n - k)
    if n < 0 or k < 0:
        raise ValueError
    result = int(k <= n)
    for taken in range(min(k, n - k)):
        result = result * (n - taken) // (taken + 1)
    return result


def fabs(x):
    return copysign(x, 1)


def pow(x, y):
    if x == 0 and y < 0:
        raise ValueError
    return (x * 1.0) ** y


def isnan(x):
    return x != x


def isinf(x):
    return abs(x) == inf


def isfinite(x):
    return abs(x) < inf


def isclose(a, b, *, rel_tol=1e-09, abs_tol=0.0):
    a, b = a * 1.0, b * 1.0
    if rel_tol < 0 or abs_tol < 0:
        raise ValueError
    if a == b or isinf(a) or isinf(b):
        return a == b
    return abs(a - b) <= max(rel_tol * abs(a), rel_tol * abs(b), abs_tol)
