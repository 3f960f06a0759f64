import pytest

from polyglot_id.tables import ReadOptions, read_table


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def read(name, content, **options):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(folder / name, ReadOptions(**options)).to_pylist()

    read.folder = folder
    return read
