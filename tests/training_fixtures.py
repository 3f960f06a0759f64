"""Tiny data and models, for the tests of training and of the character models."""

import csv
import random

import pytest

from polyglot_id.training import train

WORDS = {
    "en": "the house with children which would through weather nothing bright they should",
    "de": "der straße und kinder nicht über schön zwischen auch mädchen gehen einem",
    "ru": "дом это дети погода через ничего хорошо вчера город когда было очень",
}
TINY = {
    "charcnn": {"embedding_size": 8, "filters": 8, "epochs": 6, "learning_rate": 0.02},
    "bilstm": {"embedding_size": 8, "hidden_size": 8, "epochs": 6, "learning_rate": 0.03},
    "naive-bayes": {},
    "polyglot": {},
}


@pytest.fixture(scope="session")
def pairs():
    """100 distinct texts in each of three languages, as (text, label)."""
    choices = random.Random(0).choices
    return [
        (" ".join(choices(words.split(), k=5 + number % 4)), code)
        for number in range(100)
        for code, words in WORDS.items()
    ]


@pytest.fixture(scope="session")
def table(pairs, tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "labelled.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "language"), *pairs])
    return path


@pytest.fixture(scope="session")
def train_tiny(pairs):
    def run(backend, output, data=pairs, **settings):
        # Only the CPU gives the same weights every time.
        options = {"device": "cpu", "progress": False} | TINY[backend] | settings
        return train(backend, data, output, **options)

    return run


@pytest.fixture(scope="session")
def trained(train_tiny, tmp_path_factory):
    """The run of a backend, trained once."""
    runs = {}

    def get(backend):
        if backend not in runs:
            runs[backend] = train_tiny(backend, tmp_path_factory.mktemp(backend))
        return runs[backend]

    return get


@pytest.fixture
def interrupt(monkeypatch):
    """Make the next run stop at a step, having saved a checkpoint at every step before it."""
    from polyglot_id.models.characters.train import network

    steps, step = [], network.NetworkTrainer._step

    def at(last):
        def counted(*arguments):
            steps.append(None)
            if len(steps) == last:
                raise KeyboardInterrupt
            step(*arguments)

        monkeypatch.setattr(network, "CHECKPOINT_SECONDS", 0)
        monkeypatch.setattr(network.NetworkTrainer, "_step", counted)
        return steps

    return at
