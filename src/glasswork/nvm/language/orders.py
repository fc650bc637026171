"""Where the order of a set's items cannot matter, judged from a function's text.

What only the types can show is checked in `typed_orders.py`.
"""

import ast
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from glasswork.nvm.language.effects import MAKERS, makes_new, matters, may_change
from glasswork.nvm.language.names import VIEWS, Cell, callee_name
from glasswork.nvm.language.scopes import free_names, local_names
from glasswork.nvm.language.syntax import Definition, nodes_of

_BLIND = ("len", "sorted", "min", "max", "set", "any", "all")
_FILLING = (".append", ".add", ".discard")
_UPDATES = {ast.Add: "+", ast.Sub: "+", ast.Mult: "*", ast.BitAnd: "&", ast.BitOr: "|"}
_UPDATES |= {ast.BitXor: "^"}
_LOOKING = (ast.Attribute, ast.Compare, ast.BinOp, ast.UnaryOp, ast.AugAssign, ast.Return)
_LOOKING_STATEMENTS = (ast.If, ast.While, ast.For, ast.comprehension)


class Orders:
    """Answers for one function of a `module`."""

    def __init__(self, function: ast.FunctionDef, module: Mapping[str, Definition]) -> None:
        self._function, self._module = function, module
        self._key: str | None = None  # A variable that is another item in each round of a loop.
        self._parameters = {each.arg for each in function.args.args}
        nodes = [*ast.walk(function)]
        self._parents = {child: node for node in nodes for child in ast.iter_child_nodes(node)}
        self._names = [name for part in function.body for name in free_names(part)]

    def is_bag(self, name: str, line: int) -> bool:
        """Whether the order that a list gets on a line is unseen, until the list is sorted."""
        sorts = (node for node in self._function.body if node.lineno > line)
        end = next((node.lineno for node in sorts if _sorts(node, name)), 10**9)
        uses = (node for node in self._names if node.id == name and node.lineno < end)
        given = not any(name in local_names(node) for node in self._function.body)
        given |= name in self._parameters
        fresh = any(
            isinstance(n.ctx, ast.Store) and (n.id, n.lineno) == (name, line) for n in self._names
        )
        return (fresh or not given) and all(self._is_blind(node, line * fresh) for node in uses)

    def is_unordered_dict(self, name: str) -> bool:
        """Whether a variable only ever has a new dict, whose order nothing sees."""
        uses = [node for node in self._names if node.id == name]
        own = name in local_names(self._function) and name not in self._parameters
        return own and all(map(self._misses_dict_order, uses))

    @cached_property
    def is_entry(self) -> bool:
        """Whether no code calls the function. The order of a dict is then no part of its result."""
        nodes = nodes_of(self._module)
        names = (getattr(n, "id", getattr(getattr(n, "value", None), "name", "")) for n in nodes)
        return self._function.name.isidentifier() and self._function.name not in names

    def _misses_dict_order(self, name: ast.Name) -> bool:
        use: ast.AST = name
        parent = self._parents[use]
        if isinstance(parent, ast.Attribute) and parent.attr in VIEWS:
            parent = self._parents[use := self._parents[parent]]
        match parent:
            case ast.Call(args=[_], keywords=keywords) if callee_name(parent) in _BLIND:
                return all(each.arg != "key" for each in keywords)
            case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[whole]):
                return whole is use
            case ast.Assign(targets=[target], value=ast.Dict() | ast.DictComp()):
                return target is name
            case ast.Subscript(value=whole) | ast.Attribute(value=whole, attr="get"):
                return whole is name
        return isinstance(parent, ast.Return) and use is name and self.is_entry

    def commutes(self, loop: ast.For) -> bool:
        """Whether the rounds of a loop may come in any order, if its sums are of whole numbers."""
        inside = [node for node in self._names if self._is_inside(node, loop)]
        inside = [node for node in inside if not self._is_inside(node, loop.iter)]
        first = {node.id: node for node in sorted(inside, key=_position, reverse=True)}
        own = local_names(loop.target) | {
            name
            for name, node in first.items()
            if self._is_set_first(node, [each for each in inside if each.id == name])
        }
        own -= {node.id for node in self._names if node not in inside and self._reads(node)}
        stores = [n.id for n in inside if isinstance(n.ctx, ast.Store)]
        self._key = key if stores.count(key := getattr(loop.target, "id", "")) == 1 else None
        updates = [*self._updates(loop.body, own)]
        ways = {(name, way) for name, way, _ in updates}
        mentions, expected = Counter(node.id for node in inside), Counter[str]()
        for name, _, count in updates:
            expected[name] += count
        changed = [way for _, way in ways if way[0] in ".?" or way == "shared +"]
        return (
            local_names(loop.target) <= own
            and len(ways) == len(expected)
            and all(mentions[name] == count for name, count in expected.items())
            and "?" not in changed
            and not ("shared +" in changed and self._may_share(loop))
            and all(self.is_unshared(name, loop) for name, way in ways if way in _FILLING)
            and not ("return" in expected and (changed or "break" in expected))
            and not ("break" in expected and any(way[0] != "=" for _, way in ways))
            and not ("break" in expected and len(ways) > 2)
        )

    def _may_share(self, loop: ast.For) -> bool:
        """Whether a call in a loop may read a variable that functions share."""
        calls = (n for part in loop.body for n in ast.walk(part) if isinstance(n, ast.Call))
        return any(may_change(each, self._module, lambda n: isinstance(n, Cell)) for each in calls)

    def is_unshared(self, name: str, loop: ast.For) -> bool:
        """Whether a list or a set has no other name in a loop, and the loop is not over it."""
        if name not in local_names(self._function) or getattr(loop.iter, "id", "") == name:
            return False
        if name in self._parameters and any(isinstance(n, ast.Return) for n in ast.walk(loop)):
            return False  # The caller would see how far the loop got.
        block = self._block_of(loop)
        earlier = (node for node in block[: block.index(loop)] if isinstance(node, ast.Assign))
        start = max((node.lineno for node in earlier if name in local_names(node)), default=0)
        whole = loop if start else next(n for n in self._function.body if self._is_inside(loop, n))
        lines = range(start, (whole.end_lineno or 0) + 1)  # Since it was last given a value.
        for node in (n for n in self._names if n.id == name and n.lineno in lines):
            match parent := self._parents[node]:
                case ast.Assign(targets=[target], value=value) if target is node:
                    shares = not makes_new(value)
                case ast.Tuple(ctx=ast.Store(), elts=targets):
                    values = getattr(getattr(self._parents[parent], "value", None), "elts", [])
                    same = len(values) == len(targets)
                    shares = not (same and makes_new(values[targets.index(node)]))
                case ast.AnnAssign(target=target, value=value) if target is node:
                    shares = not (value and makes_new(value))
                case ast.Call():
                    shares = callee_name(parent) not in (*_BLIND, *MAKERS, "sum", "print")
                case _:
                    shares = getattr(parent, "target", None) is node
                    shares &= not isinstance(parent, ast.AugAssign)
                    shares |= not isinstance(parent, (*_LOOKING, *_LOOKING_STATEMENTS))
            if shares:
                return False
        return True

    def _is_set_first(self, first: ast.Name, mentions: Sequence[ast.Name]) -> bool:
        """Whether the first mention of a name sets it afresh, and comes before all others."""
        assignment = self._parents[first]
        if not isinstance(assignment, ast.Assign) or first not in assignment.targets:
            return False
        block = self._block_of(assignment)
        later = block[block.index(assignment) + 1 :]
        return all(n is first or any(self._is_inside(n, s) for s in later) for n in mentions)

    def _block_of(self, node: ast.stmt) -> list[ast.stmt]:
        """The statements that one stands among."""
        fields = ast.iter_fields(self._parents[node])
        return next(block for _, block in fields if type(block) is list and node in block)

    def _updates(self, block: Sequence[ast.stmt], own: set[str]) -> Iterator[tuple[str, str, int]]:
        """Each outer name that is updated, how, and how often that takes mentioning it."""
        for at, node in enumerate(block):
            parts = [each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]
            match node:
                case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=name))) as call):
                    way, parts = callee_name(call), call.args
                    appends = way == ".append" and self.is_bag(name, node.lineno)
                    yield name, way if appends or way in (".add", ".discard") else "?", 1
                case ast.If(test=ast.Compare(ops=[ast.Gt() | ast.Lt()]), body=[ast.Assign()]) if (
                    best := _extreme(node)
                ):
                    yield best, ast.dump(node.test), 2
                case ast.If():
                    yield from self._updates(node.body, own)
                    yield from self._updates(node.orelse, own)
                case ast.While(orelse=[]) | ast.For(orelse=[]) if self._has_own_target(node):
                    yield from (
                        u if u[0] != "break" else ("", "?", 0)
                        for u in self._updates(node.body, own)
                    )
                case (
                    ast.Assign(targets=[ast.Name(id=name)])
                    | ast.AugAssign(target=ast.Name(id=name))
                ) if name in own:
                    pass
                case ast.AugAssign(target=ast.Name(id=name), op=sign):
                    yield name, _UPDATES.get(type(sign), "?"), 1
                case ast.Assign(
                    targets=[ast.Subscript(value=ast.Name(id=name), slice=ast.Name(id=key))]
                ) if key == self._key and self.is_unordered_dict(name):
                    yield name, ".[]=", 1
                    parts = [node.value]
                case ast.AugAssign(target=Cell(value=ast.Name(id=name)), op=ast.Add()):
                    yield name, "shared +", 1
                    parts = [node.value]
                case ast.Assign(targets=[ast.Name(id=name)], value=ast.Constant(value=value)):
                    yield name, f"={value!r}", 1
                case ast.Assign(
                    targets=[ast.Name(id=name)], value=ast.Call(keywords=[]) as call
                ) if callee_name(call) in ("min", "max") and name in (
                    getattr(each, "id", "") for each in call.args
                ):
                    yield name, callee_name(call), 2
                case ast.Return(value=ast.Constant(value=value)):
                    yield "return", f"={value!r}", 0
                case ast.Break() if at and isinstance(block[at - 1], ast.Assign):
                    flag = any(self._updates(block[at - 1 : at], own))
                    yield "break", "=" if flag else "?", 0
                case _ if not isinstance(node, ast.Pass | ast.Continue):
                    yield "", "?", 0
            if any(matters(part, self._module) for part in parts):
                yield "", "?", 0

    def _has_own_target(self, loop: ast.While | ast.For) -> bool:
        names = local_names(loop.target) if isinstance(loop, ast.For) else set()
        return names.isdisjoint(each.id for each in self._names if self._reads(each))

    def _is_blind(self, name: ast.Name, assigned: int) -> bool:
        """Whether a use of a list does not see its order. It was `assigned` on a line, or not."""
        match parent := self._parents[name]:
            case ast.Assign(targets=[target], value=value) if target is name:
                return name.lineno == assigned or isinstance(value, ast.List)
            case ast.Tuple(ctx=ast.Store(), elts=targets):
                values = getattr(getattr(self._parents[parent], "value", None), "elts", [])
                return len(values) == len(targets) and isinstance(
                    values[targets.index(name)], ast.List
                )
            case ast.Call(args=[_], keywords=keywords) if callee_name(parent) in _BLIND:
                return all(each.arg != "key" for each in keywords)
            case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[whole]) if whole is name:
                return True
            case ast.Attribute(attr="count" | "append") | ast.UnaryOp(op=ast.Not()) | ast.If():
                return True
        statements = (node for node in self._function.body if self._is_inside(name, node))
        return any(0 < (node.end_lineno or 0) < assigned for node in statements) or (
            name.lineno == assigned and any(n.lineno == assigned for n in self._function.body)
        )

    def _reads(self, name: ast.Name) -> bool:
        """Whether a name is read outside every loop that gives it its value."""
        node: ast.AST | None = name
        while node and not (isinstance(node, ast.For) and name.id in local_names(node.target)):
            node = self._parents.get(node)
        reads = isinstance(name.ctx, ast.Load) or isinstance(self._parents[name], ast.AugAssign)
        return reads and (not node or self._is_inside(name, getattr(node, "iter", node)))

    def _is_inside(self, node: ast.AST | None, outer: ast.AST) -> bool:
        while node and node is not outer:
            node = self._parents.get(node)
        return node is outer


def _position(node: ast.Name) -> tuple[int, int]:
    return node.lineno, node.col_offset


def _sorts(node: ast.stmt, name: str) -> bool:
    match node:
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=owner, attr="sort")) as call):
            pass
        case ast.Assign(targets=[ast.Name(id=target)], value=ast.Call(args=[owner]) as call) if (
            target == name and callee_name(call) == "sorted"
        ):
            pass
        case _:
            return False
    return getattr(owner, "id", "") == name and all(each.arg != "key" for each in call.keywords)


def _extreme(node: ast.If) -> str | None:
    """The name in `if value > best: best = value`."""
    match node:
        case ast.If(
            test=ast.Compare(left=a, comparators=[b]),
            body=[ast.Assign(targets=[ast.Name(id=name)], value=value)],
            orelse=[],
        ) if {ast.dump(a), ast.dump(b)} == {ast.dump(value), ast.dump(ast.Name(name, ast.Load()))}:
            return name
    return None
