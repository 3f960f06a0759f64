import subprocess
import sys
from pathlib import Path

SPEED = Path(__file__).parents[2] / "benchmarks" / "speed.py"
SENTENCES = {
    "en": "The committee will publish its findings before the end of the year.",
    "ru": "Завтра утром мы поедем в деревню к нашей бабушке.",
}


def test_it_replaces_the_tables_of_the_parts_that_ran(tmp_path):
    rows = "".join(f"{code}\t{text}\n" for code, text in SENTENCES.items())
    (tmp_path / "greetings.tsv").write_text(f"language\ttext\n{rows}", "utf-8")
    page, untouched = tmp_path / "page.md", "<!-- start -->\nkept\n<!-- end -->\n"
    places = "".join(f"<!-- {part} -->\nold\n<!-- end -->\n" for part in ("sets", "batches"))
    page.write_text(places + untouched, "utf-8")
    command = [sys.executable, SPEED, tmp_path, "--only", "sets,batches", "--page", page]
    subprocess.run(command, check=True)
    written = page.read_text("utf-8")
    assert "| greetings |" in written
    assert "| Ours | Peer | Latin | Cyrillic |" in written
    assert "old" not in written
    assert written.endswith(untouched)
