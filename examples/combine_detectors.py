"""Ask several detectors through one interface, then combine them.

Needs: pip install ".[cld2,langid]"
"""

from polyglot_id import Detector

TEXTS = ["Bonjour tout le monde", "WO IST DER BAHNHOF", "hasta mañana", "dank je wel", "🙂"]
LANGUAGES = ["de", "en", "es", "fr", "nl"]

detectors = [
    Detector("polyglot", languages=LANGUAGES),
    Detector("cld2", languages=LANGUAGES),
    Detector("langid", languages=LANGUAGES),
    Detector("cascade", backends=["cld2", "polyglot"], threshold=0.95, languages=LANGUAGES),
    Detector("vote", backends=["polyglot", "cld2", "langid"], weights=[3, 1, 1]),
]
for detector in detectors:
    print(detector.backend)
    for text, found in zip(TEXTS, detector.detect_batch(TEXTS), strict=True):
        print(f"  {found:4}{found.confidence:5.2f}  {found.backend or '':9} {text}")
