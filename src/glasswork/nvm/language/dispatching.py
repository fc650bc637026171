"""Code that is written for the types at one call: of a union's members, or of a function value."""

import ast
from collections.abc import Mapping, Sequence

from glasswork.nvm.language import types
from glasswork.nvm.language.instructions import (
    Branch,
    Call,
    Constant,
    Instruction,
    Label,
    Return,
    Routine,
)
from glasswork.nvm.language.names import (
    Function,
    built_in_name,
    function_node,
    load,
    plain_parameters,
)
from glasswork.nvm.language.scopes import positional
from glasswork.nvm.language.syntax import Definition
from glasswork.nvm.language.types import Clash, RecordType, TupleType, Type, UnionType


def for_members(call: Call, place: int, union: UnionType, tests: bool) -> Routine:
    """Does an operation, or `tests` a relation, with one operand as whichever member it is."""
    names = [f"#{k}" for k in range(len(call.operands))]
    operands = [*names[:place], "#member", *names[place + 1 :]]
    code: list[Instruction] = []
    for k, member in enumerate(union.members):
        code.append(Call(0, "#box", "_unboxed", [names[place], Constant(k)]))
        if k + 1 < len(union.members):
            code.append(Call(0, "#tag", "_field", ["#box", Constant(0)]))
            code.append(Branch(0, "==", ["#tag", Constant(types.tag(member))], False, k))
        code.append(Call(0, "#member", "_field", ["#box", Constant(1)]))
        if tests:
            code += [Branch(0, call.name, operands, True, -1), Return(0, [Constant(False)])]
        else:
            code += [Call(0, "#result", call.name, operands, call.keywords), Return(0, ["#result"])]
        code.append(Label(0, k))
    code[-1:] = [Label(0, -1), Return(0, [Constant(True)])] if tests else []
    return Routine(f"#{call.name}", names, code)


def for_function(
    call: Call, given: Sequence[Type], module: Mapping[str, Definition]
) -> ast.FunctionDef:
    """A function that makes a call of the value `given[0]`. A partial arrives as its tuple."""
    names = [f"#given{k}" for k in range(len(given))]
    callee: ast.expr = load(names[0])
    arguments: list[ast.expr] = [*map(load, names[1 : len(names) - len(call.keywords)])]
    named = zip(call.keywords, names[len(names) - len(call.keywords) :], strict=True)
    body: list[ast.stmt] = []
    spread = given[len(arguments)] if call.name == "spread" else None
    match given[0]:
        case RecordType(name="partial", inner=TupleType(items=items)):
            callee, *bound = (
                ast.Subscript(callee, ast.Constant(k), ast.Load()) for k in range(len(items))
            )
            arguments[-1:] = [ast.Starred(arguments[-1], ast.Load())] if spread else arguments[-1:]
            arguments[:0] = bound
        case Function(name=name, defined=defined):
            function = module[name].function if defined else None
            callee = load(name) if defined else built_in_name(name)
            if spread:
                rest = arguments.pop()
                count = _count(spread, function, len(arguments))
                if count is None:
                    arguments.append(ast.Starred(rest, ast.Load()))
                else:
                    targets: list[ast.expr] = [
                        ast.Name(f"##{k}", ast.Store()) for k in range(count)
                    ]
                    body.append(ast.Assign([ast.Tuple(targets, ast.Store())], rest))
                    arguments += (load(f"##{k}") for k in range(count))
            if name[0] == "." and arguments:
                callee = ast.Attribute(arguments.pop(0), name[1:], ast.Load())
        case other:
            raise Clash(f"{types.describe(other)} cannot be called")
    body.append(
        ast.Return(ast.Call(callee, arguments, [ast.keyword(k, load(v)) for k, v in named]))
    )
    return ast.fix_missing_locations(function_node("#call", plain_parameters(*names), body))


def _count(spread: Type, function: ast.FunctionDef | None, before: int) -> int | None:
    """How many arguments follow a star, or None if the function takes any number."""
    if isinstance(spread, TupleType):
        return len(spread.items)
    if function and function.args.vararg:
        if len(positional(function)) <= before:
            return None
    elif function and not function.args.defaults:
        return max(len(positional(function)) - before, 0)
    raise Clash("the number of arguments after * is not known; unpack them first")
