"""Upload a saved model to the Hugging Face Hub."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from polyglot_id.detector import Detector
from polyglot_id.errors import ModelError, PolyglotError
from polyglot_id.training.folder import CARD, CONFIG, WEIGHTS, read_config

# The reports quote users' texts, so they stay behind.
_UPLOADED = (WEIGHTS, CONFIG, CARD)


class Pushed(NamedTuple):
    """Where `push` put a model. `revision` is the commit, for `Detector(..., revision=)`."""

    url: str
    revision: str
    private: bool


def push(model: str | os.PathLike[str], repository: str, *, private: bool = True) -> Pushed:
    """Upload the weights, config and card in the folder `model`, as one commit.

    The token is huggingface_hub's: `hf auth login`, or `HF_TOKEN`. A repository that exists
    keeps its visibility, and one that is public is refused unless `private` is false.
    """
    from huggingface_hub import CommitOperationAdd, HfApi

    folder = Path(model).expanduser()
    config = read_config(folder)
    if config is None:
        raise ModelError(f"{folder} is not a model's folder. Pass one that `train` saved.")
    if repository.count("/") != 1:
        raise ModelError(f"A repository is named owner/name, not {repository!r}.")
    Detector(config["backend"], model=folder)  # a damaged model must not replace a good one

    api = HfApi()
    try:
        url = api.create_repo(repository, private=private, exist_ok=True)
        is_private = bool(api.model_info(repository).private)
        if private and not is_private:
            raise ModelError(
                f"{repository} exists and is public, so nothing was uploaded. "
                "Pass --public (private=False in Python) to publish there, or name another."
            )
        names = [name for name in _UPLOADED if (folder / name).exists()]
        commit = api.create_commit(
            repository,
            [CommitOperationAdd(name, folder / name) for name in names],
            commit_message=f"Upload a {config['backend']} model",
        )
    except PolyglotError:
        raise
    except Exception as error:  # the client's network errors share no base that it exports
        raise ModelError(
            f"Could not upload to {repository}: {error}\n"
            "Check the name, the network, and that `hf auth login` has a token that can write."
        ) from error
    return Pushed(str(url), commit.oid, is_private)
