"""Send each short chat message to the desk for its language, or to a person if in doubt."""

from polyglot_id import Detector

# Naming the languages that you serve is what helps most on a few words.
detector = Detector(languages=["en", "de", "es", "pt"], min_confidence=0.7)
messages = [
    "where is my order",
    "donde esta mi pedido",
    "cadê meu pedido",
    "paket nicht da",
    "ok",
    "👍",
]

for message, found in zip(messages, detector.detect_batch(messages), strict=True):
    print(f"{message:24}{found.name + ' desk' if found else 'triage'}")
