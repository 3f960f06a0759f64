from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from polyglot_id.datasets import Labelled
from polyglot_id.training.split import Splitter


def numbered(**counts):
    return [(f"{code} text {n}", code) for code, count in counts.items() for n in range(count)]


def split(pairs, **options):
    return Splitter(**options).split(Labelled.from_pairs(pairs))


def test_each_label_is_split_70_15_15():
    assert [Counter(part.labels) for part in split(numbered(en=200, de=20, fr=3, it=1))] == [
        {"en": 140, "de": 14, "fr": 1, "it": 1},
        {"en": 30, "de": 3, "fr": 1},
        {"en": 30, "de": 3, "fr": 1},
    ]


def test_the_seed_decides_and_the_order_of_rows_does_not():
    pairs = numbered(en=50, de=50)
    assert split(pairs) == split(pairs[::-1]) != split(pairs, seed=1)


def test_shares_and_a_limit_on_each_label():
    parts = split(numbered(en=500, de=100), shares=(0.8, 0.1, 0.1), max_per_label=100)
    assert [len(part) for part in parts] == [160, 20, 20]


def test_copies_count_once_with_their_commonest_label():
    pairs = [*numbered(en=9, de=9), ("Hand", "de"), (" HAND ", "deu"), ("hand", "en")]
    kept = [pair for part in split(pairs) for pair in zip(part.texts, part.labels, strict=True)]
    assert [pair for pair in kept if "text" not in pair[0]] == [("Hand", "de")]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.text("aAß \n\ud800", max_size=4), st.sampled_from(["en", "de", "it"])))
)
def test_no_text_is_in_two_parts_and_none_is_lost(pairs):
    def plain(texts):
        return [" ".join(text.casefold().split()) for text in texts]

    pairs = pairs + numbered(en=3, de=3)
    parts = split(pairs)
    kept = [text for part in parts for text in plain(part.texts)]
    assert sorted(kept) == sorted(set(plain(text for text, _ in pairs)) - {""})
    assert set(parts.validation.labels + parts.test.labels) <= set(parts.train.labels)
