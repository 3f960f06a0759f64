import pickle
import subprocess
import sys

import pytest

from polyglot_id import Detector, UnknownNameError
from polyglot_id.testing import BackendContract

pytest_plugins = ["backend_fixtures"]

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def member(register):
    """Register a backend that gives set rankings, and return the list of batches that it sees."""

    def add(name, codes, **rankings):
        asked = []

        class Scripted:
            languages = codes.split()

            def rank(self, texts):
                asked.append(texts)
                return [list(rankings.get(text, {}).items()) for text in texts]

        register(name, Scripted)
        return asked

    return add


def answers(detector, *texts):
    found = detector.detect_batch(texts)
    assert found == [detector.rank(text, k=3)[0] for text in texts]
    return [(one.language, one.backend) for one in found]


class TestCascade(BackendContract):
    backend = "cascade"
    options = {"backends": ["cld2", "polyglot"], "threshold": 0.99}  # noqa: RUF012

    @pytest.fixture(scope="class", autouse=True)
    @classmethod
    def library(cls):
        pytest.importorskip("pycld2")


class TestVote(TestCascade):
    backend = "vote"
    options = {"backends": ["cld2", "polyglot"], "weights": [1, 2]}  # noqa: RUF012


def test_a_cascade_passes_on_only_doubtful_texts_in_one_batch(member):
    member("a", "en de", sure={"en": 0.8}, unsure={"en": 0.4}, hard={"en": 0.3})
    second = member("b", "en de", unsure={"de": 0.9}, blank={"de": 0.95}, hard={"de": 0.2})
    third = member("c", "en de", hard={"en": 0.1})
    cascade = Detector("cascade", backends=["a", Detector("b"), "c"], threshold=0.8)
    found = cascade.detect_batch(["sure", "unsure", "", "blank", "hard"])
    assert found.languages == ["en", "de", "und", "de", "en"]
    assert found.backends == ["a", "b", None, "b", "c"]
    assert (second, third) == ([["unsure", "blank", "hard"]], [["hard"]])


def test_a_cascade_keeps_an_answer_that_the_next_member_has_none_for(member):
    member("a", "en de", text={"en": 0.4})
    member("b", "en de")
    assert answers(Detector("cascade", backends=["a", "b"]), "text") == [("en", "a")]


def test_a_cascade_ranks_by_the_member_that_answered(member):
    member("a", "en de fr", text={"en": 0.4, "fr": 0.3})
    member("b", "en de", text={"de": 0.7, "en": 0.3})
    assert Detector("cascade", backends=["a", "b"]).rank("text") == ["de", "en"]


def test_a_cascade_of_members_with_different_languages(member):
    member("a", "yo sw", likely={"yo": 0.7}, unlikely={"yo": 0.3}, french={"yo": 0.7})
    member("b", "sw fr", likely={"sw": 0.99}, unlikely={"sw": 0.99}, french={"fr": 0.99})
    cascade = Detector("cascade", backends=["a", "b"])
    assert cascade.languages == ("fr", "sw", "yo")
    found = answers(cascade, "likely", "unlikely", "french")
    assert found == [("yo", "a"), ("sw", "b"), ("fr", "b")]


def test_a_vote_is_a_weighted_mean_and_names_the_strongest_backer(member):
    member("a", "en de", text={"en": 0.9, "de": 0.1})
    member("b", "en de", text={"de": 0.7, "en": 0.3})
    assert answers(Detector("vote", backends=["a", "b"]), "text", "") == [
        ("en", "a"),
        ("und", None),
    ]
    ranked = Detector("vote", backends=["a", "b"], weights=[1, 3]).rank("text")
    assert [(found.language, found.backend) for found in ranked] == [("de", "b"), ("en", "a")]
    assert [found.confidence for found in ranked] == pytest.approx([0.55, 0.45])


def test_members_do_not_outvote_a_language_that_they_lack(member):
    member("a", "yo sw", yoruba={"yo": 0.99}, swahili={"yo": 0.6, "sw": 0.4})
    for name in "bc":
        member(name, "sw fr", yoruba={"sw": 0.9}, swahili={"sw": 0.9})
    vote = Detector("vote", backends=["a", "b", "c"])
    assert answers(vote, "yoruba", "swahili") == [("yo", "a"), ("sw", "b")]


@pytest.mark.parametrize("kind", ["cascade", "vote"])
class TestBoth:
    @pytest.fixture(autouse=True)
    def members(self, member):
        member("a", "en de fr", text={"en": 0.6, "de": 0.3, "fr": 0.1})
        member("b", "ru uk")

    def test_limits_and_priors_reach_the_members(self, kind):
        for settings in {"languages": ["fr"]}, {"priors": {"fr": 20}}:
            detector = Detector(kind, backends=["b", "a"], **settings)
            assert answers(detector, "text") == [("fr", "a")]

    def test_a_members_own_settings_hold(self, kind):
        limited = Detector("a", languages=["de", "fr"])
        assert Detector(kind, backends=[limited, "b"], priors={"ru": 2}).detect("text") == "de"
        cautious = Detector("a", min_confidence=0.99)
        assert Detector(kind, backends=[cautious], languages=["en", "de"]).detect("text") == "und"

    def test_ensembles_nest(self, kind):
        inner = Detector("vote", backends=["a", "b"])
        assert answers(Detector(kind, backends=[inner], languages=["de"]), "text") == [("de", "a")]

    def test_members_registered_at_run_time_reach_a_worker(self, kind):
        code = "import pickle, sys; print(pickle.load(sys.stdin.buffer).detect('text'))"
        pickled = pickle.dumps(Detector(kind, backends=["a", "b"]))
        assert subprocess.check_output([sys.executable, "-c", code], input=pickled).strip() == b"en"

    def test_bad_members_are_refused(self, kind):
        for options in {}, {"backends": "a"}, {"backends": []}:
            with pytest.raises(TypeError, match="backends= takes a list"):
                Detector(kind, **options)
        with pytest.raises(UnknownNameError, match="lingua"):
            Detector(kind, backends=["a", "lingau"])


@pytest.mark.parametrize("weights", [[1], [1, 0], [1, float("nan")], 3, "12", {"a": 1, "b": 2}])
def test_bad_weights_are_refused(member, weights):
    member("a", "en")
    with pytest.raises(ValueError, match="2 numbers above 0"):
        Detector("vote", backends=["a", "a"], weights=weights)


def test_a_bad_threshold_is_refused():
    with pytest.raises(ValueError, match="from 0 to 1"):
        Detector("cascade", backends=["polyglot"], threshold=90)
