"""Fixtures for tests of backends, which name this module in `pytest_plugins`."""

from contextlib import ExitStack
from hashlib import sha1

import pytest
from loopback import Handler, serving

from polyglot_id import register_backend
from polyglot_id._core import registry


@pytest.fixture(scope="session")
def serve():
    """Start a loopback server that calls `respond(request)`, and return its address."""

    def start(respond):
        handler = type("Responder", (Handler,), {"respond": lambda request: respond(request)})
        return servers.enter_context(serving(handler)).address

    with ExitStack() as servers:
        yield start


@pytest.fixture
def register(monkeypatch):
    """`register_backend`, undone after the test."""
    monkeypatch.setattr(registry, "_registered", dict(registry._registered))
    return register_backend


@pytest.fixture
def empty_cache(monkeypatch, tmp_path):
    from huggingface_hub import constants
    from huggingface_hub.utils import _cache_assets

    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(_cache_assets, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    return tmp_path


class Hub:
    """As much of the Hub as a download needs, with one repository: `owner/model`."""

    def __init__(self):
        self.revisions = {}
        self.commits = {}
        self.downloads = []
        self.cut_short = False

    def __call__(self, request):
        path = request.path.partition("?")[0].removeprefix("/api/models").split("/")[1:]
        if path[:2] != ["owner", "model"]:
            return request.reply({}, 404, {"X-Error-Code": "RepoNotFound"})
        heads = {
            name: sha1(repr(each).encode()).hexdigest() for name, each in self.revisions.items()
        }
        self.commits |= {heads[name]: dict(files) for name, files in self.revisions.items()}
        action, revision, *name = path[2:] or ["revision", "main"]
        if (commit := heads.get(revision, revision)) not in self.commits:
            return request.reply({}, 404, {"X-Error-Code": "RevisionNotFound"})
        files = self.commits[commit]
        hashes = {name: sha1(data).hexdigest() for name, data in files.items()}
        if action == "revision":
            siblings = [{"rfilename": name} for name in files]
            return request.reply({"id": "owner/model", "sha": commit, "siblings": siblings})
        if action == "tree":
            return request.reply(
                [
                    {"type": "file", "path": n, "size": len(files[n]), "oid": hashes[n]}
                    for n in files
                ]
            )
        if (name := "/".join(name)) not in files:
            return request.reply({}, 404, {"X-Error-Code": "EntryNotFound"})
        if request.command == "GET":
            self.downloads.append(name)
        headers = {"X-Repo-Commit": commit, "ETag": f'"{hashes[name]}"'}
        return request.reply(files[name], 200, headers, cut_at=2 if self.cut_short else None)


@pytest.fixture
def hub(serve, empty_cache, monkeypatch):
    from huggingface_hub import constants

    hub = Hub()
    address = serve(hub)
    monkeypatch.setattr(constants, "ENDPOINT", address)
    template = address + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    return hub
