"""General operations on lists, of the kind found in `itertools`, `math` and NumPy."""


def unique(items: list) -> list:
    """The first occurrence of each item."""
    seen = []
    for item in items:
        if item not in seen:
            seen.append(item)
    return seen


def product(numbers: list[int]) -> int:
    """The numbers multiplied together."""
    if 0 in numbers:
        return 0
    result = 1
    for number in numbers:
        result *= number
    return result


def common_divisor(numbers: list[int]) -> int:
    """The greatest common divisor, which is 0 for no numbers."""
    divisor = 0
    for number in numbers:
        rest = abs(number)
        while rest:
            divisor, rest = rest, divisor % rest
    return divisor


def commonest(items: list):  # type: ignore[no-untyped-def]
    """The first of the items that occur most often."""
    return max(unique(items), key=lambda item: items.count(item))


def running_sum(numbers: list[int]) -> list[int]:
    """The sum of the numbers up to each one."""
    sums = numbers[:1]
    for number in numbers[1:]:
        sums.append(sums[-1] + number)
    return sums


def running_product(numbers: list[int]) -> list[int]:
    """The product of the numbers up to each one."""
    products = numbers[:1]
    for number in numbers[1:]:
        products.append(products[-1] * number)
    return products


def running_min(items: list) -> list:
    """The smallest item up to each one."""
    lows = items[:1]
    for item in items[1:]:
        lows.append(min(lows[-1], item))
    return lows


def running_max(items: list) -> list:
    """The largest item up to each one."""
    highs = items[:1]
    for item in items[1:]:
        highs.append(max(highs[-1], item))
    return highs


def interleave(first: list, second: list) -> list:
    """An item of each list in turn, and then what is left of the longer."""
    result = []
    for a, b in zip(first, second):
        result.append(a)
        result.append(b)
    return result + first[len(second) :] + second[len(first) :]


def rotated(items: list, places: int) -> list:
    """The items moved to the left, with those that fall off put at the end."""
    cut = places % max(len(items), 1)
    return items[cut:] + items[:cut]


def runs(items: list) -> list[list]:
    """The stretches of equal neighbours."""
    found: list[list] = []
    for item in items:
        if found and found[-1][0] == item:
            found[-1].append(item)
        else:
            found.append([item])
    return found


def placed(items: list, marks: list[bool], values: list) -> list:
    """The items, with the values in turn in place of those that are marked."""
    result = list(items)
    places = [k for k, mark in enumerate(marks) if mark]
    for k, value in zip(places, values):
        result[k] = value
    return result


def grouped(keys: list, values: list) -> dict:
    """For each key, all the values that stand at its places."""
    groups: dict = {}
    for key, value in zip(keys, values):
        groups.setdefault(key, []).append(value)
    return groups


def chunks(items: list, size: int) -> list[list]:
    """The items in groups of `size`, of which the last may be short."""
    return [items[k : k + size] for k in range(0, len(items), size)]


def windows(items: list, size: int) -> list[list]:
    """Every stretch of `size` neighbours."""
    return [items[k : k + size] for k in range(len(items) - size + 1)]


def split_where(items: list, marks: list[bool]) -> list[list]:
    """The groups between the items that are marked."""
    groups: list[list] = [[]]
    for k, item in enumerate(items):
        if k < len(marks) and marks[k]:
            groups.append([])
        else:
            groups[-1].append(item)
    return groups


def cut_after(items: list, marks: list[bool]) -> list[list]:
    """The items in groups, each of which ends with one that is marked or with the last."""
    groups: list[list] = []
    for k, item in enumerate(items):
        if k == 0 or (k <= len(marks) and marks[k - 1]):
            groups.append([])
        groups[-1].append(item)
    return groups


def before(items: list, marks: list[bool]) -> list:
    """The items before the first that is marked, or all of them."""
    return items[: marks.index(True)] if True in marks else items[:]


def after(items: list, marks: list[bool]) -> list:
    """The items after the first that is marked, or none."""
    return items[marks.index(True) + 1 :] if True in marks else []


def onwards(items: list, marks: list[bool]) -> list:
    """The items from the first that is marked, or none."""
    return items[marks.index(True) :] if True in marks else []


def with_item(items: list, place: int, new) -> list:  # type: ignore[no-untyped-def]
    """The items, with a new one instead of the one at a place, counted from 0."""
    return [new if k == place else item for k, item in enumerate(items)]


def swapped(items: list, first: int, second: int) -> list:
    """The items with those at two places exchanged, if the list has both places."""
    result = items[:]
    if 0 <= first < len(items) and 0 <= second < len(items):
        result[first], result[second] = items[second], items[first]
    return result


def without_place(items: list, place: int) -> list:
    """All the items but the one at a place, counted from 0."""
    return [item for k, item in enumerate(items) if k != place]


def without_first(items: list, unwanted: list) -> list:
    """The items without the first occurrence of each of the unwanted ones."""
    rest = items[:]
    for item in unwanted:
        if item in rest:
            rest.remove(item)
    return rest


def sort_by(items: list, keys: list) -> list:
    """The items in the order of their keys."""
    return [items[k] for k in sorted(range(min(len(items), len(keys))), key=lambda k: keys[k])]


def longest_streak(marks: list[bool]) -> int:
    """The most marks in a row that are true."""
    streak, longest = 0, 0
    for mark in marks:
        streak = streak + 1 if mark else 0
        longest = max(longest, streak)
    return longest
