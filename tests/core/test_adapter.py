import pytest

from polyglot_id import BackendError, Detector

pytest_plugins = ["backend_fixtures"]


@pytest.fixture
def make(register):
    """A detector over a backend that knows `codes` and has the given methods."""

    def make(codes, settings=None, **members):
        members = {name: staticmethod(m) if callable(m) else m for name, m in members.items()}
        register("custom", type("Custom", (), {"languages": codes, **members}), replace=True)
        return Detector("custom", **settings or {})

    return make


def always(answer):
    return lambda texts: [answer] * len(texts)


@pytest.mark.parametrize(
    ("given", "seen"),
    [
        ("WHERE IS IT", "where is it"),
        ("DIE GROßE STRAßE", "die große straße"),
        ("KIZ İYİ", "kız iyi"),
        ("ΟΔΟΣ", "οδος"),
        ("ᏣᎳᎩ ᎦᏬᏂᎯᏍᏗ", "ᏣᎳᎩ ᎦᏬᏂᎯᏍᏗ"),
        ("\u09b8\u09ae\u09df", "\u09b8\u09ae\u09df"),
        ("\u09b8\u09ae\u09af\u09bc", "\u09b8\u09ae\u09af\u09bc"),
        ("\u092c\u095c\u093e", "\u092c\u095c\u093e"),
        ("Die große NASA", "Die große NASA"),
    ],
)
def test_letters_are_kept_but_all_capitals_are_lowered(make, given, seen):
    texts = []
    detector = make(["en"], predict=lambda batch: texts.extend(batch) or [("en", 1)] * len(batch))
    detector.detect(given)
    detector.detect_batch([None, given, "123"])
    assert texts == [seen, seen]


@pytest.mark.parametrize(
    ("answer", "text", "script"),
    [
        ("sr", "Добар дан", "Cyrl"),
        ("sr", "Dobar dan", "Latn"),
        ("zh", "我们说汉语", "Hans"),
        ("zh", "我們說漢語", "Hant"),
        ("zh-Hant", "中文", "Hant"),
        ("ja", "東京に行く", "Jpan"),
    ],
)
def test_the_script_is_the_texts_unless_the_backend_names_one(make, answer, text, script):
    detector = make([answer], predict=always((answer, 1)))
    assert detector.detect(text).script == detector.detect_batch([text])[0].script == script


def test_spellings_and_aliases_become_our_codes(make):
    codes = ["deu_Latn", "iw", "first", "zxx_Zxxx"]
    detector = make(codes, aliases={"first": "French"}, predict=always(("first", 0.5)))
    assert detector.languages == ("de", "fr", "he")
    assert detector.detect("text").language == "fr"


def test_labels_of_one_language_add_up_in_detect_as_in_rank(make):
    ranking = [("fa", 0.4), ("arb_Arab", 0.35), ("arb_Latn", 0.25)]
    detector = make(dict(ranking), predict=always(ranking[0]), rank=always(ranking))
    assert detector.detect("نص") == detector.rank("نص")[0] == "ar"
    assert detector.detect("نص").confidence == pytest.approx(0.6)


def test_a_models_related_languages_stay_apart(make):
    ranking = [("apc_Arab", 0.4), ("arb_Arab", 0.3), ("acm_Arab", 0.2), ("prs_Arab", 0.1)]
    detector = make(dict(ranking), rank=always(ranking))
    assert [found.language for found in detector.rank("نص")] == ["apc", "ar", "acm", "prs"]
    for asked, allowed in ("ar", "ar"), ("acm", "acm"), ("aeb", "ar"), ("Persian", "prs"):
        limited = make(dict(ranking), {"languages": [asked]}, rank=always(ranking))
        assert limited.languages == (allowed,)


def test_no_language_can_win_a_ranking(make):
    ranking = [("zxx_Zxxx", 0.9), ("en", 0.1)]
    assert make(dict(ranking), rank=always(ranking)).rank("asdf") == ["und"]


def test_limits_and_priors_act_on_a_ranking(make):
    ranking = [("en", 0.7), ("de", 0.2), ("fr", 0.1)]
    for settings, code in ({"languages": ["de", "fr"]}, "de"), ({"priors": {"fr": 10}}, "fr"):
        assert make(dict(ranking), settings, rank=always(ranking)).detect("text") == code


def test_an_excluded_guess_with_no_runner_up_is_und(make):
    detector = make(["en", "de"], {"languages": ["de"]}, predict=always(("en", 0.9)))
    assert detector.detect("text") == "und"


def test_rank_among_is_told_the_limits_in_its_own_spelling(make):
    detector = make(
        ["eng", "deu", "fra"],
        {"languages": ["de"]},
        predict=always(("eng", 1)),
        rank_among=lambda texts, allowed: [[(code, 1) for code in allowed] for _ in texts],
    )
    assert detector.detect("text") == "de"


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ([], "0 answers for 1 texts"),
        ([("fr", 1)], "not among its `languages`"),
        ([None], "pairs"),
        ([("en", "sure")], "pairs"),
        ([("en", 97)], "outside 0 to 1"),
        ([("en", float("nan"))], "outside 0 to 1"),
    ],
)
def test_a_breach_of_contract_is_named(make, answers, message):
    detector = make(["en"], predict=lambda texts: answers)
    for call in detector.detect, detector.rank, lambda text: detector.detect_batch([text]):
        with pytest.raises(BackendError, match=message):
            call("text")
