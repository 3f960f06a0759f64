from polyglot_id import Detector
from polyglot_id._core.thresholds import Thresholds
from polyglot_id.results import Label


def test_the_narrowest_name_counts():
    given = {"nb": 0.1, "Norwegian": 0.2, "zh-TW": 0.3, "zh": 0.4}
    thresholds = Thresholds(given, 0.5, Detector())
    labels = [("nb", "Latn"), ("nn", "Latn"), ("zh", "Hant"), ("zh", "Hans"), ("de", "Latn")]
    assert [thresholds.of(Label(*label)) for label in labels] == [0.1, 0.2, 0.3, 0.4, 0.5]
