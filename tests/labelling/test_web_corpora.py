import gzip
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from labelling_fixtures import SENTENCES, visible
from web_fixtures import record, response

from polyglot_id.tables import read_table

EN, DE, FR, ES = SENTENCES.values()
PAGE = f'<html><head><script>var a = "{EN} {EN}";</script></head><body><p>{DE}</p></body></html>'


def save(**files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def column(path, name="language"):
    return read_table(path)[name].to_pylist()


@pytest.fixture
def site(label):
    save(**{"site/a.html": PAGE, "site/v=2/b.md": f"# Plage\n\n{FR}\n", "site/c.png": b"\x89\0"})


def test_archives_become_json_lines(label):
    wet = b"".join(gzip.compress(record(text)) for text in (FR, ES))
    save(**{"in/a.warc.wet.gz": wet, "in/a.warc": response(PAGE.encode()), "in/README.md": EN})
    label("in -o out/")
    assert visible("out") == ["a.jsonl", "a.warc.jsonl.gz"]
    assert column("out/a.warc.jsonl.gz", "text") == [FR, ES]
    assert "2 finished earlier" in label("in -o out/").stderr
    label("in -o all.parquet --no-text")
    assert column("all.parquet") == ["de", "fr", "es"]
    assert "text" not in read_table("all.parquet").column_names
    assert (
        json.loads(label("- -o - --input-format wet.gz --keep es", stdin=wet).stdout)["text"] == ES
    )
    assert "not written" in label("in -o x.wet", fails=True).stderr


def test_a_bad_record_is_set_aside(label):
    save(**{"a.wet": record(b"caf\xe9") + record(FR)})
    label("a.wet -o out.csv --rejects bad.jsonl")
    assert column("out.csv") == ["fr"]
    assert json.loads(Path("bad.jsonl").read_text())["record"] == 1


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet", "xlsx"])
def test_a_folder_of_documents_has_a_row_for_each(label, site, suffix):
    told = label(f"site -o out.{suffix}").stderr
    assert "2 row(s) in 2 file(s)" in told
    assert "c.png: passed over" in told
    table = read_table(f"out.{suffix}")
    assert table.column_names == ["path", "language", "language_confidence"]
    assert table["path"].to_pylist() == ["site/a.html", "site/v=2/b.md"]
    assert table["language"].to_pylist() == ["de", "fr"]


def test_text_files_are_lines_unless_documents_are_asked_for(label, site):
    save(**{"site/d.txt": f"{ES}\n{ES}\n"})
    assert "pass --documents" in label("site -o lines.csv").stderr
    assert column("lines.csv") == ["es", "es"]
    save(**{"site/e.csv": f"text\n{EN}\n"})
    label("site -o files.jsonl --documents --text")
    assert column("files.jsonl") == ["de", "es", "fr"]
    assert column("files.jsonl", "text")[0] == PAGE
    assert "is a document" in label("site/a.html site/e.csv -o x.csv", fails=True).stderr


def test_a_folder_of_tables_stands_for_them_alone(label, write, site):
    write("site/t.csv")
    save(**{"site/crawl.warc": record(FR)})
    assert "Name the archives" in label("site -o out/").stderr
    assert visible("out") == ["t.csv"]


def test_a_pattern_names_documents_of_any_suffix(label):
    save(**{"docs/a.rst": FR})
    assert "name a pattern" in label("docs -o - --documents", fails=True).stderr
    told = label("docs/*.rst -o - --documents --keep fr --output-format txt").stdout
    assert told == "docs/a.rst\n"


def test_a_rerun_notices_a_new_document(label, site):
    label("site -o site/out/")
    assert "2 finished earlier" in label("site -o site/out/").stderr
    save(**{"site/new.md": ES})
    assert "input changed" in label("site -o site/out/", fails=True).stderr
    label("site -o site/out/ --overwrite --output-format csv")
    assert visible("site/out") == ["site.csv"]
    assert column("site/out/site.csv") == ["de", "es", "fr"]


def test_an_array_stays_an_array(label, small_chunks):
    rows = [{"id": 2**70 + n, "text": text} for n, text in enumerate([DE, FR] * 20)]
    save(**{"a.json": json.dumps(rows, indent=2)})
    label("a.json -o out.json.gz")
    written = json.loads(gzip.decompress(Path("out.json.gz").read_bytes()))
    assert [(row["id"], row["language"]) for row in written] == [
        (row["id"], code) for row, code in zip(rows, ["de", "fr"] * 20, strict=True)
    ]
    assert (
        list(map(json.loads, label("a.json -o - --output-format jsonl").stdout.splitlines()))
        == written
    )
    assert json.loads(label("a.json -o - --keep es").stdout) == []
    label("a.json -o out/ --split")
    label("out/fr/a.json -o again.json --overwrite-column")
    assert json.loads(Path("again.json").read_bytes()) == written[1::2]


NESTED = [
    {"meta": {"text": DE, "turns": [{"said": FR}]}},
    {"meta": None},
    {"meta": {"text": ES, "turns": []}},
]


@pytest.mark.parametrize("suffix", ["jsonl", "parquet", "csv"])
@pytest.mark.parametrize("output", ["out.jsonl", "out.parquet"])
def test_nested_columns(label, suffix, output):
    save(**{"in.json": json.dumps(NESTED)})
    label(f"in.json -o in.{suffix} -c meta.text --output-column first")
    label(f"in.{suffix} -o {output} -c Meta.Text")
    assert column(output) == ["de", "und", "es"]
    label(f"in.{suffix} -o {output} -c meta.turns.0.said --overwrite")
    assert column(output) == ["fr", "und", "und"]
    assert "'text', 'turns'" in label(f"in.{suffix} -o x{output} -c meta.txet", fails=True).stderr
    assert "not text" in label(f"in.{suffix} -o x{output} -c meta.turns", fails=True).stderr


def test_a_name_with_a_dot_wins_and_maps_are_entered(label):
    meta = pa.array([{"text": DE, "title": ES}], pa.map_(pa.string(), pa.string()))
    pq.write_table(pa.table({"meta": meta, "meta.text": [FR]}), "in.parquet")
    for options, expected in [
        ("-c meta.text", "fr"),
        ("--records --title-column meta.title", "es"),
    ]:
        label(f"in.parquet -o out.csv --overwrite {options}")
        assert column("out.csv") == [expected]


@pytest.mark.parametrize("suffix", ["jsonl", "parquet", "csv", "xlsx", "txt"])
def test_the_script_and_the_shares(label, suffix):
    save(**{"in.txt": f"{DE} {DE} {FR}\n123\n"})
    label(f"in.txt -o out.{suffix} --script --shares")
    if suffix == "txt":
        cells = [line.split("\t")[2:4] for line in column("out.txt", "text")]
    else:
        cells = list(
            zip(
                *(column(f"out.{suffix}", f"language_{end}") for end in ("script", "shares")),
                strict=True,
            )
        )
    (script, shares), (no_script, no_shares) = (
        (script, json.loads(shares) if isinstance(shares, str) else dict(shares))
        for script, shares in cells
    )
    assert (script, no_script or None, no_shares) == ("Latn", None, {})
    assert shares == pytest.approx({"de": 2 / 3, "fr": 1 / 3}, abs=0.02)


def test_a_threshold_takes_the_place_of_the_least_confidence(label):
    save(**{"in.txt": "hand\nmerci\n", "limits.json": '{"German": 1, "fra_Latn": 0}'})

    def found(options):
        label(f"in.txt -l de,fr -o out.csv --overwrite {options}")
        return column("out.csv")

    assert found("") == ["de", "fr"]
    assert found("--threshold de=1") == found("--thresholds limits.json") == ["und", "fr"]
    assert found("--min-confidence 1 --threshold de=0") == ["de", "und"]
    assert found("--thresholds limits.json --threshold deu=0 --keep de") == ["de"]
    for mistake, told in [("Germn=0.5", "Did you mean"), ("de=90", "0 to 1"), ("de", "KEY=VALUE")]:
        assert told in label(f"in.txt -o x.csv --threshold {mistake}", fails=True).stderr


def test_shares_and_thresholds_go_with_other_codes(label):
    save(**{"in.txt": "hand\nmerci\n"})
    label("in.txt -l de,fr -o out.jsonl --codes marc --shares --threshold ger=1")
    rows = map(json.loads, Path("out.jsonl").read_bytes().splitlines())
    found = [(row["language"], row["language_shares"]) for row in rows]
    assert found == [("und", {}), ("fre", {"fre": 1})]


@pytest.mark.parametrize("option", ["--script", "--shares", "--threshold de=0.5"])
def test_a_rerun_notices_the_options(label, write, option):
    write("a.csv")
    label(f"a.csv -o out/ {option}")
    assert "1 finished earlier" in label(f"a.csv -o out/ {option}").stderr
    assert "other settings" in label("a.csv -o out/", fails=True).stderr
