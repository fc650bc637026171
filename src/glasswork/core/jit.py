"""Numba, set up in one way for every compiled loop."""

import hashlib
import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum, EnumType
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache

F = TypeVar("F", bound=Callable[..., Any])


def jit(**options: Any) -> Callable[[F], F]:
    """`numba.njit` that releases the GIL, and caches wherever a folder can be written.

    Copy and take differences in loops. `a[:] = b` and `np.diff` each take seconds to compile, for
    the sake of their error messages.
    """

    def compiled(function: F) -> F:
        dispatcher = numba.njit(function, nogil=True, **options)
        with suppress(RuntimeError):  # Both the source's folder and the user's cache are read-only.
            dispatcher._cache = _Cache(function)
        return cast(F, dispatcher)

    return compiled


class _Cache(FunctionCache):
    """Numba's cache, which by itself notices edits to a function's own file only.

    Numba has no public way to say what else a function depends on. That goes into the version of
    its index, which is checked before any class that an old index names is looked up.
    """

    def load_overload(self, *arguments: Any) -> Any:
        """Numba calls this before it compiles, when the function's globals all exist."""
        parts = _ingredients(self._py_func, _package(self._py_func.__module__), set())
        digest = hashlib.sha256("\0".join(parts).encode()).hexdigest()
        self._cache_file._version = numba.__version__, self._cache_file._source_stamp, digest
        return super().load_overload(*arguments)

    def save_overload(self, *arguments: Any) -> None:
        """A full disk or a quota costs only the time to compile again."""
        with suppress(OSError):
            super().save_overload(*arguments)


def _ingredients(value: Any, package: str, seen: set[Any]) -> Iterator[str]:
    """Text that changes with any constant, or any function of `package`, that `value` reaches."""
    inner: Any = ()
    if isinstance(value, int | float | complex | str | bytes | np.generic | Enum):
        yield repr(value)
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype} {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}"
    elif isinstance(value, tuple | frozenset | EnumType):
        inner = sorted(value, key=repr) if isinstance(value, frozenset) else value
    elif isinstance(value, type):
        inner = value.__name__, getattr(value, "_fields", ())
    elif isinstance(value, CodeType):
        inner = value.co_code, value.co_names, value.co_consts
    elif callable(value) and isinstance(function := inspect.unwrap(value), FunctionType):
        inner = tuple(getattr(value, "targetoptions", {}).items())
        if function not in seen and _package(function.__module__) == package:
            seen.add(function)
            inner += function.__code__, function.__defaults__, *_used(function, package)
    for item in inner:
        yield from _ingredients(item, package, seen)


def _used(function: FunctionType, package: str) -> list[Any]:
    """The values of the names in a function, which include those in the package's modules."""
    codes = [function.__code__]
    for code in codes:
        codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
    names = [name for code in codes for name in code.co_names]
    values = [cell.cell_contents for cell in function.__closure__ or ()]
    spaces = [function.__globals__]
    for space in spaces:
        for value in (space[name] for name in names if name in space):
            own = isinstance(value, ModuleType) and _package(value.__name__) == package
            if own and not any(vars(value) is known for known in spaces):
                spaces.append(vars(value))
            values.append(value)
    return values


def _package(module: str) -> str:
    return module.partition(".")[0]
