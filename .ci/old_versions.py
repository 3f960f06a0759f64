"""A pytest plugin that lets the tests' own tools, written for new libraries, work with old ones.

It changes nothing that the package itself calls, beyond where the Hub's client finds its settings.
"""

from contextlib import contextmanager, suppress
from types import SimpleNamespace

import pytest
from click import testing
from huggingface_hub import constants, file_download
from huggingface_hub.utils import _http


class InterleavingRunner(testing.CliRunner):
    """Before 8.2, a result of click's holds stderr either apart or in `output`, but not both."""

    def __init__(self, **options):
        super().__init__(mix_stderr=False, **options)

    @contextmanager
    def isolation(self, *arguments, **options):
        self.written = []

        def keep(write, data):
            count = write(data)  # click probes a stream by writing a str, which must raise
            self.written.append(data)
            return count

        with super().isolation(*arguments, **options) as streams:
            for stream in streams:
                stream.write = lambda data, write=stream.write: keep(write, data)
            yield streams

    def invoke(self, *arguments, **options):
        result = super().invoke(*arguments, **options)
        result.output = b"".join(self.written).decode(self.charset, "replace").replace("\r\n", "\n")
        return result


if hasattr(testing.CliRunner(), "mix_stderr"):
    testing.CliRunner = InterleavingRunner
    del testing.Result.output

# Before 0.23, `normalize` calls a method that doesn't exist.
with suppress(ImportError):
    from tokenizers.implementations import BaseTokenizer

    BaseTokenizer.normalize = lambda self, text: self.normalizer.normalize_str(text)


@pytest.fixture(autouse=True)
def live_hub_settings(monkeypatch):
    """Before 1.0, the client reads its address and offline mode once, and would miss stand-ins."""
    live = SimpleNamespace(
        format=lambda **parts: constants.HUGGINGFACE_CO_URL_TEMPLATE.format(**parts)
    )
    monkeypatch.setattr(file_download, "HUGGINGFACE_CO_URL_TEMPLATE", live)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True, raising=False)
    uncached = _http._get_session_from_cache.__wrapped__
    uncached.cache_clear = lambda: None
    monkeypatch.setattr(_http, "_get_session_from_cache", uncached)
