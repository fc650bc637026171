"""Random programs over the whole language, random damage to them, and checks of both."""

import io
import re
from contextlib import redirect_stdout
from decimal import Decimal
from functools import cache
from random import Random

from glasswork import GlassworkError, nvm
from glasswork.nvm.compiler.compiling import build
from glasswork.nvm.language.failures import Status
from glasswork.nvm.machine.gates import RunError
from oracles import forms
from oracles.cpython import cpython, outcome, shown

HOLE = re.compile(r"<(\$?)([\w\[\],]+)((?:\|\w:\w+)*)>")
CLASSES = {"T": forms.ITEMS, "U": forms.ITEMS, "O": forms.ORDERED, "K": forms.KEYS}
CLASSES["B"] = (*forms.ITEMS, "list[str]", "row", "set[int]", "dict[str,int]")
LIMITS = (Status.OVERFLOW, Status.MEMORY, Status.ENDLESS)
SIGNATURES = (["list[int]"], ["list[str]"], ["list[symbol]"], ["str"], ["str", "int"], ["int"] * 2)
WORDS = ("", "a", "b", "ab", "Ab c", "7", " 12", "a,b,a", "İx", "ba")
NUMBERS = (0, 1, 2, 3, -1, -4, 7, 10, 19, 100, -999, 31415)


class NoVariable(Exception):
    """A form needs a variable of a type that none has."""


@cache
def forms_for(kind, symbols, general):
    """Each form that gives this type, with what its type variables then stand for."""
    found = []
    tables = [forms.EXPRESSIONS, *[forms.SYMBOL_EXPRESSIONS] * symbols]
    tables += [forms.GENERAL_EXPRESSIONS] * 2 * general
    for pattern, texts in (entry for table in tables for entry in table.items()):
        shape = re.sub("[TOKB]", r"(?P<\g<0>>.+)", re.escape(pattern))
        if (match := re.fullmatch(shape, kind)) and (kind != "N" or pattern == "N"):
            bound = match.groupdict()
            if all(bound[c] in CLASSES[c] for c in bound if c != "T"):
                prints_a_set = "set[" in kind  # The language refuses that.
                found += [(t, bound) for t in texts if not (prints_a_set and "noted" in t)]
    return found


class Writer:
    """Writes one program. Its loops all end, though its lines may fail."""

    def __init__(self, rng):
        self.rng, self.functions, self.count = rng, [], 0
        self.signature = rng.choice(SIGNATURES)
        self.general = self.signature != ["list[symbol]"] and rng.random() < 0.6
        self.variables = (*forms.VARIABLES, *forms.GENERAL * self.general)
        self.results = self.variables if self.general else forms.RESULTS
        if self.general and rng.random() < 0.4:  # The types are then left to the call.
            self.signature = rng.choices(self.variables, k=2)
        self.symbols, self.size = False, rng.choices([0, 1, 2], [12, 7, 1])[0]

    def name(self, letter):
        self.count += 1
        return f"{letter}{self.count}"

    def fill(self, form, scope, depth, bound=()):
        items = (*forms.ITEMS, *["symbol"] * 4 * self.symbols, *forms.GENERAL * self.general)
        kinds = {c: self.rng.choice(items if c in "TU" else CLASSES[c]) for c in CLASSES}
        kinds |= dict(bound)

        def part(hole):
            kind, extra = (re.sub("[TUOKB]", lambda c: kinds[c[0]], hole[k]) for k in (2, 3))
            if not hole[1]:
                return self.expression(
                    kind, scope | dict(re.findall(r"(\w):([^|]+)", extra)), depth
                )
            if not (names := [n for n in scope if scope[n] == kind and n[0] not in "xwvCk"]):
                raise NoVariable
            return self.rng.choice(names)

        return HOLE.sub(part, form)

    def expression(self, kind, scope, depth):
        rng, names = self.rng, [name for name in scope if scope[name] == kind]
        calls = [form for form, result in self.functions if result == kind]
        if depth > 0 and rng.random() < 0.85:
            form, bound = rng.choice(forms_for(kind, self.symbols, self.general))
            try:
                called = calls and rng.random() < 0.3
                return self.fill(rng.choice(calls) if called else form, scope, depth - 1, bound)
            except NoVariable:
                pass
        if names and rng.random() < 0.85:
            return rng.choice(names[-4:])
        if kind in forms.LITERALS:
            return rng.choice(forms.LITERALS[kind])
        if kind == "symbol":
            return "x[0]"
        container, inner = kind[:-1].split("[", 1)
        item = "<{}>: <{}>".format(*inner.split(",", 1)) if container == "dict" else f"<{inner}>"
        items = self.fill(", ".join([item] * rng.randint(1, 3)), scope, 0)
        return f"[{items}]" if container == "list" else f"{{{items}}}"

    def block(self, scope, result, depth, looping=False):
        scope = dict(scope)
        count = self.rng.randint(1, 1 + depth)
        lines = [
            line for _ in range(count) for line in self.statement(scope, result, depth, looping)
        ]
        return indented(lines), scope

    def statement(self, scope, result, depth, looping):
        rng, roll = self.rng, self.rng.random()

        def fill(form):
            return self.fill(form, scope, rng.randint(0, max(self.size, 1)))

        def block(extra=(), looping=looping):
            return self.block(scope | dict(extra), result, depth - 1, looping)[0]

        if roll < 0.25:
            kind = rng.choice([*self.variables, *["list[symbol]"] * 4 * self.symbols])
            line = f"{(name := self.name('a'))} = {fill(f'<{kind}>')}"
            scope[name] = kind
            return [line]
        if depth and roll < 0.35:
            lines = [fill("if <B>:"), *block()]
            lines += [fill("elif <bool>:"), *block()] if rng.random() < 0.3 else []
            return lines + (["else:", *block()] if rng.random() < 0.5 else [])
        if depth and roll < 0.47:
            a, b, kind = self.name("a"), self.name("a"), rng.choice(forms.ITEMS)
            head, extra = rng.choice([
                (f"for {a} in <list[{kind}]>[:4]:", {a: kind}),
                (f"for {a} in range(<N>, <N> + 2):", {a: "int"}),
                (f"for {a}, {b} in enumerate(<str>[:5]):", {a: "int", b: "str"}),
                (f"for {a}, {b} in <dict[str,int]>.items():", {a: "str", b: "int"}),
                (f"for {a} in (<{kind}|v:int> for v in range(3)):", {a: kind}),
            ])  # fmt: skip
            lines = [fill(head), *block(extra, True)]
            return lines + (["else:", *block()] if rng.random() < 0.15 else [])
        if depth and roll < 0.52:
            k = self.name("k")
            head = [f"{k} = 0", fill(f"while {k} < 3 and (<B> or {k} < 2):"), f"    {k} += 1"]
            return [*head, *block({k: "int"}, True)]
        if roll < 0.56:
            exits = ["break", "continue"] * 3 if looping else ["raise ValueError"]
            return [
                fill("if <bool> and <bool>:"),
                fill("    " + rng.choice([*exits, *[f"return <{result}>"] * 3])),
            ]
        while True:
            try:
                more = forms.GENERAL_STATEMENTS * 2 * self.general
                return fill(rng.choice(forms.STATEMENTS + more)).split(" ¶")
            except NoVariable:
                pass

    def function(self, outer):
        """A function that may call itself, and may use and assign the variables round it."""
        rng, name, result = self.rng, self.name("f"), self.rng.choice(self.variables)
        kinds = rng.choices(self.variables, k=rng.randint(1, 2))
        own = {self.name("a"): kind for kind in kinds}
        shared = [v for v in outer if v[0] == "a" and rng.random() < 0.5]
        scope = {v: outer[v] for v in outer if v[0] != "a" or v in shared} | own | {"k": "int"}
        lines = [f"def {name}({', '.join(own)}, k=2):", *(f"    nonlocal {v}" for v in shared)]
        call = f"{name}({', '.join(f'<{kind}>' for kind in kinds)}"
        if rng.random() < 0.5:
            recursion = self.fill(f"{(inner := self.name('a'))} = {call}, k - 1)", scope, 1)
            body, after = self.block(scope | {inner: result}, result, 0)
            done = self.fill(f"return <{result}>", after, 1)
            lines += ["    if k > 0:", *indented([*indented([recursion]), *body, f"    {done}"])]
        body, scope = self.block(scope, result, self.size // 2)
        lines += [*body, self.fill(f"    return <{result}>", scope, self.size)]
        self.functions.append((call + rng.choice([")", ", k=1)"]), result))
        return lines

    def program(self):
        rng, lines, scope = self.rng, [], {}
        for kind in rng.choices(forms.RESULTS[:5], k=rng.randint(0, 2)):
            lines.append(f"{(name := self.name('C'))} = {rng.choice(forms.LITERALS[kind])}")
            scope[name] = kind
        lines += self.function(scope) if rng.random() < 0.25 * self.size else []
        self.symbols = self.signature == ["list[symbol]"]
        parameters = dict(zip(["x", "a0"], self.signature, strict=False))
        written = ", ".join(
            f"{n}: {kind.removesuffix('[symbol]')}" for n, kind in parameters.items()
        )
        written = written if self.signature in SIGNATURES else ", ".join(parameters)
        lines.append(f"def program({written}):")
        scope |= parameters
        for kind in rng.choices(self.variables, k=3):
            lines.append(
                self.fill(f"    {(name := self.name('a'))} = <{kind}>", scope, self.size // 2)
            )
            scope[name] = kind
        lines += indented(self.function(scope)) if rng.random() < 0.15 * self.size else []
        result = rng.choice([*self.results, *["list[symbol]"] * 8 * self.symbols])
        body, scope = self.block(scope, result, self.size)
        shown = [name for name in scope if name[0] == "a" and scope[name] in self.results]
        if shown and not any("return" in line for line in body):
            return "\n".join(
                [*lines, *body, self.fill(f"    return <{result}>, ", scope, 2) + ", ".join(shown)]
            )
        return "\n".join([*lines, *body, self.fill(f"    return <{result}>", scope, 2)])

    def input(self):
        rng, count = self.rng, self.rng.randint(0, 5)
        if self.symbols:
            return rng.choices(rng.choice([WORDS[1:5], NUMBERS]), k=count + 1)
        if self.signature not in SIGNATURES:
            texts = (self.expression(kind, {}, 0) for kind in self.signature)
            return tuple(eval(text, {"Decimal": Decimal}) for text in texts)
        pools = [WORDS if "str" in kind else NUMBERS for kind in self.signature]
        if self.signature[0].startswith("list"):
            return rng.choices(pools[0], k=count)
        return tuple(map(rng.choice, pools))


def indented(lines):
    return [f"    {line}" for line in lines]


def random_program(seed):
    """A program's text, and two inputs."""
    writer = Writer(Random(seed))
    text = writer.program()
    helpers = [helper for name, helper in forms.HELPERS.items() if name in text]
    parts = [forms.HEAD * writer.general + text, *helpers, writer.rng.choice(forms.TRIALS)]
    return "\n".join(parts), [writer.input(), writer.input()]


def check_program(seed, engine="neural"):
    """Assert that CPython and both engines agree. Returns what they gave on each input.

    CPython has no limits, so where the evaluator meets one, only the network is held to it. The
    engine "words" stands in for the network. For it, a plain list's type comes from the call.
    """
    source, inputs = random_program(seed)
    model, outcomes = nvm.compile(source), []
    for given in inputs:
        symbolic = outcome(model, given, "symbolic")
        wanted = symbolic if symbolic in LIMITS else cpython(model, given)
        skipped = engine == "words" and symbolic in LIMITS
        found = symbolic, symbolic if skipped else outcome(model, given, engine)
        assert found == (wanted, wanted), f"seed {seed}, {given!r}: {found}, {wanted!r}\n{source}"
        outcomes.append(wanted)
    return outcomes


def check_tight(seed):
    """The same for a network that has only the digits which one input's alphabet needs."""
    source, (given, _) = random_program(seed)
    model = nvm.compile(source)
    program, wanted = model.python(), outcome(model, given, "symbolic")
    literals = program.takes_literals
    converter = model._converter
    texts = [*map(repr, converter.arguments(given))] if literals else converter.texts(given)
    alphabet = "".join(texts) if program.reads_text and not program.item else texts
    network = build(program, alphabet, max(len("".join(texts)), 1) + 10 * program.takes_literals)
    try:
        with redirect_stdout(io.StringIO()) as printed:
            result = converter.output({}, given, network.value(texts))
        found = printed.getvalue() + shown(result)
    except RunError as error:
        found = error.status
    assert found == wanted or found in LIMITS, (
        f"seed {seed}, {given!r}: {found}, {wanted}\n{source}"
    )
    return found == wanted


TOKEN = re.compile(r"\w+|\s+|.")
INTRUDERS = (
    *(
        "import os\n",
        "__import__",
        "eval",
        "exec",
        "open",
        "lambda: ",
        "yield ",
        "None",
        "1.5",
        "*",
    ),
    *("\0", "\t", "\r", "\n", "\x0c", "é", "\ud800", "(" * 300, "-" * 5000, "9" * 5000, "**", "'"),
    *(".__class__", "global ", "while True:", "program", "not ", "[]", "{}", "()", " is ", "..."),
)


def mutated(rng, source):
    """The text with one to three tokens or lines deleted, repeated, swapped or replaced."""
    for _ in range(rng.choice([1, 1, 1, 2, 3])):
        by_line = rng.random() < 0.2
        parts = source.splitlines(keepends=True) if by_line else TOKEN.findall(source)
        here, roll = rng.randrange(len(parts)), rng.random()
        alike = [p for p in parts if p[0].isalnum() == parts[here][0].isalnum() and p.strip()]
        if roll < 0.15:
            del parts[here]
        elif roll < 0.25:
            parts.insert(here, rng.choice(parts))
        elif roll < 0.4:
            parts[here : here + rng.randint(0, 1)] = [rng.choice(INTRUDERS)]
        else:
            words = [k for k, part in enumerate(parts) if part[0].isalnum()] or [here]
            here, alike = (
                (rng.choice(words), [parts[k] for k in words]) if roll < 0.8 else (here, alike)
            )
            parts[here] = rng.choice(alike or parts)
        source = "".join(parts) or " "
    return source


def check_mutant(seed):
    """A damaged text is refused with its line, fails alike on both engines, or equals CPython."""
    source, inputs = random_program(seed)
    source = mutated(Random(seed), source)
    try:
        model = nvm.compile(source)
    except GlassworkError as error:
        # Damage to the entry's name is no one line's fault.
        assert re.match(r"line \d+: |say which function", str(error)), f"seed {seed}: {error}"
        return "refused"
    if model.program.item:  # The damage may have made a parameter a list.
        inputs = [list(inputs[0])]
    try:
        symbolic = outcome(model, inputs[0], "symbolic")
    except GlassworkError:
        return "input refused"
    if symbolic is None or symbolic in LIMITS:
        return "failed"
    found = symbolic, outcome(model, inputs[0], "neural")
    wanted = symbolic if isinstance(symbolic, Status) else cpython(model, inputs[0])
    assert found == (wanted, wanted), f"seed {seed}, {inputs[0]!r}: {found}, {wanted!r}\n{source}"
    return "failed" if isinstance(wanted, Status) else "ran"
