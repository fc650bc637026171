"""Iterators. As in CPython, each takes an item from its source only when it needs one."""


def count(start=0, step=1):
    while True:
        yield start
        start = start + step


def cycle(iterable):
    seen = []
    for item in iterable:
        seen.append(item)
        yield item
    while seen:
        yield from seen


def repeat(object, times=None):
    while times is None or times > 0:
        times = None if times is None else times - 1
        yield object


def accumulate(iterable, func=None, *, initial=None):
    if initial is not None:
        yield from _accumulated(iterable, func, initial)
    else:
        items = iter(iterable)
        for first in items:
            yield from _accumulated(items, func, first)


def _accumulated(items, function, total):
    yield total
    for item in items:
        total = total + item if function is None else function(total, item)
        yield total


def chain(*iterables):
    return _flattened(iterables)


def _flattened(iterables):
    for each in iterables:
        yield from each


def compress(data, selectors):
    return (item for item, chosen in zip(data, selectors) if chosen)


def starmap(function, iterable):
    return (function(*arguments) for arguments in iterable)


def filterfalse(predicate, iterable):
    return (item for item in iterable if not (item if predicate is None else predicate(item)))


def takewhile(predicate, iterable):
    for item in iterable:
        if not predicate(item):
            return
        yield item


def dropwhile(predicate, iterable):
    dropping = True
    for item in iterable:
        dropping = dropping and bool(predicate(item))
        if not dropping:
            yield item


def islice(iterable, first, *rest):
    bounds = [first, *rest, None] if rest else [0, first, 1]
    start, stop, step = bounds[0] or 0, bounds[1], 1 if bounds[2] is None else bounds[2]
    if start < 0 or (stop or 0) < 0 or step < 1:
        raise ValueError
    return _sliced(iterable, start, -1 if stop is None else max(start, stop), step)


def _sliced(items, start, end, step):
    if end:
        for place, item in enumerate(items):
            if place >= start and (place - start) % step == 0:
                yield item
            if place + 1 == end:
                return


def pairwise(iterable):
    items = iter(iterable)
    for before in items:
        for item in items:
            yield before, item
            before = item


def zip_longest(*iterables, fillvalue=None):
    sources = [iter(each) for each in iterables]
    while True:
        found = [[item for _, item in zip(range(1), source)] for source in sources]
        if not any(found):
            return
        yield tuple([each[0] if each else fillvalue for each in found])


def groupby(iterable, key=None):
    source, ahead, turn = iter(iterable), [], [0]
    while _look_ahead(source, key, ahead):
        shared = ahead[0][0]
        yield shared, _group(source, key, ahead, shared, turn, turn[0])
        turn[0] += 1
        while _look_ahead(source, key, ahead) and ahead[0][0] == shared:
            ahead.pop()


def _look_ahead(source, key, ahead):
    """Whether there is another item. It waits in `ahead`, after its key."""
    if not ahead:
        for item in source:
            ahead.append((item if key is None else key(item), item))
            break
    return len(ahead) > 0


def _group(source, key, ahead, shared, turn, mine):
    while turn[0] == mine and _look_ahead(source, key, ahead) and ahead[0][0] == shared:
        yield ahead.pop()[1]


def product(*iterables, repeat=1):
    if repeat < 0:
        raise ValueError
    return _choices([list(each) for each in iterables] * repeat, None, False)


def combinations(iterable, r):
    return _choices(_pools(list(iterable), r), 1, False)


def combinations_with_replacement(iterable, r):
    return _choices(_pools(list(iterable), r), 0, False)


def permutations(iterable, r=None):
    pool = list(iterable)
    return _choices(_pools(pool, len(pool) if r is None else r), None, True)


def _pools(pool, count):
    if count < 0:
        raise ValueError
    return [pool] * count


def _choices(pools, gap, distinct):
    """One item from each pool, in order. With a `gap`, each place is that much past the last."""
    places, following = [], 0
    if distinct and pools and len(pools) > len(pools[0]):
        return
    while True:
        depth = len(places)
        if depth == len(pools):
            yield tuple([pool[place] for pool, place in zip(pools, places)])
        elif following + (gap or 0) * (len(pools) - depth - 1) < len(pools[depth]):
            if distinct and following in places:
                following += 1
            else:
                places.append(following)
                following = 0 if gap is None else following + gap
            continue
        if not places:
            return
        following = places.pop() + 1
