"""SCAN's lines, the Abbadingo format, and columns with other names."""

import gzip

import pytest

from glasswork import InputError, nvm

SCAN = "IN: jump OUT: J\nIN: jump twice OUT: J J\n"
ABBADINGO = "3 2\n1 0\n0 2 0 1\n1 3 1 1 0\n"
PAIRS = {
    SCAN: [(("jump",), ("J",)), (("jump", "twice"), ("J", "J"))],
    ABBADINGO: [((), ("1",)), (("0", "1"), ("0",)), (("1", "1", "0"), ("1",))],
}


@pytest.mark.parametrize("text", PAIRS, ids=["SCAN", "Abbadingo"])
@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("train.txt", str.encode),
        ("train.a", lambda text: text.rstrip().encode()),
        ("train", lambda text: text.replace("\n", " \r\n\r\n").encode("utf-8-sig")),
        ("train.txt", lambda text: text.replace(" ", "\t").encode("utf-16")),
        ("train.txt.gz", lambda text: gzip.compress(text.encode())),
    ],
)
def test_a_file_is_known_by_its_content_however_it_was_saved(tmp_path, text, name, saved):
    (tmp_path / name).write_bytes(saved(text))
    assert nvm.read_examples(tmp_path / name).pairs == PAIRS[text]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", (SCAN + "IN: walk\n").encode(), "row 3: expected IN: … OUT: …"),
        ("a.txt", b"5 2\n" + b"1 1 0\n" * 4, "announces 5 strings, but 4 follow"),
        ("a.txt", b"3 2\n1 1 0\n1 1 1\n0 3 1 1\n", "row 4: expected a label, a length"),
        ("a.txt", b"2 2\n-1 1 0\n-1 1 1\n", "row 2: the label -1"),
        ("a.gz", gzip.compress(SCAN.encode())[:-9], "not a whole gzip file"),
        ("a.gz", gzip.compress(b"input,output\na,b\n"), "unpack it"),
        ("a.gz", gzip.compress(b"\n" * 2**25), "the unpacked size"),
    ],
    ids=range(7),
)
def test_a_fault_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        nvm.read_examples(tmp_path / name)


@pytest.mark.parametrize("text", ["2 2\n-1 2 0 1\n-1 0\n", "IN: 0 1 OUT: x\nIN:\n"])
def test_run_reads_the_inputs_alone(cli, tmp_path, text):
    (tmp_path / "reverse.py").write_text("def program(x: list):\n    return x[::-1]")
    (tmp_path / "test.txt").write_text(text)
    result = cli("nvm", "run", tmp_path / "reverse.py", "--file", tmp_path / "test.txt", "--json")
    assert result.json["outputs"] == [["1", "0"], []]


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [
        ("a.csv", "Actions,input,Command\n", "{1},x,{0}\n"),
        ("a.jsonl", "", '{{"Command": "{0}", "Actions": "{1}"}}\n'),
    ],
)
def test_input_and_output_choose_columns_or_keys(cli, tmp_path, name, header, row):
    rows = (row.format(text, text[::-1]) for text in ("a b c", "d e", "f g h i j"))
    file = tmp_path / name
    file.write_text(header + "".join(rows))
    chosen = "--input", "command", "--output", "Actions"
    result = cli("nvm", "learn", file, *chosen, "--test", file, "--json")
    assert (result.json["fits"], result.json["test_accuracy"]) == (True, 1)
    assert cli("nvm", "learn", file).status == 2


def test_a_few_commands_with_many_words_are_read():
    assert len(nvm.read_examples("examples/commands.txt").pairs) == 12
