"""`map` and `filter`, where they are kept rather than used up at once."""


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
