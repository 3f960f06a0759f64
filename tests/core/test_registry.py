import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from polyglot_id import BackendError, Detector, MissingExtraError, list_backends
from polyglot_id._core import registry
from polyglot_id.cli import main

pytest_plugins = ["backend_fixtures"]

EXAMPLES = Path(__file__).parents[2] / "examples"
BROKEN_PLUGINS = """
[polyglot_id.backends]
raises = raising_plugin:Backend
exits = exiting_plugin:Backend
absent = no_such_module:Backend
constant = math:pi
cld2 = raising_plugin:Backend
"""


def run(site, *arguments):
    path = os.pathsep.join([str(site), *sys.path])
    command = [sys.executable, *map(str, arguments)]
    env = os.environ | {"PYTHONPATH": path}
    return subprocess.run(command, env=env, cwd=site, capture_output=True, text=True)


@pytest.fixture
def broken(tmp_path, monkeypatch):
    (info := tmp_path / "broken-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: broken\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(BROKEN_PLUGINS)
    (tmp_path / "raising_plugin.py").write_text("1 / 0")
    (tmp_path / "exiting_plugin.py").write_text("raise SystemExit")
    monkeypatch.syspath_prepend(tmp_path)
    registry._plugins.cache_clear()
    yield info
    registry._plugins.cache_clear()


def test_the_example_installs_and_passes_the_contract(tmp_path):
    pytest.importorskip("hatchling")
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    pip = run(tmp_path, "-m", "pip", "install", *offline, "-t", tmp_path, EXAMPLES / "plugin")
    assert pip.returncode == 0, pip.stderr
    listing = run(tmp_path, "-m", "polyglot_id.cli", "backends").stdout
    assert "Plugin from polyglot-id-stopwords" in listing
    tests = run(tmp_path, "-m", "pytest", "-p", "no:cacheprovider", EXAMPLES / "plugin/tests")
    assert tests.returncode == 0, tests.stdout


@pytest.mark.parametrize("name", ["raises", "exits", "absent", "constant"])
def test_a_broken_plugin_breaks_only_itself(broken, name):
    assert name in list_backends()
    assert name in CliRunner().invoke(main, ["backends"]).output
    with pytest.raises(BackendError, match=f"The {name} backend"):
        Detector(name)


def test_a_plugin_never_replaces_a_built_in_backend(broken):
    assert registry.find_entry("cld2").factory.startswith("polyglot_id.")


def test_unreadable_entry_points_do_not_break_listing(broken):
    (broken / "entry_points.txt").write_text("[polyglot_id.backends]\nno equals sign\n")
    with pytest.warns(UserWarning, match="broken"):
        assert "cld2" in list_backends()


def test_a_missing_library_comes_with_its_install_command(monkeypatch):
    monkeypatch.setattr(registry, "find_spec", lambda module: None)
    with pytest.raises(MissingExtraError, match=r'pip install "polyglot-id\[lingua\]"'):
        Detector("lingua")
    listing = CliRunner().invoke(main, ["backends"]).output
    assert 'pip install "polyglot-id[cld3]"' in listing
    assert "--no-deps fastspell" in listing
    assert [line.split()[1] for line in listing.splitlines() if line.startswith("vote")] == [
        "installed"
    ]


def test_listing_imports_no_backend(tmp_path):
    code = "import sys, polyglot_id.cli.backends as b; b.command([], standalone_mode=False); "
    modules = set(run(tmp_path, "-c", code + "print(*sys.modules)").stdout.split())
    assert "polyglot_id._core.registry" in modules
    assert not [name for name in modules if name.startswith("polyglot_id.backends.")]
    assert not modules & {"pycld2", "gcld3", "fasttext_pybind", "requests", "torch", "numba"}


def test_a_name_is_taken_only_on_request(register):
    with pytest.raises(ValueError, match="replace=True"):
        register("cld2", dict)
    assert register("cld2", dict, replace=True) is registry.find_entry("cld2").factory


def test_the_example_that_combines_detectors(tmp_path):
    pytest.importorskip("pycld2")
    pytest.importorskip("langid")
    lines = run(tmp_path, EXAMPLES / "combine_detectors.py").stdout.splitlines()
    assert [line.split()[0] for line in lines if "Bonjour" in line] == ["fr"] * 5
