import math
import os
import signal
import subprocess
import sys
from ast import literal_eval
from pathlib import Path
from random import Random
from runpy import run_path

import pytest

from glasswork import nvm

REVERSE = "examples/reverse.csv"


@pytest.fixture
def folder(cli, tmp_path):
    assert cli("nvm", "learn", REVERSE, "--out", tmp_path / "model").status == 0
    return tmp_path / "model"


@pytest.fixture
def noise(tmp_path):
    rng = Random(0)
    rows = (f"{k:03d},{rng.randrange(10**8)}\n" for k in range(60))
    (tmp_path / "noise.csv").write_text("input,output\n" + "".join(rows))
    return tmp_path / "noise.csv"


def test_learn_reports_the_program_and_its_test_score(cli, tmp_path):
    (tmp_path / "test.csv").write_text("input,output\na b c,c b a\nx y,x y\n")
    result = cli("nvm", "learn", REVERSE, "--test", tmp_path / "test.csv", "--json")
    assert (result.status, result.json["fits"], result.json["learner"]) == (0, True, "enumeration")
    assert "return x[::-1]" in result.json["program"]
    assert result.json["trust"] == "low"
    assert result.json["test_accuracy"] == 0.5
    assert [miss["place"] for miss in result.json["test"]["misses"]] == ["row 3"]
    assert "separated by spaces" in result.err


def test_run_takes_any_symbols(cli, folder):
    assert cli("nvm", "run", folder, "007", "-3", "[b]x", "NA").out == "NA [b]x -3 007\n"
    assert cli("nvm", "run", folder, "1,2", "--engine", "symbolic", "--json").json["outputs"] == [
        ["2", "1"]
    ]
    assert cli("nvm", "run", folder, "--json").json["outputs"] == [[]]
    assert cli("nvm", "run", folder, "\x1b[2J", "a").out == "a \\x1b[2J\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "1 2\n30\n"),
        ("a.txt", "input\n1 2\n30\n"),
        ("a.csv", "Input\n1,2\n30\n"),
        ("a.csv", "input,output\n1 2,\n30,\n"),
        ("a.json", "[[1, 2], [30]]"),
        ("a.jsonl", '{"input": [1, 2]}\n{"input": 30}'),
    ],
)
def test_run_reads_a_file_of_inputs(cli, folder, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert cli("nvm", "run", folder, "--file", tmp_path / name).out == "2 1\n30\n"


def test_a_model_learned_from_characters_reads_characters(cli, tmp_path):
    (tmp_path / "a.csv").write_text(
        "input,output\nabc,cba\nhello,olleh\nxy,yx\nstressed,desserts\n"
    )
    assert "each character" in cli("nvm", "learn", tmp_path / "a.csv", "--out", tmp_path / "m").err
    assert cli("nvm", "run", tmp_path / "m", "glass").out == "ssalg\n"
    assert cli("nvm", "run", tmp_path / "m", "to", "be").out == "be to\n"


def test_a_model_learned_from_strings_in_python_reads_characters(cli, tmp_path):
    nvm.learn([(w, w[::-1]) for w in ("abc", "hello", "glass", "xy")]).save(tmp_path / "run")
    assert cli("nvm", "run", tmp_path / "run", "world").out == "dlrow\n"


def test_a_function_keeps_its_defaults_and_checks_its_arguments(cli, tmp_path):
    file, run = tmp_path / "take.py", tmp_path / "run"
    lines = ["def take(items, n=2): ...", "assert take([7, 2, 30]) == [7, 2]"]
    lines += [f"assert take([5, 81, 3, 9], {n}) == {[5, 81, 3, 9][:n]}" for n in (1, 3, 4)]
    file.write_text("\n".join(lines))
    assert cli("nvm", "learn", file, "--out", run).status == 0
    assert cli("nvm", "run", run, "[4, 5, 6]").out == "[4, 5]\n"
    assert cli("nvm", "run", run, "[4, 5, 6]", 1).out == "[4]\n"
    assert "items, n, not item, n" in cli("nvm", "run", run, "item=4,5", "n=1").err
    (model := nvm.load(run)).export(tmp_path / "out.py")
    assert model.function()([4, 5, 6]) == [4, 5] == run_path(tmp_path / "out.py")["take"]([4, 5, 6])
    (other := tmp_path / "other.py").write_text("assert take([1], 1, 1) == [1]")
    assert (
        "takes items, n, but this example has 3" in cli("nvm", "learn", file, "--test", other).err
    )


def test_the_trace_shows_registers_gates_and_tape(cli, tmp_path):
    folder = tmp_path / "rules"
    cli("nvm", "learn", REVERSE, "--learner", "search", "--out", folder)
    trace = "--trace", "--engine", "symbolic"
    rows = cli("nvm", "run", folder, "x", "y", *trace, "--json").json["traces"][0]
    emit = next(row for row in rows if row["output"])
    assert (emit["i"], emit["tape[i]"], emit["tape"]) == ("2", "y", "· x [y]")
    assert emit["gates"] == "emit tape[i], i = i - 1"
    assert "learn tape" in cli("nvm", "run", folder, "x", *trace).out


def test_an_edited_program_is_what_runs(cli, folder):
    program = folder / "program.txt"
    program.write_text(program.read_text().replace("::-1", "::-2"))
    assert cli("nvm", "run", program, "1", "2", "3").out == "3 1\n"
    result = cli("nvm", "run", folder, "1", "2", "3")
    assert result.out == "3 1\n"
    assert "edited" in result.err
    assert "Examples missed" in cli("show", folder).out


def test_the_time_limit_saves_the_result_and_says_what_to_try(cli, noise, tmp_path):
    result = cli("nvm", "learn", noise, "--out", tmp_path / "m", "--time-limit", 0.2)
    assert result.status == 1
    assert "time limit cut the search" in result.out
    assert "What to try" in result.out and "ValueError" not in result.out
    assert cli("show", tmp_path / "m").out == result.out


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_saves_the_best_program(cli, noise, tmp_path):
    script = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from glasswork.cli import app, output; output._LOG_SECONDS = 0; app.main()"
    )
    command = [sys.executable, "-c", script, "nvm", "learn", noise, "--out", tmp_path / "m"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as child:
        next(line for line in child.stderr if "trying" in line)
        child.send_signal(signal.SIGINT)
        out, err = child.communicate(timeout=120)
    assert (child.returncode, "Traceback" in err) == (1, False)
    assert "An interrupt cut the search" in out
    assert cli("show", tmp_path / "m").out == out


def test_learning_and_running_import_no_jax(tmp_path):
    script = (
        "import sys; from glasswork.cli.app import app\n"
        "app(standalone_mode=False)\n"
        "assert 'numpy' in sys.modules and 'jax' not in sys.modules"
    )
    for arguments in (["learn", REVERSE, "--out", tmp_path / "m"], ["run", tmp_path / "m", "1"]):
        subprocess.run([sys.executable, "-c", script, "nvm", *arguments], check=True)


def test_bad_input_gets_status_2_and_one_message(cli, folder, tmp_path):
    (tmp_path / "twice.csv").write_text("input,output\n1 2,2 1\n3,3\n1 2,1 2\n")
    (tmp_path / "loop.txt").write_text("1: i = i + 1")
    before = (folder / "manifest.json").read_bytes()
    for arguments, message in [
        (("learn", tmp_path / "twice.csv"), "twice.csv, row 4: the input '1 2' has two outputs"),
        (("learn", tmp_path / "none.csv"), "cannot read"),
        (("learn", REVERSE, "--out", folder), "already holds a result"),
        (("learn", REVERSE, "--test", tmp_path / "none.csv"), "cannot read"),
        (("run", tmp_path, "1"), "not a run folder"),
        (("run", tmp_path / "loop.txt", "1"), "never halts"),
        (("run", folder, "1", "--trce"), "no option --trce"),
    ]:
        result = cli("nvm", *arguments)
        [error] = [line for line in result.err.splitlines() if not line.startswith("Read ")]
        assert (result.status, result.out) == (2, "")
        assert message in error
    assert (folder / "manifest.json").read_bytes() == before
    (folder / "arrays.safetensors").write_bytes(b"")
    assert "damaged" in cli("nvm", "run", folder, "1").err


def test_a_symbol_that_the_output_cannot_encode_is_spelled_out(folder):
    command = [sys.executable, "-m", "glasswork", "nvm", "run", folder, "表", "a"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert printed.split() == [b"a", rb"\u8868"]


def test_the_demo_learns_the_function_in_the_readme(cli, tmp_path):
    learned = cli("nvm", "learn", "examples/cheapest.py", "--out", tmp_path / "m", "--json").json
    assert learned["trust"] == "high" and learned["program"] in Path("README.md").read_text()
    k, prices = literal_eval(Path("examples/many-prices.txt").read_text())
    ran = cli("nvm", "run", tmp_path / "m", "--file", "examples/many-prices.txt")
    assert ran.out == f"{sum(sorted(prices)[:k])}\n"


def test_digits_are_numbers_where_that_is_shorter(cli, tmp_path):
    rows = "".join(f"{n},{math.factorial(n)}\n" for n in range(1, 8))
    (tmp_path / "a.csv").write_text(f"input,output\n{rows}")
    cli("nvm", "learn", tmp_path / "a.csv", "--out", tmp_path / "m")
    assert cli("nvm", "run", tmp_path / "m", "10").out == "3628800\n"
