"""A binary heap in a list. Its items end up in the same places as in CPython's."""


def _rise(heap, place, top):
    while place > top and heap[place] < heap[(place - 1) // 2]:
        parent = (place - 1) // 2
        heap[place], heap[parent], place = heap[parent], heap[place], parent


def _sink(heap, top):
    """The item goes all the way down by the smaller children, and then rises to its place."""
    place = top
    while (child := place + place + 1) < len(heap):
        child += child + 1 < len(heap) and not heap[child] < heap[child + 1]
        heap[place], heap[child], place = heap[child], heap[place], child
    _rise(heap, place, top)


def heappush(heap, item):
    heap.append(item)
    _rise(heap, len(heap) - 1, 0)


def heappop(heap):
    last = heap.pop()
    return heapreplace(heap, last) if heap else last


def heapreplace(heap, item):
    least, heap[0] = heap[0], item
    _sink(heap, 0)
    return least


def heappushpop(heap, item):
    return heapreplace(heap, item) if heap and heap[0] < item else item


def heapify(x):
    for top in reversed(range(len(x) // 2)):
        _sink(x, top)


def _first(n, iterable, key, reverse):
    if key is None:
        return sorted(iterable, reverse=reverse)[:n]
    return sorted(iterable, key=key, reverse=reverse)[:n]


def nsmallest(n, iterable, key=None):
    return _first(n, iterable, key, False) if n > 0 else []


def nlargest(n, iterable, key=None):
    return _first(n, iterable, key, True) if n > 0 else []


def merge(*iterables, key=None, reverse=False):
    heads = []
    for source in [iter(each) for each in iterables]:
        heads += _head(source, key)
    while heads:
        places = range(len(heads))
        best = (
            max(places, key=lambda k: heads[k][0])
            if reverse
            else min(places, key=lambda k: heads[k][0])
        )
        yield heads[best][1]
        heads[best : best + 1] = _head(heads[best][2], key)


def _head(source, key):
    for item in source:
        return [(item if key is None else key(item), item, source)]
    return []
