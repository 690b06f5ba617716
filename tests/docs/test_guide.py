"""Follows each page of the guide as a reader would, in a folder that looks like a checkout.

- In a console block, each `$` line is run and must print the lines below it. It must succeed, unless
  `$ echo $?` follows with another status.
- A diff block is applied to the file that its first line names.
- A python block is run, and must print the text block that follows.
- An sh block is not run. The existing build stands in for `make` and for the `export` lines, and
  tests/install covers pip.

In what a page shows, `...` stands for any text, and on a line of its own for any lines.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from docs.pages import GUIDE, code_blocks, links, name_of
from harness import BUILD, ROOT, edit

MARKS = {
    "first-operator": [pytest.mark.slow],  # it builds six times
    "pytorch": [pytest.mark.pytorch],
    "judge": [pytest.mark.pytorch],
}


def matches(shown, output):
    def pattern(line):
        # A bar of the profile has longer runs of dots, which are literal.
        return ".*".join(map(re.escape, re.split(r"(?<![.#])\.\.\.(?!\.)", line))) + "\n"

    lines = (r"(?:.*\n)*" if line == "..." else pattern(line) for line in shown.splitlines())
    return re.fullmatch("".join(lines), output) is not None


class Reader:
    def __init__(self, toprope):
        for folder in ("ops", "examples"):
            toprope.copy(folder, f"checkout/{folder}")
        self.folder = toprope.folder / "checkout"
        (self.folder / ".git").mkdir()
        path = os.pathsep.join([str(BUILD / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]])
        self.env = {**toprope.env, "PATH": path, "PYTHONPATH": str(BUILD / "python")}
        self.outputs_checked = 0

    def expect(self, words, shown, status=0):
        done = subprocess.run(
            words,
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )
        assert done.returncode == status, done.stdout
        assert matches(shown, done.stdout), f"shown:\n{shown}\nprinted:\n{done.stdout}"
        self.outputs_checked += bool(shown)

    def type_commands(self, block):
        for step in re.split(r"^\$ (?!echo \$\?)", block, flags=re.M)[1:]:
            command, _, rest = step.partition("\n")
            shown, _, status = rest.partition("$ echo $?\n")
            self.expect(["bash", "-c", command], shown, int(status or 0))

    def make_edit(self, block):
        header, *lines = block.splitlines()
        old, new = ("\n".join(line[1:] for line in lines if line[0] in kinds) for kinds in (" -", " +"))
        edit(self.folder / header.removeprefix("# "), old, new)


@pytest.mark.parametrize(
    "page",
    [pytest.param(page, id=page.stem, marks=MARKS.get(page.stem, [])) for page in GUIDE],
)
def test_the_example_prints_what_the_page_shows(toprope, page):
    reader = Reader(toprope)
    blocks = iter(code_blocks(page))
    for language, block in blocks:
        if language == "console":
            reader.type_commands(block)
        elif language == "diff":
            reader.make_edit(block)
        elif language == "python":
            reader.expect([sys.executable, "-c", block], next(blocks)[1])
        else:
            assert language == "sh"
    assert reader.outputs_checked


@pytest.mark.parametrize(
    ("shown", "same"),
    [
        ("a\nb 1\nc\n", True),
        ("...\nb ...\n...\n", True),
        ("a\nc\n", False),
        ("...\nb 2\n...\n", False),
        ("a...\nc\n", False),
        ("a\n", False),
    ],
)
def test_only_dots_stand_for_other_text(shown, same):
    assert matches(shown, "a\nb 1\nc\n") == same


@pytest.mark.parametrize("page", GUIDE, ids=name_of)
def test_the_chinese_page_has_the_same_code_and_links(page):
    chinese = page.parent / "zh-CN" / page.name
    assert code_blocks(chinese) == code_blocks(page)
    assert targets(chinese) == targets(page)


def test_the_chinese_readme_has_the_same_commands_and_links():
    def commands(page):
        return [re.sub(r" *#.*", "", block) for _, block in code_blocks(page)]

    english, chinese = ROOT / "README.md", ROOT / "README.zh-CN.md"
    assert commands(chinese) == commands(english)
    assert targets(chinese) == targets(english)


def targets(page):
    """Where a page's links lead, whichever the language."""
    return sorted((re.sub(r"[/.]zh-CN", "", str(file)), anchor) for file, anchor in links(page))
