"""Write src/polyglot_id/data/languages.tsv from the IANA registry and CLDR.

usage: make_language_table.py CORPUS/languages.tsv    (needs langcodes and language_data)

The corpus's own choice of code wins where CLDR differs: it answers `tl`, not `fil`.
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path

from langcodes import data_dicts as cldr
from language_data.names import code_to_names
from language_data.registry_parser import parse_registry

TABLE = Path(__file__).parent.parent / "src/polyglot_id/data/languages.tsv"


def main(corpus_labels: Path) -> None:
    with corpus_labels.open(encoding="utf-8") as lines:
        ours = {r["label"][:3]: r["language"] for r in csv.DictReader(lines, delimiter="\t")}
    registry = {
        entry["Subtag"]: entry
        for entry in parse_registry()
        if entry.get("Type") == "language" and entry["Subtag"].isalpha()
    }
    shortened = {
        long: short
        for table in (cldr.LANGUAGE_ALPHA3, cldr.LANGUAGE_ALPHA3_BIBLIOGRAPHIC)
        for short, long in table.items()
        if len(short) == 2
    }

    def canonical(code: str) -> str:
        code = shortened.get(code, code)
        code = registry.get(code, {}).get("Preferred-Value", code)
        if code in ours.values():
            return code
        return ours.get(code) or cldr.NORMALIZED_MACROLANGUAGES.get(code, code)

    spellings = defaultdict(set)
    for code in {*registry, *shortened, *ours}:
        spellings[canonical(code)].add(code)

    with TABLE.open("w", encoding="utf-8", newline="\n") as table:
        table.write("code\tname\tspellings\n")
        for code, others in sorted(spellings.items()):
            names = code_to_names(code)
            descriptions = registry[code]["Description"]
            name = names.get("en", descriptions[0])
            if code in ours.values():
                others |= {*descriptions, names.get(code, name)}
                others |= {code_to_names(c).get("en", name) for c in others if c in registry}
            table.write(f"{code}\t{name}\t{'|'.join(sorted(others - {code, name}))}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
