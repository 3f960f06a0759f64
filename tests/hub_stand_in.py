"""A Hugging Face Hub on the loopback address, for uploads and data sets."""

import base64
import json
from hashlib import sha1
from urllib.parse import unquote

import pytest
from loopback import Handler, serving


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
