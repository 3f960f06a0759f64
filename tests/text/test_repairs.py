import pytest
from text_fixtures import voting_words, words_of


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("caf&eacute; &#233;t&#xE9;", "café été"),
        (r"D\u011bkuji \xc3\xa9t\xc3\xa9", "Děkuji été"),
        (r"don\'t stop", "don't stop"),
        ("%D0%B4%D0%B0 caf%C3%A9", "да café"),
        ("Gr=C3=BC=\r\n=C3=9Fe=2C und=20dann wei=\nter", "Grüße und dann weiter"),
        ('<a href=3D"x y">hola</a>', "hola"),
        (r"Educa{\c{c}}{\~a}o M\"uller Stra{\ss}e Garc\'{\i}a", "Educação Müller Strasse García"),
        ("condi-\ntions géné-\r\nrales", "conditions générales"),
        ("Gr¨oßere ¨Anderung", "Größere Änderung"),
        ("A N N U A L   R E P O R T", "annual report"),
        ("P l e a s e,  c o m e", "please come"),
        ("С п а с и б о", "спасибо"),
        ("Ihr K\u043ent\u043e", "Ihr Konto"),
        ("Сpoчнo пpoдaю", "срочно продаю"),
        ("KAΛHMEPA", "ΚΑΛΗΜΕΡΑ"),
    ],
)
def test_words_are_put_back_together(text, meant):
    assert voting_words(text) == words_of(meant)


@pytest.mark.parametrize("encoding", ["cp1252", "latin-1"])
@pytest.mark.parametrize("meant", ["Mağaza yarın", "café", "it’s", "добрый день", "明天商店"])
def test_misread_utf8_is_repaired(meant, encoding):
    assert voting_words(meant.encode().decode(encoding)) == words_of(meant)


def test_a_lost_byte_costs_only_its_character():
    assert voting_words("明天商店不开".encode().decode("cp1252", "ignore")) == list("明天商店开")


@pytest.mark.parametrize(
    "text",
    [
        "20%de plus, 100% bio",
        "Nord-\nAmerika",
        "A v lese u řeky je i chata",
        "a, b, c, d, e",
        "USB-кабель для iPhone",
        "Hα и γ",
        "« le café\xa0» à 5 €/kg",
        "NÍŽE/VÝŠE",
        "„Gruß“ und/oder „Spaß“",
        "“IRMÃ” e/ou irmão",
    ],
)
def test_what_only_looks_broken_is_left_alone(text):
    assert voting_words(text) == words_of(text)
