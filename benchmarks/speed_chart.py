"""The chart of speed against accuracy, for speed.py."""

import random
from statistics import mean

import eldc
from matplotlib import rc_context
from matplotlib.figure import Figure
from speed_timing import Timing, race

from polyglot_id import Detector

OURS = "polyglot_id"
PEERS = {"CLD2": "cld2", "CLD3": "cld3", "LangID": "langid", "Langdetect": "langdetect"}
TEXTS = 3000


def chart(data):
    """Errors and speed of each detector, on sentences in the languages that all of them know."""
    detectors = {
        OURS: Detector(),
        "Lingua": Detector("lingua", parallel=False),
        **{name: Detector(backend) for name, backend in PEERS.items()},
    }
    if data.fasttext_model:
        detectors["fastText"] = Detector("fasttext", model=data.fasttext_model)
    common = set(eldc.LANGUAGES).intersection(*(d.languages for d in detectors.values()))
    sentences = data.texts("sentences")
    texts = [text for text, language in sentences.items() if language in common]
    texts = random.Random(0).sample(texts, min(data.size(TEXTS), len(texts)))
    racers = {
        name: lambda texts, d=d: d.detect_batch(texts).languages for name, d in detectors.items()
    }
    racers["eldc"] = lambda texts: list(map(eldc.detect, texts))
    errors, times = {}, {}
    for name, run in racers.items():
        wrong = [found != sentences[text] for text, found in zip(texts, run(texts), strict=True)]
        errors[name] = 100 * mean(wrong)
        times |= race({name: run}, texts, data.rounds(15 if name in (OURS, "eldc") else 1))
    for name in sorted(times, key=times.get):
        if name != OURS:
            job = f"{errors[OURS]:.1f}% wrong, against {errors[name]:.1f}%"
            yield Timing(job, times[OURS], name, times[name])
    if data.page:
        title = f"{len(texts):,} sentences in {len(set(map(sentences.get, texts)))} languages"
        draw(times, errors, title, data.page.parent / "images" / "speed-and-accuracy.svg")


def draw(times, errors, title, path):
    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, time in times.items():
        colour = "#c0392b" if name == OURS else "#34495e"
        axes.scatter(1e6 / time, errors[name], color=colour)
        axes.annotate(
            name,
            (1e6 / time, errors[name]),
            (0, -14 if name == OURS else 6),
            textcoords="offset points",
            ha="center",
            color=colour,
        )
    axes.set(xscale="log", xlabel="Sentences a second, one thread", ylabel="Wrong answers, %")
    axes.set_title(title, fontsize="medium")
    axes.margins(0.1, 0.15)
    axes.set_ylim(bottom=0)
    axes.spines[["top", "right"]].set_visible(False)
    path.parent.mkdir(parents=True, exist_ok=True)
    with rc_context({"svg.hashsalt": "chart"}):
        figure.savefig(path, metadata={"Date": None})
