"""A saved model's card. It holds figures and labels, but none of the training text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence

from polyglot_id.languages import find_tag, language_name
from polyglot_id.training.folder import LIBRARY
from polyglot_id.training.report import TrainingRun

_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&!~$]")


def model_card(run: TrainingRun, credits: Mapping[str, Mapping[str, str]]) -> str:
    """`credits` has the `licence` and the `credit` of each source of the data."""
    from huggingface_hub import ModelCardData

    header = ModelCardData(
        language=[code for code in run.languages if find_tag(code)],  # the Hub refuses others
        library_name=LIBRARY,
        pipeline_tag="text-classification",
        tags=["language-identification", run.backend],
    )
    parts = [
        f"---\n{header.to_yaml()}\n---",
        f"# Language identification with `{run.backend}`",
        f"A model of {len(run.languages)} languages for the Python library {LIBRARY}. "
        "`MODEL` is this folder's path or this repository's name.",
        "```python\nfrom polyglot_id import Detector\n\n"
        f'Detector("{run.backend}", model=MODEL).detect("Some text")\n```',
        "Text in any other language is answered with the nearest one that the model knows, "
        "or with `und` if it knows none in that script.",
        "## Training",
        _table(["", "Value"], [*run.costs().items(), *run.settings.items(), ("seed", run.seed)]),
    ]
    if run.scores:
        rows = [
            [code, language_name(code), each.texts]
            + [f"{value:.1%}" for value in (each.precision, each.recall, each.f1)]
            for code, each in run.scores.languages.items()
        ]
        parts += [
            "## Results",
            f"Accuracy is {run.scores.accuracy:.2%} and macro F1 {run.scores.macro_f1:.2%} on "
            f"{run.scores.texts:,} texts held out of the data that it was trained on. "
            "Other kinds of text may score lower.",
            _table(["Code", "Language", "Texts", "Precision", "Recall", "F1"], rows),
        ]
    if credits:
        rows = [[name, s.get("licence", ""), s.get("credit", "")] for name, s in credits.items()]
        parts += [
            "## Sources",
            "It was trained on a corpus with these sources, whose licences apply.",
            _table(["Source", "Licence", "Credit"], rows),
        ]
    return "\n\n".join(parts) + "\n"


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Sequence[object]) -> str:
        escaped = (_MARKDOWN.sub(r"\\\g<0>", " ".join(str(cell).split())) for cell in cells)
        return f"| {' | '.join(escaped)} |"

    return "\n".join(map(line, [header, ["---"] * len(header), *rows]))
