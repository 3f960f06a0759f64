from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_routing_example(python):
    lines = python((ROOT / "examples" / "route_messages.py").read_text("utf-8")).splitlines()
    desks = [line[24:].split()[0] for line in lines]
    assert desks[:4] + desks[-1:] == ["English", "Spanish", "Portuguese", "German", "triage"]


def test_choosing_example(python, tmp_path):
    example = ROOT / "examples" / "choose_a_detector.py"
    assert "polyglot" in python(example.read_text("utf-8"), cwd=tmp_path)
