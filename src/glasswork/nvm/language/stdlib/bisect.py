"""Binary search in a sorted list."""


def _place(a, x, low, high, key, after):
    if low < 0:
        raise ValueError
    high = len(a) if high is None else high
    while low < high:
        middle = (low + high) // 2
        value = a[middle] if key is None else key(a[middle])
        if not x < value if after else value < x:
            low = middle + 1
        else:
            high = middle
    return low


def bisect_left(a, x, lo=0, hi=None, *, key=None):
    return _place(a, x, lo, hi, key, False)


def bisect_right(a, x, lo=0, hi=None, *, key=None):
    return _place(a, x, lo, hi, key, True)


def insort_left(a, x, lo=0, hi=None, *, key=None):
    a.insert(_place(a, x if key is None else key(x), lo, hi, key, False), x)


def insort_right(a, x, lo=0, hi=None, *, key=None):
    a.insert(_place(a, x if key is None else key(x), lo, hi, key, True), x)


bisect = bisect_right
insort = insort_right
