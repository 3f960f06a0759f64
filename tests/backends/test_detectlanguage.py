"""The web API's client, against a loopback stand-in."""

import json
import pickle
import time
import traceback

import pytest

from polyglot_id import BackendError, Detector
from polyglot_id.testing import SAMPLES, BackendContract

pytest_plugins = ["backend_fixtures"]

pytest.importorskip("requests")

KEY = "made-up-key-123"
VARIABLE = "DETECTLANGUAGE_API_KEY"


class Service:
    def __init__(self):
        self.batches = []
        self.mishaps = []

    def __call__(self, request):
        if (authorization := request.headers["Authorization"]) != f"Bearer {KEY}":
            return request.reply({"error": {"message": f"Invalid key: {authorization}"}}, 401)
        if request.path == "/v3/languages":
            codes = [*SAMPLES, "iw", "no", "zh-Hant", "zzp"]
            return request.reply([{"code": code, "name": code} for code in codes])
        assert request.path == "/v3/detect-batch"
        self.batches.append(json.loads(request.body)["q"])
        if self.mishaps:
            return self.mishaps.pop(0)(request)
        return request.reply([self.candidates(text) for text in self.batches[-1]])

    def candidates(self, text):
        words = text.lower().replace("<", " ").split()
        counts = {c: sum(map(s.lower().split().count, words)) for c, s in SAMPLES.items()}
        total = sum(counts.values())
        return [{"language": code, "score": n / total} for code, n in counts.items() if n]


@pytest.fixture(scope="module", autouse=True)
def environment():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(VARIABLE, KEY)
        patch.setenv("no_proxy", "127.0.0.1")
        patch.setattr("polyglot_id.backends.detectlanguage._BACKOFF_SECONDS", 0)
        yield


@pytest.fixture
def service(serve):
    service = Service()
    service.url = f"{serve(service)}/v3/"
    service.detector = lambda **options: Detector("detectlanguage", url=service.url, **options)
    return service


class TestDetectLanguage(BackendContract):
    backend = "detectlanguage"

    @pytest.fixture(scope="class", autouse=True)
    @classmethod
    def address(cls, serve, environment):
        cls.options = {"url": f"{serve(Service())}/v3/"}


def test_texts_go_in_batches_and_letterless_ones_stay_here(service):
    found = service.detector(batch_size=2).detect_batch([SAMPLES["de"], "123", None] * 5)
    assert found.languages == ["de", "und", "und"] * 5
    assert [len(batch) for batch in service.batches] == [2, 2, 1]


def test_its_codes_become_ours(service):
    replies = [[{"language": code, "score": 1}] for code in ("iw", "no", "zh-Hant", "zzp", "xx")]
    service.mishaps = [lambda request: request.reply([*replies, []])]
    found = service.detector().detect_batch(["text"] * 6)
    assert found.languages == ["he", "nb", "zh", "und", "und", "und"]


def test_passing_failures_are_retried(service):
    service.mishaps = [
        lambda request: request.reply({}, 503),
        lambda request: request.reply({}, 429, {"Retry-After": 86400}),
        lambda request: None,
    ]
    assert service.detector().detect(SAMPLES["fr"]) == "fr"


@pytest.mark.parametrize(
    ("mishap", "message", "tries"),
    [
        (lambda request: request.reply(b"", 503), "503 Service Unavailable", 3),
        (lambda request: time.sleep(2), "timed out", 3),
        (lambda request: request.reply({"error": {"message": "Quota"}}, 402), "402 Quota", 1),
        (lambda request: request.reply(b"", 307, {"Location": "/elsewhere"}), "307", 1),
        (lambda request: request.reply(b"<html>"), "not in the API's format", 1),
        (lambda request: request.reply([]), "not in the API's format", 1),
        (lambda request: request.reply([[{"language": "en"}]]), "not in the API's format", 1),
    ],
)
def test_lasting_failures_end_in_a_clear_error(service, mishap, message, tries):
    service.mishaps = [mishap] * 9
    with pytest.raises(BackendError, match=message):
        service.detector(retries=2, timeout=0.5).detect("text")
    assert len(service.batches) == tries


@pytest.mark.parametrize("key", ["", "wrong-secret", "wrong-secret\nline", "wrong-secret-ключ"])
def test_a_bad_key_is_named_but_never_shown(service, monkeypatch, key):
    monkeypatch.setenv(VARIABLE, key)
    with pytest.raises(BackendError, match=VARIABLE) as caught:
        service.detector()
    assert "wrong-secret" not in "".join(traceback.format_exception(caught.value))


def test_the_key_is_in_no_repr_or_pickle(service):
    from polyglot_id.backends.detectlanguage import DetectLanguage

    detector, backend = service.detector(), DetectLanguage(url=service.url)
    detector.detect("the children")
    assert KEY not in repr(detector) + repr(vars(backend))
    assert KEY.encode() not in pickle.dumps(detector) + pickle.dumps(backend)


def test_bad_options_are_refused(service):
    for options in {"batch_size": 0}, {"retries": -1}, {"timeout": None}:
        with pytest.raises(ValueError, match="must be"):
            service.detector(**options)
    with pytest.raises(ValueError, match="https"):
        Detector("detectlanguage", url=service.url.replace("http:", "ftp:"))
