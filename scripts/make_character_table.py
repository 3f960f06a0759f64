"""Write src/polyglot_id/data/characters.safetensors from Unicode data (needs regex, langcodes).

A saved model stores the keys of words as this table folds them. A change that alters any
word's key needs a new model format version.
"""

import html.entities
import unicodedata
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import regex
from langcodes.data_dicts import ALL_SCRIPTS
from safetensors.numpy import save_file

from polyglot_id._text import characters as c
from polyglot_id._text.limits import GROWTH

EVERYTHING = "".join(map(chr, range(c.LAST_CODE)))
# Hebrew points and cantillation; Arabic short vowels, Quranic signs and the tatweel.
VOWEL_POINTS = r"\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7" + (
    r"\u0610-\u061a\u0640\u064b-\u0652\u0670\u06d6-\u06dc\u06df-\u06e8\u06ea-\u06ed"
)
STRIKES = r"\u0336\u0337"  # through a letter
STYLED_LETTER = regex.compile(
    r"(?:LATIN LETTER SMALL CAPITAL|NEGATIVE (?:CIRCLED|SQUARED) LATIN CAPITAL LETTER) ([A-Z])"
)
SPACING_ACCENTS = dict(zip("¨ˆ˜ˇ˘˚˝", "\u0308\u0302\u0303\u030c\u0306\u030a\u030b", strict=True))
# Looking twice at each of these would slow ordinary text down.
COMMON_TRAILS = "\xa0«»¿·‘’“”„–—…ŠšŽžœ"
# Letters that look the same as Latin ones in common type.
TWINS = {
    c.CYRILLIC: ("aceijopsxyəɵABCEHIJKMOPSTXYƏƟë", "асеіјорѕхуәөАВСЕНІЈКМОРЅТХУӘӨё"),
    c.GREEK: ("ovóABEHIKMNOPTXYZ", "ονόΑΒΕΗΙΚΜΝΟΡΤΧΥΖ"),
}


def matching(members: str) -> list[int]:
    return [ord(found) for found in regex.findall(f"(?V1)[{members}]", EVERYTHING)]


def classify() -> tuple[np.ndarray, list[str]]:
    kinds = np.full(c.LAST_CODE + 1, c.SEPARATOR, np.int32)
    names = [""] * c.LATIN
    others = ALL_SCRIPTS - {*c.FIXED_SCRIPTS, "Hira", "Hrkt", "Zinh", "Zyyy", "Zzzz", "Qaai"}
    for name in [*c.FIXED_SCRIPTS, *sorted(others)]:
        with suppress(regex.error):  # not every ISO 15924 code is a Unicode script
            if letters := matching(rf"\p{{sc={name}}}&&[\p{{L}}\p{{M}}]"):
                kinds[letters] = len(names)
                names.append(name)
    kinds[matching(r"[\p{Hiragana}&&\p{L}]\u30fc")] = c.KANA
    kinds[matching(r"\p{sc=Zinh}&&\p{M}")] = c.ACCENT
    kinds[matching(r"\u0653-\u065f")] = names.index("Arab")
    kinds[matching(r"\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Noncharacter_Code_Point}")] = c.CONTROL
    kinds[matching(r"\p{Default_Ignorable_Code_Point}" + VOWEL_POINTS + STRIKES)] = c.INVISIBLE
    kinds[list(map(ord, "'`´‘’ʻʼʹ"))] = c.APOSTROPHE
    symbols = matching(r"[[\p{Sm}\p{So}\p{Sk}\p{Pc}•︵︶﹏]&&[\xa0-\uffff]]--[\p{Emoji}～]")
    kinds[symbols] = np.where(kinds[symbols] == c.SEPARATOR, c.SYMBOL, kinds[symbols])
    kinds[list(map(ord, SPACING_ACCENTS))] = c.SPACING_ACCENT
    kinds[0x7F], kinds[c.LAST_CODE] = c.INVISIBLE, c.CONTROL
    return kinds, names


def lower(character: str) -> str:
    return character.lower()[0].replace("ς", "σ")


def plain_spelling(character: str, kinds: np.ndarray) -> str:
    if styled := STYLED_LETTER.fullmatch(unicodedata.name(character, "")):
        return str(styled[1]).lower()
    plain = unicodedata.normalize("NFKC", character)
    if kinds[ord(character)] >= c.LATIN and len(lower(plain).encode()) != len(plain[0].encode()):
        # Case is folded in place, which İ can't be: its lower case is shorter.
        return ("I" if character == "İ" else lower(plain)) + plain[1:]
    is_letter = unicodedata.category(character)[0] in "LM"
    if plain == character or kinds[ord(character)] in (c.APOSTROPHE, c.INVISIBLE, c.SPACING_ACCENT):
        return character
    if not is_letter and not (len(plain) == 1 and kinds[ord(plain)] == c.LATIN):
        return character  # a symbol such as ™ is no word
    # Ligatures of whole phrases would outgrow the scrubber's buffer.
    return plain if len(plain.encode()) <= GROWTH * len(character.encode()) else " "


def plain_mark(character: str) -> int:
    """The plain form of what is no letter, or 0 if it has no other."""
    plain = " " if character.isspace() else unicodedata.normalize("NFKC", character)
    return ord(plain) if len(plain) == 1 and plain != character else 0


def han_form(character: str) -> int:
    """By the standard character sets. GB 2312 also has a few that simplified text seldom uses."""
    simplified = character.encode("gb2312", "ignore") and character not in "後於夥"
    traditional = character.encode("big5hkscs", "ignore")
    if simplified and not character.encode("big5", "ignore"):
        return c.SIMPLIFIED
    return c.TRADITIONAL if traditional and not simplified else 0


def compositions(kinds: np.ndarray) -> dict[tuple[int, int], int]:
    """Every pair that NFC makes one character of, whatever the order of its accents."""
    pairs = {}
    for character in EVERYTHING:
        parts = unicodedata.normalize("NFD", character)
        for index in range(1, len(parts) if kinds[ord(character)] >= c.LATIN else 0):
            rest = unicodedata.normalize("NFC", parts[:index] + parts[index + 1 :])
            if len(rest) == 1 and unicodedata.normalize("NFC", rest + parts[index]) == character:
                pairs[ord(rest), ord(parts[index])] = ord(character)
    return pairs


def mark_misread(table: np.ndarray) -> dict[tuple[int, int], int]:
    """Let the reader notice UTF-8 that was read as Windows-1252. Returns the bytes' map."""
    trails = {bytes([byte]).decode("cp1252", "ignore"): byte for byte in range(0x80, 0xC0)}
    del trails[""]
    table[0xC2:0xF1] |= c.COMPOSES_FIRST
    table[[ord(trail) for trail in trails if trail not in COMMON_TRAILS]] |= c.COMPOSES_SECOND
    return {(c.MISREAD, ord(trail)): byte for trail, byte in trails.items()}


def write_map(
    table: np.ndarray, section: int, entries: Iterable[tuple[tuple[int, ...], int]]
) -> None:
    for codes, value in entries:
        key = 0
        for code in codes:
            key = c.map_key(key, code)
        slot = key % c.MAP_SLOTS
        while table[section + 2 * slot]:
            assert table[section + 2 * slot] != key
            slot = (slot + 1) % c.MAP_SLOTS
        table[section + 2 * slot : section + 2 * slot + 2] = key, value


def main() -> None:
    kinds, names = classify()
    table = np.zeros(c.TABLE_SIZE, np.int32)
    spellings: list[int] = []
    for code, character in enumerate(EVERYTHING):
        if (plain := plain_spelling(character, kinds)) != character:
            kinds[code], table[code] = c.VARIANT, len(spellings)
            spellings += [*map(ord, plain), 0]
        elif character in SPACING_ACCENTS:
            table[code] = ord(SPACING_ACCENTS[character])
        elif kinds[code] >= c.LATIN or kinds[code] == c.ACCENT:
            table[code] = ord(lower(character)) | c.CHANGES_CASE * (lower(character) != character)
        elif kinds[code] == c.APOSTROPHE:
            table[code] = ord("'")
        elif kinds[code] != c.INVISIBLE:
            table[code] = plain_mark(character)
        if kinds[code] == c.HAN:
            table[code] |= han_form(character)
    assert len(spellings) <= c.COMPOSITIONS - c.SPELLINGS
    table[c.SPELLINGS : c.SPELLINGS + len(spellings)] = spellings
    table[: c.SPELLINGS] |= kinds << c.KIND_SHIFT

    pairs = compositions(kinds)
    table[[first for first, _ in pairs]] |= c.COMPOSES_FIRST
    table[[second for _, second in pairs]] |= c.COMPOSES_SECOND
    for script, letters in TWINS.items():
        for latin, other in zip(*(map(ord, each) for each in letters), strict=True):
            pairs[script, latin], pairs[c.LATIN, other] = other, latin
    write_map(table, c.COMPOSITIONS, (pairs | mark_misread(table)).items())
    entities = {
        tuple(name[:-1].encode()): ord(value[0])
        for name, value in html.entities.html5.items()
        if name.endswith(";")
    }
    write_map(table, c.ENTITIES, entities.items())
    save_file({"table": table}, c.TABLE_PATH, {"scripts": ",".join(names)})


if __name__ == "__main__":
    main()
