"""A language filter for datatrove pipelines. Needs `pip install datatrove regex`.

Run it to filter a few sample documents. In a real pipeline, put `PolyglotFilter` between a
reader and a writer; it reaches each of the executor's workers as a few kilobytes.
"""

import tempfile

from datatrove.data import Document
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.filters.base_filter import BaseFilter

from polyglot_id import Detector


class PolyglotFilter(BaseFilter):
    """Keeps the documents in `languages`, and records each document's language."""

    name = "Polyglot language filter"

    def __init__(self, languages, min_confidence=0.65, exclusion_writer=None):
        super().__init__(exclusion_writer, batch_size=512)
        self.languages = list(languages)
        # Not Detector(languages=...), which would name the nearest of them for any text.
        self.detector = Detector(min_confidence=min_confidence)

    def filter_batch(self, batch):
        verdicts = []
        found = self.detector.detect_batch(document.text for document in batch)
        for document, detection in zip(batch, found, strict=True):
            document.metadata["language"] = detection.language
            document.metadata["language_score"] = detection.confidence
            verdicts.append(detection in self.languages or (False, detection.language))
        return verdicts

    def filter(self, doc):
        return self.filter_batch([doc])[0]


def show(documents, rank=0, world_size=1):
    for document in documents:
        print(document.id, document.metadata["language"], document.text)
        yield document


if __name__ == "__main__":
    texts = [
        "Le chat dort sur le canapé depuis ce matin.",
        "The committee will meet again on Thursday afternoon.",
        "Der Zug nach Hamburg fährt heute eine Stunde später.",
        "404 404 404",
    ]
    documents = [Document(text, id=str(number)) for number, text in enumerate(texts)]
    with tempfile.TemporaryDirectory() as logs:
        pipeline = [documents, PolyglotFilter(["fr", "de"]), show]
        LocalPipelineExecutor(pipeline, logging_dir=logs).run()
