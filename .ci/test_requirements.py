"""What each extra lets pip choose. That the lowest versions work is for `.ci/lowest` to show."""

import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))[
    "project"
]
EXTRAS = PROJECT["optional-dependencies"]


def requirements(*extras):
    lines = [*PROJECT["dependencies"], *(line for extra in extras for line in EXTRAS[extra])]
    for required in map(Requirement, lines):
        yield from requirements(*required.extras) if required.name == "polyglot-id" else [required]


def allows(extra, name, version):
    return all(version in each.specifier for each in requirements(extra) if each.name == name)


@pytest.mark.parametrize(
    ("name", "version"),
    [("click", "8.1.3"), ("huggingface_hub", "0.36.0"), ("transformers", "4.57.1")],
)
def test_common_older_versions_can_stay(name, version):
    assert allows("transformers", name, version)


@pytest.mark.parametrize(
    ("extra", "name", "version"), [("polars", "polars", "1.21.0"), ("files", "msgspec", "0.20.0")]
)
def test_versions_that_fail_are_excluded(extra, name, version):
    assert not allows(extra, name, version)


def test_pyarrow_never_comes_with_numpy_1():
    extras = [extra for extra in EXTRAS if not allows(extra, "pyarrow", "0")]
    assert {"files", "polars", "spark"} <= set(extras)
    assert not [extra for extra in extras if allows(extra, "numpy", "1.26.4")]


@pytest.mark.parametrize(
    ("system", "machine", "package"),
    [
        ("linux", "x86_64", "fasttext-numpy2"),
        ("linux", "aarch64", "fasttext-predict"),
        ("darwin", "arm64", "fasttext-predict"),
        ("win32", "AMD64", "fasttext-predict"),
    ],
)
def test_each_platform_gets_one_fasttext_that_has_a_wheel(system, machine, package):
    platform = {"sys_platform": system, "platform_machine": machine}
    offered = map(Requirement, EXTRAS["fasttext"])
    chosen = [each.name for each in offered if not each.marker or each.marker.evaluate(platform)]
    assert chosen == [package]
