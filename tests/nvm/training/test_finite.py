"""The finite-state controller: its kernel, its network and its program are one function."""

import runpy
from contextlib import suppress
from itertools import groupby, product
from unittest.mock import Mock

import attrs
import numpy as np
import pytest

from glasswork import InputError, nvm
from glasswork.nvm.examples.style import Style
from glasswork.nvm.language.program import PythonProgram
from glasswork.nvm.machine.gates import OutOfTicks
from glasswork.nvm.reinforce.dense import kernel as dense
from glasswork.nvm.reinforce.finite import design as d
from glasswork.nvm.reinforce.finite import kernel, network
from glasswork.nvm.reinforce.finite.attempts import Outcome, Trainer
from glasswork.nvm.reinforce.finite.model import with_controller
from glasswork.nvm.reinforce.finite.policy import Policy
from glasswork.nvm.reinforce.finite.printing import needs_text, python
from glasswork.nvm.reinforce.trials import interface
from glasswork.nvm.terms.library import VARIABLE_BITS, Library
from oracles import finite_training

WORDS = [word for length in range(1, 5) for word in product("abc", repeat=length)]
DIGITS = [word for length in range(1, 4) for word in product("012", repeat=length)]
EVERYTHING = d.Design(symbols=True, constants=True, register="order", second="reader", memory=True)


def examples(function):
    return [(list(word), list(function(word))) for word in WORDS]


def merged(word):
    return [symbol for symbol, _ in groupby(word)]


@pytest.fixture(scope="module")
def merge():
    return nvm.learn(examples(merged), learner="tuned")


def random_model(rung, named, seed):
    """A controller that tends to read to the end, and does anything on the way."""
    rng, design = np.random.default_rng(seed), attrs.evolve(rung, states=3, named=named)
    logits = rng.normal(size=(np.prod(design.situations), design.starts[-1])).astype(np.float32)
    logits[:, design.absent] = d.CLOSED
    s, a, t, _ = np.indices(design.situations)[1:].reshape(4, -1)
    blank = s == d.IS_BLANK
    logits[:, design.starts[d.MOVE] + d.RIGHT] += 3
    logits[:, design.starts[d.HALT] + 1] += np.where(blank, 2, -5)
    possible = ~blank | (np.isin(a, (d.IS_BLANK, d.BELOW)) & (t != d.SAME))
    policy = Policy(design, logits, np.arange(len(logits)).reshape(3, -1)).generalised(possible)
    policy = policy.renumbered()
    model = nvm.ProgramModel(PythonProgram(python(policy, as_text="007" in named)), max_ticks=200)
    return with_controller(model, policy=policy, episodes=0, first_fit=None)


MACHINES = [rung for rung in (*d.LADDER, EVERYTHING) if not rung.backwards]


@pytest.mark.parametrize("seed", range(len(MACHINES)))
def test_kernel_network_and_program_agree_on_random_controllers(seed):
    named = [("a", "b"), ("9", "10"), ("007", "x")][seed % 3]
    model, rng = random_model(MACHINES[seed], named, seed), np.random.default_rng(1)
    alphabet, pairs = [*named, ["c", "11", "8"][seed % 3]], []
    for length in (0, 1, 2, 3, 5, 6, 7, 9):
        given = [*map(str, rng.choice(alphabet, length))]
        assembly = model._assembly(given, length, None)
        try:
            said = model.output(given, "neural")
        except OutOfTicks:
            with pytest.raises(OutOfTicks):
                dense.run(assembly, given)
            continue
        assert said == dense.run(assembly, given)
        assert said == attrs.evolve(model, max_ticks=None).output(given, "symbolic")
        pairs.append((tuple(given), tuple(said)))
    assert len(pairs) >= 4

    wrong = [(given, (*said, named[0])) for given, said in pairs]
    trainer = Trainer([*pairs, *wrong, (named, named)], 0)
    right, _ = kernel.greedy_run(trainer.game(model.policy.design), model.policy.table)
    assert right[:-1].tolist() == [True] * len(pairs) + [False] * len(pairs)


@pytest.mark.parametrize("seed", [3, 4, len(MACHINES) - 1])
def test_a_machine_that_works_backwards_is_the_mirror_image_of_the_other(seed):
    rung, rng = attrs.evolve(MACHINES[seed], backwards=True), np.random.default_rng(1)
    forwards, model = (random_model(each, ("a", "b"), seed) for each in (MACHINES[seed], rung))
    assert model.policy.parts == [*forwards.policy.parts, "a stack, to work from the end"]
    pairs = []
    for length in [*range(8)] * 2:
        given = rng.choice([*"abc"], length).tolist()
        with suppress(OutOfTicks):
            pairs.append((given, forwards.output(given[::-1], "neural")[::-1]))
    assert len(pairs) >= 8

    model = attrs.evolve(model, max_ticks=None)
    for given, whole in pairs:
        said = dense.run(model._assembly(given, len(given), None), given)
        assert said == whole[: len(given) + 1]
        assert said == model.output(given, "neural") == model.output(given, "symbolic")
    trainer = Trainer([*pairs, ("ab", "ab")], 0)
    right, _ = kernel.greedy_run(trainer.game(model.policy.design), model.policy.table)
    assert right[:-1].tolist() == [len(whole) <= len(given) + 1 for given, whole in pairs]


def test_a_trace_lights_the_rule_whose_gates_are_open():
    model = random_model(EVERYTHING, ("a", "b"), 3)
    trace, rules = model.trace("abcabba"), network.rules(model.policy)
    deciding = [
        step for step in zip(trace.ticks, trace.states, trace.rules, strict=True) if step[2]
    ]
    assert len(deciding) > 5
    for tick, state, rule in deciding:
        assert tick.registers[trace.machine.index["state"]] == str(state)
        actions = rules[state - 1][rule - 1][1].split(", ")
        assert {a for a in actions if a[:4] not in ("goto", "pass")} <= {*trace.gates(tick)}


def test_the_gradient_is_that_of_the_objective():
    trainer = Trainer([(word, word[::-1]) for word in WORDS[:12]], 0)
    design = d.Design(states=2, named=trainer.named, symbols=True, register="equality")
    game, weights, batch = trainer.game(design), trainer._fresh(design), np.array([0, 4, 7])
    weights.shared[:, : design.starts[-1]] = weights.shared.clip(-1e4, 1) / 3
    slopes = kernel.gradient(game, weights, batch, np.random.default_rng(0))

    groups = finite_training.probabilities(weights, design.starts)
    odds = np.hstack([group.cumsum(1) for group in groups]).astype(np.float32)
    table, played = np.zeros((len(odds), len(d.GROUPS)), int), batch.repeat(kernel.GROUP)
    episodes = kernel.play(game, played, table, odds, np.random.default_rng(0))
    for direction in np.random.default_rng(1).normal(size=(3, *slopes.shape)):
        moved = [weights._replace(shared=weights.shared + h * direction) for h in (1e-5, -1e-5)]
        up, down = (finite_training.surrogate(game, each, batch, *episodes) for each in moved)
        assert (slopes * direction).sum() == pytest.approx((up - down) / 2e-5, rel=1e-3)


def test_it_holds_at_any_length_and_on_new_symbols(merge):
    given = np.random.default_rng(0).choice([*"abwxyz"], 300).tolist()
    assert (merge.fits, merge.trust, merge.learner) == (True, "high", "tuned")
    assert merge.run(given) == merge.run(given, "symbolic") == merged(given)
    assert merge.function()([1, 1, 2]) == [1, 2]
    assert merge.extract().agreement == 1


def test_the_neural_engine_runs_the_weights_and_not_the_program(merge):
    logits = merge.policy.logits.copy()
    logits[:, d.SILENT] = 1e3
    mute = attrs.evolve(merge, policy=attrs.evolve(merge.policy, logits=logits))
    for given in ("aab", "aab" * 20):
        assert (mute.run(given), mute.run(given, "symbolic")) == ([], merged(given))


def test_a_seed_repeats_and_a_folder_keeps_everything(merge, tmp_path):
    again = nvm.learn(examples(merged), learner="tuned")
    again.save(tmp_path / "run")
    loaded = nvm.load(tmp_path / "run")
    assert loaded.fields() == merge.fields()
    assert np.array_equal(loaded.policy.logits, merge.policy.logits)
    (tmp_path / "run/program.txt").write_text("def program(x: list):\n    return x\n")
    assert nvm.load(tmp_path / "run").run("aab") == ["a", "a", "b"]


def test_it_goes_on_from_a_saved_controller(merge):
    longer = [(word * 3, merged(word * 3)) for word in (("a", "d", "d"), ("e", "b"))]
    assert nvm.learn([*examples(merged), *longer], learner="tuned", start=merge).episodes == 0

    harder = examples(lambda word: [symbol for symbol in merged(word) if symbol != "b"])
    continued = nvm.learn(harder, learner="tuned", start=merge)
    assert continued.run("aabacc" * 9) == list("aac" * 9)
    with pytest.raises(InputError, match="can go on from a saved controller"):
        nvm.learn(harder, start=merge)
    with pytest.raises(InputError, match="only from a controller"):
        nvm.learn(harder, learner="tuned", start=nvm.compile("def program(x: list): return x"))


def exported(model, folder):
    model.export(folder / "program.py", overwrite=True)
    return runpy.run_path(str(folder / "program.py"))["program"]


@pytest.mark.parametrize(("reads", "gives"), [(str, str), (int, int), (int, str)])
def test_exports_and_the_printed_program_take_digits_as_given(reads, gives, tmp_path):
    pairs = [([*map(reads, word)], [gives(s) for s in word if s != "1"]) for word in DIGITS]
    model = nvm.learn(pairs, learner="tuned")
    program = exported(model, tmp_path)
    assert [program(given) for given, _ in pairs] == [wanted for _, wanted in pairs]
    model.extract().export(tmp_path / "extracted.py")
    extracted = runpy.run_path(str(tmp_path / "extracted.py"))["program"]
    for given in ("0121", (0, 1, 2), [1.0, 1, True], ["1", "01", "-3", "2.50", "a"], [], 2):
        assert repr(program(given)) == repr(extracted(given)) == repr(model.run(given))
    assert printed(model.program)([*map(reads, "0121")]) == [*map(reads, "02")]


def printed(program):
    exec(str(program), names := {})
    return names["program"]


@pytest.mark.parametrize("symbols", [("9", "10"), (9, 10), ("a", "b"), (False, True), (0.5, 2.5)])
def test_the_printed_program_is_right_for_the_type_that_it_states(symbols):
    texts, numeric = tuple(map(str, symbols)), not isinstance(symbols[0], str)
    style = Style(numeric_inputs=numeric, numeric_outputs=numeric)
    model = random_model(d.Design(symbols=True, constants=True, register="order"), texts, 0)
    as_text = needs_text(model.policy, style, texts)
    assert model.policy.ranks and as_text == (symbols not in ((9, 10), ("a", "b")))
    typed = dict(zip(texts, texts if as_text else symbols, strict=True))
    given, program = [texts[k] for k in (0, 1, 1, 0, 1, 0)], python(model.policy, as_text)
    wanted = [typed[symbol] for symbol in model.output(given, "neural")]
    assert printed(PythonProgram(program))([*map(typed.get, given)]) == wanted != []


def test_only_the_parts_in_use_are_listed_and_priced(merge):
    assert merge.summary().facts["machine"] == "a tape, a register, a test of equality"
    design = attrs.evolve(EVERYTHING, named=("a", "b"))
    logits = np.zeros((2, design.starts[-1]), np.float32)
    logits[0, design.starts[d.HALT] + 1] = 1
    logits[1, [d.FIRST_CONSTANT, design.starts[d.MOVE] + d.RIGHT]] = 1
    rows = np.indices(design.situations)[1].reshape(1, -1).clip(max=1)
    policy, price = Policy(design, logits, rows), Library().with_alphabet("ab").constant_bits
    assert policy.parts == ["a tape", "constants"]
    # In state 0: if s is None, halt; or else out = "a" and i = right.
    assert policy.bits == 7 * VARIABLE_BITS + price(0) + price(None) + price("a")


def test_the_python_export_ranks_compares_and_emits_as_the_weights_do(tmp_path):
    for seed, rung in enumerate([d.Design(register="order"), EVERYTHING]):
        model = random_model(rung, ("9", "10"), seed)
        program = exported(model, tmp_path)
        for given in ([9, 10, 2, 9], ["9", "10", "2", "100", "9"], [9, 9.0, 10, 10]):
            said = model.output([*map(str, given)], "neural")  # It fails rather than never halt.
            assert [*map(str, program(given))] == said


def test_options_that_a_controller_cannot_follow_are_refused():
    for learner in ("tuned", "reinforce", "ppo"):
        with pytest.raises(InputError, match="leave out --using"):
            nvm.learn(examples(merged), learner=learner, using="def same(x: list): return x")
    with pytest.raises(InputError, match="leave out --errors"):
        nvm.learn(examples(merged), learner="ppo", errors=1)


@pytest.mark.parametrize(("reward", "paid"), [("graded", "dense"), ("all-or-nothing", "exact")])
def test_a_recurrent_controller_is_paid_the_reward_that_was_asked_for(reward, paid, monkeypatch):
    monkeypatch.setattr(interface, "train", train := Mock())
    nvm.learn(examples(merged), learner="reinforce", reward=reward)
    assert train.call_args.args[0].reward == paid


def test_mistakes_may_be_allowed():
    pairs = [*examples(lambda word: word), (list("abcabc"), ["a"])]
    model = nvm.learn(pairs, learner="tuned", errors=1)
    assert (model.fits, len(model.misses), model.run("abcabc")) == (True, 1, list("abcabc"))


def test_a_rule_that_short_examples_leave_open_is_a_question():
    """With at most two entries, looking up the last key fits, and so does the first to recur."""

    def looked_up(word):
        return [word[word[:-1:2].index(word[-1]) * 2 + 1]]

    words = [word for length in (3, 5) for word in product("abc", repeat=length)]
    pairs = [(word, looked_up(word)) for word in words if word[-1] in word[:-1:2]]
    model = nvm.learn(pairs, learner="tuned")
    assert model.fits and model.run("abbcacb") != looked_up("abbcacb")
    assert model.trust == "low" and model.question is not None


def test_noise_gives_an_honest_miss():
    rng = np.random.default_rng(0)
    model = nvm.learn(
        examples(lambda word: rng.permutation(word).tolist()), learner="tuned", time_limit=0.3
    )
    assert "or raise --time-limit." in model.summary().notes[-1]
    assert (model.fits, model.trust, model.cut, model.first_fit) == (
        False,
        "low",
        "time limit",
        None,
    )


def test_an_interrupt_keeps_the_best_so_far():
    def interrupt(done, status):
        if "one fits" in status:
            raise KeyboardInterrupt

    with pytest.raises(nvm.Interrupted) as caught:
        nvm.learn(examples(reversed), learner="tuned", progress=interrupt)
    assert (caught.value.model.cut, caught.value.model.run("abc")) == ("interrupt", list("cba"))
    assert caught.value.model.trust == "low"


def test_it_does_not_rank_numbers_beside_words():
    model = random_model(d.Design(register="order"), ("a", "b"), 0)
    for engine in ("neural", "symbolic"):
        with pytest.raises(InputError, match="not the two together"):
            model.output(["9", "10", "a"], engine)


def test_a_controller_that_never_halts_is_given_up_soon(monkeypatch):
    design = d.Design(named=("a", "b", "c"))
    idle = Policy(design, np.zeros((1, design.starts[-1]), np.float32), np.zeros((1, 2), int))
    monkeypatch.setattr(Trainer, "attempt", lambda *_: Outcome(idle, (0,)))
    limits, evaluate = [], PythonProgram.evaluate

    def watched(program, *arguments, **options):
        limits.append(options["max_ticks"])
        return evaluate(program, *arguments, **options)

    monkeypatch.setattr(PythonProgram, "evaluate", watched)
    model = nvm.learn([([*"abc"], [*"cba"])], learner="tuned", time_limit=0.01)
    assert (model.fits, model.max_ticks, set(limits)) == (False, None, {2400})
