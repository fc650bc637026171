import pytest


@pytest.fixture
def fill(cli, tmp_path):
    """Fill a table. Gives the command's outcome, and the copy as text or as bytes."""

    def run(content, *options, column="short"):
        table, copy = tmp_path / "table.csv", tmp_path / "copy.csv"
        table.write_bytes(before := content.encode() if isinstance(content, str) else content)
        copy.unlink(missing_ok=True)
        done = cli("nvm", "fill", table, "--column", column, "--to", copy, *options)
        assert table.read_bytes() == before
        written = copy.read_bytes() if copy.exists() else None
        return done, written.decode() if written and isinstance(content, str) else written

    return run
