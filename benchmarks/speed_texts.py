"""The texts that speed.py times: whole tables, and texts that are cut and joined from them."""

import random
from collections import defaultdict
from functools import cached_property
from html import escape

import eldc

from polyglot_id import Detector
from polyglot_id.tables import read_table

SCRIPTS = {"Latn": "Latin", "Cyrl": "Cyrillic", "Arab": "Arabic"}
CJK = {"zh", "ja", "ko"}
# Words in a text or, in a script without spaces, characters.
SHORT_KINDS = {"words": (1, 2), "queries": (3, 5), "titles": (9, 16)}
CUTS = 10_000
# Bytes in a text, and how many texts.
LONG_KINDS = {"abstracts": (2000, 1000), "pages": (100_000, 60)}
HTML_TEXT_BYTES = 6000


class MissingFileError(Exception):
    pass


class Data:
    """The folder of texts, and the options of a run."""

    def __init__(self, folder, is_quick, fasttext_model, page):
        self.folder, self.is_quick = folder, is_quick
        self.fasttext_model, self.page = fasttext_model, page

    def size(self, count):
        return max(count // 100, 1) if self.is_quick else count

    def rounds(self, count):
        return 1 if self.is_quick else count

    def file(self, name):
        for path in (self.folder / name, *sorted(self.folder.glob(f"*/{name}"))):
            if path.is_file():
                return path
        raise MissingFileError(name)

    def table(self, name):
        return self.file(f"{name}.tsv")

    def table_names(self):
        if names := sorted(path.stem for path in self.folder.glob("*.tsv")):
            return names
        raise MissingFileError("a .tsv file")

    def texts(self, name):
        """The language of each text of a table. No text repeats."""
        table = read_table(self.table(name))
        return dict(zip(table["text"].to_pylist(), table["language"].to_pylist(), strict=True))

    @cached_property
    def _sentences(self):
        """By script and language, in the languages that eldc knows."""
        sentences = self.texts("sentences")
        if "flores" in self.table_names():
            sentences |= self.texts("flores")
        known = {text: code for text, code in sentences.items() if code in eldc.LANGUAGES}
        grouped = {name: defaultdict(list) for name in (*SCRIPTS.values(), "CJK")}
        scripts = Detector().detect_batch(list(known)).scripts
        for (text, language), script in zip(known.items(), scripts, strict=True):
            if name := "CJK" if language in CJK else SCRIPTS.get(script):
                grouped[name][language].append(text)
        return {name: list(groups.values()) for name, groups in grouped.items() if groups}

    @cached_property
    def by_script(self):
        """For each script, texts of each length."""
        return {script: self._kinds(groups) for script, groups in self._sentences.items()}

    def _kinds(self, groups):
        chance = random.Random(0)
        every = [sentence for group in groups for sentence in group]
        drawn = chance.choices(every, k=self.size(CUTS))
        kinds = {
            kind: sorted({cut(text, *lengths, chance) for text in drawn})
            for kind, lengths in SHORT_KINDS.items()
        }
        kinds["sentences"] = every
        for kind, (size, count) in LONG_KINDS.items():
            kinds[kind] = join(groups, size, self.size(count), " ")
        return kinds

    def joined(self, size, count, gap):
        """Texts of about `size` bytes, each in one language, in all the scripts."""
        groups = [group for groups in self._sentences.values() for group in groups]
        return join(groups, size, self.size(count), gap)

    def html_pages(self, count):
        chance = random.Random(0)
        texts = self.joined(HTML_TEXT_BYTES, count, "\n")
        return [html_page(escape(text).split("\n"), chance) for text in texts]


def cut(sentence, words, characters, chance):
    pieces, length, gap = sentence.split(), words, " "
    if len(pieces) < len(sentence) / 15:
        pieces, length, gap = sentence, characters, ""
    first = chance.randrange(max(len(pieces) - length, 1))
    return gap.join(pieces[first : first + length])


def join(groups, size, count, gap):
    chance = random.Random(0)
    lengths = [round(size * len(group) / len(gap.join(group).encode())) or 1 for group in groups]
    drawn = chance.choices(list(zip(groups, lengths, strict=True)), k=count)
    return [gap.join(chance.choices(group, k=length)) for group, length in drawn]


def html_page(sentences, chance):
    """A page of about 60 KB, nine tenths of which are styles, scripts, menus and tags."""

    def many(template, count):
        numbers = (chance.randrange(100_000) for _ in range(count))
        return "\n".join(template.format(n, chance.choice(words)) for n in numbers)

    words = [word[:12] for sentence in sentences for word in sentence.split()]
    style = many(".c{0} > a:hover {{ margin: 0 auto; color: #{0:06x}; display: block }}", 150)
    script = many('function f{0}(e) {{ return window.track("click", {0}) && e.target; }}', 300)
    menu = many('<li class="menu-item c{0}"><a href="/section/{0}?from=menu">{1}</a></li>', 120)
    paragraphs = "\n".join(f'<div class="row"><p>{sentence}</p></div>' for sentence in sentences)
    return (
        f'<!DOCTYPE html>\n<html><head><meta charset="utf-8"><title>{sentences[0]}</title>\n'
        f"<style>\n{style}\n</style>\n<script>\n{script}\n</script></head>\n"
        f"<body><nav><ul>\n{menu}\n</ul></nav>\n<main>\n{paragraphs}\n</main>\n"
        f"<footer><ul>\n{menu}\n</ul></footer></body></html>"
    )
