"""Write CREDITS.md from a corpus's list of sources.

usage: make_credits.py CORPUS
"""

import sys
from pathlib import Path

from polyglot_id.datasets.corpus import read_credits
from polyglot_id.evaluation.report.html import render

HERE = Path(__file__).parent

if __name__ == "__main__":
    if len(sys.argv) != 2 or not (sources := read_credits(Path(sys.argv[1]))):
        sys.exit(f"{__doc__}\nCORPUS is a folder with languages.tsv, sentences/ and sources.json.")
    page = render(HERE / "credits.md.jinja", sources=sources)
    (HERE.parent / "CREDITS.md").write_text(page, "utf-8", newline="\n")
