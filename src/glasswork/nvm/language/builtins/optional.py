"""The operations that have a meaning for None. Any other fails on it."""

from typing import Any

from glasswork.nvm.language.builtins import Nothing, Optional, Present, operation
from glasswork.nvm.language.builtins.machine import _present


@operation("bool")
def _is_true(value: Optional) -> bool:
    return value is not None and bool(_present(value))


@operation("bool")
def _is_false() -> bool:
    return False


@operation("bool")
def _is_nothing_true(value: Nothing) -> bool:
    """As in `item in seen or seen.add(item)`."""
    return False


@operation("str")
def _optional_text(value: Optional) -> str:
    return "None" if value is None else str(_present(value))


@operation("==")
def _equal_optional(a: Optional, b: Any) -> bool:
    if a is None or b is None:
        return a is b
    return _present(a) == _present(b)


@operation("==")
def _equal_to_optional(a: Present, b: Optional) -> bool:
    return b == a


@operation(".split")
def _split_optional(text: str, sep: Optional, maxsplit: int = -1) -> list:
    if sep is None:
        return text.split(maxsplit=maxsplit)
    return text.split(_present(sep), maxsplit)


@operation(".rsplit")
def _rsplit_optional(text: str, sep: Optional, maxsplit: int = -1) -> list:
    if sep is None:
        return text.rsplit(maxsplit=maxsplit)
    return text.rsplit(_present(sep), maxsplit)
