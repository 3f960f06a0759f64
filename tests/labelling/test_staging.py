import os

import pytest

from polyglot_id._core.atomic import replacing
from polyglot_id.labelling.staging import Staging


def test_only_committed_files_are_left(tmp_path):
    for name, commits in [("kept", True), ("dropped", False)]:
        with Staging() as staging:
            for number in range(20):
                staging.open(tmp_path / f"{name}{number}").write(name.encode())
            if commits:
                staging.commit()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"] * 20


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes.")
def test_a_replaced_file_keeps_its_mode_and_may_have_a_long_name(tmp_path):
    path = tmp_path / ("a" * 255)
    path.touch(0o600)
    with replacing(path) as partial:
        partial.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)
