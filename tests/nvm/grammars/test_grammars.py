"""The grammar learner on grammars of each kind, and its parser against the library's."""

import operator
from itertools import product
from random import Random

import pytest

from glasswork import GlassworkError, nvm
from glasswork.nvm.language.library.parsing import parse
from glasswork.nvm.synthesis.grammar.formulas import formulas
from glasswork.nvm.synthesis.grammar.semantics import NAMES
from glasswork.nvm.synthesis.grammar.syntax import SLOT, Priority, Shape, Syntax


def split(*rows):
    return [tuple(side.split() for side in row.split("->")) for row in rows]


def tree(rng, size, forms, leaves):
    """The words and the value of an expression with `size` forms, made without a parser."""
    if not size:
        word = rng.choice(list(leaves))
        return [word], leaves[word]
    form = rng.choice(list(forms))
    sizes = [0] * form.split().count("_")
    for _ in range(size - 1):
        sizes[rng.randrange(len(sizes))] += 1
    parts = [tree(rng, each, forms, leaves) for each in sizes]
    inner = iter(parts)
    words = [word for item in form.split() for word in (next(inner)[0] if item == "_" else [item])]
    return words, forms[form](*(value for _, value in parts))


def modular(modulus, forms):
    def draw(rng, size):
        words, value = tree(rng, size, forms, {str(n): n for n in range(modulus)})
        return words, [str(value % modulus)]

    return draw


def infix(rng, size):
    """Python gives the value. The learner sees other signs, in which ) opens and + multiplies."""
    forms = dict.fromkeys(["_ + _", "_ - _", "_ * _", "( _ )"], lambda *_: 0)
    words, _ = tree(rng, size, forms, dict.fromkeys("012345", 0))
    disguised = " ".join(words).translate(str.maketrans("+-*()", "-*+)("))
    return disguised.split(), [str(eval("".join(words)) % 6)]


def brackets(rng, size):
    forms = dict.fromkeys(["a _ b", "c _ d", "_ _"], lambda *_: 0)
    words, _ = tree(rng, size, forms, {"ab": 0, "cd": 0})
    words = list("".join(words))
    words[rng.randrange(len(words))] = rng.choice("abcd")
    rest = "".join(words)
    while "ab" in rest or "cd" in rest:
        rest = rest.replace("ab", "").replace("cd", "")
    return words, ["bad" if rest else "good"]


def stack(rng, size):
    words, values = [], []
    for _ in range(2 * size + 1):
        words.append(word := rng.choice(["0", "1", "2", "drop", "copy"][: 5 if values else 3]))
        values = {"drop": values[:-1], "copy": values + values[-1:]}.get(word, [*values, word])
    return words, values


def equation(rng, size):
    words, value = modular(3, {"( _ + _ )": operator.add, "( _ - _ )": operator.sub})(rng, size)
    k = rng.choice([k for k, word in enumerate(words) if word.isdigit()])
    return [*words[:k], "?", *words[k + 1 :], "is", *value], [words[k]]


def commands(rng, size):
    forms = {"[ _ back ]": lambda a: a[::-1], "[ _ after _ ]": lambda a, b: [*b, "WAIT", *a]}
    return tree(rng, size, forms, {"hop": ["H"], "spin": ["L", "R"], "sit": ["S"]})


GRAMMARS = {
    "infix": infix,
    "prefix": modular(5, {"p _ _": operator.sub, "q _ _": operator.mul, "n _": operator.neg}),
    "postfix": modular(7, {"_ _ +": operator.add, "_ _ -": operator.sub, "_ _ *": operator.mul}),
    "brackets": brackets,
    "stack": stack,
    "equation": equation,
    "commands": commands,
}


@pytest.mark.parametrize("name", GRAMMARS)
def test_it_learns_from_short_inputs_and_is_exact_on_long_ones(name):
    rng, draw = Random(0), GRAMMARS[name]
    model = nvm.learn([draw(rng, rng.randint(0, 4)) for _ in range(200)], learner="grammar")
    assert (model.fits, model.trust) == (True, "high")
    for engine in ["symbolic"] * 20 + ["neural"]:
        given, wanted = draw(rng, 30)
        assert model.run(given, engine) == wanted


DOZEN = split(
    *("mip -> R", "tuv -> G", "gor -> B", "sil -> Y", "mip pon -> R R R", "tuv pon -> G G G"),
    *(
        "gor rak mip -> B R B",
        "mip rak tuv -> R G R",
        "tuv zo gor -> B G",
        "gor zo mip pon -> R R R B",
    ),
    *("tuv pon zo mip -> R G G G", "mip zo gor rak tuv -> B G B R"),
)


def test_the_portfolio_needs_a_dozen_examples_and_shows_the_rules(tmp_path):
    nvm.learn(DOZEN).save(tmp_path / "model")
    model = nvm.load(tmp_path / "model")
    assert model.learner == "grammar"
    assert '("_ zo _", "_", 1, "left"),' in model.program.source
    assert model.run(["sil", "pon", "zo", "sil", "rak", "gor"]) == list("YBYYYY")
    with pytest.raises(GlassworkError, match="does not follow the grammar"):
        model.run(["zo", "sil"])


def test_words_that_a_rule_cannot_spell_get_other_names():
    names = {"pon": "_", "rak": "two words", "zo": '"'}
    model = nvm.learn([([names.get(w, w) for w in x], y) for x, y in DOZEN], learner="grammar")
    assert model.run(["sil", "_", '"', "sil", "two words", "gor"]) == list("YBYYYY")


def test_wrong_examples_are_named():
    rng = Random(1)
    pairs = [GRAMMARS["postfix"](rng, size) for size in [0, 1, 2, 3] * 25]
    for k in (6, 43):
        pairs[k] = pairs[k][0], [str((int(pairs[k][1][0]) + 1) % 7)]
    model = nvm.learn(pairs, errors=2, learner="grammar")
    assert (model.fits, [miss.place for miss in model.misses]) == (
        True,
        ["example 7", "example 44"],
    )


@pytest.mark.parametrize("mixed", [[], ["2 + 3 * 4 -> 14", "5 * 2 + 1 -> 11"]])
def test_operators_that_never_meet_are_a_question(mixed):
    sums = ["2 + 5 + 2 -> 9", "7 + 1 -> 8", "9 + 1 + 7 -> 17", "1 + 9 -> 10", "4 + 4 -> 8"]
    products = ["8 * 7 -> 56", "4 * 2 -> 8", "1 * 7 -> 7", "8 -> 8", "1 -> 1"]
    model = nvm.learn(split(*sums, *products, *mixed), learner="grammar")
    assert ("no example shows how" in str(model.verdict)) == (not mixed)
    if not mixed:
        question = model.question
        assert model.trust == "low" and {"+", "*"} <= set(question.input)
        assert question.output != question.rival_output


def test_words_that_never_meet_are_a_question():
    phrases = [([verb], [verb.upper()]) for verb in ("hop", "run", "sit")]
    for (words, actions), way in product(phrases[:3], ("east", "west")):
        phrases.append(([*words, way], [way.upper(), *actions]))
        phrases.append(([*words, "far", way], [way.upper(), *actions] * 2))
    both = [([*a, "and", *b], [*x, *y]) for (a, x), (b, y) in product(phrases, repeat=2)]
    assert nvm.learn(phrases + both, learner="grammar").question is None
    some = [pair for pair in phrases + both if "far west" not in " ".join(pair[0])]
    model = nvm.learn(some, learner="grammar")
    assert model.trust == "low" and "far west" in " ".join(model.question.input)


def test_scans_long_commands_are_right_from_its_short_ones(data):
    model = nvm.learn(nvm.read_examples(data / "scan" / "length-train.txt.gz"))
    tests = Random(0).sample(nvm.read_examples(data / "scan" / "length-test.txt.gz").pairs, 200)
    for k, (given, wanted) in enumerate(tests):
        assert model.run(given, "symbolic" if k > 1 else "neural") == list(wanted)


def test_the_searchs_parser_takes_the_steps_of_the_librarys():
    forms = ["_ + _", "_ * _", "- _", "_ - _", "_ !", "( _ )", "_ _", "_ _ *", "( _ _", "+ 1 _"]
    complete = 0
    for seed in range(300):
        rng = Random(seed)
        shapes = {Shape(("0",)): Priority()}
        chosen = rng.sample(forms, 4)
        for form in chosen:
            items = tuple(SLOT if item == "_" else item for item in form.split())
            shapes[Shape(items, kept=int(form == "( _ _"))] = Priority(
                rng.randrange(3), rng.random() < 0.3
            )
        syntax = Syntax(shapes)

        def text(items):
            return " ".join(item or "_" for item in items)

        rules = [
            (text(s.items), text((*s.items[: s.kept], SLOT)), level, "right" if right else "left")
            for s, (level, right) in syntax.ranked().items()
            if len(s.items) > 1
        ]
        words, _ = tree(rng, 5, dict.fromkeys(chosen, lambda *_: 0), {"0": 0})
        fast = syntax.parse(tuple(words))
        steps = [(text(items), len(arguments)) for (items, _), arguments in fast.steps]
        assert (steps, text(fast.rest)) == parse(words, ["0"], rules), (words, rules)
        complete += fast.rest == (SLOT,)
    assert complete > 50


@pytest.mark.parametrize("modulus", [None, 2, 7])
@pytest.mark.parametrize("slots", [1, 2, 3, 4])
def test_each_formula_computes_what_its_text_says(slots, modulus):
    rng = Random(0)
    for formula in formulas(slots, modulus):
        written = eval(f"lambda {', '.join(NAMES[:slots])}: {formula.text}")
        for _ in range(20):
            values = [rng.randrange(modulus or 20) for _ in range(slots)]
            if values[1:2] != [0] or not any(sign in formula.text for sign in ("// b", "% b")):
                assert written(*values) == formula.apply(*values), formula.text
