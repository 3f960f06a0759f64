"""Where a text's language changes, in plain NumPy. It builds on `reference.py`."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyglot_id._text.characters import (
    HAN,
    HANGUL,
    LATIN,
    SIMPLIFIED,
)
from polyglot_id._text.plain import Word, entry_of, split
from polyglot_id.models.words import layout, rules
from polyglot_id.models.words import script_choice as choice
from polyglot_id.models.words.format import Script
from polyglot_id.models.words.odds import (
    romanised_columns,
)
from polyglot_id.models.words.reference import (
    Costs,
    Reference,
    is_capitalised,
    weight_of,
    without_repeats,
)
from polyglot_id.results import Span


class SpanReference(Reference):
    def spans(self, text: str) -> list[Span]:
        """Spans from a first letter to a last, in a text that has a word of several letters."""
        words, spans = split(text), []
        kinds = list(dict.fromkeys(word.script for word in words))
        weights = [self.span_weight(text, *pair) for pair in pairwise([*words[:1], *words])]
        costs = np.array([[share_of(word, kind) for kind in kinds] for word in words])
        costs = costs * np.array(weights)[:, None] // 2
        switches = switch_costs(text, words, rules.SCRIPT_SWITCH)
        for lane, run in cheapest_path(words, costs, np.zeros(len(kinds)), switches):
            if not (script := self.scripts.get(kinds[lane])):
                continue
            parts = self.split_by_label(text, script, run) if script.tables else [(0, run)]
            if len(parts) > 1 and self.is_one_rare_language(text, script.kind, run, parts):
                parts = [(0, run)]
            for column, part in parts:
                start, end = part[0].start, part[-1].end
                guesses = self.rank_in_script(text, without_repeats(part), script.kind)
                if len(parts) > 1 and len(part) <= rules.FEW_WORDS:
                    guesses.sort(key=lambda guess: guess[0] != script.labels[column].language)
                spans += [Span(start, end, *guess) for guess in guesses[:1]]
        return spans

    def is_one_rare_language(self, text: str, kind: int, run: list[Word], parts: list[Any]) -> bool:
        """The search knows only the columns, and so cuts any other language into pieces."""
        whole, column_chance = self.weigh(text, without_repeats(run), kind)
        long = (without_repeats(part) for _, part in parts if len(part) > rules.FEW_WORDS)
        bests = (guess for part in long for guess in self.rank_in_script(text, part, kind)[:1])
        sure = {language for language, _, confidence in bests if confidence > rules.SURE_PART}
        return column_chance < rules.RARE_WHOLE and sure <= {guess[0] for guess in whole[:1]}

    def span_weight(self, text: str, before: Word, word: Word) -> int:
        """What a word costs in a stretch of another script. A name costs little."""
        script, is_name = self.scripts.get(word.script), is_capitalised(text, word)
        opens_phrase = before.script == word.script and is_capitalised(text, before)
        if script and script.tables and word.script == LATIN and not opens_phrase:
            row = self.known_row(script, word)
            is_name |= row is None or row[layout.TEXT_SHARE] <= choice.NAME_SHARE
        return min(weight_of(word), rules.NAME_WEIGHT) if is_name else weight_of(word)

    def split_by_label(self, text: str, script: Script, words: list[Word]) -> list[Any]:
        assert script.tables
        count, unknown = len(script.labels), script.tables[0].rows[layout.UNKNOWN_ROW]
        costs = np.array([self.word_costs(script, word)[:count] for word in words])
        costs = np.maximum(costs - rules.IGNORED_COST, 0)
        rows = [unknown if (row := self.known_row(script, w)) is None else row for w in words]
        shares = np.array(rows, np.int64)[:, [layout.TEXT_SHARE]]
        entry = np.round(self.odds[script.kind].prior_costs)
        entry[~self.odds[script.kind].competing] = np.inf
        is_romanised = romanised_columns(script, self.model)
        wary, ready = self.odds[script.kind].word_costs(is_romanised)
        capitals = np.array([is_capitalised(text, word) for word in words])
        is_chat = script.kind == LATIN and not capitals.any()
        prices = tuple(price - rules.CHAT_DISCOUNT * is_chat for price in rules.WARY_SWITCH)
        capped = np.minimum(costs + wary, rules.NAME_COST + rules.COST_A_SHARE * shares)
        parts = cheapest_path(words, capped, entry, switch_costs(text, words, prices))

        found, guest = np.isin(range(count), [column for column, _ in parts]), script.likeliest
        borrows = script.kind == LATIN and entry[guest] < np.inf and not found[guest]
        entry = np.where(found, 0, np.inf)
        capped = np.minimum(costs + ready, rules.NAME_COST + rules.COST_A_SHARE * rules.READY_SHARE)
        if borrows:
            entry[guest] = 0 if is_romanised[found].any() else rules.BORROWING[is_chat]
            capped[capitals, guest] = np.maximum(capped[:, guest], capped[:, found].min(axis=1))[
                capitals
            ]
        return cheapest_path(words, capped, entry, switch_costs(text, words, rules.READY_SWITCH))


def share_of(word: Word, kind: int) -> int:
    """How many halves of its weight a word costs in a stretch of some script."""
    is_hanja = word.script == HAN and kind == HANGUL and not entry_of(word.letters[0]) & SIMPLIFIED
    return 0 if word.script == kind else 1 if is_hanja else 2


def switch_costs(text: str, words: list[Word], prices: tuple[int, ...]) -> list[int]:
    """The price of a change before each word: after spaces, after a mark, or after a sentence."""
    gaps = [set(text[a.end : b.start]) - {" "} for a, b in pairwise(words)]
    return [0] + [prices[2 if gap & set(rules.SENTENCE_ENDS) else bool(gap)] for gap in gaps]


def cheapest_path(
    words: list[Word], costs: Costs, entry: NDArray[np.float64], switches: list[int]
) -> list[tuple[int, list[Word]]]:
    """Viterbi's search: each state of the cheapest path, with its words."""
    paths, openings, endings = np.full(len(entry), np.inf), np.zeros(len(entry), int), []
    for step, (row, switch) in enumerate(zip(costs, switches, strict=True)):
        entering = entry + switch + (paths.min() if step else 0)
        openings = np.where(paths <= entering, openings, step)
        paths = np.minimum(paths, entering) + row
        endings.append((int(paths.argmin()), int(openings[paths.argmin()])))
    parts, end = [], len(words)
    while end:
        state, start = endings[end - 1]
        parts.append((state, words[start:end]))
        end = start
    return parts[::-1]
