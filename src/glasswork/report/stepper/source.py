"""A Python program's source and its run, for `pages/source.js`."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from glasswork.nvm.compiler.source_trace import NetworkTick, SourceTrace
from glasswork.nvm.language.program import PythonProgram
from glasswork.nvm.machine.network import digit_codes
from glasswork.report.stepper.activity import Numbering, packed

_MOST_ITEMS, _LONGEST_ITEM = 200, 400


def listing(program: PythonProgram) -> dict[str, list[Markup]]:
    """The coloured lines of the `source`, and of the `library` functions that it calls."""
    copied = [each.text for name, each in program.module.items() if name not in program.own]
    return {"source": _coloured(program.source), "library": _coloured("\n\n\n".join(copied))}


def run(trace: SourceTrace, as_one: bool = False) -> dict[str, Any]:
    """The lines that ran, with numbers into `values` for their variables, and every tick.

    The output is a cell for each item of a list, or `as_one` value as Python writes it.
    """
    recording, values = trace.recording, Numbering()
    steps = [
        {
            "line": step.line,
            "function": step.function,
            "tick": step.tick,
            "variables": [(name, values[_parts(value)]) for name, value in step.variables.items()],
        }
        for step in recording.steps
    ]
    result = recording.result
    items = result if isinstance(result, list) else [result]
    return {
        "steps": steps,
        "values": list(values),
        "failure": recording.failure,
        "output": [_cut(repr(result))] if as_one else [*map(str, items)],
        **_ticks(recording.ticks),
    }


def _ticks(ticks: Sequence[NetworkTick]) -> dict[str, Any]:
    """A tick is the number of its action, and then of the contents of each register it wrote.

    An action is the open gates with those registers' names. The contents are a number into
    `patterns` for each layer, and `digits` has the pattern of each digit.
    """
    actions, contents, patterns = Numbering(), Numbering(), Numbering()
    seen: dict[bytes, int] = {}  # Packing is slow, and most contents recur.
    rows = []
    for tick in ticks:
        rows.append(row := [actions[tuple(tick.gates), tuple(tick.words)]])
        for layers in tick.words.values():
            if (key := layers.tobytes()) not in seen:
                seen[key] = contents[tuple(patterns[packed(layer)] for layer in layers)]
            row.append(seen[key])
    return {
        "ticks": rows,
        "actions": list(actions),
        "contents": list(contents),
        "patterns": list(patterns),
        "digits": [*map(packed, digit_codes())],
    }


def _parts(value: object) -> tuple[str, ...]:
    """A value's `repr` as its opening bracket, its items and its closing bracket."""
    if isinstance(value, dict):
        brackets, items = "{}", (f"{key!r}: {item!r}" for key, item in value.items())
    elif isinstance(value, list):
        brackets, items = "[]", (repr(item) for item in value)
    else:
        return "", _cut(repr(value)), ""
    more = [f"… {len(value) - _MOST_ITEMS:,} more"] * (len(value) > _MOST_ITEMS)
    return brackets[0], *map(_cut, islice(items, _MOST_ITEMS)), *more, brackets[1]


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_ITEM else f"{text[:_LONGEST_ITEM]}…"


def _coloured(code: str) -> list[Markup]:
    """Pygments escapes the text, and closes its spans at the end of every line."""
    if not code:
        return []
    html = highlight(code.rstrip(), PythonLexer(stripnl=False), HtmlFormatter(nowrap=True))
    return [Markup(line) for line in html.split("\n")[:-1]]
