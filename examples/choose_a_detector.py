"""Compare detectors on a few labelled records, then label new ones with the winner.

A real study needs a few thousand records: pass its file to `evaluate` in place of `SAMPLE`.
"""

from polyglot_id import Detector
from polyglot_id.evaluation import evaluate, simulate
from polyglot_id.records import detect_records

ENGLISH = "We describe the method, report its results and discuss what they mean for later work."
SAMPLE = [
    {"language": "en", "title": "Soil moisture and crop yield", "abstract": ENGLISH},
    {"language": "en", "title": "A survey of graph algorithms", "journal": "Acta Informatica"},
    {"language": "de", "title": "Die Städte im späten Mittelalter", "abstract": ENGLISH},
    {"language": "fr", "title": "Les oiseaux des zones humides", "abstract": ENGLISH},
    {"language": "es", "title": "El agua en las ciudades", "journal": "Urban Studies Review"},
    {"language": "ru", "title": "Forests of the Urals", "abstract": "Мы изучаем леса Урала."},
    {"language": "fi", "title": "Järvien veden laatu Suomessa"},
]

study = evaluate(SAMPLE, ["polyglot", "naive-bayes"], corpora=["weighted", "T", "Greedy"])
print(study, end="\n\n")

simulation = simulate(study, "sample", gammas=[0])
print(simulation.recommendation, end="\n\n")

winner = study[simulation.winner(beta=1, gamma=0).procedure]
new = [{"title": "La storia della musica italiana", "abstract": ENGLISH}]
found = detect_records(new, Detector(winner.backend), corpus=winner.corpus)
print(f"{new[0]['title']}: {found[0].name}; its fields disagree: {found.disagree[0]}")
