"""Timing and tables for the benchmarks."""

import gc
import random
import time
from statistics import median
from typing import NamedTuple


class Timing(NamedTuple):
    """Our time and a peer's, in µs a text, and what the project aims at."""

    name: str
    ours: float
    peer: str
    theirs: float
    least_speed: float | None = None
    most_time: float | None = None

    @property
    def speed(self):
        return self.theirs / self.ours


def race(racers, texts, rounds=7):
    """Each racer's median CPU time in µs a text, on one thread.

    A racer is a function of the texts, or a pair of an untimed preparation and such a function.
    Racers take turns, and each turn gets newly made strings in a new order, so that none
    profits from UTF-8 or hashes that Python cached for another.
    """
    encoded = sorted(text.encode() for text in texts)
    times = {name: [] for name in racers}
    for turn in range(rounds + 1):
        random.Random(turn).shuffle(encoded)
        for name, racer in racers.items():
            prepare, run = racer if isinstance(racer, tuple) else (list, racer)
            # The first turn is short, and is there to load the models.
            fresh = prepare([text.decode() for text in encoded[: None if turn else 20]])
            gc.freeze()  # a racer pays for collecting its own objects, not the benchmark's
            start = time.thread_time()
            run(fresh)
            times[name].append((time.thread_time() - start) * 1e6 / len(encoded))
    return {name: median(taken[1:]) for name, taken in times.items()}


def print_table(header, rows):
    """Print Markdown. A number is a speed ratio."""
    for row in (header, ["---"] * len(header), *rows):
        cells = [cell if isinstance(cell, str) else f"{cell:.1f}x" for cell in row]
        print(f"| {' | '.join(cells)} |")
    print(flush=True)
