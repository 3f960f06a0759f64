import pytest
from click.testing import CliRunner

from polyglot_id import Detector
from polyglot_id.cli import main
from polyglot_id.errors import ModelError
from polyglot_id.training import BACKENDS, push


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_model_goes_to_the_hub_and_back(hub, trained, pairs, backend):
    folder, texts = trained(backend).model, [text for text, _ in pairs]
    pushed = push(folder, "owner/name")
    local = Detector(backend, model=folder).detect_batch(texts)
    for revision in None, pushed.revision:
        assert Detector(backend, model="owner/name", revision=revision).detect_batch(texts) == local

    repository = hub.repositories["owner/name"]
    assert repository["private"] and pushed.private
    assert set(repository["files"]) == {"model.safetensors", "config.json", "README.md"}
    card = repository["files"]["README.md"].decode()
    assert f'Detector("{backend}"' in card and "German" in card
    assert str(folder.parent) not in card


def test_only_a_request_makes_a_model_public(hub, trained):
    def run(*arguments):
        return CliRunner().invoke(main, ["push", str(trained("naive-bayes").model), *arguments])

    assert "(private)" in run("owner/quiet").output
    assert "private already" in run("owner/quiet", "--public").output
    assert "(public)" in run("owner/loud", "--public").output
    hub.repositories["owner/loud"]["files"].clear()
    refused = run("owner/loud")
    assert refused.exit_code == 1 and "--public" in refused.output
    assert not hub.repositories["owner/loud"]["files"]


def test_what_is_no_sound_model_is_not_sent(hub, trained, tmp_path):
    folder = trained("naive-bayes").model
    with pytest.raises(ModelError, match="not a model's folder"):
        push(tmp_path, "owner/name")
    with pytest.raises(ModelError, match="owner/name"):
        push(folder, "name")
    for name, size in ("config.json", None), ("model.safetensors", -9):
        (tmp_path / name).write_bytes((folder / name).read_bytes()[:size])
    with pytest.raises(ModelError, match="damaged"):
        push(tmp_path, "owner/name")
    assert not hub.requests


def test_a_refusal_names_the_fix_and_not_the_token(hub, trained):
    hub.read_only = True
    with pytest.raises(ModelError, match="hf auth login") as raised:
        push(trained("naive-bayes").model, "owner/name")
    assert "hf_for_the_stand_in" not in str(raised.value)
