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
