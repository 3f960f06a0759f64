"""Accuracy and speed of charcnn, bilstm and naive-bayes, beside plain code for the same models.

    python benchmarks/character_models.py DATA [--others MORE_DATA] [--device cuda]

"Plain" is the unfolded network on each text's first 100 characters, padded to 100, in batches of
256; or scikit-learn's CountVectorizer and MultinomialNB. eldc, if installed, is the fastest peer.
Each time is from a list of strings to results. On a GPU, answers are compared with the CPU's too.
"""

from __future__ import annotations

import random
import time
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from statistics import median
from typing import Any

import click
import numpy as np
import torch
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from tabulate import tabulate

from polyglot_id import Detector
from polyglot_id._core import devices
from polyglot_id.datasets import Labelled, read_labelled
from polyglot_id.evaluation.metrics import score
from polyglot_id.models.characters.bilstm import BiLSTM
from polyglot_id.models.characters.charcnn import CharCNN
from polyglot_id.models.characters.networks import build_network

NETWORKS = {"charcnn": CharCNN, "bilstm": BiLSTM}
MOST_TEXTS = 1 << 18
Call = Callable[[list[str]], Any]


def plain_network(backend: str, device: torch.device) -> Call:
    model: Any = NETWORKS[backend](device="cpu").model
    network = build_network(len(model.alphabet), len(model.classes), model.settings)
    network.load_state_dict({name: torch.tensor(value) for name, value in model.tensors.items()})
    network.eval().to(device, devices.precision(device))

    @torch.inference_mode()
    def call(texts: list[str]) -> Any:
        ids = torch.from_numpy(model.alphabet.encode(texts).padded(100)).to(device)
        parts = [network(part, torch.full([len(part)], 100)) for part in ids.split(256)]
        return torch.cat(parts).argmax(1).tolist()

    return call


def plain_naive_bayes(data: Labelled) -> Call:
    pipeline = make_pipeline(CountVectorizer(analyzer="char", ngram_range=(1, 3)), MultinomialNB())
    predict: Call = pipeline.fit(data.texts[:2000], data.labels[:2000]).predict
    return predict


def on_other_languages(detector: Detector, data: Labelled) -> dict[str, str]:
    rows = (row for row, tag in enumerate(data.tags()) if tag.language not in detector.languages)
    found = detector.detect_batch(data.take(rows).texts)
    return {
        "others und": f"{found.languages.count('und') / len(found):.1%}",
        "others over 0.9": f"{np.mean(found.confidences > 0.9):.1%}",
    }


@click.command(help=__doc__)
@click.argument("source", metavar="DATA")
@click.option("-b", "--backend", "backends", multiple=True, default=[*NETWORKS, "naive-bayes"])
@click.option("--others", metavar="DATA", help="Also measure on its texts in other languages.")
@click.option("--device", default="auto")
@click.option("--threads", multiple=True, type=int, help="Also time Detector(threads=N).")
@click.option("--seconds", default=3.0, help="The least time spent on each figure.")
@click.option("--cpu-time", is_flag=True, help="Count CPU time, as suits a busy machine.")
def main(
    source: str,
    backends: list[str],
    others: str | None,
    device: str,
    threads: list[int],
    seconds: float,
    cpu_time: bool,
) -> None:
    data = read_labelled(source, hub_split="test")
    data = data.take(random.Random(0).sample(range(len(data)), len(data)))
    picked = devices.pick_device(device)
    clock = time.process_time if cpu_time else time.perf_counter

    def timed(call: Call, count: int) -> float:
        texts = [f"{data.texts[row % len(data)]} "[:-1] for row in range(count)]  # fresh strings
        start = clock()
        call(texts)
        return clock() - start

    def milliseconds(call: Call, count: int) -> float:
        """For each text. `count` doubles until a call is long enough, or else calls repeat."""
        call(data.texts[:8])
        count = min(count, len(data))
        while (elapsed := timed(call, count)) < seconds and count < MOST_TEXTS:
            count *= 2
        times = [elapsed]
        while sum(times) < seconds:
            times.append(timed(call, count))
        return 1000 * median(times) / count

    def in_a_loop(detect: Callable[[str], Any]) -> Call:
        return lambda texts: [detect(text) for text in texts]

    peer = None
    if find_spec("eldc"):
        eldc = import_module("eldc")
        eldc.init()
        peer = milliseconds(in_a_loop(eldc.detect), 2048)
    rows = []
    for name in backends:
        is_network = name in NETWORKS
        options: dict[str, Any] = {"device": device} if is_network else {}
        detector = Detector(name, **options)
        found = detector.detect_batch(data.texts)
        batch = milliseconds(detector.detect_batch, 2048)
        plain = plain_network(name, picked) if is_network else plain_naive_bayes(data)
        row = {
            "backend": name,
            "accuracy": f"{score(data.texts, data.labels, found, detector.languages).accuracy:.2%}",
            "batch, ms": f"{batch:.2g}",
            "texts/s": f"{1000 / batch:,.0f}",
            "detect(), ms": f"{milliseconds(in_a_loop(detector.detect), 128):.2g}",
            "x plain": f"{milliseconds(plain, 256) / batch:.1f}",
            "x eldc": f"{peer / batch:.2g}" if peer else "",
        }
        if others:
            row |= on_other_languages(detector, read_labelled(others, hub_split="test"))
        for count in threads:
            each = milliseconds(detector.with_threads(count).detect_batch, 2048)
            row[f"texts/s, {count} threads"] = f"{1000 / each:,.0f}"
        if is_network and picked.type != "cpu":
            on_cpu = Detector(name, device="cpu").detect_batch(data.texts).languages
            row["equal to CPU"] = f"{np.mean(np.array(on_cpu) == found.languages):.2%}"
        rows.append(row)
    place = torch.cuda.get_device_name(picked) if picked.type == "cuda" else picked
    click.echo(f"{len(data):,} texts on {place}, {torch.get_num_threads()} PyTorch threads")
    click.echo(tabulate(rows, "keys", disable_numparse=True))


if __name__ == "__main__":
    main()
