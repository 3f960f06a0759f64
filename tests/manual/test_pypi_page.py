"""The metadata that hatch_build.py writes, which is what PyPI shows."""

import re
import shutil
from pathlib import Path

import pytest
from hatchling.metadata.core import ProjectMetadata
from hatchling.metadata.spec import get_core_metadata_constructors
from hatchling.plugin.manager import PluginManager

ROOT = Path(__file__).parents[2]
REPOSITORY, COMMIT = "https://example.org/owner/name", "0123abc"
LINK = re.compile(r"\]\(([^()\s]+)\)")


def read(root):
    return ProjectMetadata(str(root), PluginManager())


@pytest.fixture
def released(monkeypatch):
    with monkeypatch.context() as workflow:
        workflow.setenv("POLYGLOT_ID_REPOSITORY", REPOSITORY)
        workflow.setenv("POLYGLOT_ID_COMMIT", COMMIT)
        metadata = read(ROOT)
        metadata.validate_fields()
    return metadata


def test_a_release_links_only_to_files_that_exist(released):
    readme, urls = released.core.readme, released.core.urls
    assert f"]({REPOSITORY}/raw/{COMMIT}/docs/images/speed-and-accuracy.svg)" in readme
    assert urls["Source"] == REPOSITORY
    for link in [*LINK.findall(readme), urls["Documentation"], urls["Changelog"]]:
        assert link.startswith("https://")
        if path := link.partition(f"/{COMMIT}/")[2]:
            assert (ROOT / path.partition("#")[0]).is_file(), link


def test_any_other_build_names_no_repository(monkeypatch):
    monkeypatch.delenv("POLYGLOT_ID_REPOSITORY", raising=False)
    monkeypatch.setenv("GITHUB_REPOSITORY", "another/project")
    core = read(ROOT).core
    assert core.urls == {}
    assert all(link.startswith("https://") for link in LINK.findall(core.readme))
    assert "(`docs/api.md`)" in core.readme


def test_a_wheel_from_the_source_archive_keeps_its_links(released, tmp_path):
    files = ["pyproject.toml", "hatch_build.py", "README.md", "LICENSE", "CREDITS.md"]
    for name in *files, "src/polyglot_id/__init__.py", "src/polyglot_id/_native/platforms.py":
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    (tmp_path / "PKG-INFO").write_text(get_core_metadata_constructors()["2.4"](released), "utf-8")
    rebuilt = read(tmp_path).core
    assert (rebuilt.urls, rebuilt.readme) == (released.core.urls, released.core.readme)
