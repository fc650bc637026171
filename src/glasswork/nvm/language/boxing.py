"""The last step for a general program, after which its code has only words, lists and tuples.

A value is put in a box with its tag wherever it flows to a place that has a union. Constants are
laid out by their types. A function that is called inside a `try` gets a copy, which sets a flag
and returns where the original would end the run.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from itertools import count
from typing import Any

import attrs

from glasswork.nvm.language import instructions as code
from glasswork.nvm.language import types, values
from glasswork.nvm.language.failures import Status
from glasswork.nvm.language.inference import settled
from glasswork.nvm.language.instances import FOREGONE, Instance, Site, Variables
from glasswork.nvm.language.instructions import RAISED_FLAG, Constant, Operand
from glasswork.nvm.language.lattice import Lattice
from glasswork.nvm.language.names import Classes, Function
from glasswork.nvm.language.overloading import is_primitive
from glasswork.nvm.language.sources import builtins
from glasswork.nvm.language.types import INT, TupleType, Type, UnionType


def boxed(root: Instance, lattice: Lattice) -> Instance:
    """A copy of the typed code of a whole run."""
    program = _Program(lattice)
    result = program.copy(root, raising=False)
    while program.waiting:
        _Rewriting(program, *program.waiting.pop()).write()
    return result


def differs(source: Type, target: Type) -> bool:
    """Whether a word changes when its value flows from one type to a wider one."""
    source, target = types.present(source), types.present(target)
    if isinstance(target, UnionType) and source:
        boxes = not isinstance(source, UnionType)
        return boxes or any(differs(each, target.member(each)) for each in types.members(source))
    return any(differs(*pair) for pair in _fields(source, target))


def _fields(source: Type, target: Type) -> list[tuple[Type, Type]]:
    """For a tuple, each item's type with the type of the place that it goes to."""
    source, target = types.inner(source), types.inner(target)
    if not isinstance(source, TupleType) or not target:
        return []
    wider = (
        target.items
        if isinstance(target, TupleType)
        else [*types.parts(target)] * len(source.items)
    )
    return [*zip(source.items, wider, strict=True)]


def _comparable(each: code.Instruction) -> object:
    operands = (
        o if isinstance(o, str) else (o.value if isinstance(o.value, int | str) else [id(o.value)],)
        for o in getattr(each, "operands", ())
    )
    return (
        type(each),
        *(part for part in each if not isinstance(part, list | tuple)),
        repr([*operands]),
    )


class _Program:
    def __init__(self, lattice: Lattice) -> None:
        self.lattice, self.waiting = lattice, list[tuple[Instance, Instance, bool]]()
        self._copies: dict[tuple[Instance, bool], Instance] = {}
        self.routines: dict[object, code.Routine] = {}  # Equal code is one routine, and is shared.
        self._raises: dict[Instance, bool] = {}
        self._stored: dict[int, Any] = {}

    def copy(self, instance: Instance, raising: bool) -> Instance:
        """The new instance, whose code is written later."""
        if not raising and not instance.before:
            return instance
        if (instance, raising) not in self._copies:
            new = self._copies[instance, raising] = attrs.evolve(instance, sites={}, marks={})
            new.result = instance.result or (types.NOTHING if raising else None)
            self.waiting.append((instance, new, raising))
        return self._copies[instance, raising]

    def raises(self, callee: object) -> bool:
        """Whether a call may raise what a `try` can catch."""
        if not isinstance(callee, Instance):
            return False
        if callee not in self._raises:
            self._raises[callee] = True
            fails = any(getattr(each, "exception", None) for each in callee.routine.code)
            self._raises[callee] = fails or any(
                self.raises(s.callee) for s in callee.sites.values()
            )
        return self._raises[callee]

    def stored(self, value: Any, place: Type) -> Any:
        """A constant as it lies in a place of some type."""
        if isinstance(place := types.present(place), UnionType) and value is not None:
            member = place.member(self.lattice.of(value))
            return types.tag(member), self.stored(value, member)
        if isinstance(value, int | str | None | Function | Classes):
            return 0 if isinstance(value, Function | Classes) else value
        if isinstance(value, float | Decimal):
            return values.fields(value)
        if isinstance(value, tuple):
            wider = (target for _, target in _fields(self.lattice.of(value), place))
            return tuple(map(self.stored, value, wider))
        if id(value) not in self._stored:
            kinds = types.parts(types.inner(self.lattice.of(value)))
            items = sorted(value, key=repr) if isinstance(value, set) else value
            made: Any = [self.stored(each, kinds[0]) for each in items]
            if isinstance(value, dict):
                made = dict(
                    zip(made, (self.stored(v, kinds[1]) for v in value.values()), strict=True)
                )
            self._stored[id(value)] = made
        return self._stored[id(value)]


class _Rewriting:
    """Writes the code of one `new` instance. If it is `raising`, exceptions return from it."""

    def __init__(self, program: _Program, old: Instance, new: Instance, raising: bool) -> None:
        self.program, self.old, self.new, self.raising = program, old, new, raising
        self.code, self.line = list[code.Instruction](), 0
        self.labels, self.names = count(max(old.routine.places, default=0) + 1), count()
        self.exit = next(self.labels)

    def write(self) -> None:
        for at, each in enumerate(self.old.routine.code):
            self.line, held = each.line, self.old.before.get(at)
            if isinstance(each, code.Label):
                self._arrive(held or {}, at)
                self.code.append(each)
            elif held is not None or not self.old.before:
                self._instruction(at, each, held or {})
        self.code += [code.Label(self.line, self.exit), code.Return(self.line, [])] * self.raising
        self.code += [code.Fail(self.line, Status.VALUE)]  # Only a jump that is never taken.
        routine = attrs.evolve(self.old.routine, code=self.code)
        key = self.old.routine, *map(_comparable, self.code)
        self.new.routine = self.program.routines.setdefault(key, routine)

    def _instruction(self, at: int, each: Any, held: Variables) -> None:
        old, site = self.old, self.old.sites.get(at)
        match each:
            case _ if at in old.clashes:
                self.code.append(code.Fail(self.line, Status.VALUE))
            case code.Jump():
                self._arrive(held, old.routine.places[each.label])
                self.code.append(each)
            case code.Branch(relation="raised"):
                if self.program.raises(getattr(old.sites.get(at - 1), "callee", None)):
                    flag = self._raw("_load", self._operand(RAISED_FLAG))
                    test = each._replace(relation="bool", operands=[flag])
                    self._branch(test, Site(None, [flag], [INT]), held)
            case code.Branch() if site and site.operands in FOREGONE:
                if (site.operands is FOREGONE[True]) == each.when:
                    self._instruction(-1, code.Jump(self.line, each.label), held)
            case code.Branch() if site:
                self._branch(each, self._site(site, raising=False), held)
            case code.Call() if site:
                self._call(at, each, site)
            case code.Call() | code.Branch():
                self.code.append(code.Fail(self.line, Status.UNASSIGNED))
            case code.Return(operands=[operand]):
                result = self._converted(operand, self._type(operand, held), old.result)
                self.code.append(each._replace(operands=[result]))
            case code.Fail(exception=exception) if exception and self.raising:
                self._raw("_store", self._operand(RAISED_FLAG), code.exception_number(exception))
                self.code.append(code.Jump(self.line, self.exit))
            case code.Copy(operands=[operand]):
                self.code.append(each._replace(operands=[self._operand(operand)]))
            case _:
                if at in old.marks:
                    self.new.marks[len(self.code)] = old.marks[at]
                self.code.append(each)

    def _call(self, at: int, call: code.Call, site: Site) -> None:
        given, word = site.types, call.target
        if site.callee in ("_name_of", "_class_name"):
            name = getattr(given[0], "name" if site.callee == "_name_of" else "", None)
            self.code.append(
                code.Copy(self.line, word, [Constant(name or types.class_name(given[0]))])
            )
            return
        if site.callee == "_adopts":
            (whole, _, last), [[target], [source]] = site.operands, map(types.parts, given[:2])
            self._convert_items(whole, last, target, source)
            return
        guarded = getattr(self.old.routine.code[at + 1], "relation", "") == "raised"
        raising = (guarded or self.raising) and self.program.raises(site.callee)
        self._put(call, self._site(site, raising))
        if raising and not guarded:
            self._test(self._raw("_load", self._operand(RAISED_FLAG)), "==", Constant(0), self.exit)
        after = self.old.before.get(at + 1, {}).get(word)
        if site.callee == "_holds" and len(site.operands) == 2:
            self._convert(str(site.operands[1]), given[1], types.parts(given[0])[0])
        elif site.callee == "_tuple_items":
            self._convert(
                word, given[0], types.RowType(after) if isinstance(after, types.ListType) else None
            )
        elif site.callee == "_characters" and after and differs(types.TEXT, *types.parts(after)):
            self._raw("_copied", word, target=word)
            self._convert_items(word, Constant(-1), types.parts(after)[0], types.TEXT)
        elif after == types.NONE and word in self.old.routine.live[at + 1]:
            self.code.append(code.Copy(self.line, word, [Constant(None)]))

    def _site(self, site: Site, raising: bool) -> Site:
        callee = site.callee
        if not isinstance(callee, Instance):
            return site._replace(operands=[*map(self._operand, site.operands)])
        optional = [
            types.OptionalType(k) if p in site.required else k for p, k in enumerate(site.types)
        ]
        operands = [*map(self._converted, site.operands, optional, callee.parameters)]
        return site._replace(callee=self.program.copy(callee, raising), operands=operands)

    def _branch(self, each: code.Branch, site: Site, held: Variables) -> None:
        place = self.old.routine.places[each.label]
        if not any(differs(a, b) for _, a, b in self._flows(held, place)):
            self._put(each, site)
            return
        self._put(each._replace(when=not each.when, label=(past := next(self.labels))), site)
        self._arrive(held, place)
        self.code += [code.Jump(self.line, each.label), code.Label(self.line, past)]

    def _flows(self, held: Variables, place: int) -> list[tuple[str, Type, Type]]:
        there = self.old.labels.get(place, {})
        names = sorted(self.old.routine.live[place] & held.keys() & there.keys())
        return [(name, held[name], there[name]) for name in names]

    def _arrive(self, held: Variables, place: int) -> None:
        for flow in self._flows(held, place):
            self._convert(*flow)

    def _type(self, operand: Operand, held: Variables) -> Type:
        if not self.old.before:
            return None
        return (
            held.get(operand)
            if isinstance(operand, str)
            else self.program.lattice.of(operand.value)
        )

    def _operand(self, operand: Operand) -> Operand:
        if isinstance(operand, str) or isinstance(operand.value, int | str | None):
            return operand
        return Constant(self.program.stored(operand.value, self.program.lattice.of(operand.value)))

    def _converted(self, operand: Operand, source: Type, target: Type) -> Operand:
        if not differs(source, target):
            return self._operand(operand)
        if isinstance(operand, Constant):
            return Constant(self.program.stored(operand.value, target))
        self.code.append(code.Copy(self.line, word := f"#new{next(self.names)}", [operand]))
        self._convert(word, source, target)
        return word

    def _convert(self, word: str, source: Type, target: Type) -> None:
        """Write the code that changes a variable's word."""
        if not differs(source, target):
            return
        target = types.present(target)
        if isinstance(source, types.OptionalType):
            with self._unless(word, Constant(None)):
                self._convert(word, source.present, target)
        elif isinstance(source, UnionType) and isinstance(target, UnionType):
            tag = self._raw("_load", self._raw("_plus", word, Constant(3)))
            for member in (m for m in source.members if differs(m, target.member(m))):
                self._test(tag, "==", Constant(types.tag(member)), past := next(self.labels))
                self._raw("_load", self._raw("_plus", word, Constant(4)), target=word)
                self._convert(word, member, target)
                self.code.append(code.Label(self.line, past))
        elif isinstance(target, UnionType):
            self._convert(word, source, target.member(source))
            self._raw("_boxed", Constant(types.tag(source)), word, target=word)
        else:
            self._raw("_copied", word, target=word)
            for offset, pair in enumerate(_fields(source, target), 3):
                if differs(*pair):
                    self._convert_cell(self._raw("_plus", word, Constant(offset)), *pair)

    def _convert_cell(self, cell: str, source: Type, target: Type) -> None:
        self._convert(item := self._raw("_load", cell), source, target)
        self._raw("_store", cell, item)

    def _convert_items(self, whole: Operand, last: Operand, target: Type, source: Type) -> None:
        """The `last` so many items of a list, or all if that is a constant."""
        if differs(source, target):
            end = self._raw("_plus", self._raw("_data", whole), self._raw("_load", whole))
            everything = isinstance(last, Constant)
            cell = self._raw("_data", whole) if everything else self._raw("_minus", end, last)
            self.code.append(code.Label(self.line, top := next(self.labels)))
            with self._unless(cell, end):
                self._convert_cell(cell, source, target)
                self._raw("_plus", cell, Constant(1), target=cell)
                self.code.append(code.Jump(self.line, top))

    @contextmanager
    def _unless(self, word: Operand, other: Operand) -> Iterator[None]:
        self._test(word, "==", other, past := next(self.labels), when=True)
        yield
        self.code.append(code.Label(self.line, past))

    def _test(self, a: Operand, relation: str, b: Operand, label: int, when: bool = False) -> None:
        self._put(
            code.Branch(self.line, relation, [a, b], when, label), Site(None, [a, b], [INT] * 2)
        )

    def _raw(self, name: str, *operands: Operand, target: str | None = None) -> str:
        """Call a built-in function on words, whatever they stand for."""
        function, given = builtins()[name].function, [INT] * len(operands)
        assert function
        callee = name if is_primitive(function) else settled(function, *given)
        call = code.Call(self.line, target or f"#new{next(self.names)}", name, operands)
        self._put(call, Site(callee, operands, given))
        return call.target

    def _put(self, instruction: code.Call | code.Branch, site: Site) -> None:
        self.new.sites[len(self.code)] = site
        self.code.append(instruction._replace(operands=site.operands))
