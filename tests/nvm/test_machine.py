from random import Random

import numpy as np
import pytest

from glasswork import GlassworkError, InputError
from glasswork.nvm import Layer, Machine, Pathway
from glasswork.nvm.machine.codes import make_codes
from glasswork.nvm.machine.description import general_machine
from glasswork.nvm.machine.episode import play
from glasswork.nvm.machine.gates import Gates
from glasswork.nvm.machine.maps import Scope
from glasswork.nvm.machine.neural import NeuralEngine
from glasswork.nvm.machine.symbolic import SymbolicEngine
from glasswork.nvm.machine.wiring import wire

SYMBOLS = ("", "one", "two", "007", "7", "é", "a", "b", "c", "d")


def registers(sizes, **options):
    """Every pathway between three registers. The last two are plastic."""
    names = ("in", "out", "tmp")
    pathways = [Pathway(q, r) for q in names for r in names]
    pathways += [Pathway("out", "tmp", name="first", plastic=True)]
    pathways += [Pathway("tmp", "in", "blank", name="second", plastic=True)]
    return Machine(map(Layer, names, sizes), pathways, **options)


def engine_for(machine, symbols=SYMBOLS, seed=0):
    wiring = wire(machine, symbols)
    return NeuralEngine(wiring, make_codes(wiring, np.random.default_rng(seed)))


def random_gates(rng, machine):
    choices = [[machine.pathways.index(p) for p in machine.incoming(q)] for q in machine.index]
    return Gates(tuple(map(rng.choice, choices)), tuple(p for p in (9, 10) if rng.random() < 0.5))


@pytest.mark.parametrize("size", [12, 16, 20, 28, 36, 44, 60, 76, 100, 132, None])
def test_hadamard_codes_are_orthogonal(size):
    for codes in engine_for(registers([size] * 3)).codes:
        np.testing.assert_allclose(
            codes @ codes.T / (codes.shape[1] * 0.99**2), np.eye(10), atol=1e-6
        )


@pytest.mark.parametrize(("size", "nearest"), [(30, 32), (50, 48), (8, 12), (13, 12)])
def test_a_size_that_cannot_be_orthogonal_is_refused_with_the_nearest_that_can(size, nearest):
    with pytest.raises(InputError, match=f"layer out .* nearest size that can is {nearest}$"):
        engine_for(registers([16, size, 16]))


@pytest.mark.parametrize("rule", ["paper", "linear"])
def test_the_engines_agree_under_random_gates_with_unequal_layers(rule):
    machine, rng = registers([12, 32, 20], rule=rule), Random(1)
    neural, symbolic = engine_for(machine), SymbolicEngine(machine, Scope(0, SYMBOLS))
    for _ in range(2000):
        symbol, gates = rng.choice(SYMBOLS), random_gates(rng, machine)
        for engine in (neural, symbolic):
            engine.write(0, symbol)
            engine.tick(gates)
        assert [neural.read(q) for q in range(3)] == symbolic.registers
    np.testing.assert_allclose(np.abs(np.concatenate(neural.activity)), 0.99, atol=1e-5)


@pytest.mark.parametrize("rule", ["paper", "linear"])
@pytest.mark.parametrize("codes", ["hadamard", "random"])
def test_the_neural_engine_follows_the_papers_equations(codes, rule):
    machine, rng, rho = registers([256, 320, 384], codes=codes, rule=rule, rho=0.9), Random(2), 0.9
    engine = engine_for(machine)
    wiring, omega = engine.wiring, [rows.astype(float) for rows in engine.codes]

    def hebbian(w, x, y):
        drive = np.arctanh(y) if rule == "paper" else y * np.arctanh(rho) / rho
        return np.outer(drive - w @ x, x) / (len(x) * rho**2)

    ends, weights = list(zip(wiring.sources, wiring.targets, strict=True)), []
    for (r, q), pairs in zip(ends, wiring.associations, strict=True):
        weights.append(np.zeros((omega[q].shape[1], omega[r].shape[1])))
        for a, b in pairs:
            weights[-1] += hebbian(weights[-1], omega[r][a], omega[q][b])
    v = [rows[0] for rows in omega]
    for _ in range(12):
        symbol, gates = rng.randrange(10), random_gates(rng, machine)
        v[0] = omega[0][symbol]
        drives = [(q, weights[p] @ v[r] * (p in gates.recall)) for p, (r, q) in enumerate(ends)]
        for p, (r, q) in enumerate(ends):
            weights[p] += hebbian(weights[p], v[r], v[q]) * (p in gates.learn)
        v = [np.tanh(sum(drive for to, drive in drives if to == q)) for q in range(3)]
        engine.write(0, SYMBOLS[symbol])
        engine.tick(gates)
        np.testing.assert_allclose(np.concatenate(engine.activity), np.concatenate(v), atol=2e-4)


def test_a_pattern_that_stands_for_no_symbol_is_reported():
    machine = registers([8, 8, 8], codes="random", rule="linear")
    engine = engine_for(machine)
    with pytest.raises(GlassworkError, match="stands for no symbol"):
        list(zip(range(50), play(machine, engine, lambda: Gates((0, 3, 8)), SYMBOLS), strict=False))


def test_a_missing_association_is_silence_rather_than_a_guess():
    table = Pathway("out", "in", "table", name="t", pairs={"a": "b"})
    engine = engine_for(Machine([Layer("in"), Layer("out")], [Pathway("in", "in"), table]))
    assert [engine.peek(1, key) for key in "abcd"] == ["b", None, None, None]


def test_a_description_survives_plain_data():
    assert Machine.from_table(general_machine().to_table()) == general_machine()


LAYERS = 'layers = [{name = "in"}, {name = "out"}]\n'
KEEPS = '{target = "in", source = "in"}, {target = "out", source = "out"}'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LAYERS, "'pathways' is missing"),
        (LAYERS + "pathways = []", "needs a first pathway"),
        (LAYERS + f"pathways = [{KEEPS}]\nrhoo = 1", "did you mean 'rho'"),
        (LAYERS + f"pathways = [{KEEPS}]\nrho = 1", "rho"),
        (LAYERS + f"pathways = [{KEEPS}, {KEEPS}]", "given 2 times"),
        (LAYERS + f'pathways = [{KEEPS}, {{target = "out", source = "x"}}]', "unknown layer 'x'"),
        (
            LAYERS + f'pathways = [{KEEPS}, {{target = "out", source = "in", plastic = true}}]',
            "name",
        ),
        (LAYERS + f'pathways = [{KEEPS}, {{target = "out", source = "in", map = "last"}}]', "suit"),
        (
            LAYERS + f'pathways = [{KEEPS}, {{target = "out", source = "in", pairs = 3}}]',
            "pathway 3",
        ),
        ('layers = [{name = "in", size = 100000}]\npathways = []', "layer 1.*4096"),
        ('layers = [{name = "if"}]\npathways = []', "cannot be a name"),
        ("layers = [", "not valid TOML"),
    ],
)
def test_a_bad_description_names_the_file_and_the_fault(tmp_path, text, message):
    (tmp_path / "m.toml").write_text(text)
    with pytest.raises(InputError, match=rf"m\.toml.*{message}"):
        Machine.read(tmp_path / "m.toml")
