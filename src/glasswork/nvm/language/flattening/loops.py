"""Iteration. As in Python, `range`, `zip` and their like give one item at a time."""

import ast
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager

from glasswork.nvm.language.effects import may_change
from glasswork.nvm.language.flattening.expressions import Expressions, Value
from glasswork.nvm.language.instructions import Constant, Operand
from glasswork.nvm.language.names import VIEWS, has_star
from glasswork.nvm.language.scopes import COMPREHENSIONS, local_names
from glasswork.nvm.language.sources import builtins
from glasswork.nvm.language.syntax import Definition

Cursor = Callable[[int], Value]
"""Writes the code that takes the next item, or else goes to the given label."""
_ONE = Constant(1)


class Loops(Expressions):
    """Comprehensions, and the cursors that loops take their items from."""

    def __init__(
        self, function: ast.FunctionDef, outer: Mapping[str, Definition], general: bool
    ) -> None:
        super().__init__(function, outer, general)
        self.started: dict[ast.expr, Cursor] = {}
        self.unordered: dict[ast.AST, bool] = {}  # Those whose order is lost, and whether in a sum.
        self.sources: dict[ast.AST, Operand] = {}  # What each loop is over.
        self.watched = "size"  # Or "keys", for a loop that may both remove and add one.

    def start(self, node: ast.expr) -> Operand | None:
        """Evaluate an argument. Of an iterator, that is only its start, and there is no value."""
        if not self.lazy(node):
            return self.unchanged(node)
        clause = node.generators[0] if isinstance(node, ast.GeneratorExp) else None
        source = clause.iter if clause else node
        self.started[source] = self.cursor(source, ordered=clause not in self.unordered)
        return None

    def commuting(self, source: ast.expr, total: Operand, sets: bool = True) -> None:
        """If a loop is over a set, what it adds up must be whole numbers, or perhaps `sets`."""
        if self.general and source in self.sources:
            self.apply("commutes" if sets else "adds up", self.sources[source], total)

    def in_any_order(self, whole: Operand | None) -> None:
        """Start a round of a loop that may be over a set. Only `general` code has iterators."""
        if self.general and whole:
            self.apply("_any_order", whole)

    def collect(self, node: ast.expr) -> Operand:
        if isinstance(node, ast.DictComp):
            result = self.apply("{}", self.empty_list(), self.empty_list())
            with self.generating(node.generators):
                self.apply("[]=", result, self.value(node.key), self.value(node.value))
            return result
        result = self.empty_list()
        if isinstance(node, ast.SetComp):
            self.ignore_order(node)
            result = self.apply("set", result)
            with self.generating(node.generators):
                self.apply(".add", result, self.value(node.elt))
        elif isinstance(node, ast.ListComp | ast.GeneratorExp):
            with self.generating(node.generators):
                self.apply(".append", result, item := self.value(node.elt))
                for clause in filter(self.unordered.get, node.generators):
                    self.commuting(clause.iter, item)
        else:
            with self.repeating(self.cursor(node)) as (value, _):
                self.apply(".append", result, self.operand(value))
        return result

    def contains(self, item: Operand, node: ast.expr) -> Operand:
        result, past = self.copy(Constant(True)), self.label()
        with self.each(node) as other:
            self.branch("==", item, self.operand(other), to=past)
        self.copy(Constant(False), result)
        self.place(past)
        return result

    @contextmanager
    def each(self, node: ast.expr) -> Iterator[Value]:
        """A loop over any iterable, round the code written inside, which gets the item."""
        if isinstance(node, ast.GeneratorExp):
            with self.generating(node.generators):
                yield self.value(node.elt)
        else:
            with self.repeating(self.cursor(node)) as (item, _):
                yield item

    @contextmanager
    def repeating(self, cursor: Cursor) -> Iterator[tuple[Value, int]]:
        """A loop round the code written inside, which gets the item and the label of the top."""
        top, past = self.place(self.label()), self.label()
        yield cursor(past), top
        self.jump(top)
        self.place(past)

    @contextmanager
    def generating(self, clauses: Sequence[ast.comprehension]) -> Iterator[None]:
        """The loops and conditions of a comprehension, round the code written inside."""
        with self.scope(), ExitStack() as loops:
            for clause in clauses:
                cursor = self.cursor(clause.iter, ordered=clause not in self.unordered)
                if clause is clauses[0]:
                    for name in sorted({n for c in clauses for n in local_names(c.target)}):
                        self.variables[name] = name + self.temporary()
                item, top = loops.enter_context(self.repeating(cursor))
                if clause in self.unordered:
                    self.in_any_order(self.sources.get(clause.iter))
                self.assign(clause.target, item)
                for test in clause.ifs:
                    self.condition(test, False, top)
            yield

    def ignore_order(self, node: ast.expr, sums: bool = False) -> None:
        """Let a comprehension loop over sets, as its order is lost, unless it may have effects."""
        match node:
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
                if self.outer is builtins() or not may_change(node, self.outer):
                    self.unordered |= dict.fromkeys(node.generators, sums)
            case ast.Call(func=callee) if self.built_in(callee) == "list":
                self.unordered[node] = sums

    def cursor(self, node: ast.expr, ordered: bool = True) -> Cursor:
        """Write the code that starts an iteration. Only one that is not `ordered` takes a set."""
        kind = self.lazy(node)
        if node in self.started:
            return self.started.pop(node)
        if isinstance(node, ast.GeneratorExp):
            return self._generator(node)
        if not (kind and isinstance(node, ast.Call)):
            if not ordered and self._is_plain_copy(node):
                self.ignore_order(node)
            whole = self.copy(self.unchanged(node))
            self.sources.setdefault(node, whole)
            items = self.apply("for" if ordered else "unordered", whole)
            return self._watching(whole, self.forwards(items))
        given = [*node.args, *(k.value for k in node.keywords)]
        if any((kind, k.arg) != ("enumerate", "start") for k in node.keywords):
            raise self.refusal(f"{kind} takes no such keyword here")
        match kind, given, node.func:
            case "range", [_] | [_, _] | [_, _, _], _:
                bounds = [self.value(bound) for bound in given]
                return self._range(*[Constant(0)] * (len(bounds) == 1), *bounds)
            case "enumerate", [inner] | [inner, _], _:
                cursor = self.cursor(inner)
                start = self.value(given[1]) if given[1:] else Constant(0)
                return _together([self._counting(start, _ONE), cursor])
            case "iter", [inner], _:
                return self.cursor(inner)
            case "zip", [ast.Starred(value=rows)], _:
                return self._columns(self.apply("sources", self.apply("items", self.items(rows))))
            case "zip", _, _ if has_star(given):
                return self.forwards(self.copy(self.call(node)))
            case "zip", [_, *_], _:
                return _together([self.cursor(inner) for inner in given])
            case "reversed", [ast.Call(args=[_] | [_, _], keywords=[]) as inner], _ if (
                self.lazy(inner) == "range"
            ):
                ends = [Constant(0), *(self._number(self.value(end)) for end in inner.args)][-2:]
                below, last = (self.apply("_minus", end, _ONE) for end in ends)
                return self._range(last, below, Constant(-1))
            case "reversed", [inner], _ if self.lazy(inner) in (None, "range", *VIEWS):
                whole = self.copy(self.items(inner))
                return self._watching(whole, self._backwards(self.apply("for", whole)))
            case "keys" | "values" | "items", [], ast.Attribute(value=owner):
                table = self.copy(self.unchanged(owner))
                parts = ["keys", "values"] if kind == "items" else [kind]
                cursors = [self.forwards(self.apply(f".{part}", table)) for part in parts]
                return self._watching(table, _together(cursors) if kind == "items" else cursors[0])
        raise self.refusal(f"{kind} cannot take these arguments")

    def forwards(self, items: str) -> Cursor:
        """A cursor over a list, which may grow meanwhile, or over a generator."""
        index = self.copy(Constant(0))

        def take(past: int) -> Value:
            self.branch(">=", index, self.apply("reach", items, index), to=past)
            item = self.apply("at", items, index)
            self.apply("_plus", index, _ONE, target=index)
            return item

        return take

    def _is_plain_copy(self, node: ast.expr) -> bool:
        """Whether a node is `list(x)`, where x has an order of its own or else is a set itself."""
        match node:
            case ast.Call(func=callee, args=[whole]) if self.built_in(callee) == "list":
                copies = isinstance(whole, ast.Call) and self.built_in(whole.func) == "list"
                return not (copies or isinstance(whole, COMPREHENSIONS))
        return False

    def _columns(self, sources: str) -> Cursor:
        places = self._counting(Constant(0), _ONE)

        def take(past: int) -> Value:
            column = self.apply("column", sources, self.operand(places(past)))
            self.branch("bool", column, when=False, to=past)
            return self.apply("_row", column)

        return take

    def _watching(self, whole: str, cursor: Cursor) -> Cursor:
        """As in Python, a dict or a deque may not change during a loop over it."""
        watched = self.watched
        before = self.apply(watched, whole)

        def take(past: int) -> Value:
            self.apply(f"same {watched}", whole, before)
            return cursor(past)

        return take

    def _generator(self, node: ast.GeneratorExp) -> Cursor:
        if len(node.generators) > 1:
            raise self.refusal("here a generator has only one for; put it in square brackets")
        [clause] = node.generators
        cursor = self.cursor(clause.iter)
        own = {name: name + self.temporary() for name in sorted(local_names(clause.target))}
        visible = self.variables | own

        def take(past: int) -> Value:
            outer, self.variables = self.variables, visible
            top = self.place(self.label())
            self.assign(clause.target, cursor(past))
            for test in clause.ifs:
                self.condition(test, False, top)
            item = self.copy(self.value(node.elt))
            self.variables = outer
            return item

        return take

    def _backwards(self, items: str) -> Cursor:
        index = self.apply("len", items)

        def take(past: int) -> Value:
            self.branch("<=", index, Constant(0), to=past)
            self.branch(">", index, self.apply("len", items), to=past)
            return self.apply("at", items, self.apply("_minus", index, _ONE, target=index))

        return take

    def _number(self, operand: Operand) -> Operand:
        """A value that must be a number, safe from later assignments."""
        if isinstance(operand, Constant) and type(operand.value) is int:
            return operand
        return self.apply("number", operand)

    def _counting(self, start: Operand, step: Operand) -> Cursor:
        following = self.copy(self._number(start))

        def take(_: int) -> Value:
            number = self.copy(following)
            self.apply("_plus", following, step, target=following)
            return number

        return take

    def _range(self, start: Operand, stop: Operand, step: Operand = _ONE) -> Cursor:
        stop = self._number(stop)
        known = step.value if isinstance(step, Constant) and type(step.value) is int else 0
        if not known:
            step, usable = self._number(step), self.label()
            self.branch("bool", step, to=usable)
            self.fail(ValueError)
            self.place(usable)
        following = self.copy(self._number(start))

        def take(past: int) -> Value:
            if known:  # Testing the counter itself lets range analysis bound it.
                self.branch(">=" if known > 0 else "<=", following, stop, to=past)
            else:
                self.branch("bool", self.apply("_reached", following, stop, step), to=past)
            number = self.copy(following)
            self.apply("_plus", following, step, target=following)
            return number

        return take


def _together(cursors: Sequence[Cursor]) -> Cursor:
    return lambda past: tuple(cursor(past) for cursor in cursors)
