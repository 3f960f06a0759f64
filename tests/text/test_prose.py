"""What votes and what does not, on the cases of `data/prose.txt`."""

import re
from pathlib import Path

import pytest
from text_fixtures import voting_words, words_of


def read_cases():
    content = (Path(__file__).parents[1] / "data" / "prose.txt").read_text(encoding="utf-8")
    for section in re.split(r"^=== ", content, flags=re.MULTILINE)[1:]:
        kind, cases = section.rstrip("\n").split("\n", 1)
        for number, case in enumerate(cases.split("\n---\n"), 1):
            yield pytest.param(case, id=f"{kind} {number}")


@pytest.mark.parametrize("case", list(read_cases()))
@pytest.mark.parametrize("line_break", ["\n", "\r\n"], ids=["LF", "CRLF"])
def test_all_of_the_prose_votes_and_nothing_else(case, line_break):
    text = re.sub("[⟦⟧]", "", case).replace("\n", line_break)
    assert voting_words(text) == words_of(re.sub("⟦.*?⟧", " ", case, flags=re.DOTALL))
