import pickle

import pyarrow.parquet as pq
import pytest
from datatrove.data import Document
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.writers import ParquetWriter
from labelling_fixtures import SENTENCES

from polyglot_id import Detector, UnknownNameError, detect
from polyglot_id.integrations.datatrove import PolyglotFilter


def documents(*texts):
    return [Document(text, str(number)) for number, text in enumerate(texts)]


def test_a_dropped_document_has_its_best_guess(tmp_path):
    def written(name):
        (path,) = (tmp_path / name).iterdir()
        return pq.read_table(path)["metadata"].to_pylist()

    doubtful = detect("hand")
    dropped, kept = (ParquetWriter(str(tmp_path / name)) for name in "ab")
    step = PolyglotFilter(["fra_Latn", doubtful], 0.999, dropped, thresholds={"French": 0.5})
    pipeline = [documents(SENTENCES["fr"], SENTENCES["es"], "hand", "404"), step, kept]
    LocalPipelineExecutor(pipeline, logging_dir=str(tmp_path / "logs")).run()
    assert [(row["language"], row["language_script"]) for row in written("b")] == [("fr", "Latn")]
    assert [
        (row["filter_reason"], row["language"], row["language_score"]) for row in written("a")
    ] == [
        ("other_language", "es", pytest.approx(detect(SENTENCES["es"]).confidence)),
        ("low_score", doubtful, pytest.approx(doubtful.confidence)),
        ("no_language", "und", 0),
    ]


@pytest.mark.parametrize(
    "options", [{"languages": "Germn"}, {"languages": ["fra_Latm"]}, {"thresholds": {"Frnch": 0.5}}]
)
def test_a_mistyped_language_is_refused(options):
    with pytest.raises(UnknownNameError, match="Did you mean"):
        PolyglotFilter(**options)


def test_a_detector_that_would_hide_guesses_is_refused():
    with pytest.raises(ValueError, match="to the filter"):
        PolyglotFilter(detector=Detector(min_confidence=0.5))


def test_it_travels_without_its_model():
    step = PolyglotFilter("de", label_only=True)
    (document,) = documents(SENTENCES["fr"])
    assert step.filter(document)
    assert len(pickled := pickle.dumps(step)) < 10_000
    assert pickle.loads(pickled).filter(document)
    assert document.metadata["language"] == "fr"
