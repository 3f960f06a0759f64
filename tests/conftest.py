import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

# Seeded, and with no deadline: the first example may wait for Numba to compile.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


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
