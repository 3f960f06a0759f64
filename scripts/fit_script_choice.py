"""Write src/polyglot_id/data/script-choice.safetensors from a corpus folder.

A trial model of the large languages is trained without some of their sentences. Those are mixed,
and the network is fitted to what the trial model makes of the mixtures.
"""

import sys
from pathlib import Path

from polyglot_id.datasets.corpus import read_index
from polyglot_id.models.words.backend import BUNDLED
from polyglot_id.models.words.format import NETWORK_FORMAT, SCRIPT_NETWORK, Model
from polyglot_id.models.words.train.build import build
from polyglot_id.models.words.train.corpus import read_label
from polyglot_id.models.words.train.held_back import hold_back
from polyglot_id.models.words.train.mixtures import Mixer, Sentences
from polyglot_id.models.words.train.script_network import fit_network, measure
from polyglot_id.results import Label

LEAST_PRIOR, MIXTURES = 2.5, 100_000


def train_trial(corpus: Path) -> tuple[Model, list[Sentences]]:
    labels = [label for script in Model.load(BUNDLED).scripts for label in script.labels]
    large = {label[:2] for label in labels if label.prior >= LEAST_PRIOR}
    names = {name: Label(*tag) for name, tag in read_index(corpus).items() if tag in large}
    parts = [hold_back(read_label(corpus, name, label)) for name, label in names.items()]
    held = [Sentences(kept.script, kept.prior, rest.sentences) for kept, rest in parts]
    return build([kept for kept, _ in parts], show_progress=True), held


def write_network(trial: Model, held: list[Sentences]) -> None:
    choices = measure(trial, Mixer(held).mixtures(MIXTURES))
    NETWORK_FORMAT.save(SCRIPT_NETWORK, {}, fit_network(choices))


if __name__ == "__main__":
    write_network(*train_trial(Path(sys.argv[1])))
