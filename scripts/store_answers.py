"""Renew the answers in tests/data/answers.jsonl, after a change that is meant to move them."""

import json
from pathlib import Path

from polyglot_id import detect

PATH = Path(__file__).parents[1] / "tests" / "data" / "answers.jsonl"

lines = []
for line in PATH.read_text("utf-8").splitlines():
    found = detect(text := json.loads(line)["text"])
    answer = {"language": found.language, "script": found.script}
    row = {"text": text, **answer, "confidence": round(found.confidence, 5)}
    lines.append(json.dumps(row, ensure_ascii=False) + "\n")
PATH.write_text("".join(lines), "utf-8")
