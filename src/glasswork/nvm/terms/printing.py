"""The one printer: from a term to the text of a Python function.

The outermost branches and loops become statements, and a call that is made twice gets a variable.
"""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import count

from glasswork.nvm.terms.evaluation import expression
from glasswork.nvm.terms.layout import spaced, wrapped
from glasswork.nvm.terms.operations.forms import IF, LOOP
from glasswork.nvm.terms.operations.numbers import AND, MULTIPLY, NOT, OR
from glasswork.nvm.terms.operations.sequences import EMPTY, JOIN, RANGE, UP_TO, WRAP
from glasswork.nvm.terms.primitive import IMPORTS, Primitive
from glasswork.nvm.terms.term import (
    Call,
    Constant,
    Term,
    Variable,
    free_variables,
    is_call,
    substituted,
    subterms,
    variables,
)
from glasswork.nvm.terms.tidying import tidied
from glasswork.nvm.terms.tuples import with_tuples
from glasswork.nvm.terms.types import Type

_INDENT, _SHORT, _SHORT_CONSTANT = "    ", 12, 30
_CROWDED = 100  # A longer calculation of a cell is printed in steps.
_OTHER_NAMES = {"v": "wu", "c": "d", "i": "jk", "k": "jm", "a": "pu", "b": "qw", "d": "e"}


def source(term: Term, names: Sequence[str], types: Sequence[Type], result: Type | None) -> str:
    """The text of a function called `program`, after its imports and the functions it needs."""
    calls = [each.primitive for each in subterms(term) if isinstance(each, Call)]
    called = {name for each in calls for name in each.calls}
    own = {name for each in calls if each.definition for name in each.calls}
    if any(isinstance(getattr(each, "value", None), Decimal) for each in subterms(term)):
        called.add("Decimal")
    printer = _Printer(names, called)
    body = list(printer.returning(_in_order(with_tuples(term), names), _INDENT))
    parameters = (f"{printer.name(Variable(n))}: {t}" for n, t in zip(names, types, strict=True))
    header = f"def program({', '.join(parameters)}){f' -> {result}' if result else ''}:"
    imports = [
        f"from {module} import {', '.join(used)}"
        for module, offered in IMPORTS.items()
        if (used := [name for name in offered if name in called - own])
    ]
    definitions = dict.fromkeys(each.definition.strip() for each in calls)
    sections = ["\n".join(imports), *definitions, *printer.helpers, "\n".join([header, *body])]
    return "\n\n\n".join(filter(None, sections))


def _in_order(term: Term, names: Sequence[str]) -> Term:
    """Where the order of two arguments is free, a loop's variable is first, a constant last."""
    if not isinstance(term, Call):
        return term

    def rank(argument: Term) -> tuple[int, int, int]:
        order = [*names, "best", "current", "result", "previous", "a", "b", "c", "v"]
        ranks = (
            (v.depth == 0, v.depth > 0, order.index(v.name) if v.name in order else len(order))
            for v in free_variables(argument)
        )
        return min(ranks, default=(-1 if term.primitive is MULTIPLY else 2, 0, 0))

    match term:
        case Call(branch, (Call(negation, (test,)), yes, no)) if (branch, negation) == (
            IF,
            NOT,
        ) and is_call(test, EMPTY):
            return _in_order(Call(IF, (test, no, yes)), names)
    arguments = [_in_order(each, names) for each in term.arguments]
    if term.primitive.symmetric and term.primitive not in (AND, OR):
        arguments.sort(key=rank)
    return Call(term.primitive, tuple(arguments))


class _Printer:
    def __init__(self, parameters: Sequence[str], called: set[str]) -> None:
        self.helpers: list[str] = []
        self._names = {Variable(n): n + "_" * (n in called) for n in parameters}
        self._taken = {"program", *called, *self._names.values()}

    def name(self, variable: Variable) -> str:
        """Each variable keeps the name that it asks for, unless another has that."""
        if variable not in self._names:
            self._names[variable] = self._free(variable.name)
            self._taken.add(self._names[variable])
        return self._names[variable]

    def returning(self, term: Term, indent: str) -> Iterator[str]:
        """The statements that return a term's value."""
        while shared := self._to_name(term):
            if is_call(shared, LOOP):
                assert isinstance(shared, Call)
                yield from self._loop(shared, indent)
                term = substituted(term, {shared: shared.arguments[-1]})
                continue
            hint = shared.primitive.name if isinstance(shared, Call) else "table"
            variable = Variable(hint or "value", -len(self._names))
            yield from self._statement(f"{self.name(variable)} = ", shared, indent)
            term = substituted(term, {shared: variable})
        if isinstance(term, Call) and term.primitive is IF:
            test, yes, no = term.arguments
            yield f"{indent}if {self._code(test)}:"
            yield from self.returning(yes, indent + _INDENT)
            yield from self.returning(no, indent)
        else:
            yield from self._statement("return ", term, indent)

    def _free(self, wanted: str) -> str:
        others = [wanted, *_OTHER_NAMES.get(wanted, "")]
        numbered = (f"{wanted}{k}" for k in count(2))
        return next(n for each in (others, numbered) for n in each if n not in self._taken)

    def _to_name(self, term: Term) -> Term | None:
        """The next subterm to work out beforehand, of those that are always worked out."""
        uses = Counter(_uses(term))
        certain = dict.fromkeys(_certain(term))
        long = (each for each in uses if isinstance(each, Constant) and each != term)
        for each in (*reversed(certain), *long):
            if isinstance(each, Constant):
                if isinstance(each.value, dict) and len(repr(each.value)) > _SHORT_CONSTANT:
                    return each
            elif isinstance(each, Call) and (
                each.primitive is LOOP
                or (uses[each] > 1 and not _is_iterator(each) and self._is_long(each))
            ):
                return each
        steps = (each for each in reversed(certain) if isinstance(each, Call) and each != term)
        named = [each for each in steps if each.primitive.name and each.primitive.sql]
        if named and not is_call(term, IF) and len(_sketch(term)) > _CROWDED:
            return next((each for each in named if len(_sketch(each)) > 2 * _SHORT), None)
        return None

    def _is_long(self, term: Call) -> bool:
        text = _sketch(term)
        return len(text) > _SHORT or text.startswith(("sorted(", "runs(", "unique("))

    def _loop(self, loop: Call, indent: str) -> Iterator[str]:
        item, items, running, start, step, _ = loop.arguments
        names, starts, steps = (_members(each, running) for each in (running, start, step))
        yield from self._statement(f"{self._list(names)} = ", starts, indent)
        if is_call(items, UP_TO) and not variables(item) & variables(step):
            items = Call(RANGE, items.arguments)  # type: ignore[union-attr]
        over = tidied(f"[0 for _ in {self._code(items)}]")[len("[0 for _ in ") : -1]
        target = self._list(_members(item, item))
        if isinstance(item, Variable) and item not in variables(step):
            target = "_"
        yield f"{indent}for {target} in {spaced(over)}:"
        indent += _INDENT
        in_turn = [
            substituted(each, dict(zip(steps[:k], names, strict=False)))
            for k, each in enumerate(steps)
        ]
        unknown = [
            substituted(each, dict.fromkeys(steps[:k], Constant(0))) for k, each in enumerate(steps)
        ]
        if any(variables(each) & set(names[:k]) for k, each in enumerate(unknown)):
            yield from self._statement(f"{self._list(names)} = ", steps, indent)
            return
        for name, new in zip(names, in_turn, strict=True):
            match new:
                case Call(join, (old, Call(wrap, (added,)))) if (join, old, wrap) == (
                    JOIN,
                    name,
                    WRAP,
                ):
                    yield f"{indent}{self._list([name])}.append({self._code(added)})"
                case Call(primitive, (old, other)) if old == name and re.fullmatch(
                    r"a \S+ b", primitive.code
                ):
                    augmented = f"{self._list([name])} {primitive.code.split()[1]}= "
                    yield from self._statement(augmented, other, indent)
                case _:
                    yield from self._statement(f"{self._list([name])} = ", new, indent)

    def _list(self, terms: Sequence[Term]) -> str:
        return ", ".join(self._code(term) for term in terms)

    def _statement(self, start: str, value: Term | list[Term], indent: str) -> list[str]:
        terms = value if isinstance(value, list) else [value]
        code = self._list(terms)
        if len(terms) == 1 and isinstance(ast.parse(code, mode="eval").body, ast.Tuple):
            code = code[1:-1]
        return wrapped(start, code, indent)

    def _code(self, term: Term) -> str:
        """An expression. A loop inside it becomes a function of its own."""
        for loop in [each for each in subterms(term) if is_call(each, LOOP)][:1]:
            return self._code(substituted(term, {loop: self._helper(loop)}))
        code = expression(term, self.name, lambda primitive: primitive.template)
        tree = ast.parse(tidied(code), mode="eval")
        own: dict[str, str] = {}
        used = {getattr(node, "id", None) or getattr(node, "arg", "") for node in ast.walk(tree)}
        idle = {name for each, name in self._names.items() if each.depth > 0} - used
        for node in ast.walk(tree):
            field = "id" if isinstance(node, ast.Name) else "arg"
            if re.fullmatch(r"_[a-z]+", name := getattr(node, field, None) or ""):
                new = name[1:] if name[1:] in idle else self._free(name[1:])
                setattr(node, field, own.setdefault(name, new))
        return spaced(ast.unparse(tree))

    def _helper(self, loop: Term) -> Call:
        free = sorted(free_variables(loop), key=lambda each: each.depth)
        name = self.name(Variable("scan", -len(self._names)))
        header = f"def {name}({self._list(free)}):"
        self.helpers.append("\n".join([header, *self.returning(loop, _INDENT)]))
        parameters = ", ".join(f"v{k}" for k in range(len(free)))
        return Call(Primitive(parameters, f"{name}({parameters})", 0), tuple(free))


def _sketch(term: Term) -> str:
    """An expression with one letter for each variable, to judge its length by."""
    return tidied(expression(term, lambda _: "x", lambda primitive: primitive.template))


def _members(term: Term, pattern: Term) -> list[Term]:
    """The terms in a tuple, if the pattern that it goes with is one."""
    return [*term.arguments] if isinstance(pattern, Call) and isinstance(term, Call) else [term]


def _is_iterator(term: Call) -> bool:
    return not term.primitive.code.startswith("[") and " " in term.primitive.item


def _uses(term: Term, seen: set[Term] | None = None) -> Iterator[Term]:
    """Each subterm as often as it would be printed, if those that recur were named."""
    seen = set() if seen is None else seen
    yield term
    if isinstance(term, Call) and term not in seen:
        seen.add(term)
        for k, argument in enumerate(term.arguments):
            times = 1 if term.primitive is LOOP else term.primitive.template.count(f"{{{k}}}")
            for _ in range(times):
                yield from _uses(argument, seen)


def _certain(term: Term) -> Iterator[Term]:
    """The subterms that are worked out whatever the input, outermost first."""
    yield term
    if isinstance(term, Call):
        primitive, arguments = term.primitive, term.arguments
        if primitive in (IF, AND, OR):
            arguments = arguments[:1]
        elif "item" in primitive.names:
            arguments = arguments[1:2]
        for argument in arguments:
            yield from _certain(argument)
