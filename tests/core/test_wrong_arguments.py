"""A file's name, or another wrong type, in place of a world or of data is refused in words."""

import inspect
import re
from pathlib import Path

import pytest

from glasswork import InputError, depth, lmdp

OBJECTS = r"(World|Basis|Scene|Pair|MDP|Dataset|Paths)( \| None)?"
BUILT = [lmdp.Pair, lmdp.Scene, lmdp.MDP.from_world, depth.Init().weights]
PUBLIC = [getattr(part, name) for part in (lmdp, depth, depth.theory) for name in part.__all__]
TYPED = [
    (function, name)
    for function in [*filter(inspect.isfunction, PUBLIC), *BUILT]
    for name, p in inspect.signature(function).parameters.items()
    if re.fullmatch(r"([\w.]+\.)?" + OBJECTS, getattr(p.annotation, "__name__", str(p.annotation)))
]
WORLD, DATA = lmdp.maze("A.B"), depth.Dataset.of_items([[1, 1, 0], [1, 0, 1]])


@pytest.mark.parametrize("wrong", ["file.txt", Path("file.txt"), [[1, 2]]], ids=repr)
def test_every_function_refuses_another_type(wrong):
    assert len(TYPED) > 25
    for function, name in TYPED:
        parameters = inspect.signature(function).parameters
        needed = {key: None for key, p in parameters.items() if p.default is p.empty}
        needed.pop("options", needed.pop("settings", None))
        with pytest.raises(InputError, match=r"^expected a \w+, not .*; use (lmdp|depth)\."):
            list(function(**needed | {name: wrong}))  # A generator starts only when it is read.


@pytest.mark.parametrize("file", ["file.txt", Path("file.txt")], ids=repr)
def test_a_file_in_place_of_its_content_names_the_reader(file):
    basis, learners = lmdp.solve_basis(WORLD, ["A", "B"]), (depth.predict, depth.simulate)
    calls = {
        "lmdp.read_world": [lambda: lmdp.maze(file), lambda: lmdp.World(file)],
        "lmdp.read_paths": [
            lambda: lmdp.infer_goals(basis, file),
            lambda: lmdp.fit(WORLD, file),
            lambda: lmdp.learn(WORLD, ["A"], paths=file),
            lambda: basis["A"].log_likelihood(file),
        ],
        "lmdp.read_demonstrations": [lambda: lmdp.infer_physics(WORLD, file)],
        "depth.read_data": [
            *(lambda f=f: f(file) for f in (*learners, depth.advise, depth.spread, depth.Recorder)),
            lambda: depth.predict(DATA, test=file),
            lambda: depth.curriculum([file]),
            lambda: depth.Dataset.of_items(file),
            lambda: depth.Dataset(file, file),
        ],
        "depth.load_weights": [
            *(lambda f=f: f(DATA, weights=file) for f in learners),
            lambda: depth.theory.imbalances(file),
            lambda: depth.jacobian_spectrum(file, [1, 0]),
        ],
        "depth.Rule": [lambda: depth.simulate(DATA, rule=file)],
    }
    for reader, each in calls.items():
        for call in each:
            with pytest.raises(InputError, match=f"not 'file.txt'; use .*{reader}"):
                call()


def test_an_unknown_argument_is_answered_with_all_the_known_ones():
    with pytest.raises(InputError, match=r"'lr'; choose from .*rate.*momentum"):
        depth.predict(DATA, lr=0.1)
    with pytest.raises(InputError, match="did you mean 'steps'"):
        depth.simulate(DATA, step=3)


def test_a_traceback_gives_an_options_spelling_in_python(tmp_path):
    plan = lmdp.solve(WORLD, "B")
    plan.save(tmp_path / "plan")
    with pytest.raises(InputError) as caught:
        plan.save(tmp_path / "plan")
    assert caught.value.__notes__ == ["In Python, --overwrite is overwrite=True"]
    assert "Python" not in str(caught.value)
