import sysconfig
from pathlib import Path
from runpy import run_path

import pytest

from polyglot_id._native.platforms import Platform, platform_name

LINUX = "manylinux2014_{0}.manylinux_2_17_{0}.musllinux_1_1_{0}"


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("linux-x86_64", "x86_64.x86-64.so"),
        ("manylinux_2_17_aarch64", "aarch64.generic.so"),
        ("darwin-arm64", "aarch64.generic.dylib"),
        ("macosx-10.9-x86_64", "x86_64.x86-64.dylib"),
        ("win-amd64", "x86_64.x86-64.dll"),
        ("win_arm64", "aarch64.generic.dll"),
    ],
)
def test_each_spelling_finds_its_file(name, file):
    platform = Platform.parse(name)
    assert platform.file_name(platform.levels[0]) == file


@pytest.mark.parametrize("name", ["win32", "linux-armv7l", "linux-ppc64le", "freebsd14-amd64"])
def test_other_platforms_are_named_and_refused(name):
    with pytest.raises(ImportError, match=f"64-bit x86 and ARM.*{name}"):
        Platform.parse(name)


def test_a_cross_builds_variable_does_not_mislead_the_loader(monkeypatch):
    name = platform_name()
    monkeypatch.setenv("_PYTHON_HOST_PLATFORM", "macosx-11.0-universal2")
    assert platform_name() == name


@pytest.mark.parametrize(
    ("host", "variables", "tag"),
    [
        ("linux-x86_64", {}, LINUX.format("x86_64")),
        ("linux-x86_64", {"_PYTHON_HOST_PLATFORM": "linux-aarch64"}, LINUX.format("aarch64")),
        ("macosx-14.0-arm64", {}, "macosx_11_0_arm64"),
        ("macosx-10.9-universal2", {}, "macosx_11_0_universal2"),
        ("macosx-10.9-universal2", {"ARCHFLAGS": "-arch x86_64"}, "macosx_11_0_x86_64"),
        ("macosx-14.0-arm64", {"ARCHFLAGS": "-arch arm64 -arch x86_64"}, "macosx_11_0_universal2"),
        ("win-amd64", {}, "win_amd64"),
        ("win-amd64", {"SETUPTOOLS_EXT_SUFFIX": ".cp311-win_arm64.pyd"}, "win_arm64"),
    ],
)
def test_a_wheel_is_tagged_for_its_target(monkeypatch, host, variables, tag):
    pytest.importorskip("hatchling")
    hook = run_path(str(Path(__file__).parents[2] / "hatch_build.py"))
    monkeypatch.setattr(sysconfig, "get_platform", lambda: host)
    monkeypatch.setattr("os.environ", variables)
    assert hook["platform_tag"](hook["target_platforms"]()) == tag
