import json
import subprocess
import sys
import unicodedata
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

import polyglot_id
from polyglot_id import Detector
from polyglot_id.datasets import Labelled
from polyglot_id.errors import ModelError
from polyglot_id.models.characters import saved
from polyglot_id.models.characters.alphabet import SPACE, UNKNOWN, Alphabet, Runs
from polyglot_id.models.characters.bilstm import FoldedLSTM
from polyglot_id.models.characters.charcnn import FoldedConvolutions
from polyglot_id.models.characters.naive_bayes import Scorer
from polyglot_id.models.characters.networks import build_network, pad
from polyglot_id.models.characters.neural import cut_windows
from polyglot_id.models.characters.saved import SavedModel
from polyglot_id.models.characters.settings import BiLSTMSettings, CharCNNSettings
from polyglot_id.testing import SAMPLES, BackendContract
from polyglot_id.training.split import Splitter

CPU = torch.device("cpu")
MODELS = ["charcnn", "bilstm", "naive-bayes"]
PAPER = "ar bg de el en es fr hi it ja ko nl pl pt ru sw th tr ur vi zh"
OTHERS = {
    "fi": "Lapset kävelivät vanhan kaupungin läpi ja ostivat tuoretta leipää äidilleen.",
    "hu": "A gyerekek átsétáltak az óvároson, és friss kenyeret vettek az édesanyjuknak.",
    "uk": "Учора ввечері діти пройшли через старе місто й купили свіжий хліб для своєї мами.",
    "fa": "بچه‌ها دیروز از شهر قدیمی گذشتند و برای مادرشان نان تازه خریدند.",
}


class TestCharCNN(BackendContract):
    backend = "charcnn"
    options = {"device": "cpu"}  # noqa: RUF012


class TestBiLSTM(TestCharCNN):
    backend = "bilstm"


class TestNaiveBayes(BackendContract):
    backend = "naive-bayes"


@pytest.fixture(scope="module", params=MODELS)
def shipped(request):
    return Detector(request.param)


def test_shipped_models_know_the_papers_languages(shipped):
    assert " ".join(shipped.languages) == PAPER


def test_shipped_weights_fit_in_12_mb():
    data = Path(polyglot_id.__file__).parent / "data"
    assert sum((data / f"{name}.safetensors").stat().st_size for name in MODELS) <= 12e6


def test_an_unseen_script_is_undetermined(shipped):
    texts = ["שלום, מה שלומך היום?", "გამარჯობა, როგორ ხარ?", "வணக்கம், நலமா?", "Բարեւ ձեզ OK"]
    assert shipped.detect_batch(texts).languages == ["und"] * len(texts)


def test_another_language_in_a_known_script_is_undetermined(shipped):
    found = shipped.detect(OTHERS["fi"])
    assert (found.language, found.script, found.confidence) == ("und", None, 0)
    assert shipped.rank(OTHERS["fi"]) == ["und"]


def test_und_is_no_candidate(shipped):
    assert "und" not in shipped.rank("taxi", k=50)


def test_no_other_language_is_sure_even_with_a_limit_or_a_prior(shipped):
    for options in {}, {"languages": ["de", "ru"]}, {"priors": {"de": 5, "ru": 5}}:
        detector = Detector(shipped.backend, **options)
        assert detector.detect_batch(OTHERS.values()).confidences.max() < 0.9
        assert detector.detect(SAMPLES["de"]).confidence > 0.9


def test_a_limit_makes_und_rarer_and_its_guesses_doubtful(shipped):
    texts = [text[:length] for text in OTHERS.values() for length in range(2, len(text), 2)]
    free, limited = shipped.detect_batch(texts), shipped.detect_batch(texts, shipped.languages)
    assert limited.languages.count("und") < free.languages.count("und")
    assert limited.confidences[free.confidences == 0].max() <= 0.01


def test_spans_leave_out_a_sentence_in_another_language(shipped):
    english = SAMPLES["en"]
    text = f"{english} {OTHERS['fi']} {english}\nhttps://example.org/a\n{english}"
    for detector in shipped, Detector(shipped.backend, min_confidence=0.5):
        spans = [
            (text[span.start : span.end], span.language) for span in detector.detect_spans(text)
        ]
        assert spans == [(english, "en"), (text.split(f"{OTHERS['fi']} ")[1], "en")]


def test_ensembles_take_another_language_from_a_member_that_knows_it(shipped):
    texts = [OTHERS["fi"], OTHERS["uk"], SAMPLES["de"]]
    found = Detector("cascade", backends=[shipped, "polyglot"]).detect_batch(texts)
    assert found.languages == ["fi", "uk", "de"]
    assert found.backends == ["polyglot", "polyglot", shipped.backend]
    assert Detector("vote", backends=[shipped, "polyglot"]).detect_batch(texts) == found
    assert Detector("vote", backends=[shipped, shipped]).detect_batch(texts) == ["und", "und", "de"]


def test_answers_name_their_script(shipped):
    texts = ["我们今天去学校学习汉语。", "我們今天去學校學習漢語。", SAMPLES["ja"], SAMPLES["ru"]]
    assert shipped.detect_batch(texts).scripts == ["Hans", "Hant", "Jpan", "Cyrl"]


def test_a_long_text_is_judged_by_all_of_it(shipped):
    assert shipped.detect(f"{SAMPLES['en']} " * 2 + f"{SAMPLES['de']} " * 5) == "de"


def test_spacing_case_and_accent_coding_change_nothing(shipped):
    text = "chúng tôi đi học"
    variants = [f"  {text.upper()}\n", text.replace(" ", " \t"), unicodedata.normalize("NFD", text)]
    assert [shipped.detect(variant) for variant in variants] == [shipped.detect(text)] * 3


def test_a_limit_that_rules_out_the_true_language_still_answers(shipped):
    limited = Detector(shipped.backend, languages=["es", "it"])
    assert limited.detect(f"{SAMPLES['en']} " * 150).language in ("es", "it")


def test_the_defaults_are_the_papers():
    cnn, lstm = CharCNNSettings(), BiLSTMSettings()
    assert (cnn.kernel_sizes, cnn.filters, cnn.dropout) == ((3, 4, 5), 128, 0.5)
    assert (lstm.layers, lstm.hidden_size, lstm.dropout) == (2, 256, 0.3)
    for each in cnn, lstm:
        assert (each.lowercase, each.window, each.min_character_count) == (True, 100, 5)
        assert (each.embedding_size, each.learning_rate) == (128, 0.001)
        assert (each.batch_size, each.patience, each.decay) == (64, 5, False)


def test_the_alphabet_keeps_characters_seen_often_enough():
    assert Alphabet.learn(["aAaＡa bbbb"], True, 5).characters == "a"
    assert Alphabet.learn(["aAaAa"], False, 2).characters == "Aa"


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.text("abAB?é\0\ud800\U0010ffff \n\t\u3000")))
def test_encoding_matches_plain_python(texts):
    runs = Alphabet("ab", lowercase=True).encode(texts)
    ids = {" ": SPACE, "a": SPACE + 1, "b": SPACE + 2}
    for text, start, length in zip(texts, runs.starts, runs.lengths, strict=True):
        plain = "".join(f" {word}" for word in text.lower().split()) + " "
        assert runs.ids[start : start + length].tolist() == [ids.get(c, UNKNOWN) for c in plain]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.integers(1, 3000), st.integers(1, 120), st.integers(2, 20))
def test_windows_cover_a_text_or_spread_over_it(length, window, most):
    runs = Runs(np.zeros(0, np.int32), np.array([7]), np.array([length]))
    (_, starts, lengths), (count,) = cut_windows(runs, window, most)
    assert len(starts) == count <= most and lengths.max() <= window
    assert (starts[0], starts[-1] + lengths[-1]) == (7, 7 + length)
    if length <= window * most:
        assert (starts[1:] <= starts[:-1] + lengths[:-1]).all()


@pytest.mark.parametrize(
    ("sizes", "fold"),
    [
        (CharCNNSettings(), lambda net: FoldedConvolutions(net, CPU, torch.float32)),
        (
            CharCNNSettings(kernel_sizes=(7, 1)),
            lambda net: FoldedConvolutions(net, CPU, torch.float32),
        ),
        (BiLSTMSettings(hidden_size=16), FoldedLSTM),
        (BiLSTMSettings(hidden_size=5, layers=3), FoldedLSTM),
    ],
)
@torch.no_grad()
def test_neither_padding_nor_folding_changes_a_networks_answer(sizes, fold):
    alphabet = Alphabet("abcdefgh", True)
    runs = alphabet.encode(["abc def gh" * 9, "hgf edc", "ab cd", "a", ""])
    torch.manual_seed(0)
    network = build_network(len(alphabet), 4, sizes).eval()
    alone = torch.cat([network(*pad(runs.take([row]), CPU)) for row in range(5)])
    for forward in network, fold(network):
        torch.testing.assert_close(forward(*pad(runs, CPU)), alone, atol=1e-5, rtol=0)


@pytest.mark.parametrize("longest", [1, 3])
def test_naive_bayes_is_scikit_learns(train_tiny, pairs, tmp_path, longest):
    train_tiny("naive-bayes", tmp_path, pairs[:-7], longest_ngram=longest, min_character_count=1)
    part = Splitter().split(Labelled.from_pairs(pairs[:-7])).train
    counter = CountVectorizer(analyzer="char", ngram_range=(1, longest))
    counts = counter.fit_transform([f" {text} " for text in part.texts])
    texts = ["the kinder", "дом house", "unheard of"]
    expected = MultinomialNB(alpha=0.1).fit(counts, part.labels)
    model = SavedModel.load(tmp_path / "model.safetensors", "naive-bayes")
    np.testing.assert_allclose(
        Scorer(model).log_likelihoods(model.alphabet.encode(texts)),
        expected.predict_joint_log_proba(counter.transform([f" {text} " for text in texts])),
        rtol=1e-3,
    )


@pytest.mark.parametrize("backend", MODELS)
def test_a_model_in_format_1_still_opens(backend):
    """These files and answers are from the first release. Never rebuild them."""
    folder = Path(__file__).parent / "format-1"
    expected = json.loads((folder / "answers.json").read_bytes())[backend]
    detector = Detector(backend, model=folder / f"{backend}.safetensors")
    for text, (language, script, confidence) in expected.items():
        found = detector.detect(text)
        assert (found.language, found.script) == (language, script)
        assert found.confidence == pytest.approx(confidence, abs=0.005)


@pytest.mark.parametrize("backend", MODELS)
def test_a_damaged_file_is_refused(trained, tmp_path, backend):
    source, path = trained(backend).model / "model.safetensors", tmp_path / "model.safetensors"
    data = source.read_bytes()
    for broken in b"", data[:-1], data[:-1] + bytes([data[-1] ^ 1]), data.replace(b"Cyrl", b"Grek"):
        path.write_bytes(broken)
        with pytest.raises(ModelError, match="damaged"):
            Detector(backend, model=path)
    model = SavedModel.load(source, backend)
    replace(model, classes=model.classes[:2]).save(path)
    with pytest.raises(ModelError, match="damaged"):
        Detector(backend, model=path)


def test_a_newer_file_or_another_backends_is_refused(trained, monkeypatch):
    folder = trained("charcnn").model
    with pytest.raises(ModelError, match="is a charcnn model"):
        Detector("bilstm", model=folder)
    monkeypatch.setattr(saved, "FORMAT", replace(saved.FORMAT, version=0))
    with pytest.raises(ModelError, match="Upgrade"):
        Detector("charcnn", model=folder)


def test_naive_bayes_and_the_training_package_load_no_extra():
    code = (
        "import json, sys, polyglot_id.training; from polyglot_id import Detector;"
        "Detector('naive-bayes').detect('Hallo Welt'); print(json.dumps(list(sys.modules)))"
    )
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", code]))
    assert not {"torch", "sklearn", "pyarrow", "matplotlib"} & set(loaded)
