"""Write src/polyglot_id/data/codes.tsv: each language's other codes, and its own name.

usage: make_code_table.py CORPUS
It needs langdetect, language_data and python-iso639. Run make_language_table.py first.

`polyglot_id._core.codes` describes the columns.
"""

import csv
import sys
from collections import Counter, defaultdict
from pathlib import Path

import iso639
from langdetect.detector_factory import PROFILES_DIRECTORY
from language_data.names import code_to_names

from polyglot_id._core.codes import TABLE, Forms

ISO = {
    language.part1 or language.part3: language
    for language in iso639.ALL_LANGUAGES
    if language.status == "A"
}
BY_PART3 = {language.part3: code for code, language in ISO.items()}
LANGDETECT = {profile.name[:2] for profile in Path(PROFILES_DIRECTORY).iterdir()}
# The corpus's labels are GlotLID's, but for these.
GLOTLID = {"pes": "fas", "dgo": "doi"}


def read(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def lineage(code: str) -> list[str]:
    """A language, and then the macrolanguage that it belongs to."""
    return [x for x in (code, BY_PART3.get(ISO[code].macrolanguage)) if x] if code in ISO else []


def main(corpus: Path) -> None:
    sizes, scripts = defaultdict(Counter), defaultdict(set)
    for row in read(corpus / "languages.tsv"):
        sizes[row["language"]][row["label"][:3]] += int(row["sentences"]) + int(row["words"])
        scripts[row["language"]].add(row["script"])
    endonyms = {row["language"]: row["endonym"] for row in read(corpus / "speakers.tsv")}

    with TABLE.open("w", encoding="utf-8", newline="\n") as table:
        table.write("\t".join(["code", *Forms._fields]) + "\n")
        for code in (row["code"] for row in read(TABLE.with_name("languages.tsv"))):
            part3 = ISO[code].part3 if code in ISO else code
            label = max(sizes[code], key=sizes[code].get, default=part3)
            label = GLOTLID.get(label, label)
            langdetect = next((x for x in lineage(code) if x in LANGDETECT), code)
            forms = Forms(
                iso639_3=part3 * (part3 != code),
                marc=next(filter(None, (ISO[x].part2b for x in lineage(code))), ""),
                flores=label * (label != part3),
                langdetect=langdetect * (langdetect != code),
                scripts="|".join(sorted(scripts[code])),
                # LinguaMeta names a few languages in another's words: Corsican is "Corse".
                native_name=code_to_names(code).get(code) or endonyms.get(code, ""),
            )
            if any(forms) and code != "und":
                table.write("\t".join([code, *forms]).rstrip("\t") + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
