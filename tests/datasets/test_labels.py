import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyglot_id.datasets import read_labelled
from polyglot_id.datasets.labels import names_one_language

CODES = st.lists(st.sampled_from(["eng", "fre", "ger", "spa", "chi"]), min_size=2, unique=True)


@pytest.mark.parametrize(
    "label",
    [
        *("und", "UND", "mul", "mis", "zxx_Latn", "Multiple languages", "|||", "-", "?", "N/A"),
        *("unknown", "en,fr", "English and French", "['en', 'nah']", "pt-BR/es"),
    ],
)
def test_no_language_or_several(label):
    with pytest.warns(UserWarning, match="Left out 1 texts whose label is not one language"):
        assert read_labelled([("a", label), ("b", "en")]).labels == ["en"]


@pytest.mark.parametrize(
    "label",
    ["nan", "NA", "sgn", "qaa", "7", "other", "formal", "new one", "hi-en", "Spanish; Castilian"],
)
def test_rare_languages_and_labels_of_ones_own_are_kept(label):
    assert read_labelled([("a", label)]).labels == [label]


@given(CODES, st.sampled_from(["", " ", ";", "; ", ",", " / ", "|", "+", " & ", " and "]))
def test_any_list_of_languages_is_not_one(codes, separator):
    assert not names_one_language(separator.join(codes))


@given(st.text(st.characters(), min_size=1))
def test_a_row_is_never_left_out_in_silence(label):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        data = read_labelled([("a", label), ("b", "en")])
    assert len(data) + len(caught) == 2
