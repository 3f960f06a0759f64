import time
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path

import pytest
from huggingface_hub import constants

from polyglot_id import ModelError
from polyglot_id.weights import download, find_file, find_folder

pytest_plugins = ["backend_fixtures"]

FILES = {"config.json": b"{}", "model.safetensors": b"tensors"}
CONTENT = b"a model" * 1000
CHECKSUM = sha256(CONTENT).hexdigest()


@pytest.fixture
def folder(tmp_path):
    for name, data in FILES.items():
        (tmp_path / name).write_bytes(data)
    return tmp_path


def test_bundled_and_local_models(folder):
    file = folder / "model.safetensors"
    assert find_file(None, bundled=file) == find_file(file) == find_file(str(folder)) == file
    assert find_folder(None, bundled=folder) == find_folder(str(folder)) == folder


def test_local_mistakes_are_named(folder):
    with pytest.raises(ModelError, match=r"has no model\.bin"):
        find_file(folder, filename="model.bin")
    with pytest.raises(ModelError, match="Pass the folder"):
        find_folder(folder / "config.json")
    with pytest.raises(ModelError, match="revision= is for Hub"):
        find_folder(folder, "v1")
    for wrong in "", 3, None:
        with pytest.raises(ModelError, match="model= takes"):
            find_file(wrong)


@pytest.mark.parametrize("path", ["model", "./owner/model", "owner/model.bin", Path("owner/model")])
def test_a_mistyped_path_is_not_looked_for_on_the_hub(hub, path):
    hub.revisions["main"] = FILES
    with pytest.raises(ModelError, match="no model at"):
        find_file(path)


def test_revisions_are_fetched_once_each(hub):
    hub.revisions = {"main": FILES, "v1": {"model.safetensors": b"older"}}
    for _ in range(2):
        assert find_file("owner/model").read_bytes() == b"tensors"
        assert find_file("owner/model", "v1").read_bytes() == b"older"
    assert len(hub.downloads) == 2


def test_code_and_pickles_are_not_fetched(hub):
    others = ["modeling.py", "pytorch_model.bin", "args.pkl", "checkpoint-1/model.safetensors"]
    hub.revisions["main"] = FILES | {name: name.encode() for name in others}
    assert {path.name for path in find_folder("owner/model").iterdir()} == set(FILES)


@pytest.mark.parametrize("find", [find_file, find_folder])
def test_what_the_hub_lacks_is_a_model_error(hub, find):
    hub.revisions["main"] = {"config.json": b"{}"}
    for arguments in ["owner/other"], ["owner/model", "v9"], ["owner/model"]:
        with pytest.raises(ModelError, match="owner"):
            find(*arguments)


@pytest.mark.parametrize("find", [find_file, find_folder])
def test_offline_mode_uses_the_cache_alone(hub, monkeypatch, find):
    hub.revisions = {"main": FILES, "v1": FILES}
    cached = find("owner/model")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert find("owner/model") == cached
    with pytest.raises(ModelError, match="could not be loaded from the Hub"):
        find("owner/model", "v1")


def test_an_interrupted_hub_download_leaves_no_half_model(hub, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    hub.revisions["main"], hub.cut_short = FILES, True
    with pytest.raises(ModelError):
        find_folder("owner/model")
    hub.cut_short = False
    assert (find_folder("owner/model") / "model.safetensors").read_bytes() == b"tensors"


def test_concurrent_hub_downloads(hub):
    hub.revisions["main"] = FILES
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda _: find_file("owner/model").read_bytes(), range(4)))
    assert found == [b"tensors"] * 4


def test_an_address_is_fetched_once_with_a_progress_bar(serve, empty_cache, capsys):
    requests = []
    url = serve(lambda request: (requests.append(request), request.reply(CONTENT))) + "/lid.bin"
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda _: download(url, CHECKSUM).read_bytes(), range(4)))
    assert found == [CONTENT] * 4
    assert len(requests) == 1
    assert "lid.bin: 100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    "bad", [{"body": CONTENT, "cut_at": 100}, {"body": b"another"}, {"body": b"", "status": 503}]
)
def test_a_bad_download_is_not_kept(serve, empty_cache, bad):
    replies = iter([bad, {"body": CONTENT}])
    url = serve(lambda request: request.reply(**next(replies))) + "/lid.bin"
    with pytest.raises(ModelError, match="download failed"):
        download(url, CHECKSUM)
    assert [path for path in empty_cache.rglob("*lid.bin*") if path.suffix != ".lock"] == []
    assert download(url, CHECKSUM).read_bytes() == CONTENT


def test_offline_mode_holds_for_addresses(serve, empty_cache, monkeypatch):
    address = serve(lambda request: request.reply(CONTENT))
    cached = download(f"{address}/lid.bin", CHECKSUM)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert download(f"{address}/lid.bin", CHECKSUM) == cached
    with pytest.raises(ModelError, match="HF_HUB_OFFLINE"):
        download(f"{address}/other.bin", CHECKSUM)
