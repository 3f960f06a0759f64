import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^(<!-- not run.*\n)?```python\n((?s:.*?))^```", re.M)


def program(page):
    return "\n".join(
        code for skipped, code in BLOCK.findall(page.read_text("utf-8")) if not skipped
    )


PAGES = [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if program(page)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_snippets_run(page, python, tmp_path):
    assert python(f"{program(page)}\nprint('done')", cwd=tmp_path).endswith("done")


def test_routing_example(python):
    lines = python((ROOT / "examples" / "route_messages.py").read_text("utf-8")).splitlines()
    desks = [line[24:].split()[0] for line in lines]
    assert desks[:4] + desks[-1:] == ["English", "Spanish", "Portuguese", "German", "triage"]


def test_choosing_example(python, tmp_path):
    example = ROOT / "examples" / "choose_a_detector.py"
    assert "polyglot" in python(example.read_text("utf-8"), cwd=tmp_path)
