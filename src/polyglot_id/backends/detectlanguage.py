"""The DetectLanguage web API. It sends each text to detectlanguage.com."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter, Retry

from polyglot_id.backend import Guess
from polyglot_id.errors import BackendError, whole_number
from polyglot_id.languages import UNDETERMINED, find_tag

KEY_VARIABLE = "DETECTLANGUAGE_API_KEY"

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_PASSING_FAILURES = (429, 500, 502, 503, 504)
_BACKOFF_SECONDS = 0.5
_LONGEST_BACKOFF_SECONDS = 10


class DetectLanguage:
    """The web API. The key is read from the environment for each request, and never stored.

    Args:
        batch_size: Texts in one request. The quota counts each text as a request all the same.
        timeout: Seconds to wait for a connection or for data.
        retries: Further tries after a timeout, a lost connection or a busy server.
        url: The API's address.
    """

    def __init__(
        self,
        batch_size: int = 100,
        timeout: float = 30,
        retries: int = 3,
        url: str = "https://ws.detectlanguage.com/v3/",
    ) -> None:
        self._batch_size = whole_number("batch_size", batch_size)
        self._retries = whole_number("retries", retries, least=0)
        if not (isinstance(timeout, int | float) and timeout > 0):
            raise ValueError(f"timeout must be a number of seconds above 0, not {timeout!r}.")
        address = urlsplit(url)
        is_local = address.scheme == "http" and address.hostname in _LOOPBACK
        if not (address.scheme == "https" or is_local):
            raise ValueError("url must start with https://, or the key would travel in the clear.")
        self._timeout = timeout
        self._url = url.rstrip("/")
        with self._session() as session:
            codes = [str(one["code"]) for one in self._call(session, "GET", "languages")]
        self.languages = frozenset(code for code in codes if find_tag(code))
        self.aliases = {"no": "nb"}

    def rank(self, texts: list[str]) -> list[list[Guess]]:
        rankings: list[list[Guess]] = []
        with self._session() as session:
            for start in range(0, len(texts), self._batch_size):
                batch = texts[start : start + self._batch_size]
                replies = self._call(session, "POST", "detect-batch", {"q": batch})
                rankings += [
                    list(map(self._guess, reply)) for _, reply in zip(batch, replies, strict=True)
                ]
        return rankings

    def _guess(self, candidate: Any) -> Guess:
        code = candidate["language"]
        score = min(max(float(candidate["score"]), 0.0), 1.0)
        return code if code in self.languages else UNDETERMINED, score

    @contextmanager
    def _session(self) -> Iterator[requests.Session]:
        """A session for one batch, so that no thread or forked process shares a connection."""
        retry = Retry(
            self._retries,
            allowed_methods=None,
            status_forcelist=_PASSING_FAILURES,
            backoff_factor=_BACKOFF_SECONDS,
            backoff_max=_LONGEST_BACKOFF_SECONDS,
            raise_on_status=False,
            respect_retry_after_header=False,  # a spent quota may say "tomorrow"
        )
        with requests.Session() as session:
            session.mount(self._url, HTTPAdapter(max_retries=retry))
            session.auth = _authorize
            try:
                yield session
            except (requests.JSONDecodeError, KeyError, TypeError, ValueError):
                raise _failure("its reply is not in the API's format. Check url=") from None
            except requests.RequestException as error:
                raise _failure(f"{error}. Check the network, or raise timeout=") from None

    def _call(self, session: requests.Session, method: str, path: str, body: Any = None) -> Any:
        reply = session.request(
            method, f"{self._url}/{path}", json=body, timeout=self._timeout, allow_redirects=False
        )
        if reply.status_code != requests.codes.ok:
            try:
                reason = reply.json()["error"]["message"]
            except (KeyError, TypeError, ValueError):
                reason = reply.reason
            raise _failure(f"{reply.status_code} {reason}. Check {KEY_VARIABLE} and its quota")
        return reply.json()


def _key() -> str:
    key = os.environ.get(KEY_VARIABLE, "").strip()
    # An HTTP library would quote a malformed key in its error.
    if not (key and key.isascii() and key.isprintable()):
        raise BackendError(f"Set {KEY_VARIABLE} to your API key from detectlanguage.com.")
    return key


def _authorize(request: requests.PreparedRequest) -> requests.PreparedRequest:
    request.headers["Authorization"] = f"Bearer {_key()}"
    return request


def _failure(cause: str) -> BackendError:
    """The server's words may hold the key."""
    return BackendError(f"DetectLanguage failed: {cause.replace(_key(), '<key>')}.")
