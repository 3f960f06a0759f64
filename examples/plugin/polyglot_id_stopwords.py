"""A plugin backend that counts a few common words.

With polyglot-id installed, from the top of its checkout:

    pip install ./examples/plugin
    polyglot-id detect --backend stopwords "the cat and the dog"
    pytest examples/plugin
"""

import re

STOPWORDS = {
    "de": {"das", "der", "die", "für", "ist", "nicht", "und"},
    "en": {"and", "for", "is", "not", "of", "the", "to"},
    "fr": {"est", "et", "le", "les", "pas", "pour", "une"},
}


class Stopwords:
    languages = tuple(STOPWORDS)

    def rank(self, texts: list[str]) -> list[list[tuple[str, float]]]:
        return [self._shares(re.findall(r"\w+", text.lower())) for text in texts]

    def _shares(self, words: list[str]) -> list[tuple[str, float]]:
        counts = {code: sum(word in known for word in words) for code, known in STOPWORDS.items()}
        # One count more stands for "some other language", so a single word is never certain.
        total = sum(counts.values()) + 1
        return [(code, count / total) for code, count in counts.items()]
