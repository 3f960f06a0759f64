import json
import pickle

import pytest
from click.testing import CliRunner

from polyglot_id import Detection, Detector, UnknownNameError, register_backend
from polyglot_id._core.codes import CODES, code_in, native_name
from polyglot_id.cli import main
from polyglot_id.languages import find_tag, language_name
from polyglot_id.results import Label
from polyglot_id.testing import SAMPLES

FORMS = CODES[1:]
TEXTS = {
    SAMPLES["de"]: ("deu", "ger", "deu_Latn", "de"),
    SAMPLES["ja"]: ("jpn", "jpn", "jpn_Jpan", "ja"),
    "Jeg vet ikke hva hun mente, men vi snakker om noe annet nå.": ("nob", "nob", "nob_Latn", "no"),
    "孩子们走过老城区，为他们的妈妈买了新鲜的面包。": ("zho", "chi", "cmn_Hani", "zh-cn"),
    "孩子們走過老城區，為他們的媽媽買了新鮮的麵包。": ("zho", "chi", "cmn_Hani", "zh-tw"),
    "123": ("und",) * 4,
}


@register_backend("by-letters")
class ByLetters:
    languages = ("de", "ja", "nb", "zh")

    def predict(self, texts):
        marks = {"ß": "de", "の": "ja", "å": "nb", "": "zh"}
        return [(next(marks[x] for x in marks if x in text), 0.9) for text in texts]


def expected(codes):
    return [row[FORMS.index(codes)] for row in TEXTS.values()]


@pytest.mark.parametrize("codes", FORMS)
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"backend": "by-letters"},
        {"backend": "cascade", "backends": [Detector(codes="marc"), "by-letters"]},
    ],
    ids=["polyglot", "by-letters", "cascade"],
)
def test_every_call_answers_in_the_form(settings, codes):
    detector = pickle.loads(pickle.dumps(Detector(**settings, codes=codes)))
    for options in {}, {"hint": "fr"}, {"languages": ["de", "ja", "no", "zh"]}:
        singly = [detector.detect(text, **options) for text in TEXTS]
        batch = detector.detect_batch(list(TEXTS), **options)
        ranked = [detector.rank(text, **options)[0] for text in TEXTS]
        for answers in singly, pickle.loads(pickle.dumps(singly)), batch, ranked:
            assert list(map(str, answers)) == [x.language for x in answers] == expected(codes)
        spans = [span for text in TEXTS for span in detector.detect_spans(text, **options)]
        assert [span.language for span in spans] == expected(codes)[:-1]
        assert batch.languages == expected(codes)
    many = detector.detect_batch([*TEXTS] * 400, hint=["fr", None] * 1200)
    assert many.languages == expected(codes) * 400
    assert set(expected(codes)) - set(detector.languages) == {"und"}
    for answer in singly[0], spans[0]:
        assert (answer.name, answer.native_name) == ("German", "Deutsch")
    assert singly[0] == "de" and not singly[-1]


def test_a_program_written_for_langdetect():
    detect = Detector(codes="langdetect").detect
    queues = {"de": 0, "ja": 1, "no": 2, "zh-cn": 3, "zh-tw": 4}
    found = [detect(text) for text in TEXTS][:-1]
    assert [queues[code] for code in found] == [0, 1, 2, 3, 4]
    assert json.loads(json.dumps(found)) == list(queues)
    assert len(set(found)) == 5 and found[3] != found[4] and found[3] != "zh-tw"


@pytest.mark.parametrize("backend", ["polyglot", "by-letters"])
def test_a_region_settles_langdetects_chinese(backend):
    detector, text = Detector(backend, codes="langdetect"), "我的朋友在北京工作"
    assert detector.detect(text, hint="en-TW").language == "zh-tw"
    assert detector.detect_spans(text, hint="en-TW").shares == {"zh-tw": 1}
    assert detector.detect_batch([text] * 2, hint=["zh-HK", ""]).languages == ["zh-tw", "zh-cn"]


@pytest.mark.parametrize(
    ("language", "script", "written"),
    [
        ("sr", "Cyrl", "srp srp srp_Cyrl sr"),
        ("ar", "Arab", "ara ara arb_Arab ar"),
        ("arz", "Arab", "arz ara arz_Arab ar"),
        ("fa", "Arab", "fas per fas_Arab fa"),
        ("tl", "Latn", "tgl tgl fil_Latn tl"),
        ("nn", "Latn", "nno nno nno_Latn no"),
        ("yue", "Hant", "yue chi yue_Hani zh-tw"),
        ("nan", "Latn", "nan chi nan_Latn nan"),
        ("bar", "Latn", "bar mis bar_Latn bar"),
        ("shop", "Latn", "shop shop shop_Latn shop"),
    ],
)
def test_how_each_form_writes_a_language(language, script, written):
    label = Label(language, script)
    assert [code_in(codes, language, script) for codes in FORMS] == written.split()
    for codes, code in zip(FORMS, written.split(), strict=True):
        found = Detection(label.coded(codes), 1)
        assert found in {code} and found == language and found == Detection(label, 1)


def test_every_language_has_names_and_codes_that_can_be_given_back():
    plain = Detector()
    assert all(language_name(code) != code and native_name(code) for code in plain.languages)
    for codes in "iso639-3", "flores":
        written = plain.with_codes(codes).languages
        assert all(len(code.partition("_")[0]) == 3 and find_tag(code) for code in written)
        assert Detector(languages=written).languages == plain.languages


def test_with_codes_is_that_detector():
    settings = {"languages": ["de", "nl"], "priors": {"nl": 3}, "min_confidence": 0.2}
    plain, marc = Detector(**settings), Detector(**settings, codes="marc")
    assert marc.languages == ("dut", "ger")
    assert pickle.dumps(plain.with_codes("marc")) == pickle.dumps(marc) != pickle.dumps(plain)
    assert marc.with_codes("bcp47").recipe == plain.recipe
    assert marc.with_codes(None).detect("hand").to_dict() == plain.detect("hand").to_dict()
    with pytest.raises(UnknownNameError, match="'iso639-3'"):
        Detector(codes="iso639_3")


def test_dataframes_records_and_scores():
    pandas = pytest.importorskip("pandas")
    pytest.importorskip("pyarrow")
    from polyglot_id.evaluation import evaluate, score
    from polyglot_id.records import detect_records

    detector, plain = Detector(codes="marc"), Detector().detect_batch(list(TEXTS)).languages
    found = detector.detect_batch(list(TEXTS))
    assert found.to_pandas()["language"].tolist() == expected("marc")
    assert found.to_arrow()["language"].to_pylist() == expected("marc")

    records = [
        {"title": "Hotel", "abstract": SAMPLES["de"]},
        {"title": "A study of the old town", "abstract": SAMPLES["ru"]},
    ]
    usual = [code_in("marc", x.language, None) for x in detect_records(records)]
    for given in records, pandas.DataFrame(records):
        assert detect_records(given, detector).languages == usual

    texts, labels = list(TEXTS)[:-1], plain[:-1]
    assert score(texts, labels, found[:-1], detector.languages).accuracy == 1
    assert evaluate(list(zip(texts, labels, strict=True)), detector)["polyglot"].answers == labels


def test_the_command_line(tmp_path):
    def run(*arguments):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    for style in [], ["--top", "1"], ["--spans"]:
        assert "ger German" in run("detect", "--codes", "marc", *style, SAMPLES["de"])
    assert "srp_Cyrl\tSerbian\n" in run("languages", "--codes", "flores")

    pytest.importorskip("pyarrow")
    (source := tmp_path / "in.txt").write_text("\n".join(TEXTS), "utf-8")
    options = "--split", "--keep", "no,zh", "--output-format", "jsonl", "--cores", "1"
    assert "Chinese" in run(
        "label", source, "-o", tmp_path / "out", "--codes", "langdetect", *options
    )
    written = {x.parent.name: json.loads(x.read_bytes()) for x in tmp_path.glob("out/*/in.jsonl")}
    assert sorted(written) == ["no", "zh-cn", "zh-tw"]
    assert all(row["language"] == folder for folder, row in written.items())
