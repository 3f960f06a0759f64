import base64
import csv
import json
import random
from hashlib import sha1
from urllib.parse import unquote

import pytest
from loopback import Handler, serving

from polyglot_id.training import train

WORDS = {
    "en": "the house with children which would through weather nothing bright they should",
    "de": "der straße und kinder nicht über schön zwischen auch mädchen gehen einem",
    "ru": "дом это дети погода через ничего хорошо вчера город когда было очень",
}
TINY = {
    "charcnn": {"embedding_size": 8, "filters": 8, "epochs": 6, "learning_rate": 0.02},
    "bilstm": {"embedding_size": 8, "hidden_size": 8, "epochs": 6, "learning_rate": 0.03},
    "naive-bayes": {},
    "polyglot": {},
}


@pytest.fixture(scope="session")
def pairs():
    """100 distinct texts in each of three languages, as (text, label)."""
    choices = random.Random(0).choices
    return [
        (" ".join(choices(words.split(), k=5 + number % 4)), code)
        for number in range(100)
        for code, words in WORDS.items()
    ]


@pytest.fixture(scope="session")
def table(pairs, tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "labelled.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "language"), *pairs])
    return path


@pytest.fixture(scope="session")
def train_tiny(pairs):
    def run(backend, output, data=pairs, **settings):
        # Only the CPU gives the same weights every time.
        options = {"device": "cpu", "progress": False} | TINY[backend] | settings
        return train(backend, data, output, **options)

    return run


@pytest.fixture(scope="session")
def trained(train_tiny, tmp_path_factory):
    """The run of a backend, trained once."""
    runs = {}

    def get(backend):
        if backend not in runs:
            runs[backend] = train_tiny(backend, tmp_path_factory.mktemp(backend))
        return runs[backend]

    return get


@pytest.fixture
def interrupt(monkeypatch):
    """Make the next run stop at a step, having saved a checkpoint at every step before it."""
    from polyglot_id.training import network

    steps, step = [], network.NetworkTrainer._step

    def at(last):
        def counted(*arguments):
            steps.append(None)
            if len(steps) == last:
                raise KeyboardInterrupt
            step(*arguments)

        monkeypatch.setattr(network, "CHECKPOINT_SECONDS", 0)
        monkeypatch.setattr(network.NetworkTrainer, "_step", counted)
        return steps

    return at


class HubHandler(Handler):
    """As much of the Hub as uploads and downloads need. Weights go through Git LFS."""

    def respond(self):
        body = self.body
        path = unquote(self.path.partition("?")[0]).split("/")[1:]
        self.server.requests.append(path)
        repositories, blobs = self.server.repositories, self.server.blobs
        match [part for part in path if part not in ("api", "models", "datasets")]:
            case _ if self.server.read_only and self.command != "GET":
                self.reply({"error": "Forbidden"}, 403)
            case ["repos", "create"]:
                asked = json.loads(body)
                name = f"{asked['organization']}/{asked['name']}"
                status = 409 if name in repositories else 200
                private = asked.get("private") or asked.get("visibility") == "private"
                repositories.setdefault(name, {"private": private, "files": {}})
                self.reply({"url": f"{self.server.address}/{name}"}, status)
            case ["validate-yaml"]:
                self.reply({})
            case ["blobs", oid]:
                blobs[oid] = body
                self.reply({})
            case [_, _, "info", "lfs", "objects", "batch"]:
                objects = json.loads(body)["objects"]
                for each in objects:
                    href = f"{self.server.address}/blobs/{each['oid']}"
                    each["actions"] = {"upload": {"href": href}}
                self.reply({"objects": objects})
            case [owner, name, *action] if f"{owner}/{name}" in repositories:
                self.in_repository(f"{owner}/{name}", action, body)
            case _:
                self.reply({}, 404, {"X-Error-Code": "RepoNotFound"})

    def in_repository(self, name, action, body):
        repository = self.server.repositories[name]
        files = repository["files"]
        match action:
            case []:
                self.reply({"id": name, "private": repository["private"]})
            case ["preupload", _]:
                listed = json.loads(body)["files"]
                for file in listed:
                    mode = "lfs" if file["path"].endswith(".safetensors") else "regular"
                    file.update(uploadMode=mode, shouldIgnore=False)
                self.reply({"files": listed})
            case ["commit", _]:
                for line in map(json.loads, body.splitlines()):
                    value = line["value"]
                    if line["key"] == "file":
                        files[value["path"]] = base64.b64decode(value["content"])
                    elif line["key"] == "lfsFile":
                        files[value["path"]] = self.server.blobs[value["oid"]]
                url = f"{self.server.address}/{name}/commit/{commit_of(files)}"
                self.reply({"commitOid": commit_of(files), "commitUrl": url})
            case ["tree", _]:
                self.reply([{"type": "file", "path": n, "size": 1, "oid": "0"} for n in files])
            case ["resolve", _, *parts] if (data := files.get("/".join(parts))) is not None:
                etag = f'"{sha1(data).hexdigest()}"'
                self.reply(data, 200, {"X-Repo-Commit": commit_of(files), "ETag": etag})
            case _:
                self.reply({}, 404, {"X-Error-Code": "EntryNotFound"})


def commit_of(files):
    return sha1(b"".join(files.values())).hexdigest()


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A loopback Hub, which the real client is pointed at."""
    from huggingface_hub import constants

    with serving(HubHandler) as server:
        server.repositories, server.blobs, server.requests = {}, {}, []
        server.read_only = False
        template = server.address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setenv("HF_TOKEN", "hf_for_the_stand_in")
        monkeypatch.setattr(constants, "ENDPOINT", server.address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)
        yield server
