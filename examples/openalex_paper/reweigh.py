"""Score the OpenAlex paper's own 77 procedures, from the figures in its appendices.

The two CSV files here are Appendices C and D of "Sorting the Babble in Babel". They give each
language's precision and recall, without the counts that `polyglot-id simulate` needs. So this
weights them by the language totals of Appendix A, which is what the simulation averages to.
"""

import csv
from collections import Counter, defaultdict
from importlib.resources import files
from pathlib import Path

from polyglot_id.evaluation import f_score

HERE = Path(__file__).parent


def read(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


def name(row):
    return f"{row['backend']}/{row['corpus']}"


works = Counter()
for row in read(files("polyglot_id") / "data" / "openalex-counts.csv"):
    language = row.pop("language")
    works[language] = sum(map(int, row.values()))
del works["unknown"]  # the paper has no scores for works with no language

precision, recall = defaultdict(float), defaultdict(float)
for row in read(HERE / "openalex-scores.csv"):
    share = works[row["language"]] / works.total()
    precision[name(row)] += share * float(row["precision"])
    recall[name(row)] += share * float(row["recall"])

seconds = {name(row): float(row["seconds"]) for row in read(HERE / "openalex-seconds.csv")}
speed = {procedure: min(seconds.values()) / time for procedure, time in seconds.items()}

print("beta gamma  winner and runners-up; the rank of langid/Greedy")
for gamma in (0, 0.5, 1, 2):
    for beta in (0.5, 1, 2):
        scores = Counter(
            {p: f_score(precision[p], recall[p], speed[p], beta, gamma) for p in speed}
        )
        ranked = [procedure for procedure, _ in scores.most_common()]
        best = "  ".join(f"{procedure} {scores[procedure]:.3f}" for procedure in ranked[:3])
        print(f"{beta:4} {gamma:5}  {best};  {ranked.index('langid/Greedy') + 1}")
