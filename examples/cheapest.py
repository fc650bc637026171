"""Tests of a function that nobody has written. `glasswork nvm learn` reads them."""


def cheapest(k, prices): ...


assert cheapest(2, [3, 9, 4]) == 7
assert cheapest(1, [50, 20]) == 20
assert cheapest(3, [60, 5]) == 65
assert cheapest(3, [8, 1, 30, 6, 12]) == 15
assert cheapest(2, [7, 2, 7, 5]) == 7
assert cheapest(4, [10, 25, 3, 41, 18, 2]) == 33
assert cheapest(2, [14, 11, 9, 9]) == 18
assert cheapest(5, [14, 2, 33, 8, 21, 40, 1]) == 46
assert cheapest(0, [6, 1]) == 0
assert cheapest(1, []) == 0
