"""A child that is forked during another thread's first call can detect."""

import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs fork")

# Pauses a thread in the first call, until the main thread begins to fork, and then forks.
PROGRAM = """
import multiprocessing, os, sys, threading, time
import polyglot_id

paused, forking = threading.Event(), threading.Event()
os.register_at_fork(before=forking.set)

def pause():
    if not paused.is_set():
        paused.set()
        forking.wait()
        time.sleep(0.05)

{setup}

thread = threading.Thread(target=call, daemon=True)
thread.start()
assert paused.wait(60)
child = multiprocessing.get_context("fork").Process(target=call, daemon=True)
child.start()
child.join(60)
thread.join()
print(child.exitcode)
"""
IMPORTING = """
polyglot_id.register_backend("slow", "slow_backend:Slow")
call = lambda: polyglot_id.Detector({})
"""
SLOW_BACKEND = """
import __main__
__main__.pause()

class Slow:
    languages = ["en"]
    predict = None
"""
LISTING = """
import numpy
from polyglot_id.results import Label

class Labels(list):
    def __len__(self):
        pause()
        return 1

labels, rows = Labels([Label("en")]), numpy.zeros(1, "int32")
call = lambda: polyglot_id.Detections(labels, rows, rows).languages
"""
FORKING_BACKEND = """
import os, polyglot_id

class Forking:
    languages = ["en"]
    predict = None

    def __init__(self):
        if (child := os.fork()) == 0:
            os._exit(len(polyglot_id.Detector("vote", backends=["polyglot"]).languages) < 200)
        print(os.waitpid(child, 0)[1])

polyglot_id.register_backend("forking", Forking)
polyglot_id.Detector("forking")
"""


@pytest.mark.parametrize(
    "setup",
    [IMPORTING.format('"slow"'), IMPORTING.format('"vote", backends=["slow"]'), LISTING],
    ids=["importing a backend", "importing a member", "listing the answers"],
)
def test_the_child_does_not_hang(python, tmp_path, setup):
    (tmp_path / "slow_backend.py").write_text(SLOW_BACKEND)
    assert python(PROGRAM.format(setup=setup), cwd=tmp_path) == "0"


def test_a_backend_may_fork_while_it_loads(python):
    assert python(FORKING_BACKEND) == "0"
