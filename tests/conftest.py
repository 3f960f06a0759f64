import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

from polyglot_id._native import library

# Seeded, and with no deadline: the first example may wait for a model to load.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_sessionstart():
    """A checkout compiles now if it must, so that no timeout, worker or subprocess waits for it."""
    try:
        library._load()
    except ImportError as error:
        pytest.exit(str(error), pytest.ExitCode.INTERNAL_ERROR)


@pytest.fixture
def python():
    """Run a program in a new interpreter, and return what it printed."""

    def run(program, **options):
        done = subprocess.run(
            [sys.executable, "-c", program], capture_output=True, text=True, **options
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run
