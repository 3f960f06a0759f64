"""The networks that are fitted. Each gradient is checked against its loss, written plainly."""

import numpy as np
import pytest
from samples import SENTENCES

from polyglot_id._text.plain import split
from polyglot_id.models.words.backend import BUNDLED
from polyglot_id.models.words.format import Model
from polyglot_id.models.words.judge import FIT_INPUTS, JUDGE_UNITS, TEXT_INPUTS
from polyglot_id.models.words.train import judge_network, script_network, train_on_texts, weigher
from polyglot_id.models.words.train.evidence import FEATURES
from polyglot_id.models.words.train.examples import Examples
from polyglot_id.models.words.train.mixtures import Mixer, Sentences
from polyglot_id.models.words.train.tokens import offsets_of
from polyglot_id.models.words.train.weigher import Weigher


def assert_gradients(parameters, gradients, loss):
    chance = np.random.default_rng(0)
    for parameter, gradient in zip(parameters, gradients, strict=True):
        direction, start = chance.normal(size=parameter.shape), parameter.copy()
        losses = []
        for step in (1e-6, -1e-6):
            parameter[...] = start + step * direction
            losses.append(loss())
        parameter[...] = start
        slope = (losses[0] - losses[1]) / 2e-6
        assert abs(slope) > 1e-5
        assert (gradient * direction).sum() == pytest.approx(slope, rel=1e-3)


def examples_where_one_feature_tells(texts, candidates=4):
    chance = np.random.default_rng(1)
    known = chance.integers(0, 4, texts)
    right = np.eye(candidates, dtype=bool)[chance.integers(candidates, size=texts)]
    features = chance.normal(size=(known.sum(), candidates, FEATURES))
    features[..., 0] += 2 * right.repeat(known, axis=0)
    return Examples(
        known,
        features.astype(np.float16),
        chance.normal(size=(texts, candidates)),
        chance.uniform(0, 3, (texts, candidates, 3)),
        known + 1.0,
        chance.normal(size=(texts, candidates)),
        right,
    )


def weigher_loss(parameters, examples):
    w1, b1, w2, b2, w3, log_slopes, damping = parameters
    corrections = np.maximum(np.maximum(examples.features @ w1 + b1, 0) @ w2 + b2, 0) @ w3
    sums = [part.sum(axis=0) for part in np.split(corrections, examples.known_counts.cumsum()[:-1])]
    evidence = examples.base + sums - examples.spelling @ np.exp(log_slopes)
    odds = np.exp(evidence * examples.word_counts[:, None] ** -damping + examples.log_priors)
    return -np.log(odds[examples.right] / odds.sum(axis=1) + weigher.LABEL_NOISE).mean()


def test_the_weighers_gradient():
    model, examples, chance = (
        Weigher(),
        examples_where_one_feature_tells(60),
        np.random.default_rng(2),
    )
    model.parameters = [p + chance.normal(0, 0.05, p.shape) for p in model.parameters]
    gradients = model.gradients(examples, offsets_of(examples.known_counts), np.arange(60))
    assert_gradients(model.parameters, gradients, lambda: weigher_loss(model.parameters, examples))


def test_fitting_the_weigher_lowers_its_loss():
    model, examples = Weigher(), examples_where_one_feature_tells(4000)
    before = weigher_loss(model.parameters, examples)
    list(model.fit(examples, epochs=8))
    assert weigher_loss(model.parameters, examples) < 0.6 * before


def test_training_on_close_languages_fits_the_weigher():
    chance = np.random.default_rng(0)
    words = ["".join(chance.choice([*"aeioukmnrst"], 6)) for _ in range(900)]
    texts = [" ".join(chance.choice(words[at : at + 800], 5)) for at in [0, 100] * 1500]
    model = train_on_texts(texts, ["qaa", "qab"] * 1500, progress=False)
    assert model.settings.damping != pytest.approx(Weigher().damping)


@pytest.fixture(scope="module")
def choices():
    texts = {
        code: [text, f"{text} Berlin Max Planck Institut."] for code, text in SENTENCES.items()
    }
    labels = [Sentences(split(own[0])[0].script, code == "en", own) for code, own in texts.items()]
    return script_network.measure(Model.load(BUNDLED, shared=True), Mixer(labels).mixtures(400))


def network_loss(parameters, choices):
    (own, rest, out, clarity), losses = parameters, []
    for inputs, clarities, is_prose in zip(*choices, strict=True):
        parts = inputs[inputs.any(axis=1)]
        scores = [np.maximum(x @ own + (parts.sum(axis=0) - x) @ rest, 0) @ out for x in parts]
        odds = np.exp(scores + clarity * clarities[: len(parts)])
        losses.append(-np.log(odds[is_prose.argmax()] / odds.sum()))
    return np.mean(losses)


def test_the_script_networks_gradient(choices):
    parameters = [each.astype(float) for each in script_network.fit_network(choices, 1).values()]
    gradients = script_network.gradients(parameters, choices)
    assert_gradients(parameters, gradients, lambda: network_loss(parameters, choices))


def test_fitting_the_script_network_lowers_its_loss(choices):
    losses = [
        network_loss(script_network.fit_network(choices, n).values(), choices) for n in (1, 400)
    ]
    assert losses[1] < 0.4 * losses[0]


def hearings_where_one_input_tells(texts):
    """A quarter of the texts are in none of their three candidates."""
    chance = np.random.default_rng(2)
    is_right = np.eye(4, 3, dtype=bool)[chance.integers(4, size=texts)]
    fits = chance.normal(size=(texts, 3, FIT_INPUTS))
    fits[..., 0] += 6 * is_right - 3
    text = chance.normal(size=(texts, TEXT_INPUTS))
    return judge_network.Hearings(text, fits, np.ones_like(is_right), is_right)


def judge_loss(parameters, hearings):
    text, fit, out, direct = parameters
    hidden = np.maximum((hearings.text_inputs @ text)[:, None] + hearings.fit_inputs @ fit, 0)
    odds = np.exp(hidden @ out + hearings.fit_inputs @ direct)
    right = np.where(hearings.is_right.any(axis=1), (odds * hearings.is_right).sum(axis=1), 1)
    return -np.log(right / (1 + odds.sum(axis=1))).mean()


JUDGE_SHAPES = (TEXT_INPUTS, JUDGE_UNITS), (FIT_INPUTS, JUDGE_UNITS), JUDGE_UNITS, FIT_INPUTS


def test_the_judges_gradient():
    chance, hearings = np.random.default_rng(0), hearings_where_one_input_tells(40)
    parameters = [chance.normal(0, 0.2, shape) for shape in JUDGE_SHAPES]
    gradients = judge_network.gradients(parameters, hearings)
    assert_gradients(parameters, gradients, lambda: judge_loss(parameters, hearings))


def test_the_judge_learns():
    hearings = hearings_where_one_input_tells(2000)
    fitted = judge_network.fit_network(hearings, np.ones(2000), steps=300).values()
    parameters = list(map(np.reshape, fitted, JUDGE_SHAPES))
    assert judge_loss(parameters, hearings) < 0.1
