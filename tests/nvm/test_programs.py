from itertools import product

import pytest

from glasswork import InputError
from glasswork.nvm.compiler.execution import Executor
from glasswork.nvm.compiler.running import Runner
from glasswork.nvm.machine.symbolic import SymbolicEngine
from glasswork.nvm.rules.parser import parse_program
from glasswork.nvm.rules.tidy import tidy

REVERSE = """\
1: i = last, goto 2
2: if tape[i] == blank: halt
   else: emit tape[i], i = i - 1"""
MAX = """\
1: if tape[i] == blank: emit a, halt
   elif tape[i] > a: a = tape[i]
   else: i = i + 1"""
EACH = "1: if tape[i] == blank: halt\n   else: emit {}, i = i + 1"
both = pytest.mark.parametrize("engine", ["neural", "symbolic"])


def run(text, symbols, engine="symbolic"):
    return " ".join(Runner(parse_program(text)).output(symbols.split(), engine))


def test_a_program_as_people_type_it_is_the_clean_one():
    typed = """
    # Reverse
    start:
        i=last , goto back   # to the end
    back: if tape[i]!=blank: i=i-1, emit tape[i]
        else: halt
    unused: a = tape[i], goto unused
    """
    assert str(tidy(parse_program(typed))) == REVERSE


def test_tidying_removes_unused_gates_and_merges_equal_states():
    padded = """\
    1: i = last, b = tape[i], goto 2
    2: if tape[i] == blank: i = 3, halt
       else: emit tape[i], i = i - 1, a = b, goto 3
    3: if tape[i] == blank: halt
       elif n == 0: emit tape[i], i = i - 1, goto 2
       else: emit tape[i], i = i - 1, goto 2"""
    assert str(tidy(parse_program(padded))) == REVERSE


@pytest.mark.parametrize(
    "symbol", ["007", "NA", "a, b", '"', "#", "é", "\x1b[1m", "-3", "1.5", "blank"]
)
def test_any_symbol_survives_the_text_form(symbol):
    import json

    program = parse_program(f"1: emit {json.dumps(symbol)}, halt")
    assert Runner(parse_program(str(program))).output([], "neural") == [symbol]


@both
def test_order_is_numeric_or_by_text(engine):
    assert run(MAX, "9 10 -20 2.5", engine) == "10"
    assert run("order: text\n" + MAX, "9 10 -20 2.5", engine) == "9"
    assert run(MAX, "pear 10 apple", engine) == "pear"


@both
def test_arithmetic_reaches_numbers_that_were_never_seen(engine):
    assert run(EACH.format("tape[i] + 2"), "1000000 -2", engine) == "1000002 0"


def test_comparisons_stay_exact_over_many_symbols():
    symbols = " ".join(str(k * 37 % 401) for k in range(401))
    records = MAX.replace("emit a, halt", "halt").replace(": a =", ": emit tape[i], a =")
    assert run(records, symbols, "neural") == run(records, symbols)


def test_the_controller_alone_decides_and_the_fast_weights_alone_store():
    from glasswork.nvm.machine.episode import ControllerPolicy, play

    def tampered(change):
        runner = Runner(parse_program(REVERSE))
        network, controller = runner.network("abc")
        policy, machine = ControllerPolicy(controller, network), network.wiring.machine
        ticks = play(machine, network, policy, "abc")
        loading = [next(ticks) for _ in range(4)]
        tape = next(p for p, pathway in enumerate(machine.pathways) if pathway.plastic)
        change(network.weights[tape], controller)
        return "".join(loading + [symbol for _, symbol in zip(range(30), ticks, strict=False)])

    assert tampered(lambda tape, controller: None) == "cba"
    assert tampered(lambda tape, controller: controller.recurrent.fill(0)) == ""
    assert tampered(lambda tape, controller: tape.fill(0)) == ""


@both
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1: i = i + 1", "never halts: it loops through state 1"),
        ("1: emit n, n = n + 1", "did not halt within"),
        (EACH.format("tape[i] + 1"), r"tape\[i\] \+ 1 is not defined when tape\[i\] is 'x'"),
        ("table: 1 -> 2\n" + EACH.format("table[tape[i]]"), r"not defined when tape\[i\] is 'x'"),
    ],
)
def test_a_run_that_cannot_finish_is_stopped(engine, text, message):
    with pytest.raises(InputError, match=message):
        Executor(parse_program(text), max_ticks=50).output(["1", "x"], engine)


def test_the_neurons_of_a_programs_own_machine_need_no_symbolic_run(monkeypatch):
    counting = parse_program("1: if n == 70: emit n, halt\n   else: n = n + 1")
    wanted = Runner(counting).trace([], "symbolic")
    monkeypatch.delattr(SymbolicEngine, "tick")
    assert Runner(counting).trace([], "neural") == wanted
    with pytest.raises(InputError, match=r"tape\[i\] \+ 1 is not defined when tape\[i\] is 'x'"):
        run(EACH.format("tape[i] + 1"), "1 x", "neural")
    with pytest.raises(InputError, match="did not halt within 50 ticks"):
        Runner(counting, max_ticks=50).output([], "neural")


def test_an_input_past_the_neural_limit_is_refused():
    with pytest.raises(InputError, match=r"symbolic one takes more.*4,095"):
        run(REVERSE, "1 " * 5000, "neural")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no states"),
        ("halt", "line 1: a program starts with a state's label"),
        ("1: goto 2", "line 1: unknown state '2'"),
        ("1: halt\n1: halt", "line 2: there is already a state 1"),
        ("1: if a == blank: halt\nelif a == 1: halt\n2: halt", "line 2: state 1 has no else"),
        ("1: halt\n\nend:\n3: halt", "line 3: state end has no actions"),
        ("1: else: halt", "line 1: else needs an if"),
        ("1: if a == 1: halt\nif a == 2: halt", "line 2: a state has only one if; write elif"),
        ("1: if a == 1: halt else: pass", "line 1: each rule needs a line of its own"),
        ("1: if a > 3 and a < 7: halt", "line 1: a test is one comparison, with no 'and'; goto"),
        ("1: if a > 3 or a < 1: halt", "with no 'or'; make the second in an elif"),
        ("1: if a is not blank: halt", "with no 'not'"),
        ("1: if a < b < 7: halt", "'a < b < 7' is not a test"),
        ("1: if a = 1: halt", "'a = 1' is not a test"),
        ("1: if 3 < a: halt", "put the constant on the right"),
        ("1: if tape[i+1] == 1: halt", "a test does no arithmetic"),
        ("1: if a == b + 1: halt", "a test does no arithmetic"),
        ("1: if a == tape[j]: halt", r"unknown register, head or cell 'tape\[j\]'"),
        ('1: emit "\\q"', "line 1: in quotes, write a backslash as"),
        ("1: emit a halt", "put a comma between actions"),
        ("1: emit word", "emit cannot take 'word'.*a word in double quotes"),
        ("1: tape[i] = a", r"tape\[i\] can only be read"),
        ("1: a = b, a = blank", "a rule may assign to a only once"),
        ("1: learn tape", "this machine has no action learn"),
        ("1: halt\n   else: halt", "line 2: a state is one line"),
        ("1: if a == word: halt\nelse: halt", "double quotes"),
        ("1: if a == i: halt\nelse: halt", "position cannot be compared"),
        ("1: if tap[i] == 1: halt\nelse: halt", r"did you mean 'tape\[i\]'"),
        ("1: b = n", r"b = cannot take 'n'; on this machine it takes b, tape\[i\], a"),
        ("1: emit 1, emit 2", "a rule may emit only once"),
        ("1: emit tape[i],", "an action is missing"),
        ("1: jump", "'jump' is not an action"),
    ],
)
def test_a_bad_program_names_the_line_and_the_fault(text, message):
    with pytest.raises(InputError, match=message):
        parse_program(text)


@pytest.mark.parametrize("engine", ["symbolic", "neural"])
def test_arithmetic_on_two_layers_is_right_for_every_sign(engine):
    runner = Runner(
        parse_program("""
            1: j = j + 1, n = tape[i], goto 2
            2: emit tape[i] + copy[j], goto 3
            3: emit tape[i] - copy[j], i = 2, j = 1, goto 4
            4: emit tape[i] * copy[j], n = n * tape[i], goto 5
            5: emit n, halt
        """)
    )
    for x, y in product((-3, 0, 4), (-2, 0, 1, 5)):
        wanted = [x + y, x - y, x * y, x * y]
        assert runner.output([str(x), str(y)], engine) == [*map(str, wanted)]
