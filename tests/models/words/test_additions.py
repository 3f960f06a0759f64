import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import SENTENCES, cuts

from polyglot_id import Detector
from polyglot_id._core.policy import Policy
from polyglot_id._text.clean import clean_one
from polyglot_id.errors import ModelError
from polyglot_id.models.words.additions import Additions
from polyglot_id.models.words.backend import KernelSelector, bundled_model
from polyglot_id.models.words.bound_model import Binding
from polyglot_id.models.words.extending import extend
from polyglot_id.models.words.hash_tables import hash_table
from polyglot_id.models.words.layout import WORD_PAYLOAD_BITS
from polyglot_id.models.words.reference import Reference, look_up
from polyglot_id.models.words.taught_words import with_words
from polyglot_id.models.words.train.additions import learn

WORDS = {
    "backwards": SENTENCES["de"][::-1],
    "near-spanish": SENTENCES["es"].replace("o", "u").replace("v", "b"),
    "nl": "zorbalux quentrix vimbolo the year",
    "runes": "ᚠᚢᚦ ᚨᚱ ᚲᚷᚹ ᚺᚾᛁᛃ",
    "other runes": "ᛇᛈᛉ ᛊᛏ ᛒᛖᛗ ᛚᛜᛞᛟ",
}


def texts_of(label, seed=0):
    chance = random.Random(seed)
    return [" ".join(chance.choices(WORDS[label].split(), k=6)) for _ in range(30)]


def taught(*labels, earlier=None, seed=0):
    rows = [(text, label) for label in labels for text in texts_of(label, seed)]
    return learn(earlier or Additions(None), *zip(*rows, strict=True))


ADDITIONS = taught(*WORDS)
MODEL = extend(bundled_model(), ADDITIONS.lessons)
POLICIES = [Policy(), Policy(frozenset({"backwards", "en", "runes"})), Policy(None, {"runes": 9})]
PAIRS = [(Reference(MODEL, p), KernelSelector(Binding(MODEL, p, "", True))) for p in POLICIES]
own_words = st.sampled_from(list(WORDS.values())).map(str.split).map(st.sampled_from)
own_texts = own_words.flatmap(lambda words: st.lists(words, min_size=1, max_size=20)).map(" ".join)


@given(own_texts | cuts(), st.sampled_from(PAIRS))
def test_the_kernels_rank_as_the_reference_does(text, pair):
    (reference, kernels), text = pair, clean_one(text)[0]
    expected = reference.rank(text)
    ranked = {found.language: found.confidence for found in kernels.rank_one(text, 500)}
    assert bool(ranked) == bool(expected)
    for language, _, confidence in expected[:5]:
        assert ranked[language] == pytest.approx(confidence, rel=1e-3)


def test_the_gate_opens_for_a_language_that_looks_like_a_common_one():
    words = [*SENTENCES["es"].split(), "nuestrus", "abuelus", "pueblu", "vamus", "visitá"]
    texts = [" ".join(random.Random(n).sample(words, 7)) for n in range(200)]
    (lesson,) = learn(Additions(None), texts[:100], ["dialect"] * 100).lessons

    def found(lesson):
        kernels = KernelSelector(Binding(extend(bundled_model(), [lesson]), Policy(), ""))
        return list(map(kernels.select_one, texts[100:])).count("dialect")

    assert lesson.crowding["es"] > 0 and "en" not in lesson.crowding
    assert found(lesson) > found(lesson._replace(crowding={})) + 10


def test_stray_english_rows_do_not_open_the_gate_for_english():
    texts = [*texts_of("backwards"), *[SENTENCES["en"]] * 5]
    (lesson,) = learn(Additions(None), texts, ["backwards"] * 35).lessons
    assert "en" not in lesson.crowding


def test_teaching_a_label_twice_is_like_teaching_it_all_at_once():
    (twice,) = taught("backwards", earlier=taught("backwards"), seed=1).lessons
    texts = texts_of("backwards") + texts_of("backwards", 1)
    (once,) = learn(Additions(None), texts, ["backwards"] * 60).lessons
    assert twice.label[2:] == pytest.approx(once.label[2:], rel=0.05)
    assert np.abs(twice.grams - once.grams.astype(int)).max() <= 1
    weights = [dict(zip(x.keys.tolist(), x.weights.tolist(), strict=True)) for x in (twice, once)]
    assert weights[0] == pytest.approx(weights[1], abs=1)


def test_many_words_leave_a_small_full_table_its_own():
    old, new = np.random.default_rng(0).integers(-(2**63), 2**63, (2, 2000))
    script, lesson = bundled_model().scripts[0], ADDITIONS.lessons[0]
    buckets = hash_table(old, np.ones(2000, np.int64), WORD_PAYLOAD_BITS, 100)
    table = script.tables[0]._replace(buckets=buckets, rows=script.tables[0].rows[:2])
    label = lesson.label._replace(language="en")
    lesson = lesson._replace(label=label, keys=new, counts=np.ones(2000, np.float32))
    after = with_words(table, script.labels, [lesson]).buckets

    def found(buckets, keys):
        return [look_up(buckets, key, WORD_PAYLOAD_BITS) for key in keys.tolist()]

    assert sorted(found(after, new)) == list(range(2, 2002))
    assert found(after, old).count(1) > 0.95 * found(buckets, old).count(1)


FIRST = ADDITIONS.lessons[0]
FAULTS = {
    "grams": FIRST._replace(grams=FIRST.grams[1:]),
    "weights": FIRST._replace(weights=FIRST.weights + 16),
    "counts": FIRST._replace(counts=FIRST.counts * np.nan),
    "keys": FIRST._replace(keys=FIRST.keys.astype(np.int32)),
    "crowding": FIRST._replace(crowding={"es": "much"}),
    "script": FIRST._replace(label=FIRST.label._replace(script="Nope")),
    "no script": FIRST._replace(label=FIRST.label._replace(script="")),
    "language": FIRST._replace(label=FIRST.label._replace(language=7)),
    "prior": FIRST._replace(label=FIRST.label._replace(prior=np.inf)),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_lesson_with_a_right_checksum_is_refused(fault, tmp_path):
    replace(ADDITIONS, lessons=(FAULTS[fault],)).save(tmp_path / "model")
    with pytest.raises(ModelError, match="damaged"):
        Detector(model=tmp_path / "model")


@given(st.data())
def test_a_changed_or_cut_file_is_refused(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "additions"
    ADDITIONS.save(path)
    content = bytearray(path.read_bytes())
    place = data.draw(st.integers(0, len(content) - 1))
    content[place] ^= 0x80
    path.write_bytes(content[: data.draw(st.sampled_from([place, None]))])
    with pytest.raises(ModelError):
        Detector(model=path)
