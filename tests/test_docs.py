"""Run the manual: every `python` and `sh` block of a page, in order, beside a copy of examples/.

Blocks marked `py`, `console` or `text` are not run. The README and the tutorials start a process
for each command, as a newcomer does. The guides have many more, so theirs share this process.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"glasswork [^|&;<>$*`]*")  # With nothing for a shell to do.


def name(page):
    return page.relative_to(ROOT).as_posix()


def examples(page):
    """Each block's language and code. Empty lines before it keep the page's line numbers."""
    text = page.read_text(encoding="utf-8")
    return [
        (
            block[2],
            "\n" * text.count("\n", 0, block.start(3)) + re.sub(f"(?m)^{block[1]}", "", block[3]),
        )
        for block in BLOCK.finditer(text)
        if block[2] in ("python", "sh")
    ]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=name)
def test_examples_run(page, cli, tmp_path, monkeypatch):
    shutil.copytree(
        ROOT / "examples", tmp_path / "examples", ignore=shutil.ignore_patterns("*.sweep")
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.delenv("GLASSWORK_DATA", raising=False)
    namespace = {"__name__": "__main__"}
    for language, code in examples(page):
        lines = code.replace("\\\n", "").strip().splitlines()
        if language == "python":
            exec(compile(code, str(page), "exec"), namespace)
        elif page.parent == ROOT / "docs" and all(map(COMMAND.fullmatch, lines)):
            for line in lines:
                ran = cli(*shlex.split(line, comments=True)[1:])
                assert ran.status == 0, f"{line}\n{ran.out}\n{ran.err}"
        else:
            done = subprocess.run(["sh", "-ec", code], capture_output=True, text=True, timeout=600)
            assert done.returncode == 0, f"{code.strip()}\n{done.stdout}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)[^)]*\)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
