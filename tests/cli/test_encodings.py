"""Every reader of tables takes `--encoding`, and names it when the text is not UTF-8."""

import pytest

from glasswork import InputError, depth, lmdp, nvm

CASES = {
    "edges.csv": ("from,to\ncafé,école\nécole,parc\n", "lmdp solve {} --goal parc --start café"),
    "edges.txt": ("from\tto\ncafé\técole\nécole\tparc\n", "lmdp solve {} --goal parc --start café"),
    "items.csv": ("name,café,thé\nZoé,1,0\nLéa,1,1\n", "depth predict {} --steps 5"),
    "inputs.csv": ("input\ncafé thé\n", "nvm run tests/saved/nvm.program --file {}"),
    "inputs.txt": ("café thé\n", "nvm run tests/saved/nvm.program --file {}"),
}


@pytest.mark.parametrize("name", CASES)
def test_a_command_gives_the_clean_result_once_the_encoding_is_named(name, cli, tmp_path):
    text, line = CASES[name]
    file = tmp_path / name
    words = [file if word == "{}" else word for word in line.split()]
    file.write_text(text, encoding="utf-8")
    clean = cli(*words)
    assert clean.status == 0 and "é" in clean.out
    file.write_text(text, encoding="cp1252")
    refused = cli(*words)
    assert refused.status == 2 and "not UTF-8" in refused.err and "--encoding" in refused.err
    assert cli(*words, "--encoding", "cp1252") == clean
    assert cli(*words, "--encoding", f"{name}:latin-1") == clean
    assert "no file named 'other.csv'" in cli(*words, "--encoding", "other.csv:latin-1").err


def test_readers_take_the_encoding_as_a_keyword(tmp_path):
    file = tmp_path / "table.csv"
    file.write_text("from,to\n東京,京都\n", encoding="shift_jis")
    assert list(lmdp.read_world(file, encoding="shift_jis").states) == ["東京", "京都"]
    file.write_text("input,output\nда нет,нет да\n", encoding="cp1251")
    assert nvm.read_examples(file, encoding="cp1251").pairs == [(("да", "нет"), ("нет", "да"))]
    file.write_text("name,été\nZoé,1\nLéa,0\n", encoding="utf-8-sig")  # The mark overrules.
    assert "Zoé" in str(depth.predict(depth.read_data(file, encoding="cp1252"), steps=1))


@pytest.mark.parametrize("name", ["klingon", "hex", "", 1252])
def test_an_unknown_encoding_is_refused(name, tmp_path):
    (tmp_path / "table.csv").write_text("from,to\na,b\n")
    with pytest.raises(InputError, match="there is no encoding named"):
        lmdp.read_world(tmp_path / "table.csv", encoding=name)
