"""Calls: of the program's functions, of built-in functions, of methods, and of values."""

import ast
from collections.abc import Mapping, Sequence
from functools import partial, reduce
from typing import Any

from glasswork.nvm.language.effects import matters, may_change
from glasswork.nvm.language.failures import unknown
from glasswork.nvm.language.flattening.loops import Loops
from glasswork.nvm.language.instructions import Constant, Operand
from glasswork.nvm.language.names import (
    FUNCTIONS,
    IGNORE_ORDER,
    KEEP_ORDER,
    VIEWS,
    built_in,
    has_star,
    load,
)
from glasswork.nvm.language.scopes import positional
from glasswork.nvm.language.sources import builtins

_LOSE_ORDER = ("min", "max", "sum", "sorted", "set", "len", "any", "all")
_SEE_ORDER = {"key", "start"}  # With these keywords, ties or joined lists would show it.
_KEYWORDS = {
    **dict.fromkeys(("min", "max"), ("key", "default")),
    **dict.fromkeys(("sorted", ".sort"), ("key", "reverse")),
    **dict.fromkeys((".split", ".rsplit"), ("sep", "maxsplit")),
    **dict.fromkeys((".quantize", ".to_integral_value"), ("rounding",)),
    **dict.fromkeys((".popitem", ".move_to_end"), ("last",)),
    "sum": ("start",),
    "int": ("base",),
    "round": ("ndigits",),
    "print": ("sep", "end"),
}
_ANY_NUMBER = ("print", "functools.partial")  # Their arguments arrive as one tuple.
_MISPLACED = {
    "format": "format takes a value and a literal format; or use an f-string",
    ".format": "format is a method of literal text; or use an f-string",
    "type": "type(x) can only be compared, as in type(x) == int, or named by .__name__",
}


class Calls(Loops):
    """Most built-ins are operations. Those that take code or stop early are written out here."""

    def call(self, node: ast.Call) -> Operand:
        callee, given = node.func, list(node.args)
        keywords = {str(keyword.arg): keyword.value for keyword in node.keywords}
        if len(keywords) < len(node.keywords):
            raise self.refusal("a keyword is given twice")
        if kind := self.lazy(node):
            return self._kept(kind, node)
        if getattr(callee, "id", "") == "_do" and self.outer is builtins():
            return self.apply(ast.literal_eval(given[0]), *map(self.value, given[1:]))
        name = f".{callee.attr}" if isinstance(callee, ast.Attribute) else self.built_in(callee)
        if name in _MISPLACED:
            raise self.refusal(_MISPLACED[name])
        if name and not keywords.keys() <= set(_KEYWORDS.get(name, ())):
            raise self.refusal(f"{name.lstrip('.')} takes no such keyword")
        if name in _ANY_NUMBER:
            return self._invoke(name, [self._packed(given)], keywords)
        if function := self._defined(callee):
            count = len(positional(function))
            if function.args.vararg and not has_star(given[:count]):
                operands = [*map(self.value, given[:count]), self._packed(given[count:])]
                return self._invoke(function.name, operands, keywords, [function.args.vararg.arg])
            if len(given) > count and function.args.kwonlyargs:
                raise self.refusal(f"{function.name} takes at most {count} values by position")
        if has_star(given):
            return self._spread(name, node, keywords)
        if function:
            return self._invoke(function.name, [*map(self.value, given)], keywords, [])
        if not name:
            return self._invoke("call", [*map(self.value, [callee, *given])], keywords)
        return self._written_out(name, node) or self._operation(name, node, keywords)

    def append_each(self, whole: Operand, operation: str, node: ast.expr) -> Operand:
        """Put an iterator's items in one by one, so that each may depend on those before."""
        with self.each(node) as item:
            self.apply(operation, whole, self.operand(item))
        return self.apply("_nothing")

    def _defined(self, node: ast.expr) -> ast.FunctionDef | None:
        if not isinstance(node, ast.Name) or node.id in self.variables or self.built_in(node):
            return None
        if node.id not in self.outer:
            raise unknown(self.line, "function", node.id, [*FUNCTIONS, *self.outer])
        return self.outer[node.id].function

    def _invoke(
        self,
        name: str,
        operands: Sequence[Operand],
        keywords: Mapping[str, ast.expr],
        named: Sequence[str] | None = None,
    ) -> str:
        """With `named`, it is a function of the program, and those name the last operands."""
        operands = [*operands, *map(self.value, keywords.values())]
        names = [*(named or ()), *keywords]
        return self.apply(name, *operands, keywords=names, defined=named is not None)

    def _packed(self, nodes: Sequence[ast.expr]) -> Operand:
        """Arguments as one tuple."""
        if not has_star(nodes):
            return self.operand(tuple(map(self.value, nodes)))
        items = self.empty_list()
        for node in nodes:
            if isinstance(node, ast.Starred):
                self.apply(".extend", items, self.apply("items", self.items(node.value)))
            else:
                self.apply(".append", items, self.value(node))
        return self.apply("_row", items)

    def _spread(
        self, name: str | None, node: ast.Call, keywords: Mapping[str, ast.expr]
    ) -> Operand:
        """`f(a, *rest)`. How many the rest are is known from their type, or else from `f`."""
        if name in ("min", "max"):
            items = self._packed(node.args)
            self.variables["rest#"] = self.copy(items)
            return self.call(ast.Call(node.func, [load("rest#")], node.keywords))
        if (name or " ")[0] == ".":
            raise self.refusal(f"{str(name)[1:]} takes no arguments with *; unpack them first")
        *first, last = node.args
        if has_star(first) or not isinstance(last, ast.Starred):
            raise self.refusal("* comes once, before the last argument of a function")
        operands = [*map(self.value, [node.func, *first]), self.items(last.value)]
        return self._invoke("spread", operands, keywords)

    def _kept(self, kind: str, node: ast.Call) -> Operand:
        """A range, a view or an iterator as a value."""
        given = [*node.args, *(each.value for each in node.keywords)]
        if kind == "range":
            return self.apply("kept range", self.collect(node))
        if isinstance(node.func, ast.Attribute) and not given:
            return self.apply(f"{kind} view", self.value(node.func.value))
        if kind in VIEWS or any((kind, k.arg) != ("enumerate", "start") for k in node.keywords):
            raise self.refusal(f"{kind} cannot take these arguments")
        if kind == "zip" and (has_star(given) or len(given) not in (2, 3)):
            return self.apply("zip all", self._packed(given))
        return self.apply(kind, *map(self.value, given))

    def _written_out(self, name: str, node: ast.Call) -> Operand | None:
        given = node.args
        if name in _LOSE_ORDER and len(given) == 1:
            stops_early = name in ("any", "all") and self.general and matters(given[0], self.outer)
            if not ({each.arg for each in node.keywords} & _SEE_ORDER or stops_early):
                self.ignore_order(given[0], sums=name == "sum")
        elif name == "list" and len(given) == 1 and node in self.unordered:
            self.ignore_order(given[0], self.unordered[node])
            if not self.lazy(given[0]):
                whole = self.sources[node] = self.copy(self.value(given[0]))
                result = self.apply("list", self.apply("unordered items", whole))
                if self.unordered[node] and self.general:
                    self.commuting(node, self.apply("_item_of", Constant(0), result))
                return result
        match name, given, node.func:
            case _ if node.keywords:
                pass
            case "any" | "all", [items], _:
                return self._quantified(name == "any", items)
            case "list", [], _:
                return self.empty_list()
            case "set" | "tuple" | "dict" | "collections.deque", [], _:
                return self.call(built_in(name, ast.List([], ast.Load())))
            case "collections.defaultdict", [factory], _:
                return self.apply("defaultdict", self.value(factory), self.value(ast.Dict([], [])))
            case "dict", [items], _ if self.lazy(items):
                return self.apply(name, self.collect(items))
            case "len", [items], _ if self.lazy(items) in ("range", *VIEWS):
                return self.apply(name, self.collect(items))
            case "next", [items, *default], _ if len(default) < 2:
                return self._first(items, default)
            case "min" | "max", [_, _, *_], _:
                return reduce(partial(self.apply, name), [*map(self.value, given)])
            case "list", [items], _ if self.lazy(items):
                return self.collect(items)
            case ".extend" | ".update", [items], ast.Attribute(value=owner):
                receiver = self.value(owner)
                if self.lazy(items):
                    one = ".append" if name == ".extend" else "take in"
                    return self.append_each(receiver, one, items)
                more = self.unchanged(items)
                more = self.apply("for", more) if name == ".extend" else more
                return self.apply(name, receiver, more)
        return None

    def _operation(self, name: str, node: ast.Call, keywords: dict[str, ast.expr]) -> Operand:
        given = list(node.args)
        if name in ("min", "max") and len(given) > 1:
            given = [ast.List(given, ast.Load())]
        owner = [self.value(node.func.value)] if isinstance(node.func, ast.Attribute) else []
        source = given.pop(0) if given and name in (*IGNORE_ORDER, *KEEP_ORDER) else None
        whole = self.start(source) if source else None
        rest = [*map(self.value, given)]
        if getattr(keywords.get("key"), "value", 0) is None:
            del keywords["key"]
        named: dict[str, Any] = {
            k: self._function(v) if k == "key" else self.value(v) for k, v in keywords.items()
        }
        key = named.pop("key", None)
        takes_set = not key or (self.general and not self._may_change(keywords["key"]))
        if key and source and name != "sorted" and (self.general or not whole):
            if whole:  # It may be a generator, and each key follows its item at once.
                self.started[source] = self.forwards(
                    self.apply("unordered" if takes_set else "for", whole)
                )
            owner = [items := self.empty_list(), keys := self.empty_list()]
            with self.each(source) as value:
                self.in_any_order(whole)
                self.apply(".append", items, item := self.copy(self.operand(value)))
                self.apply(".append", keys, self._key(key, item))
            if whole:
                self.apply(f"{name} ties", whole, keys)
            return self.apply(f"{name} by", *owner, *rest, *named.values(), keywords=[*named])
        if source:
            whole = whole or self.collect(source)
            ordered = name in KEEP_ORDER or not takes_set
            owner.append(self.apply("items" if ordered else "unordered items", whole))
        if "key" in _KEYWORDS.get(name, ()):
            if len(owner) != 1 or rest:
                raise self.refusal(f"{name} cannot take these arguments")
            if key and name == ".sort":  # Its keys see it empty, as in Python.
                owner.append(self.apply("taken", owner[0]))
            owner.append(self._keys(owner[-1], key, whole) if key else owner[0])
            if key and whole and self.general:
                self.apply(f"{name} ties", whole, owner[-1])
            name += " by"
        result = self.apply(name, *owner, *rest, *named.values(), keywords=[*named])
        if name == "sum" and whole and self.general:
            self.apply("commutes", whole, result)
        return result

    def _quantified(self, deciding: bool, items: ast.expr) -> str:
        result, past = self.copy(Constant(deciding)), self.label()
        if isinstance(items, ast.GeneratorExp):
            with self.generating(items.generators):
                self.condition(items.elt, deciding, past)
        else:
            with self.repeating(self.cursor(items, ordered=False)) as (item, _):
                self.branch("bool", self.operand(item), when=deciding, to=past)
        self.copy(Constant(not deciding), result)
        self.place(past)
        return result

    def _first(self, items: ast.expr, default: Sequence[ast.expr]) -> str:
        if self.lazy(items) in ("range", *VIEWS):
            raise self.refusal("next takes a generator, or iter(...)")
        if iterator := self.start(items):
            self.started[items] = self.forwards(self.apply("next", iterator))
        otherwise, result, past = [*map(self.value, default)], self.temporary(), self.label()
        with self.each(items) as item:
            self.copy(self.operand(item), result)
            self.jump(past)
        if otherwise:
            self.copy(otherwise[0], result)
        else:
            self.fail(StopIteration)
        self.place(past)
        return result

    def _function(self, key: ast.expr) -> Operand | ast.Lambda:
        """A key: a lambda is written out where it is called."""
        return key if isinstance(key, ast.Lambda) and len(key.args.args) == 1 else self.value(key)

    def _may_change(self, key: ast.expr) -> bool:
        """Whether calling a key may have an effect."""
        return may_change(key if isinstance(key, ast.Lambda) else ast.Call(key, [], []), self.outer)

    def _key(self, key: Operand | ast.Lambda, item: Operand) -> Operand:
        if not isinstance(key, ast.Lambda):
            return self.apply("call", key, item)
        name, outer = key.args.args[0].arg, self.variables
        self.variables = outer | {name: self.copy(item, name + self.temporary())}
        result, self.variables = self.value(key.body), outer
        return result

    def _keys(self, items: Operand, key: Operand | ast.Lambda, whole: Operand | None) -> str:
        """The list of each item's key. The items may be those of a set, the `whole`."""
        keys = self.empty_list()
        with self.scope(), self.repeating(self.forwards(self.apply("for", items))) as (item, _):
            self.in_any_order(whole)
            self.apply(".append", keys, self._key(key, self.operand(item)))
        return keys
