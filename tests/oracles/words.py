"""Typed code, run literally on words and a flat memory, with no network.

It tests everything above the compiler's passes, many times faster than building a network would.
"""

import operator
import sys
from collections import defaultdict
from functools import lru_cache
from string import printable

from glasswork.nvm.compiler import encoding
from glasswork.nvm.compiler.constants import HEADER, Constants
from glasswork.nvm.compiler.linking import Linked
from glasswork.nvm.compiler.sizing import absent
from glasswork.nvm.language import types
from glasswork.nvm.language.failures import Failure, Status
from glasswork.nvm.language.instances import Instance
from glasswork.nvm.language.instructions import Branch, Call, Fail, Jump, Label, Mark, Return
from glasswork.nvm.language.primitives import CASTS
from glasswork.nvm.language.syntax import leaves

RELATIONS = {"==": operator.eq, "is": operator.eq, "bool": operator.ne, "<": operator.lt}
RELATIONS |= {"<=": operator.le, ">": operator.gt, ">=": operator.ge}
STEPS, CELLS, NONE = 300_000, 10**6, absent(1000)
CASTING = frozenset(CASTS)


@lru_cache(maxsize=1)
def laid_out(entry, alphabet):
    return Constants(Linked(entry), dict.fromkeys(alphabet), NONE)


def run(program, arguments):
    """The result for the arguments, which are no symbols. Words have any number of digits."""
    texts = [each for each in leaves(arguments) if isinstance(each, str)]
    alphabet = texts if program.item else printable * program.reads_text + "".join(texts)
    machine = Machine(laid_out(program.entry, frozenset(alphabet)))
    words = encoding.words(program, arguments, machine.constants.texts)
    machine.input = [NONE if word == absent(program.digits) else word for word in words]
    try:
        machine.call(program.entry, [0] * len(arguments))
    except Failure as failure:
        raise program.error(failure) from None
    by_address = {address: text for text, address in machine.constants.texts.items()}
    printed, pairs = encoding.split_printed(machine.output, by_address)
    sys.stdout.write(printed)
    return encoding.result(pairs, program.result, by_address)


class Machine:
    def __init__(self, constants):
        self.constants, self.heap, self.steps = constants, len(constants.cells), STEPS
        self.memory = defaultdict(int, enumerate(constants.cells))
        self.input, self.output, self.known = [], [], defaultdict(dict)

    def operands(self, each, site):
        """For each operand, a variable's name, and the word to take if there is no such one."""
        operands = (site or each).operands[: 1 if site and site.callee == "_property" else None]
        return operands, [0 if type(o) is str else self.constants.word(o.value) for o in operands]

    def call(self, instance, arguments):
        routine, at, known = instance.routine, 0, self.known[instance]
        held = dict(zip(routine.parameters, arguments, strict=True))
        while True:
            each, site, at = routine.code[at], instance.sites.get(at), at + 1
            kind = type(each)
            if kind is Label or kind is Mark:
                continue
            if kind is Jump:
                at, self.steps = routine.places[each.label], self.steps - 1
                if self.steps < 0:
                    raise Failure(Status.ENDLESS)
                continue
            if kind is Fail or (not site and kind in (Call, Branch)):
                raise Failure(getattr(each, "status", Status.UNASSIGNED))
            if at not in known:
                known[at] = self.operands(each, site)
            words, callee = [*map(held.get, *known[at])], site and site.callee
            if site and site.required and any(words[k] == NONE for k in site.required):
                raise Failure(Status.UNASSIGNED)
            if type(callee) is Instance:
                words = [self.call(callee, words)]
            elif callee and callee not in CASTING:
                words = [self.primitive(site, *words)]
            if kind is Return:
                return words[0] if words else 0
            if kind is not Branch:
                held[each.target] = words[0]
                continue
            relation = "bool" if callee and callee.result is types.TRUTH else each.relation
            if RELATIONS[relation](*(*words, 0)[:2]) == each.when:
                at = routine.places[each.label]

    def primitive(self, site, a=0, b=0, *rest):
        memory = self.memory
        match site.callee:
            case "_plus" | "_minus":
                return a + b if site.callee == "_plus" else a - b
            case "_load" | "_header" | "_length" | "_keys" | "_values":
                return memory[a + (site.callee == "_values")]
            case "_store":
                memory[a] = b
                return 0
            case "_times_ten":
                return a * 10
            case "_tens" | "_units":
                return a // 10 if site.callee == "_tens" else a % 10
            case "_field":
                return memory[a + HEADER + b % len(site.types[0].items)]
            case "_rest":
                return a + 1
            case "_tuple":
                memory.update(enumerate([b, *rest][: len(site.operands) - 1], a + HEADER))
                return a
            case "_property":
                return memory[a + self.constants.property(site.operands[1].value)[0]]
            case "_set_heap":
                self.heap = a
            case "_read":
                return self.input.pop(0) if self.input[1:] else NONE
            case "_emit":
                self.output.append((a, b))
        known = {"_heap": self.heap, "_stack": CELLS, "_absent": NONE}
        known["_constants_end"] = len(self.constants.cells)
        known["_known_characters"] = self.constants.known_characters
        return known.get(site.callee, 0)
