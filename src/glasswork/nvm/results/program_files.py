"""A program as it is stored: in a text file, or in a run folder with its sizes and its weights."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from glasswork.core.errors import GlassworkError, InputError
from glasswork.core.files import AnyPath, read_text
from glasswork.nvm.compiler.execution import AnyProgram, Executor
from glasswork.nvm.language.failures import Refusal
from glasswork.nvm.language.program import DIGITS, PythonProgram
from glasswork.nvm.language.standard import without_stand_ins
from glasswork.nvm.language.syntax import IF_EXAMPLES, MAX_CHARACTERS
from glasswork.nvm.machine.description import Machine
from glasswork.nvm.results.automata.source import automaton_in
from glasswork.nvm.rules.parser import parse_program

PROGRAM_FILE = "program.txt"
_OTHER_FILES = {
    ".safetensors": (
        "holds only weights. For a run, name its folder. For a PyTorch module, build it again "
        "with model.torch(...), and call net.load_state_dict(safetensors.torch.load_file(path))"
    ),
    ".onnx": "is an export for onnxruntime; name the program's own file or its run folder",
    **dict.fromkeys((".html", ".dot", ".gv"), "is for viewing; name the run folder instead"),
    **dict.fromkeys(
        (".csv", ".tsv", ".xlsx", ".json", ".jsonl"),
        f"is not a program; for a run, name its folder, and {IF_EXAMPLES}",
    ),
}
"""What to say of a file that Glasswork writes or reads elsewhere, if it is no program."""


def read_program(
    file: AnyPath, machine: Machine | None = None, digits: int = DIGITS, name: str | None = None
) -> AnyProgram:
    """A program in a text file, in either form. Nothing in the file is executed."""
    suffix = Path(file).suffix.lower()
    try:
        text = read_text(file, limit=4 * MAX_CHARACTERS)
        if suffix != ".py" and not re.search(r"(?m)^def\s+\w+\s*\(", text):
            return parse_program(text, machine, str(file))
        return PythonProgram(without_stand_ins(text), digits, name)
    except Refusal as refusal:
        raise InputError(f"{file}, {refusal}") from None
    except InputError:
        if suffix in _OTHER_FILES:
            raise InputError(f"{file} {_OTHER_FILES[suffix]}") from None
        raise


def to_data(program: AnyProgram) -> dict[str, Any]:
    """What it takes, beside a program's text, to read that again."""
    if isinstance(program, PythonProgram):
        return {"source": program.source, "digits": program.digits, "name": program.name}
    return {"machine": program.machine.to_table()}


def from_data(data: Mapping[str, Any]) -> AnyProgram:
    """If the library has changed since, the saved text has its own copy of the old one."""
    if machine := _machine(data):
        return parse_program(data["program"], machine)
    options = data["digits"], data.get("name")
    with suppress(Refusal):
        if str(program := PythonProgram(data["source"], *options)) == data["program"]:
            return program
    return PythonProgram(data["program"], *options)


def edited(data: Mapping[str, Any], folder: AnyPath) -> AnyProgram | None:
    """The program in a folder's text file, if that is no longer as it was written."""
    file = Path(folder) / PROGRAM_FILE
    if not file.exists() or read_text(file).strip() == data["program"].strip():
        return None
    return read_program(file, _machine(data), data.get("digits", DIGITS), data.get("name"))


def sizes(executor: Executor) -> dict[str, int]:
    """A program's lines and states, as far as it has them."""
    program = executor.program
    if not isinstance(program, PythonProgram):
        return {"states": len(program.states)}
    found = {"lines": len(program.source.strip().splitlines())}
    if automaton := automaton_in(program.source):
        found["states"] = len(automaton.moves)
    with suppress(GlassworkError):  # It may be too large for a network.
        found["network_states"] = len(executor.network_for(()).states)
    return found


def weights(executor: Executor, given: Sequence[str]) -> dict[str, Any]:
    """The weights that run an input, for inspection."""
    try:
        if not (executor.runner and executor.uses_own_machine("neural")):
            return executor.reading(given).network_for(given).weights.arrays()
        network, controller = executor.runner.network(given)
    except GlassworkError:  # A program that does not fit may not even halt.
        return {}
    machine = network.wiring.machine
    codes = {f"codes[{q}]": rows for q, rows in zip(machine.index, network.codes, strict=True)}
    return {**codes, **controller.arrays(machine)}


def _machine(data: Mapping[str, Any]) -> Machine | None:
    return Machine.from_table(data["machine"]) if "machine" in data else None
