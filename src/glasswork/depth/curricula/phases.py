"""The order of a curriculum, such as "A:200, B:200, A/B:100, -A:200"."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from glasswork.core.errors import InputError, quote
from glasswork.core.settings import check_choice
from glasswork.depth.data.arrays import check_count

MAX_PHASES = 1_000
Phases = str | Sequence[str | tuple[str, int]]


class Phase(NamedTuple):
    """Some steps that take `turns`. Each turn descends the mean loss of the tasks that it names."""

    title: str
    turns: list[list[str]]
    steps: int | None


def as_phases(phases: Phases | None, names: Sequence[str]) -> list[Phase]:
    """The phases that an entry point was given. By default, each task and then the first again."""
    if phases is None:
        return [Phase(name, [[name]], None) for name in [*names, names[0]]]
    listed = phases.split(",") if isinstance(phases, str) else phases
    check_count("the number of phases", len(listed), MAX_PHASES)
    return [_phase(each, names) for each in listed]


def trained_in(phases: Sequence[Phase]) -> list[str]:
    """The tasks that any of these phases trains on."""
    return [*dict.fromkeys(name for phase in phases for turn in phase.turns for name in turn)]


def _phase(given: str | tuple[str, int], names: Sequence[str]) -> Phase:
    if isinstance(given, str):
        if not (match := re.fullmatch(r"([^:]+)(?::\s*(\d{1,18})\s*)?", given)):
            raise InputError(f"write a phase as TASK:STEPS, such as A:200, not {quote(given)}")
        text, steps = match[1], int(match[2]) if match[2] else None
    else:
        text, steps = given
    if steps is not None:
        check_count("a phase's number of steps", steps)
    turns = [[_task(word.strip(), names) for word in turn.split("+")] for turn in text.split("/")]
    return Phase("/".join(map("+".join, turns)), turns, steps)


def _task(word: str, names: Sequence[str]) -> str:
    """A task by its name or its number, with a minus before it if it is reversed."""
    sign, name = ("-", word[1:]) if word.startswith("-") and word not in names else ("", word)
    if name not in names and name in (numbers := [str(i + 1) for i in range(len(names))]):
        name = names[numbers.index(name)]
    check_choice("task", name, names)
    return sign + name
