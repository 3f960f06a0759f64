import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyglot_id.tables.header import find_header


def rows(text):
    return [line.split(",") for line in text.split("\n")]


@pytest.mark.parametrize(
    "table",
    [
        "How did you contact us?,Your feedback\nText,Merci\nEmail,Danke",
        "tweet\nHello how are you\nWie geht es dir\nmessage\nMerci beaucoup",
        "tweet\nmessage\nMerci beaucoup",
        "tweet\n\nmessage\n\nMerci beaucoup",
        "tweet,note\nHello,\nmessage,\nMerci,",
        "kind,note\nimage,a\n\ntext,b\nimage,c",
        "kind,note\n\ntext,Merci beaucoup pour votre aide\nimage,c",
        "id,,note\n1,text,Merci\n2,image,Danke",
        "kind,note\n1,text,Merci\n2,image,Danke",
    ],
)
def test_a_usual_name_among_the_data_is_data(table):
    assert find_header(rows(table), ()) == 0


@pytest.mark.parametrize(
    ("table", "wanted", "header"),
    [
        ("Customer reviews\n\ntext\nMerci", (), 2),
        ("sep=,\n# Exported on Monday\ntext\nMerci", (), 2),
        ("Report,2024\n\nid,text\n1,Merci", (), 2),
        ("Report\nBy Anna\ntext,note\nMerci,\nDanke,\nGrazie,", (), 2),
        ("Report\nid,text,2024\n1,Merci,7", (), 1),
        ("Customer reviews\ntext\nMerci", ("text",), 1),
        ("Survey, 2024\nHow did you contact us?,post\nEmail,Merci", ("post",), 1),
        ("Survey,2024\nid,How did you contact us?,post\n1,Email,Merci", ("post",), 1),
        ("From,Monday\nTo,Friday\n\nid,post\n1,Merci", ("post",), 3),
        ("tweet\nHello\nDanke\nmessage\nMerci", ("message",), 0),
        ("What it is called,Type\nLes oiseaux des zones humides,journal", ("title", "journal"), 0),
    ],
)
def test_titles(table, wanted, header):
    assert find_header(rows(table), wanted) == header


@given(st.integers(1, 4), st.data())
def test_a_full_table_keeps_its_first_row(width, data):
    def row(*cells):
        return st.lists(st.sampled_from(cells), min_size=width, max_size=width)

    header = data.draw(row("kind", "What did you think of it?", "2024"))
    body = data.draw(st.lists(row("Text", "message", "7", "Merci beaucoup pour votre aide")))
    assert find_header([header, *body], ()) == 0
