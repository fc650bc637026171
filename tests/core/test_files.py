"""Users' files as text and as settings."""

import attrs
import pytest

from glasswork import InputError
from glasswork.core.files import read_bytes, read_text, read_toml
from glasswork.core.settings import check_choice, from_table


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_text_is_the_same_however_it_was_saved(tmp_path, encoding, ending):
    (tmp_path / "a").write_bytes(f"café{ending}鳥{ending}".encode(encoding))
    assert read_text(tmp_path / "a") == "café\n鳥\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b" \n", "the file is empty"),
        ("a = 1\nb = 'é'".encode("cp1252"), "row 2: this is not UTF-8"),
        ("a = 1".encode("utf-16-le"), "this is not UTF-8"),
        (b"a = 1\nb = ", "not valid TOML"),
        (b"a = " + b"[" * 5000, "not valid TOML"),
        (b"a = " + b"1" * 5000, "not valid TOML"),
    ],
    ids=range(6),
)
def test_faults_are_named(tmp_path, content, message):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_toml(tmp_path / "a")


def test_unreadable_and_large_files_are_refused(tmp_path):
    for path in (tmp_path, tmp_path / "absent"):
        with pytest.raises(InputError, match="cannot read it"):
            read_bytes(path)
    (tmp_path / "a").write_bytes(b"12345")
    assert read_bytes(tmp_path / "a", limit=5) == b"12345"
    with pytest.raises(InputError, match="is 5, which is past the limit of 4"):
        read_bytes(tmp_path / "a", limit=4)


@attrs.frozen
class Settings:
    rate: float = attrs.field(validator=attrs.validators.gt(0))
    steps: int = 10


def test_settings_take_defaults():
    assert from_table(Settings, {"rate": 0.5}, "a.toml") == Settings(0.5, 10)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"rate": 1, "step": 2}, "unknown key 'step'; did you mean 'steps'"),
        ({"steps": 2}, "the key 'rate' is missing"),
        ({"rate": -1}, "'rate' must be > 0"),
        ([1], "expected a table"),
    ],
)
def test_bad_settings_name_their_file(table, message):
    with pytest.raises(InputError, match=f"^a.toml: {message}"):
        from_table(Settings, table, "a.toml")


def test_a_name_unlike_any_choice_lists_them():
    with pytest.raises(InputError, match="choose from neural, symbolic"):
        check_choice("engine", "x", ["neural", "symbolic"])
