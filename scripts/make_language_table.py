"""Write src/polyglot_id/data/languages.tsv from the IANA registry, ISO 639-3 and CLDR.

usage: make_language_table.py CORPUS/languages.tsv
It needs langcodes, language_data and python-iso639.

The corpus's own choice of code wins where CLDR differs: it answers `tl`, not `fil`.
`polyglot_id.languages` describes the columns. No spelling in the table has two meanings.
"""

import csv
import re
import sys
import unicodedata
from collections import defaultdict
from pathlib import Path

import iso639
from langcodes import data_dicts as cldr
from language_data.names import code_to_names
from language_data.registry_parser import parse_registry
from language_data.util import data_filename

TABLE = Path(__file__).parent.parent / "src/polyglot_id/data/languages.tsv"

REGISTRY = list(parse_registry())
SUBTAGS = {
    entry["Subtag"]: entry
    for entry in REGISTRY
    if entry.get("Type") == "language" and entry["Subtag"].isalpha()
}
TWO_LETTER = {
    long: short
    for table in (cldr.LANGUAGE_ALPHA3, cldr.LANGUAGE_ALPHA3_BIBLIOGRAPHIC)
    for short, long in table.items()
    if len(short) == 2
}
# language_data's copy of the registry is older than ISO's list.
DESCRIPTIONS = {
    language.part3: [language.name]
    for language in iso639.ALL_LANGUAGES
    if language.status == "A" and language.part3 not in TWO_LETTER
} | {code: entry["Description"] for code, entry in SUBTAGS.items()}
# Everyday English names that none of the sources has.
EVERYDAY_NAMES = {"fa": ["Farsi"], "zh": ["Mandarin"]}


def current(code: str) -> str:
    code = TWO_LETTER.get(code, code)
    return SUBTAGS.get(code, {}).get("Preferred-Value", code)


def standard_forms(grouped: dict[str, str], answers: set[str]) -> dict[str, str]:
    """The one language, if any, that a macrolanguage's code stands for: `arb` for `ar`.

    Only that one is another spelling of the code, so two languages never become one.
    """
    forms = {}
    for wider in {*grouped.values(), *cldr.NORMALIZED_MACROLANGUAGES.values()}:
        ours = {code for code in grouped if grouped[code] == wider}
        theirs = {code for code, its in cldr.NORMALIZED_MACROLANGUAGES.items() if its == wider}
        # The corpus's only one; else that on which it agrees with CLDR; else CLDR's only one.
        agreed = ours if len(ours) == 1 else ours & theirs if ours else theirs
        if len(agreed) == 1 and agreed.isdisjoint(answers):
            (code,) = agreed
            if not (len(code) == 2 and "Macrolanguage" in SUBTAGS[code]):  # Twi is `tw`
                forms[code] = wider
    return forms


def english_names(code: str) -> list[str]:
    """Best first."""
    return [*filter(None, [code_to_names(code).get("en")]), *DESCRIPTIONS.get(code, [])]


def other_names(code: str, extra_names: dict[str, list[str]]) -> list[str]:
    names = [*english_names(code), *extra_names.get(code, [])]
    plain = [re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", name)) for name in names]
    return [*names, *plain, *filter(None, [code_to_names(code).get(code)])]


def read_extra_names() -> dict[str, list[str]]:
    names = defaultdict(list, EVERYDAY_NAMES)
    with Path(data_filename("extra_language_names.csv")).open(encoding="utf-8") as lines:
        for written_in, code, name in csv.reader(lines):
            if written_in == "en":
                names[code].append(name)
    return names


def whole_tags() -> dict[str, str]:
    """Tags whose first part is not their language: `zh-yue`, `zh-min-nan`, `no-bok`."""
    tags = {}
    for entry in REGISTRY:
        if entry.get("Type") == "extlang":
            tags[f"{entry['Prefix'][0]}-{entry['Subtag']}"] = entry["Subtag"]
        elif "Tag" in entry and entry.get("Preferred-Value") in DESCRIPTIONS:
            tags[entry["Tag"]] = entry["Preferred-Value"]
    return tags


def main(corpus_labels: Path) -> None:
    with corpus_labels.open(encoding="utf-8") as lines:
        corpus = {r["label"][:3]: r["language"] for r in csv.DictReader(lines, delimiter="\t")}
    answers = set(corpus.values())
    corpus.pop("zxx", None)  # text in no language, which is answered `und`
    grouped = {current(code): answer for code, answer in corpus.items() if current(code) != answer}
    forms = standard_forms(grouped, answers)
    wider = {
        code: group
        for code, group in (cldr.NORMALIZED_MACROLANGUAGES | grouped).items()
        if code not in forms
    }
    members = defaultdict(list)
    for code, group in sorted(wider.items()):
        if group not in forms.values() and code not in answers:
            members[group].append(code)

    codes = {code: forms.get(current(code), current(code)) for code in [*DESCRIPTIONS, *TWO_LETTER]}
    codes |= {tag: codes[code] for tag, code in whole_tags().items()}
    rows = sorted(set(codes.values()))
    taken = {spelling.casefold() for spelling in codes}

    def claim(name: str) -> bool:
        is_free = name.casefold() not in taken
        taken.add(name.casefold())
        return is_free

    # A code beats a name ("Mon" is `mon`), and a language that we answer with beats another.
    names = {}
    for code in sorted(rows, key=lambda code: (code not in answers, len(code))):
        choices = [*english_names(code), f"{english_names(code)[0]} ({code})"]
        names[code] = next(n for n in choices if codes.get(n.casefold()) == code or claim(n))

    spellings = defaultdict(list)
    extra_names = read_extra_names()
    for spelling, code in sorted(codes.items(), key=lambda pair: (pair[1] not in answers, pair)):
        spellings[code] += [spelling] * (spelling != code)
        if (code in answers or code in wider) and "-" not in spelling:
            spellings[code] += filter(claim, other_names(spelling, extra_names))

    with TABLE.open("w", encoding="utf-8", newline="\n") as table:
        table.write("code\tname\tspellings\twider\tmembers\n")
        for code in rows:
            others = "|".join(sorted(spellings[code]))
            cells = code, names[code], others, wider.get(code, ""), "|".join(members[code])
            table.write("\t".join(cells).rstrip("\t") + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
