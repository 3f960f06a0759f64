"""The chart of speed against accuracy, for speed.py."""

import random

import eldc
from matplotlib import rc_context
from matplotlib.figure import Figure
from speed_timing import print_table, race

from polyglot_id import Detector

PEERS = {
    "CLD2": "cld2",
    "CLD3": "cld3",
    "LangID": "langid",
    "Langdetect": "langdetect",
}
TEXTS = 3000


def draw_chart(sentences, fasttext_model, path):
    """Compare on the languages that every detector knows, each with all its languages on."""
    detectors = {
        "polyglot_id": Detector(),
        "fastText": Detector("fasttext", model=fasttext_model),
        "Lingua": Detector("lingua", parallel=False),
        **{name: Detector(backend) for name, backend in PEERS.items()},
    }
    common = set(eldc.LANGUAGES).intersection(*(d.languages for d in detectors.values()))
    texts = [text for text, language in sentences.items() if language in common]
    texts = random.Random(0).sample(texts, min(TEXTS, len(texts)))
    racers = {
        name: lambda texts, d=d: d.detect_batch(texts).languages for name, d in detectors.items()
    }
    racers["eldc"] = lambda texts: list(map(eldc.detect, texts))
    errors = {
        name: 100
        * sum(found != sentences[text] for text, found in zip(texts, run(texts), strict=True))
        / len(texts)
        for name, run in racers.items()
    }
    times = {
        name: race({name: run}, texts, 7 if name in ("polyglot_id", "eldc") else 1)[name]
        for name, run in racers.items()
    }
    rows = [
        [name, f"{errors[name]:.1f}%", f"{times[name] / times['polyglot_id']:,.1f}"]
        for name in sorted(times, key=times.get)
    ]
    print_table(
        [f"{len(texts):,} sentences, {len(common)} languages", "Wrong", "Time, ours = 1"], rows
    )

    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, time in times.items():
        colour = "#c0392b" if name == "polyglot_id" else "#34495e"
        axes.scatter(1e6 / time, errors[name], color=colour)
        axes.annotate(
            name,
            (1e6 / time, errors[name]),
            (0, -14 if name == "polyglot_id" else 6),
            textcoords="offset points",
            ha="center",
            color=colour,
        )
    axes.set(xscale="log", xlabel="Sentences a second, one thread", ylabel="Wrong answers, %")
    axes.margins(0.1, 0.15)
    axes.set_ylim(bottom=0)
    axes.spines[["top", "right"]].set_visible(False)
    path.parent.mkdir(parents=True, exist_ok=True)
    with rc_context({"svg.hashsalt": "chart"}):
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)
