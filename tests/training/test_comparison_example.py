import runpy
from pathlib import Path

from click.testing import CliRunner


def test_the_example_writes_the_papers_tables_and_figures(table, tmp_path):
    main = runpy.run_path(Path(__file__).parents[2] / "examples" / "compare_models.py")["main"]
    small = ["--max-per-label=20", "--set=epochs=1", "--set=window=12"]
    result = CliRunner().invoke(main, [str(table), "-o", str(tmp_path), *small])
    assert result.exit_code == 0, result.output
    assert result.stdout.count("BiLSTM") == result.stdout.count("Naive Bayes, characters") == 2
    page = (tmp_path / "comparison.html").read_text("utf-8")
    assert all(f"Figure {number}." in page for number in range(1, 5))
    assert (page.count("<img"), page.count('class="matrix"')) == (5, 4)
