import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from polyglot_id import DataError, Detector, register_backend
from polyglot_id.evaluation import Procedure, Study, evaluate, simulate, simulate_cascade
from polyglot_id.evaluation.simulation.population import find_population
from polyglot_id.evaluation.simulation.posterior import Tallies, draw, tally

ROOT = Path(__file__).parents[2]


def study_of(gold, answers, groups=None, seconds=None):
    procedures = [
        Procedure(name, None, (seconds or {}).get(name, 1.0), None, given, [1.0] * len(gold))
        for name, given in answers.items()
    ]
    languages = {name: sorted(set(given)) for name, given in answers.items()}
    return Study(gold, groups, procedures, dict.fromkeys(answers, 0.0), languages, {})


def english_with(false_positives, right=20):
    """Answers whose precision for English is Beta(right + 1, false_positives + 1)."""
    return ["en"] * (right + false_positives) + ["de"] * (10 - false_positives)


GOLD = ["en"] * 20 + ["de"] * 10


def test_one_cell_has_a_closed_form():
    # With one cell and β = γ = 0 the score is precision, a plain Beta variable.
    study = study_of(GOLD, {"a": english_with(4), "b": english_with(8)})
    simulation = simulate(study, {"en": 1000}, betas=[0], gammas=[0])
    a, b = simulation.ranked(0, 0)
    for estimate, errors in ((a, 4), (b, 8)):
        posterior = stats.beta(21, errors + 1)
        assert estimate.map == pytest.approx(20 / (20 + errors), abs=0.005)
        assert estimate.mean == pytest.approx(21 / (22 + errors), abs=0.001)
        assert [estimate.low, estimate.high] == pytest.approx(posterior.interval(0.95), abs=0.003)
    assert a.win_ratio == pytest.approx(stats.beta(21, 5).expect(stats.beta(21, 9).cdf), abs=0.005)
    assert a.win_ratio + b.win_ratio == pytest.approx(1)


def test_weighted_cells_have_closed_form_moments():
    outcomes = np.array([[[8, 0, 2], [1, 3, 0]]])
    precision, recall = draw(Tallies([("en", "x"), ("de", "x")], [5, 1], outcomes), 200_000, 0)[
        :, 0
    ]
    weight = stats.beta(6, 2)  # a Dirichlet of two parts
    for draws, first, second in ((precision, (9, 1), (2, 4)), (recall, (9, 3), (2, 1))):
        first, second = stats.beta(*first), stats.beta(*second)
        mean = weight.mean() * first.mean() + (1 - weight.mean()) * second.mean()
        square = (
            weight.moment(2) * first.moment(2)
            + 2 * (weight.mean() - weight.moment(2)) * first.mean() * second.mean()
            + stats.beta(2, 6).moment(2) * second.moment(2)
        )
        assert draws.mean() == pytest.approx(mean, abs=0.001)
        assert draws.std() == pytest.approx((square - mean**2) ** 0.5, rel=0.01)


def test_equal_procedures_are_drawn_independently_and_share_the_wins():
    study = study_of(GOLD, dict.fromkeys("abcd", english_with(4)))
    simulation = simulate(study, betas=[1], gammas=[0])
    assert [each.win_ratio for each in simulation.estimates] == pytest.approx([0.25] * 4, abs=0.01)
    assert "too small to tell" in simulation.recommendation


def test_speed_changes_the_recommendation():
    answers = {"careful": english_with(0), "quick": english_with(5)}
    simulation = simulate(study_of(GOLD, answers, seconds={"careful": 50.0}), draws=2000)
    assert simulation.recommendation == (
        "Use careful. Use quick instead if speed counts (γ = 0.5, 1, 2)."
    )
    assert simulation.winner(2, 2).win_ratio == 1


def test_the_seed_decides_the_draws():
    study = study_of(GOLD, {"a": english_with(4)})
    first, again, other = (simulate(study, draws=500, seed=seed) for seed in (1, 1, 2))
    assert first.estimates == again.estimates != other.estimates


def test_outcomes_by_language_and_metadata_group():
    gold, answers = ["en", "en", "fi", "sv", "sv"], ["en", "fi", "fi", "fi", "und"]
    groups = ["title", "title_journal", "title", "title", "title"]
    study = study_of(gold, {"a": answers}, groups)
    tallies = tally(study, {"a": answers}, find_population(study, None))
    assert dict(zip(tallies.cells, tallies.outcomes[0].tolist(), strict=True)) == {
        ("en", "title"): [1, 0, 0],
        ("en", "title_journal"): [0, 0, 1],
        ("en", "unsampled"): [1, 0, 1],
        ("other", "title"): [1, 1, 2],
        ("other", "unsampled"): [1, 2, 2],
    }
    sizes = dict(zip(tallies.cells, tallies.sizes, strict=True))
    assert (sizes["en", "title"], sizes["en", "unsampled"]) == (17_915_165, 16_847_352 + 69_649_893)


def test_named_counts_in_any_letter_case():
    study = study_of(GOLD, {})
    assert find_population(study, "OpenAlex") == find_population(study, "openalex")


def test_coverage_is_the_share_of_the_database_that_was_sampled():
    study = study_of(GOLD, {"a": english_with(4)})
    simulation = simulate(study, {"eng": 60, "German": 15, "ko": 25}, draws=100)
    assert simulation.coverage == 0.75
    assert "75.0% of the database" in str(simulation)


@pytest.mark.parametrize(
    "content",
    [
        "language,count\nen,1200\nde,30\nother,5\n",
        "language,count\nen,1.2E+03\nde,30\nother,5\nTotal,1235\n",
        'Works by language\n\nLanguage;Count\nEnglish;"1,200"\ndeu;30\nOther;5\n',
        "language,title,title_abstract,count\nen,1 000,200,1200\nde,30,,30\nother,5.0,0,5\n",
    ],
)
def test_counts_as_people_save_them(tmp_path, content):
    (tmp_path / "counts.csv").write_text(content)
    counts = find_population(study_of(GOLD, {}), tmp_path / "counts.csv").counts
    assert counts == {("en", "count"): 1200, ("de", "count"): 30, ("other", "count"): 5}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"counts": {"en": -1}}, "not a number of works"),
        ({"counts": {"en": "1.200"}}, "not a number of works"),
        ({"counts": {"en": 0.7}}, "not a number of works"),
        ({"counts": {"en": 1, "Englsh": 1}}, "'Englsh', which is no language"),
        ({"counts": {"en": "", "de": 1}}, "no number for 'en'"),
        ({"counts": {"ko": 5}}, "no works in any language"),
        ({"counts": "open-alex"}, "a table, openalex or sample"),
        ({"draws": 10**9}, "draws must be"),
        ({"betas": [float("nan")]}, "Each beta"),
        ({"gammas": []}, "Each gamma"),
    ],
)
def test_refusals(settings, message):
    with pytest.raises(DataError, match=message):
        simulate(study_of(GOLD, {"a": english_with(4)}), **settings)


@register_backend("column", replace=True)
class Column:
    """Reads its answer from one place of a text such as "en 0.9 de 0.6"."""

    languages = ("en", "de")

    def __init__(self, place):
        self.place = place

    def predict(self, texts):
        pairs = [text.split()[self.place : self.place + 2] for text in texts]
        return [(language, float(confidence)) for language, confidence in pairs]


def test_a_cascades_threshold_falls_between_the_firsts_errors_and_its_successes():
    rows = [("en 0.75 de 1", "en"), ("de 0.75 en 1", "de"), ("en 0.55 de 1", "de")] * 30
    members = {"first": Detector("column", place=0), "second": Detector("column", place=2)}
    simulation = simulate_cascade(evaluate(rows, members), "first", "second", draws=2000)
    threshold = simulation.winner(beta=1, gamma=0).threshold
    assert threshold == 0.6
    assert simulation.recommendation.startswith("Use first, then second below 0.6.")
    cascade = Detector("cascade", backends=list(members.values()), threshold=threshold)
    assert evaluate(rows, cascade)["cascade"].scores.errors == 0


def test_what_reproduces_of_the_paper():
    script = ROOT / "examples" / "openalex_paper" / "reweigh.py"
    lines = subprocess.check_output([sys.executable, script], text=True).splitlines()[1:]
    winners = {(float(beta), float(gamma)): name for beta, gamma, name, *_ in map(str.split, lines)}
    assert winners.pop((0.5, 0)) == "fasttext/Greedy"
    assert set(winners.values()) == {"fasttext/TJeT"}
