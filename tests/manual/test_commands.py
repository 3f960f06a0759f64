"""The manual's shell commands, and what it says of extras and examples."""

import doctest
import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib import import_module
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^(<!-- not run.*\n)?```sh\n((?s:.*?))^```", re.M)
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
EXTRAS = set(PROJECT["optional-dependencies"])


def commands(page):
    blocks = BLOCK.findall(page.read_text("utf-8"))
    return "".join(code for skipped, code in blocks if not skipped)


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.name)
def test_a_pages_commands_run_in_order(page, users_files):
    script = (HERE / "stand_ins.sh").read_text("utf-8") + commands(page)
    done = subprocess.run(
        # `set -e` would let a failure before `&&` pass.
        ["bash", "-euxo", "pipefail", "-c", script.replace(" && ", "; ")],
        cwd=users_files,
        env=os.environ | {"PYTHON": sys.executable, "ROOT": str(ROOT), "HF_HUB_OFFLINE": "1"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-3000:]


def test_every_extra_that_is_named_exists():
    named = re.compile(
        r'pip install "[\w.-]+\[([\w,]+)\]"|(?:needs_extra|install_command)\("([\w,]+)"'
    )
    files = [*PAGES, *ROOT.glob("src/**/*.py"), *ROOT.glob("examples/**/*.py")]
    lists = [
        either or other
        for file in files
        for either, other in named.findall(file.read_text("utf-8"))
    ]
    assert {"files", "neural"} <= set(",".join(lists).split(",")) <= EXTRAS


def test_the_index_lists_every_extra():
    assert set(re.findall(r"`(\w+)`", (ROOT / "docs/index.md").read_text("utf-8"))) >= EXTRAS


@pytest.mark.parametrize(
    "example", sorted(ROOT.glob("examples/**/*.py")), ids=lambda example: example.name
)
def test_every_example_has_a_test(example):
    name = "plugin/tests" if "plugin" in example.relative_to(ROOT).parts else example.name
    assert any(
        name in test.read_text("utf-8")
        for test in ROOT.glob("tests/**/test_*.py")
        if test.parent != HERE
    )


def test_docstring_examples():
    source = ROOT / "src"
    files = [file for file in source.rglob("*.py") if ">>> " in file.read_text("utf-8")]
    assert files
    for file in files:
        name = ".".join(file.relative_to(source).with_suffix("").parts)
        assert not doctest.testmod(import_module(name)).failed, name
