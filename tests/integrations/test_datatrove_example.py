import subprocess
import sys
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples" / "datatrove_filter.py"


def test_the_filter_keeps_its_languages(tmp_path):
    run = subprocess.run([sys.executable, EXAMPLE], cwd=tmp_path, capture_output=True, check=True)
    assert [line.split()[:2] for line in run.stdout.splitlines()] == [[b"0", b"fr"], [b"2", b"de"]]
