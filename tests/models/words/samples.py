"""Texts that the default model's tests share."""

import json
from pathlib import Path

from hypothesis import strategies as st

DATA = Path(__file__).parents[2] / "data"


def read_rows(name):
    return [json.loads(line) for line in (DATA / name).read_text("utf-8").split("\n") if line]


CASES = read_rows("cases.jsonl")
TEXTS = [case["text"] for case in CASES]

SENTENCES = {
    "en": "The committee will publish its findings before the end of the year.",
    "de": "Wir haben gestern lange über die neuen Pläne gesprochen.",
    "fr": "Les enfants ont passé tout l'après-midi à jouer dans le jardin.",
    "es": "Mañana vamos a visitar a nuestros abuelos en el pueblo.",
    "pl": "Wczoraj wieczorem długo rozmawialiśmy o naszych planach.",
    "tr": "Yarın sabah erkenden yola çıkmamız gerekiyor.",
    "ru": "Завтра утром мы поедем в деревню к нашей бабушке.",
    "ar": "سوف نذهب غدا إلى المكتبة لقراءة بعض الكتب الجديدة.",
    "hi": "हम कल सुबह अपने दोस्तों के साथ बाज़ार जाएंगे।",
    "ja": "明日の朝、友達と一緒に図書館へ行きます。",
    "zh": "我们明天早上和朋友一起去图书馆看书。",
    "ko": "내일 아침에 친구와 함께 도서관에 갑니다.",
    "th": "พรุ่งนี้เช้าเราจะไปห้องสมุดกับเพื่อน",
}
# Languages that only the second stage knows. These texts are model-written.
RARE = {
    "hil": "Maayong aga sa inyo tanan, diin kamo makadto subong kag san-o kamo mabalik?",
    "bi": "Tumoro bambae mifala i go long garen blong karem kakae blong ol pikinini.",
    "tok": "jan lili li wile moku e kili suwi lon tomo sona pi ma mi",
    "ang": "Þa com se cyning mid his þegnum to þære byrig and hie þær wæron ealne dæg.",
}
languages = st.sampled_from(sorted(SENTENCES))
any_text = st.text(st.characters(exclude_categories=()), max_size=100)
mixed_text = st.lists(any_text | st.sampled_from(TEXTS), max_size=12).map(" ".join)

WORDS = sorted({word for text in (*SENTENCES.values(), *TEXTS) for word in text.split()[:12]})
word_salad = st.lists(st.sampled_from([w for w in WORDS if len(w) < 30]), max_size=14).map(" ".join)


@st.composite
def cuts(draw):
    """Parts of a few sentences, which start and end anywhere and so hold unknown words."""
    every = st.sampled_from([*SENTENCES.values(), *RARE.values()])
    sentences = draw(st.lists(every, min_size=1, max_size=3))
    return " ".join(s[draw(st.integers(0, 15)) :][: draw(st.integers(1, 70))] for s in sentences)


@st.composite
def _changing_scripts(draw):
    units = st.sampled_from([*"कকகకಕക漢の한aяαبאกᚠ ,.\n", "word ", "слово ", "ŀ", "㌄", "&amp;"])
    return "".join(draw(st.lists(units, min_size=2, max_size=9))) * draw(st.integers(1, 1500))


changing_scripts = _changing_scripts()
