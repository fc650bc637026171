"""General operations on whole numbers, of the kind found in `math`."""


def isqrt(number: int) -> int:
    """The largest whole number whose square is no more than this one, or 0 if there is none."""
    root, better = max(number, 0), (max(number, 0) + 1) // 2
    while better < root:
        root, better = better, (better + number // better) // 2
    return root


def is_prime(number: int) -> bool:
    """Whether it has exactly two divisors."""
    divisor = 2
    while divisor * divisor <= number:
        if number % divisor == 0:
            return False
        divisor += 1
    return number > 1


def divisors(number: int) -> list[int]:
    """The whole numbers from 1 up that divide this one."""
    small = [d for d in range(1, isqrt(number) + 1) if number % d == 0]
    return small + [number // d for d in small[::-1] if d * d != number]


def prime_factors(number: int) -> list[int]:
    """The primes whose product is this number, smallest first."""
    factors, divisor = [], 2
    while divisor * divisor <= number:
        if number % divisor == 0:
            factors.append(divisor)
            number //= divisor
        else:
            divisor += 1
    return factors + [number] if number > 1 else factors


def digits_in_base(number: int, base: int) -> list[int]:
    """The digits of a number from 0 up, with the most significant first."""
    if number < 0 or base < 2:
        raise ValueError("there are no such digits")
    digits = [number % base]
    while number >= base:
        number //= base
        digits.append(number % base)
    return digits[::-1]
