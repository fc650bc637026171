"""The errors that Glasswork raises on purpose. Each message is written for the user."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

_EXTRAS = {
    "distributed": ("Dask", "cluster"),
    "gymnasium": ("Gymnasium", "gym"),
    "jax": ("JAX", "jax"),
    "jaxlib": ("JAX", "jax"),
    "onnx": ("ONNX", "onnx"),
    "optax": ("JAX and optax", "jax"),
    "torch": ("PyTorch", "torch"),
}
_SAME_IN_PYTHON = (
    "categorical cell-size columns decimal discount encoding errors fill header ignore layers "
    "origin repeats separator sheet steps symbols targets using"
)
_IN_PYTHON = {f"--{name}": f"{name.replace('-', '_')}=..." for name in _SAME_IN_PYTHON.split()} | {
    "--download": "depth.download_mnist",
    "--episode-column": "episode=...",
    "--no-quotes": "quotes=False",
    "--overwrite": "overwrite=True",
}


class GlassworkError(Exception):
    """Work on valid input could not be finished. The command line exits with status 1.

    It is also the base of `InputError`, so it catches every error that Glasswork raises on purpose.

    Examples:
        >>> issubclass(glasswork.InputError, glasswork.GlassworkError)
        True
    """


class InputError(GlassworkError, ValueError):
    """A file or an argument cannot be used. The command line exits with status 2.

    Examples:
        >>> try:
        ...     depth.predict([[1.0]], [[3.0]], rate=-1)
        ... except glasswork.InputError as error:
        ...     print(error)
        the rate must be a finite number, above 0, not -1
    """

    def __init__(self, message: str) -> None:
        super().__init__(message)
        # A traceback shows notes, and the command line does not.
        for option in dict.fromkeys(re.findall(r"--[a-z-]+", message)):
            if option in _IN_PYTHON:
                self.add_note(f"In Python, {option} is {_IN_PYTHON[option]}")


class Unavailable(InputError):
    """The work needs a library or outside data that is not there."""


def check_limit(what: str, amount: float, limit: int) -> None:
    """Refuse input past a stated limit. Call this before allocating."""
    if amount > limit:
        raise InputError(f"{what} is {amount:,}, which is past the limit of {limit:,}")


def quote(text: object, longest: int = 60) -> str:
    """Show a user's value inside a message: quoted, on one line, and short."""
    return repr(shortened(text, longest))


def shortened(text: object, longest: int) -> str:
    """A text of at most so many characters, which ends in an ellipsis if it was cut."""
    shown = str(text)
    return shown if len(shown) <= longest else shown[: longest - 1] + "…"


def printable(text: str) -> str:
    """Spell out control characters, which a terminal would otherwise obey."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in "\n\u200c\u200d" else ascii(c)[1:-1] for c in text)


@contextmanager
def needing_extras() -> Iterator[None]:
    """Explain a failed import of an optional library: name the extra that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (module := (error.name or "").partition(".")[0]) not in _EXTRAS:
            raise
        library, extra = _EXTRAS[module]
        raise Unavailable(
            f"this needs {library}. Install Glasswork again with its extra: in its checkout, run "
            f'pip install ".[{extra}]"'
            + ". JAX has no wheel for Intel Macs and some other systems"
            * (extra == "jax")
        ) from error
