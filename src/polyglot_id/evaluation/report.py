"""A study, and its simulation, as one HTML page."""

from __future__ import annotations

from polyglot_id.evaluation import figures, html, plots, sections, summaries
from polyglot_id.evaluation.html import Markup
from polyglot_id.evaluation.simulation import Simulation
from polyglot_id.evaluation.study import Procedure, Study
from polyglot_id.evaluation.summaries import Grid

_MEASURES = (
    "No answer (und) is a miss. Macro-F1 and FPR, the false-positive rate, are means over the "
    "sample's languages. ECE is the mean gap between stated confidence and accuracy. Speed is "
    "the fastest procedure's time over this one's. Load is apart from Time."
)


def study_page(study: Study, simulation: Simulation | None = None) -> str:
    counts = {
        "Texts" if study.groups is None else "Records": len(study.gold),
        "Languages": len(set(study.gold)),
        "Procedures": len(study.procedures),
    }
    parts = [html.facts({name: f"{count:,}" for name, count in counts.items()})]
    if simulation:
        parts.append(Markup("<p><strong>{}</strong></p>").format(simulation.recommendation))
    parts.append(html.bullets(summaries.caveats(study)))
    if study.procedures:
        parts += [_overall(study), _languages(study), _behaviour(study)]
        parts += [_simulation(study, simulation)] if simulation else []
        parts.append(html.section("Each procedure", *map(_procedure, study.ranked())))
    return html.page("Language detectors compared", *parts)


def _table(grid: Grid) -> Markup:
    return html.table(grid.header, grid.rows, text_columns=grid.text_columns)


def _overall(study: Study) -> Markup:
    best = study.best_of_each_backend()
    ranked = study.ranked()
    parts = [
        _table(summaries.overall_grid(study, [each for each in ranked if each in best])),
        html.paragraph(_MEASURES),
    ]
    if len(ranked) > len(best):
        everything = _table(summaries.overall_grid(study, ranked))
        parts = [
            html.paragraph("Each backend on the corpus where it is most accurate."),
            *parts,
            html.details(f"All {len(ranked)} procedures", everything),
            html.section("Accuracy by corpus", _table(summaries.corpus_grid(study)), level=3),
        ]
    return html.section("Overall", *parts)


def _languages(study: Study) -> Markup:
    caption = (
        "Each backend's best precision and best recall. Dashed lines are harmonic means over all "
        "procedures that found the language."
    )
    parts = [plots.embed(figures.precision_and_recall(study), caption)]
    if study.groups is not None:
        parts.append(plots.embed(figures.metadata(study), "The fields that the records have."))
    return html.section("By language", *parts)


def _behaviour(study: Study) -> Markup:
    best = {each.name: each.scores for each in study.best_of_each_backend()}
    return html.section(
        "Time, length and confidence",
        plots.embed(figures.times(study), "Time to answer the whole sample, without loading."),
        plots.embed(plots.accuracy_by_length(best), "Accuracy by the length of the text read."),
        plots.embed(
            plots.calibration(best),
            "Calibration: honest confidences lie on the diagonal. Larger dots hold more texts.",
        ),
    )


def _simulation(study: Study, simulation: Simulation) -> Markup:
    caption = "Each backend's highest score, with its 95% credible interval."
    grid = [(beta, gamma) for gamma in simulation.gammas for beta in simulation.betas]
    everything = [each for point in grid for each in simulation.ranked(*point)]
    return html.section(
        "Simulation",
        html.paragraph(summaries.simulation_method(simulation)),
        plots.embed(figures.simulated_scores(study, simulation), caption),
        html.details("The winners", _table(summaries.estimate_grid(simulation.winners))),
        html.details("Every procedure", _table(summaries.estimate_grid(everything))),
        html.paragraph(simulation.recommendation),
    )


def _procedure(procedure: Procedure) -> Markup:
    scores = procedure.scores
    parts = [
        sections.headline(scores, {"No answer": f"{scores.unanswered:,}"}),
        sections.language_table(scores.groups),
    ]
    if len(scores.languages) > len(scores.main):
        parts.append(html.details("Every language", sections.language_table(scores.languages)))
    lengths = [[band.name, f"{band.texts:,}", f"{band.accuracy:.1%}"] for band in scores.by_length]
    return html.details(
        f"{procedure.name}: {scores.accuracy:.2%}",
        *parts,
        html.section("Confusions", sections.confusion_matrix(scores, most=20), level=3),
        html.section(
            "By length", html.table(["Characters", "Texts", "Accuracy"], lengths), level=3
        ),
        html.section("Most confident errors", sections.worst_errors(scores), level=3),
    )
