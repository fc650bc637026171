"""A generator function as two routines: one makes a frame, and the other goes on from it.

The frame is a block of memory: where to go on, the latest item, and the variables in between.
"""

from collections.abc import Iterator, Sequence
from itertools import count

from glasswork.nvm.language.instructions import (
    Branch,
    Call,
    Constant,
    Copy,
    Instruction,
    Label,
    Operand,
    Return,
    Routine,
)

YIELD = "yield"
"""Flattening writes a `yield` as a call of this."""
_SELF, _CELL, _WORD = "#generator", "#cell", "#word"
_ITEM, _ENDED = 1, -1


def as_generator(plain: Routine) -> Routine:
    """The routine that makes the generator. Its `resume` says whether there was another item."""
    yields = [at for at, each in enumerate(plain.code) if getattr(each, "name", "") == YIELD]
    live = [plain.parameters, *(sorted(plain.live[at + 1]) for at in yields)]
    cells = {name: k for k, name in enumerate(dict.fromkeys(n for ns in live for n in ns), 2)}
    slots = count(_ITEM + 1)  # A variable may have another type at each pause.
    saved = [[(name, cells[name], next(slots)) for name in names] for names in live]
    first, line = max(plain.places, default=0) + 1, plain.code[0].line

    code: list[Instruction] = [Call(line, _WORD, "_load", [_SELF]), _go_on(line, _ENDED)]
    for k in range(len(live)):
        code.append(Branch(line, "==", [_WORD, Constant(k)], True, first + k))
    code += [Return(line, [Constant(False)])]
    code += [Label(line, first), *_restoring(line, saved[0])]
    for at, each in enumerate(plain.code):
        if isinstance(each, Call) and at in yields:
            k, line = yields.index(at) + 1, each.line
            code += _saving(line, [(each.operands[0], _ITEM, _ITEM), *saved[k]])
            code += [_go_on(line, k), Return(line, [Constant(True)]), Label(line, first + k)]
            code += _restoring(line, saved[k])
        else:
            code.append(Return(each.line, [Constant(False)]) if isinstance(each, Return) else each)
    resume = Routine(plain.name, [_SELF], code, plain.guarded)
    making = [
        Call(line, _SELF, "_allocate", [Constant(len(cells) + 2)]),
        Call(line, _SELF, "_generator", [_SELF]),
        *_saving(line, saved[0]),
        _go_on(line, 0),
        Return(line, [_SELF]),
    ]
    return Routine(plain.name, plain.parameters, making, resume=resume)


def _go_on(line: int, place: int) -> Instruction:
    return Call(line, "#", "_store", [_SELF, Constant(place)])


def _saving(line: int, values: Sequence[tuple[Operand, int, int]]) -> Iterator[Instruction]:
    for value, cell, slot in values:
        yield Copy(line, _WORD, [value])
        yield Call(line, _CELL, "_slot", [_SELF, Constant(slot)])
        yield Call(line, "#", "_holds", [_CELL, _WORD])
        yield Call(line, _CELL, "_plus", [_SELF, Constant(cell)])
        yield Call(line, "#", "_store", [_CELL, _WORD])


def _restoring(line: int, variables: Sequence[tuple[str, int, int]]) -> Iterator[Instruction]:
    for name, cell, slot in variables:
        yield Call(line, _CELL, "_plus", [_SELF, Constant(cell)])
        yield Call(line, _WORD, "_load", [_CELL])
        yield Call(line, _CELL, "_slot", [_SELF, Constant(slot)])
        yield Call(line, name, "_item_of", [_WORD, _CELL])
