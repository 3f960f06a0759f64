import pytest
from click.testing import CliRunner

from polyglot_id.cli import main
from polyglot_id.cli.options import key_values


@pytest.mark.parametrize(
    ("pair", "value"),
    [
        ("parallel=False", False),
        ("parallel=TRUE", True),
        ("timeout=1.5", 1.5),
        ('backends=["a"]', ["a"]),
        ("mode=cons", "cons"),
        ("revision=1.10", "1.10"),
        ("revision=12e3456", "12e3456"),
        ('revision="7"', "7"),
        ("fasttext.model=2024", "2024"),
    ],
)
def test_values_are_read_as_people_mean_them(pair, value):
    assert list(key_values([pair]).values()) == [value]


def test_an_option_that_has_a_flag_of_its_own():
    result = CliRunner().invoke(main, ["languages", "--option", "languages=de"])
    assert "languages is no option of a backend" in result.stderr
