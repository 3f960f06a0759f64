"""Write src/polyglot_id/data/script-choice.safetensors from a corpus folder.

A trial model of the large languages is trained without some of their sentences. Those are mixed,
and the network is fitted to what the trial model makes of the mixtures.
"""

import sys
from pathlib import Path

from polyglot_id.models.words.format import NETWORK_FORMAT, SCRIPT_NETWORK, Model
from polyglot_id.models.words.train.build import build
from polyglot_id.models.words.train.corpus import read_corpus
from polyglot_id.models.words.train.held_back import hold_back
from polyglot_id.models.words.train.mixtures import Mixer, Sentences
from polyglot_id.models.words.train.script_network import fit_network, measure

LEAST_PRIOR, MIXTURES = 2.5, 100_000


def train_trial(corpus: Path) -> tuple[Model, list[Sentences]]:
    parts = [hold_back(each) for each in read_corpus(corpus) if each.prior >= LEAST_PRIOR]
    held = [Sentences(kept.script, kept.prior, rest.sentences) for kept, rest in parts]
    return build([kept for kept, _ in parts], show_progress=True), held


def write_network(trial: Model, held: list[Sentences]) -> None:
    choices = measure(trial, Mixer(held).mixtures(MIXTURES))
    NETWORK_FORMAT.save(SCRIPT_NETWORK, {}, fit_network(choices))


if __name__ == "__main__":
    write_network(*train_trial(Path(sys.argv[1])))
