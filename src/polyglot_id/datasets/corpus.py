"""The sentences of a corpus: `languages.tsv`, and `sentences/<label>.tsv.xz` for each label."""

from __future__ import annotations

import csv
import json
import lzma
from pathlib import Path

from polyglot_id.datasets.labelled import Labelled, LanguageFilter
from polyglot_id.errors import DataError


def has_sentences(folder: Path) -> bool:
    return (folder / "languages.tsv").is_file() and (folder / "sentences").is_dir()


def read_corpus(folder: Path, wanted: LanguageFilter | None) -> Labelled:
    """Labels are a language and a script, so a language's dialects share one."""
    data = Labelled([], [])
    path = folder / "languages.tsv"
    try:
        with path.open(encoding="utf-8-sig", newline="") as table:
            rows = csv.DictReader(table, delimiter="\t")
            labels = {row["label"]: f"{row['language']}_{row['script']}" for row in rows}
        kept = wanted.matching(labels.values()) if wanted else set(labels.values())
        for name, label in labels.items():
            path = folder / "sentences" / f"{name}.tsv.xz"
            if label in kept and path.exists():
                with lzma.open(path, "rt", encoding="utf-8", newline="\n") as lines:
                    texts = [line.rstrip("\n").partition("\t")[2] for line in lines]
                data.texts.extend(texts)
                data.labels.extend([label] * len(texts))
    except KeyError as error:
        raise DataError(f"{path} needs the column {error}.") from None
    except (lzma.LZMAError, EOFError, UnicodeDecodeError) as error:
        raise DataError(f"{path} is damaged: {error}. Copy it again.") from error
    return data


def read_credits(folder: Path) -> dict[str, dict[str, str]]:
    """The licence and credit of each source, if `folder` is a corpus that lists them."""
    path = folder / "sources.json"
    if not (has_sentences(folder) and path.exists()):
        return {}
    try:
        return {name: dict(source) for name, source in json.loads(path.read_bytes()).items()}
    except (ValueError, TypeError, AttributeError) as error:
        raise DataError(
            f'{path} must be JSON such as {{"web": {{"licence": "...", "credit": "..."}}}}: {error}'
        ) from error
