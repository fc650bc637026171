"""Why a function has no result for a row, in the words of the table."""

from typing import NamedTuple

from glasswork.core.errors import quote
from glasswork.nvm.filling.forms import punctuation
from glasswork.nvm.filling.function import Function
from glasswork.nvm.terms.operations import calendars, decimals
from glasswork.nvm.terms.operations.columns import ABOVE
from glasswork.nvm.terms.operations.editing import LOOK_UP
from glasswork.nvm.terms.operations.forms import IF, MAP
from glasswork.nvm.terms.rows import Rows
from glasswork.nvm.terms.term import Call, Term, Variable, is_call

NO_INPUT, _NO_ROW_ABOVE = "its input is empty", "there is nothing in the row above"
EXCUSED = (NO_INPUT, _NO_ROW_ABOVE, SUMS_UP := "it sums up other rows")
"""The reasons for which nobody would expect a cell to be filled."""
_READERS = {
    "number": (decimals.READ_NUMBER, decimals.READ_PLAIN, decimals.READ_WHOLE),
    "date": (calendars.READ_DATE, calendars.PARSE_DATE),
    "time": (decimals.READ_MINUTES,),
}


class Doubt(NamedTuple):
    """Why a cell is not supported. Typing a row settles the others of its `kind`, if it has one."""

    why: str
    kind: object = None


def failure(function: Function, rows: Rows, k: int) -> Doubt:
    """The doubt about a row whose result is missing or empty."""
    marks = tuple(punctuation(rows.values(Variable(name))[k]) for name in function.own.cells)
    if rows.values(function.term)[k] is not None:
        return Doubt("the function gives empty text", ("empty", marks))
    failed = _first_to_fail(function.term, rows, k)
    if failed in rows.given and isinstance(cells := failed.arguments[0], Variable):
        title = quote(function.own.inputs[cells.name].title)
        return Doubt(f"a cell that it needs of the column {title} has no number")
    if is_call(failed, decimals.OVER, decimals.MODULO):
        return Doubt("it would divide by zero")
    if is_call(failed, MAP) or function.text:
        return Doubt("the function has no result", marks)
    given = rows.values(source := failed.arguments[0])[k]
    if given == "" and is_call(source, ABOVE):
        return Doubt(_NO_ROW_ABOVE)
    if given == "" and isinstance(source, Variable):
        why = f"its {quote(function.own.inputs[source.name].title)} is empty"
        return Doubt(why, why)
    if is_call(failed, LOOK_UP):
        return _unknown(function, given, failed.arguments[1])
    for what in (name for name, readers in _READERS.items() if is_call(failed, *readers)):
        return Doubt(f"{quote(given)} is no {what} like those of the typed rows", (what, marks))
    return Doubt("it lacks a piece that the typed rows have", marks)


def _first_to_fail(term: Term, rows: Rows, k: int) -> Call:
    assert isinstance(term, Call)
    needed = () if term in rows.given or term.primitive is MAP else term.arguments
    if term.primitive is IF and (holds := rows.values(needed[0])[k]) is not None:
        needed = (needed[1 if holds else 2],)
    failed = next((each for each in needed if rows.values(each)[k] is None), None)
    return term if failed is None else _first_to_fail(failed, rows, k)


def _unknown(function: Function, key: str, table: Term) -> Doubt:
    """Typing helps only where the table is made of the typed rows."""
    if not isinstance(table, Variable):
        return Doubt(function.evidence.weakness or f"no typed row has {quote(key)}", key)
    lookup = function.own.lookups[table.name]
    why = f"the other table gives the {lookup.key} {quote(key)} no {lookup.value}, or two"
    near = (
        key.upper(),
        key.lower(),
        key.lstrip("0"),
        key.zfill(len(next(iter(lookup.entries), ""))),
    )
    return Doubt(why + next((f"; it has {quote(k)}" for k in near if k in lookup.entries), ""))
