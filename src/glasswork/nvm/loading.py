"""Models that are not learned: from a program's text, from a file, or from a run folder."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from glasswork.core.errors import InputError, quote
from glasswork.core.files import AnyPath
from glasswork.core.folders import locked
from glasswork.core.results import restore
from glasswork.core.runs import load_run
from glasswork.nvm.filling import saved
from glasswork.nvm.language.failures import Refusal
from glasswork.nvm.language.functions import source_of
from glasswork.nvm.language.program import DIGITS, PythonProgram
from glasswork.nvm.machine.description import Machine
from glasswork.nvm.reinforce.finite.model import FiniteModel, with_saved_controller
from glasswork.nvm.results.program_files import read_program
from glasswork.nvm.results.program_model import KIND, ProgramModel


def compile(
    source: str | Callable[..., Any], *, name: str | None = None, digits: int = DIGITS
) -> ProgramModel:
    """A model of a program in Glasswork's subset of Python. The text is never executed.

    Args:
        source: Text that defines a function and any that it calls, or else the function itself.
        name: The function to run. By default `program`, or else the one that no other calls.
        digits: How many decimal digits numbers have at first. A run that needs more, up to 400,
            gets a wider network. Below 12, it is a fixed limit.

    Returns:
        A model that runs, traces, saves and exports like a learned one.

    Raises:
        InputError: The text is outside the subset, or has a type error. It names the line.

    Examples:
        >>> model = nvm.compile("def program(x: list[int]): return sorted(x) + [sum(x)]")
        >>> model.run([70, 2, -5], engine="neural")
        [-5, 2, 70, 67]
        >>> nvm.compile("def mean(x): return sum(x) / len(x)").function()([1, 2, 4.5])
        2.5
    """
    if isinstance(source, str):
        return ProgramModel(PythonProgram(source, digits, name))
    text, own = source_of(source)
    try:
        return ProgramModel(PythonProgram(text, digits, name or own))
    except Refusal as refusal:  # The gathered text is not the user's file, so the line is shown.
        line = text.split("\n")[refusal.line - 1].strip()
        raise InputError(f"{refusal}; the line is {quote(line)}") from None


def load(
    path: AnyPath, *, machine: Machine | None = None, digits: int = DIGITS, name: str | None = None
) -> Any:
    """Open a run folder, or a file with a program's text. Nothing in either is executed.

    Args:
        path: A run folder of `nvm`, a Python file, or a file of states and rules.
        machine: For a file of states and rules, in place of the general machine.
        digits: For a Python file, how many decimal digits numbers have at first.
        name: For a Python file, the function to run.

    Returns:
        The model or other result that was saved.

    Examples:
        >>> nvm.compile("def program(x: list): return x + x").save("twice")
        >>> nvm.load("twice").run("ab")
        ['a', 'b', 'a', 'b']
    """
    if Path(path).is_file():
        return ProgramModel(read_program(path, machine, digits, name))
    with locked(path):  # The program's text must belong to this manifest.
        run = load_run(path, "nvm")
        if run.kind == saved.KIND:
            return saved.FilledModel.from_folder(run, path)
        if run.kind in (KIND, FiniteModel.KIND):
            model = ProgramModel.from_folder(run, path)
            return model if run.kind == KIND or model.edited else with_saved_controller(model, run)
    return restore(run, path)
