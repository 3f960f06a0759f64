import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import RARE, SENTENCES, TEXTS, cuts, read_rows, word_salad

from polyglot_id import Detector, detect
from polyglot_id._core.policy import Policy
from polyglot_id._text.batch import StringBatch
from polyglot_id._text.clean import clean_one
from polyglot_id._text.plain import split
from polyglot_id.models.words.backend import BUNDLED, KernelSelector
from polyglot_id.models.words.bound_model import Binding
from polyglot_id.models.words.format import Model
from polyglot_id.models.words.reference import stands_alone
from polyglot_id.models.words.reference_spans import SpanReference

MODEL = Model.load(BUNDLED, shared=True)
POLICIES = [
    Policy(),
    Policy(frozenset({"en", "de", "uk", "ja"})),
    Policy(None, {"nl": 30, "ru": 0.1}),
    Policy(frozenset({"hil", "bi", "en"}), {"bi": 4}),
    Policy(frozenset({"hil"})),
]
PAIRS = [(SpanReference(MODEL, p), KernelSelector(Binding(MODEL, p, "", True))) for p in POLICIES]
STORED = read_rows("answers.jsonl")
texts = cuts() | word_salad | st.sampled_from(TEXTS) | st.builds(str.__mul__, cuts(), st.just(3))


def cleaned(text):
    """The reference starts where cleaning ends."""
    text = text.replace("İ", "I")[:2000]
    while (once_more := clean_one(text)[0]) != text:
        text = once_more
    return text


@given(texts, st.sampled_from(PAIRS))
def test_the_kernels_rank_as_the_reference_does(text, pair):
    (reference, kernels), text = pair, cleaned(text)
    expected = reference.rank(text)
    ranked = {found.language: found for found in kernels.rank_one(text, 500)}
    assert bool(ranked) == bool(expected)
    if expected:
        assert kernels.select_one(text).confidence == pytest.approx(expected[0][2], rel=1e-4)
    for language, _, confidence in expected[:5]:
        assert ranked[language].confidence == pytest.approx(confidence, rel=1e-4)
    assert [ranked[language].script for language, *_ in expected[:1]] == [
        g[1] for g in expected[:1]
    ]


@given(texts, st.sampled_from(PAIRS[:1]))
def test_the_kernels_find_the_spans_of_the_reference(text, pair):
    (reference, kernels), text = pair, cleaned(text)
    words = split(text)
    if not all(stands_alone(words, number) for number in range(len(words))):
        expected, found = reference.spans(text), kernels.spans(text)
        assert len(found) == len(expected)
        for span, plain in zip(found, expected, strict=True):  # the kernels add punctuation
            assert span.start <= plain.start < plain.end <= span.end
            assert not split(text[span.start : plain.start] + " " + text[plain.end : span.end])
            assert span.confidence == pytest.approx(plain.confidence, rel=1e-4)


@pytest.mark.parametrize("pair", PAIRS)
@pytest.mark.parametrize("text", [*RARE.values(), " ".join(RARE.values()) * 2])
def test_the_second_stage_agrees_with_the_reference(text, pair):
    expected, found = pair[0].rank(text)[:3], pair[1].rank_one(text, 3)
    assert [(x.language, x.script) for x in found] == [guess[:2] for guess in expected]
    assert [x.confidence for x in found] == pytest.approx([g[2] for g in expected], rel=1e-4)


def test_the_fast_mode_stays_near_the_reference():
    chance, sentences = random.Random(0), [*SENTENCES.values(), *(t for t in TEXTS if len(t) > 40)]
    texts = [s[chance.randrange(20) :][: chance.randrange(8, 200)] for s in sentences * 40]
    texts += [" ".join(chance.choices(sentences, k=chance.randrange(2, 5))) for _ in range(300)]
    fast, exact = Detector().detect_batch(texts), PAIRS[0][1].select(StringBatch(texts), 1)
    differs = np.not_equal(fast.languages, exact.languages)
    gaps = abs(fast.confidences - exact.confidences)
    assert differs.mean() < 0.02
    assert (differs & (fast.confidences > 0.9) & (exact.confidences > 0.9)).mean() < 0.005
    assert gaps.mean() < 0.02
    assert np.quantile(gaps, 0.99) < 0.4


@pytest.mark.parametrize("row", STORED, ids=lambda row: row["text"][:20])
def test_stored_answers(row):
    found = detect(row["text"])
    assert (found.language, found.script) == (row["language"], row["script"])
    assert found.confidence == pytest.approx(row["confidence"], abs=1e-4)


def without_postings(script):
    if not script.tables:
        return script
    words, grams = script.tables
    postings = np.tile(np.array([0, 1], np.uint8), (len(grams.postings) + 32, 1))[:-32]
    return replace(script, tables=(words, grams._replace(postings=postings)))


@pytest.mark.parametrize(
    "lesser",
    [
        replace(MODEL, scripts=list(map(without_postings, MODEL.scripts))),
        replace(MODEL, settings=replace(MODEL.settings, familiarity=[40.0] + [0.0] * 14)),
        replace(MODEL, settings=replace(MODEL.settings, least_gate=1e3)),
    ],
    ids=["postings", "doubt", "judge"],
)
def test_the_stored_answers_depend_on(lesser):
    kernels = KernelSelector(Binding(lesser, Policy(), ""))
    gaps = [abs(kernels.select_one(row["text"]).confidence - row["confidence"]) for row in STORED]
    assert sum(gap > 0.001 for gap in gaps) >= 5
