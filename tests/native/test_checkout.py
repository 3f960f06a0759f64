"""A checkout never uses a stale library. A stand-in for the compiler copies the real one."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from polyglot_id._native import library
from polyglot_id._native.platforms import Platform

checkout = pytest.importorskip("polyglot_id._native.checkout", reason="a wheel never compiles")

COMPILER = """
import json, pathlib, shutil, sys
package = pathlib.Path(__file__).parents[2]
with open(package / "calls", "a") as calls:
    print(*sys.argv[3:], file=calls)
shutil.copytree({real!r}, sys.argv[1], ignore=shutil.ignore_patterns("*.json"))
source = (package / "text/kernel/split.py").read_text()
pathlib.Path(sys.argv[1], "made-from").write_text(source)
if source == "broken":
    sys.exit("TypingError in split")
if source == "being edited":
    (package / "text/kernel/split.py").write_text("edited")
print(json.dumps(["text/kernel/split.py", "limits.py"]))
"""
KERNEL, TABLE = "text/kernel/split.py", "data/characters.safetensors"


class Package:
    def __init__(self, folder):
        self.folder = folder

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, "utf-8")

    def calls(self):
        return (self.folder / "calls").read_text().splitlines()


@pytest.fixture
def package(tmp_path, monkeypatch):
    made, real = Package(tmp_path / "package"), checkout.fresh_library(library.CHECKED)
    made.write("_native/compiler/build.py", COMPILER.format(real=str(real)))
    for name in (KERNEL, TABLE, "limits.py", "cli.py"):
        made.write(name, "first")
    monkeypatch.setattr(checkout, "_PACKAGE", made.folder)
    monkeypatch.setattr(checkout, "_BUILDS", tmp_path / "builds")
    return made


def fresh():
    return checkout.fresh_library(checked=False)


@pytest.mark.parametrize("name", [KERNEL, TABLE, "limits.py", "model/kernel/spans/new.py"])
def test_a_change_to_what_it_is_made_of_compiles_again(package, name):
    first = fresh()
    package.write(name, "other")  # of the same size
    assert fresh() != first
    assert len(package.calls()) == 2


def test_other_changes_and_undone_ones_compile_nothing(package):
    first = fresh()
    package.write("cli.py", "other")
    assert fresh() == first
    package.write(KERNEL, "other")
    fresh()
    package.write(KERNEL, "first")
    assert fresh() == first
    assert len(package.calls()) == 2


def test_a_deleted_kernel_is_dropped(package):
    package.write("text/kernel/old.py", "first")
    first = fresh()
    (package.folder / "text/kernel/old.py").unlink()
    assert fresh() != first


def test_an_edit_during_the_build_is_not_missed(package):
    package.write(KERNEL, "being edited")
    assert (fresh() / "made-from").read_text() == "edited"


def test_an_error_is_shown_and_the_last_library_is_not_used(package):
    first = fresh()
    package.write(KERNEL, "broken")
    with pytest.raises(ImportError, match=r"(?s)TypingError in split.*`compiler` extra"):
        fresh()
    assert list(first.parent.iterdir()) == [first]


@pytest.mark.parametrize("name", ["made-from", "digests.json"])
def test_a_damaged_build_is_replaced(package, name):
    (fresh() / name).write_text("")
    assert (fresh() / "made-from").read_text() == "first"
    assert len(package.calls()) == 2


def test_a_build_for_another_processor_is_not_used(package, monkeypatch):
    first = fresh()
    monkeypatch.setattr(Platform, "best_level", lambda self, folder: "another")
    assert checkout._find(first.parent) is None


def test_the_checked_library_is_kept_apart(package, monkeypatch):
    monkeypatch.setenv("POLYGLOT_ID_CHECKED", "1")
    assert fresh() != checkout.fresh_library(checked=True)
    assert package.calls() == ["--this-cpu", "--this-cpu --checked"]


def test_callers_at_once_share_one_build(package):
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(checkout.fresh_library, [False] * 4))) == 1
    assert len(package.calls()) == 1


def test_old_builds_do_not_pile_up(package):
    for number in range(6):
        package.write(KERNEL, str(number))
        folder = fresh()
    assert len(list(folder.parent.iterdir())) == 4


def test_the_real_compiler_reports_what_kernels_import():
    folder = checkout.fresh_library(library.CHECKED)
    sources, _ = json.loads((folder / "digests.json").read_bytes())
    assert {"_text/limits.py", "_native/memory.py", "_native/compiler/linking.py"} <= set(sources)
    assert "detector.py" not in sources
