"""State merging against a literal oracle, and what users get of an automaton."""

from array import array
from itertools import product
from random import Random

import pytest

from glasswork import nvm
from glasswork.core.jit import jit
from glasswork.nvm.results.automata.automaton import Automaton
from glasswork.nvm.results.automata.graphviz import to_dot
from glasswork.nvm.results.automata.source import automaton_in, source_of
from glasswork.nvm.synthesis.automata.climbing import _Runs
from glasswork.nvm.synthesis.automata.folding import REFUSED, fold
from glasswork.nvm.synthesis.automata.sample import Sample
from glasswork.report.automata import draw


def random_automaton(rng, states, symbols="ab", mealy=False):
    moves = [
        [(s + 1) % states, *rng.choices(range(states), k=len(symbols) - 1)] for s in range(states)
    ]
    outputs = [rng.choices("01", k=len(symbols) if mealy else 1) for _ in moves]
    return Automaton(tuple(symbols), tuple(map(tuple, moves)), tuple(map(tuple, outputs)), mealy)


def words(longest, symbols="ab"):
    return [word for length in range(longest + 1) for word in product(symbols, repeat=length)]


def labelled(rng, automaton, count, longest):
    drawn = sorted(rng.sample(words(longest), count), key=len)
    return [(word, automaton.run(word)) for word in drawn]


def learned(model):
    return automaton_in(model.program.source)


def agreements_after_merging(pairs, prefix):
    """Merge a prefix with the empty one by congruence closure. None if two labels then clash."""
    nodes = {word[:k] for word, _ in pairs for k in range(len(word) + 1)}
    block = {node: node for node in nodes}
    pending = [((), prefix)]
    while pending:
        one, other = (block[node] for node in pending.pop())
        block = {node: one if b == other else b for node, b in block.items()}
        targets = {}
        for node in nodes - {()}:
            first = targets.setdefault((block[node[:-1]], node[-1]), node)
            if block[first] != block[node]:
                pending = [(first, node)]
    labels = {(block[word], label) for word, label in pairs}
    return len(pairs) - len(labels) if len(labels) == len(dict(labels)) else None


@pytest.mark.parametrize("compiled", [False, True])
def test_folding_scores_as_congruence_closure_does_and_leaves_the_tree(compiled):
    function, outcomes = jit()(fold) if compiled else fold, set()
    for seed in range(60):
        rng = Random(seed)
        pairs = labelled(rng, random_automaton(rng, 2), 12, 4)
        sample = Sample(pairs, mealy=False)
        cells, root, scores = sample.prefix_tree[:], array("i", [0]), array("i", [0])
        for column, symbol in enumerate(sample.symbols):
            if cells[column] >= 0:
                function(cells, 2, 1, column, root, scores, array("i", [1, 1]), 2**20, 0.0, False)
                wanted = agreements_after_merging(pairs, (symbol,))
                assert scores[0] == (REFUSED if wanted is None else wanted)
                outcomes.add(wanted is None)
        assert cells == sample.prefix_tree
    assert outcomes == {False, True}


def test_runs_side_by_side_count_the_misses_of_runs_one_at_a_time():
    import numpy as np

    rng = Random(0)
    sample = Sample(labelled(rng, random_automaton(rng, 5), 80, 7), mealy=False)
    tables = [random_automaton(rng, 4).moves for _ in range(10)]
    wanted = [len(sample.labelled(moves)[1]) for moves in tables]
    assert _Runs(sample).misses(np.array(tables)).tolist() == wanted


@pytest.mark.parametrize("mealy", [False, True])
def test_a_minimal_automaton_has_one_state_for_each_behaviour(mealy):
    for seed in range(30):
        automaton = random_automaton(Random(seed), 5, mealy=mealy)
        minimal, suffixes = automaton.minimal(), words(5)
        assert all(minimal.run(word) == automaton.run(word) for word in words(7))
        behaviours = {
            tuple(automaton.run(("a",) * k + suffix)[k * mealy :] for suffix in suffixes)
            for k in range(5)
        }
        assert len(minimal.moves) == len(behaviours)


@pytest.mark.parametrize(
    ("states", "count", "mealy"), [(6, 300, False), (80, 9000, False), (7, 150, True)]
)
def test_it_finds_the_target_and_the_neural_engine_runs_it(states, count, mealy):
    rng = Random(states)
    target = random_automaton(rng, states, mealy=mealy)
    if states > 64:  # Shallow enough for every state to be reached by many examples.
        moves = [
            [(2 * s + k) % states if 2 * s + k < states else rng.randrange(states) for k in (1, 2)]
            for s in range(states)
        ]
        target = Automaton(target.symbols, tuple(map(tuple, moves)), target.outputs)
    model = nvm.learn(labelled(rng, target, count, 14), learner="merging")
    assert (model.fits, learned(model)) == (True, target.minimal())
    word = rng.choices("ab", k=150)
    assert model.run(word, "neural") == list(target.run(word))


def test_wrong_labels_are_named_by_the_whole_portfolio():
    rng, wrong = Random(1), [5, 30, 55]
    inputs = rng.sample(words(9)[7:], 67)
    pairs = [(word, word.count("a") % 2 ^ (k in wrong)) for k, word in enumerate(inputs)]
    model = nvm.learn(pairs, errors=3)
    assert model.fits
    assert [miss.place for miss in model.misses] == [f"example {k + 1}" for k in wrong]
    assert [model.run("b" + "a" * n) for n in (100, 101)] == [0, 1]


def test_where_none_fits_the_closest_automaton_comes_with_its_misses():
    rng = Random(2)
    target = random_automaton(rng, 8)
    pairs, wrong = labelled(rng, target, 1000, 11), range(10, 1000, 25)
    for k in wrong:
        pairs[k] = pairs[k][0], ("1" if pairs[k][1] == ("0",) else "0",)
    model = nvm.learn(pairs, learner="merging")
    assert (model.fits, learned(model)) == (False, target.minimal())
    assert [miss.place for miss in model.misses] == [f"example {k + 1}" for k in wrong]


def test_random_labels_are_not_trusted():
    rng = Random(3)
    model = nvm.learn([(w, rng.randrange(2)) for w in rng.sample(words(9), 200)], learner="merging")
    assert model.trust == "low"


def test_it_says_why_it_does_not_apply():
    model = nvm.learn([("ab", "abab"), ("b", "bb"), ("aab", "aabaab")], learner="merging")
    assert "neither a few fixed answers" in model.given_up["merging"]


@pytest.mark.parametrize("mealy", [False, True])
def test_an_automaton_is_read_back_from_its_program(mealy):
    automaton = random_automaton(Random(0), 4, ['"', "\\", "é\n"], mealy)
    source = source_of(automaton)
    assert automaton_in(source) == automaton
    assert automaton_in(source.replace("([1, ", "([9, ")) is None
    assert automaton_in("def program(x: list):\n    return x") is None


def test_graphviz_and_the_drawing_keep_symbols_as_text():
    automaton = Automaton(
        ('"];x', "\\N", "&lt;", "$\\bad{$"), ((0, 0, 0, 1), (1,) * 4), (("a",), ('"',))
    )
    dot = to_dot(automaton)
    assert r'0 -> 0 [label="\"];x, \\N, &amp;lt;"];' in dot
    assert r'1 [label="1\n\""];' in dot
    figure = draw(automaton)
    figure.draw_without_rendering()
    assert r"\$\bad{\$" in [text.get_text() for text in figure.axes[0].texts]


@pytest.mark.parametrize(("states", "symbols"), [(1, "a"), (2, "a"), (70, "abc")])
def test_the_drawing_has_a_circle_for_each_state_and_none_overlap(states, symbols):
    figure = draw(random_automaton(Random(0), states, symbols))
    circles = [patch for patch in figure.axes[0].patches if patch.get_zorder() == 3]
    centres = [complex(*circle.center) for circle in circles]
    assert len(circles) == states
    assert all(
        abs(a - b) > 2 * circles[0].radius for k, a in enumerate(centres) for b in centres[:k]
    )


def test_the_commands_export_and_draw_it(cli, tmp_path):
    pairs = [(word, word.count("a") % 3 == 0) for word in words(6)]
    nvm.learn(pairs, learner="merging").save(tmp_path / "model")
    assert cli("nvm", "export", tmp_path / "model", "--to", tmp_path / "a.dot").status == 0
    assert '2 -> 0 [label="a"];' in (tmp_path / "a.dot").read_text()
    page = cli("report", tmp_path / "model")
    assert page.status == 0
    assert "3 states," in next((tmp_path / "model").glob("*.html")).read_text(encoding="utf-8")

    nvm.compile("def program(x: list):\n    return x").save(tmp_path / "other")
    refused = cli("nvm", "export", tmp_path / "other", "--to", tmp_path / "b.dot")
    assert (refused.status, "--learner merging" in refused.err) == (2, True)


def test_an_automaton_that_only_counts_so_far_does_not_end_the_search():
    rng = Random(0)
    words = [rng.choices("ab", k=rng.randint(1, 40)) for _ in range(6000)]
    model = nvm.learn([(w, w.count("a") > w.count("b")) for w in words], time_limit=300)
    assert model.run("a" * 90 + "b" * 89, "symbolic") and not model.run("a" * 89 + "b" * 90)


def test_a_drawing_names_every_transition_of_an_arrow():
    symbols, outputs = ("dime", "nickel", "refund"), ("dispense", "dispense", "return-coins")
    [axes] = draw(Automaton(symbols, ((0, 0, 0),), (outputs,), mealy=True)).axes
    assert "dime/dispense\nnickel/dispense\nrefund/return-coins" in [
        t.get_text() for t in axes.texts
    ]
