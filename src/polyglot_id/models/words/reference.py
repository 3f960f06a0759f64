"""What the default model computes, in plain NumPy. The kernels are tested against it.

It reads and spells every word of a cleaned text. A cost is an eighth of a nat, in whole numbers.
"""

from __future__ import annotations

from collections import Counter
from itertools import groupby
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyglot_id._core.policy import Policy
from polyglot_id._text.characters import (
    CHANGES_CASE,
    HAN,
    LATIN,
    WORD_WEIGHT,
    word_weight,
)
from polyglot_id._text.clean import code_signs
from polyglot_id._text.han import han_script
from polyglot_id._text.plain import Word, entry_of, split
from polyglot_id.languages import UNDETERMINED
from polyglot_id.models.words import judge, layout, rules
from polyglot_id.models.words import script_choice as choice
from polyglot_id.models.words.bound_model import fractions
from polyglot_id.models.words.familiarity import ENOUGH_WORDS, log_odds
from polyglot_id.models.words.format import GramTables, Model, Script, script_network
from polyglot_id.models.words.layout import STEPS_PER_NAT
from polyglot_id.models.words.odds import (
    Odds,
    code_columns,
    lone_grammar,
    none_odds,
)
from polyglot_id.models.words.reference_judge import gram_key, judge_text, letters_of

Costs = NDArray[np.int64]
Guess = tuple[str, str, float]
"""A language, its script and the confidence."""


def look_up(buckets: NDArray[np.uint32], key: int, payload_bits: int) -> int | None:
    tag = layout.tag_of(key, payload_bits)
    slots = buckets[layout.bucket_number(key, len(buckets))].tolist()
    return next((slot ^ tag for slot in slots if (slot ^ tag) >> payload_bits == 0), None)


def spelling_costs(grams: GramTables, word: Word) -> Costs:
    """How far each label is behind the one that spells a word best."""
    costs = grams.rows[0].astype(np.int64)
    letters = letters_of(word)
    for end in range(2, len(letters) + 1) if not word.is_pair else ():
        for start in range(max(end - layout.ORDER, 0), end):  # the longest n-gram first
            found = look_up(grams.buckets, gram_key(letters[start:end]), layout.GRAM_PAYLOAD_BITS)
            if found is not None and found < len(grams.rows):
                costs += grams.rows[found]  # a row has the shorter n-grams summed in
                break
            if found is not None:
                first = layout.POSTINGS_PER_UNIT * (found - len(grams.rows))
                for label, weight in grams.postings[first:]:
                    costs[label] -= int(weight.view(np.int8)) & -2
                    if weight & 1:
                        break
    behind: Costs = costs - costs.min()
    return behind


def without_repeats(words: list[Word]) -> list[Word]:
    """If a text says each word `times` times on average, only one use in `times` counts."""
    times, seen, kept = len(words) // len({word.key for word in words} or {0}), Counter[int](), []
    for word in words:
        if seen[word.key] % times == 0:
            kept.append(word)
        seen[word.key] += 1
    return kept


def stands_alone(words: list[Word], number: int) -> bool:
    word, around = words[number], words[max(number - 1, 0) : number + 2]
    touching = [
        x for x in around if x.script == HAN and x.start <= word.end and word.start <= x.end
    ]
    return len(word.letters) == 1 and (word.script != HAN or len(touching) == 1)


def weight_of(word: Word) -> int:
    return word_weight(word.script, len(word.letters.encode()))


def is_capitalised(text: str, word: Word) -> bool:
    return bool(entry_of(text[word.start]) & CHANGES_CASE)


def is_names(text: str, words: list[Word]) -> bool:
    """As in a list of products: Ryzen 7, 16 GB RAM."""
    firsts, lasts = zip(*((text[word.start], text[word.end - 1]) for word in words), strict=True)
    is_mixed = all("A" <= x <= "Z" for x in firsts) and any("a" <= x <= "z" for x in lasts)
    return is_mixed and 2 * sum("A" <= x <= "Z" for x in lasts) >= len(words)


def network_inputs(text: str, parts: dict[int, Counter[str]]) -> NDArray[np.float64]:
    """A row for each part and, if they have only letters that stand alone, one for no prose."""
    if all(part["only_lone"] for part in parts.values()):
        parts = parts | {0: Counter(numbered=bool(set(text) & set(choice.SYMBOLS)))}
    inputs = np.zeros((len(parts), choice.INPUTS))
    for row, (script, part) in zip(inputs, parts.items(), strict=True):
        row[: choice.COUNTS] = np.log1p([part[x] for x in choice.Part.__annotations__])
        row[choice.family_of(script)] = 1
    return inputs


def best_of_each(ranking: list[Guess]) -> list[Guess]:
    best: dict[str, Guess] = {}
    for guess in ranking:
        best.setdefault(guess[0], guess)
    return list(best.values())


def without_junk(ranking: list[Guess]) -> list[Guess]:
    """Text in no language has labels of its own. If one of them wins, there is no answer."""
    return [x for x in ranking if x[0] != UNDETERMINED] if ranking[0][0] != UNDETERMINED else []


class Reference:
    def __init__(self, model: Model, policy: Policy | None = None) -> None:
        self.model, self.settings, self.policy = model, model.settings, policy or Policy()
        self.scripts = {script.kind: script for script in model.scripts}
        self.odds = {script.kind: Odds(script, self.policy) for script in model.scripts}

    def rank(self, text: str) -> list[Guess]:
        """The languages, best first. There are none for `und`."""
        every_word = split(text)
        if all(len(word.letters.encode()) == 1 for word in every_word):
            return []  # ASCII letters that stand alone, as in :D, are no text
        words = without_repeats(every_word)
        (script, chance), *others = self.script_chances(text, every_word)
        chances = {script: chance}
        if script and others and others[0][1] >= choice.LEAST_CHANCE:
            chances.update(others[:1])
        rankings = {kind: self.rank_in_script(text, words, kind) for kind in chances}
        odds = {kind: chances[kind] * self.clarity(kind, rankings[kind]) for kind in chances}
        if not rankings[max(odds, key=odds.__getitem__)]:
            return []
        scale = sum(chances.values()) / sum(odds.values())
        guesses = [(*g[:2], g[2] * odds[kind] * scale) for kind in odds for g in rankings[kind]]
        return best_of_each(sorted(guesses, key=lambda guess: -guess[2]))

    # Which script

    def script_chances(self, text: str, words: list[Word]) -> list[tuple[int, float]]:
        """Each script and the chance that the prose is in it, best first. 0 stands for none."""
        sizes, prose_sizes = Counter[int](), Counter[int]()
        for number, word in enumerate(words):
            weight = 0 if stands_alone(words, number) else weight_of(word)
            sizes[word.script] += weight
            prose_sizes[word.script] += weight // (1 + is_capitalised(text, word))
        (script, size), kinds = sizes.most_common()[0], list(sizes)
        if size and len(kinds) == 1:
            return [(script, choice.MOST_FOR_NAMES if is_names(text, words) else 1.0)]
        if size >= max(
            choice.PLAIN_WORDS * WORD_WEIGHT, choice.PLAIN_LEAD * (sizes.total() - size)
        ):
            return [(script, 1.0)]

        parts = self.parts(text, without_repeats(words))
        if sum(part["size"] for part in parts.values()) >= choice.LONG_WORDS * WORD_WEIGHT:
            odds = (1.0 + np.array([*prose_sizes.values()])) ** choice.SIZE_POWER
        else:
            inputs, network = network_inputs(text, parts), script_network()
            hidden = inputs @ network["own"] + (inputs.sum(axis=0) - inputs) @ network["rest"]
            odds = np.exp(np.maximum(hidden, 0) @ network["out"])
            kinds = [*kinds, 0][: len(odds)]
        odds *= [self.odds[kind].of_script if kind in self.odds else 1 for kind in kinds]
        chances = odds / odds.sum() * (1 if size else choice.MOST_FOR_LETTERS)
        return sorted(zip(kinds, chances, strict=True), key=lambda pair: -pair[1])

    def clarity(self, kind: int, ranking: list[Guess]) -> float:
        confidence = max(ranking[0][2] if ranking else 0, choice.LEAST_CLARITY)
        return confidence ** float(script_network()["clarity"][0]) if kind else 1

    def parts(self, text: str, words: list[Word]) -> dict[int, Counter[str]]:
        parts = {word.script: Counter[str]() for word in words}
        capitals = [is_capitalised(text, word) for word in words]
        for number, word in enumerate(words):
            part, before = parts[word.script], words[number - 1]
            if number == 0 or before.script != word.script:
                part["runs"] += 1
                part["attached"] += number > 0 and before.end == word.start
                part["quoted"] += word.start > 0 and text[word.start - 1] in choice.OPENING_MARKS
            if word.is_pair:
                continue
            if stands_alone(words, number):
                part["stray"] += ord(word.letters) < choice.FIRST_SYLLABLE
            else:
                part["size"] += weight_of(word)
            part["capitalised"] += capitals[number]
            part["unfinished"] = False
            part["numbered"] += "0" <= text[word.end : word.end + 2].lstrip(" ")[:1] <= "9"
            part["hiragana"] += "\u3040" <= word.letters[0] < "\u30a0"
            part["katakana"] += "\u30a0" <= word.letters[0] < "\u3100"
            if (script := self.scripts.get(word.script)) and script.tables:
                row = self.known_row(script, word)
                part["unknown"] += row is None
                if row is not None:
                    part["common"] += int(row[layout.SURPRISE] <= choice.COMMON)
                    part["unfinished"] = (
                        row[layout.TEXT_SHARE] > WORD_WEIGHT and not capitals[number]
                    )
                    part["familiar"] += int(row[layout.SURPRISE] <= choice.FAMILIAR)
                    part["names"] += int(row[layout.TEXT_SHARE] <= choice.NAME_SHARE)
                    part["foreign"] += int(row[script.likeliest] >= choice.FOREIGN)
            part["grammar"] += part["unfinished"]
            part["lower_case"] += any(capitals) and not (capitals[number] or part["unfinished"])
        parts[words[0].script]["opens"] = parts[words[-1].script]["closes"] = 1
        for part in parts.values():
            part["only_lone"] = part["size"] == 0
            part["encloses"] = part["opens"] and part["closes"] and not part["attached"]
        return parts

    # Which language

    def known_row(self, script: Script, word: Word) -> Costs | None:
        assert script.tables
        buckets, rows = script.tables[0]
        found = look_up(buckets, word.key, layout.WORD_PAYLOAD_BITS)
        return None if found is None else rows[found].astype(np.int64)

    def word_costs(self, script: Script, word: Word) -> Costs:
        """A known word has a row. An unknown one is spelled, and trusted less the more it says."""
        assert script.tables
        if (row := self.known_row(script, word)) is not None:
            return row
        spelled = spelling_costs(script.tables[1], word) * (word.script == script.kind)
        slopes = fractions(np.array(self.settings.spelling_slopes))[:, None]
        knots = STEPS_PER_NAT * np.array(layout.SPELLING_KNOTS)[:, None]
        costs: Costs = (np.minimum(spelled, knots) * slopes >> 16).sum(axis=0)
        return costs

    def rank_in_script(self, text: str, words: list[Word], kind: int) -> list[Guess]:
        return self.weigh(text, words, kind)[0]

    def weigh(self, text: str, words: list[Word], kind: int) -> tuple[list[Guess], float]:
        """A script's languages, best first, and the chance that it is a column's."""
        if not (script := self.scripts.get(kind)):
            return [], 1
        # Saying a word again at once tells nothing new.
        words = [next(same) for _, same in groupby(words, lambda word: word.key)]
        words = [word for word in words if word.script == kind and script.tables]
        totals = sum((self.word_costs(script, word) for word in words), np.zeros(1, np.int64))
        # Words are not independent, so their evidence is damped.
        damping = fractions(np.array([max(len(words), 1) ** -self.settings.damping]))
        row = self.known_row(script, words[0]) if len(words) == 1 and kind == LATIN else None
        if row is not None and row[layout.SURPRISE] <= rules.GRAMMAR_SURPRISE:
            damping = fractions(np.array([lone_grammar(self.settings)]))
        priors, allowed = self.odds[kind].prior_costs, self.odds[kind].competing
        evidence = totals[: len(priors)] * damping >> 16
        if not allowed.any():
            return [], 1
        costs, code = evidence + np.round(priors), code_columns(script, self.settings)
        bonus = rules.CODE_SIGN * min(code_signs(text), rules.MOST_CODE_SIGNS)
        costs[code] = np.maximum(costs[code] - bonus, 0)
        in_reach = costs < costs[allowed].min() + rules.MARGIN
        behind = np.clip(costs - costs[allowed].min(), -rules.MOST_AHEAD, rules.MOST_AHEAD - 1)
        odds = np.exp((np.round(priors) - priors - behind) / STEPS_PER_NAT)
        total, top = odds @ in_reach, int((odds * in_reach).argmax())
        signals = self.signals(script, words, totals, top)
        doubt = np.exp(-log_odds(self.settings.familiarity, signals)) + rules.LEAST_DOUBT
        doubt *= bool(script.tables)
        # Columns that are out of reach are no part of the total, and share what doubt leaves.
        languages = np.array([label.language for label in script.labels])
        far_share = 1 / (1 + odds @ (allowed & ~in_reach) / (doubt * total or 1))

        guesses = []
        for language in dict.fromkeys(languages[allowed].tolist()):
            own = languages == language
            form = script.labels[(odds * own).argmax()].script
            if form == "Hant" and (language, "Hans") in (label[:2] for label in script.labels):
                form = han_script(text[words[0].start : words[-1].end])
            mass = odds @ (own & in_reach) or odds[own].max() * far_share
            guesses.append((language, form, mass / total / (1 + doubt)))
        guesses.sort(key=lambda guess: -guess[2])
        if self.odds[kind].only_rare:
            guesses = [(UNDETERMINED, "", 0)]
        gate = log_odds(self.settings.gate or [0] * layout.FAMILIARITY_TERMS, signals)
        gate += script.labels[top].crowding
        if gate <= self.odds[kind].gates(self.settings)[top]:
            return without_junk(guesses), 1
        first = SimpleNamespace(top=top, share=odds[top] / total, gate=gate, signals=signals)
        return self.judged(script, words, guesses, doubt, first)

    def judged(
        self, script: Script, words: list[Word], guesses: list[Guess], doubt: float, first: Any
    ) -> tuple[list[Guess], float]:
        """The first stage's guesses, with the rare languages among them."""
        odds = judge_text(script, self.odds[script.kind], self.settings, words, first)
        total = sum(odds.values()) + none_odds(self.policy)
        column_chance = odds.pop(first.top) / total
        best, *others = ((*guess[:2], guess[2] * column_chance) for guess in guesses)
        none = none_odds(self.policy) / total
        is_junk = best[0] == UNDETERMINED and not self.odds[script.kind].only_rare
        junk = (best[2] * (1 + doubt) + none) * is_junk
        picks = {best[0]: best} if best[0] != UNDETERMINED else {}
        for place in filter(self.odds[script.kind].permitted.__getitem__, odds):
            language, form, sure = picks.get(
                script.lanes[place].language, (*script.lanes[place][:2], 0)
            )
            picks[language] = language, form, sure + odds[place] / total / (1 + rules.LEAST_DOUBT)
        if not picks or junk > max(pick[2] for pick in picks.values()):
            return [], column_chance
        if none > judge.LIKELY_NONE:
            return [], column_chance
        ranking = sorted([*picks.values(), *others], key=lambda guess: -guess[2])
        return without_junk(best_of_each(ranking)), column_chance

    def signals(self, script: Script, words: list[Word], totals: Costs, top: int) -> Any:
        """The fields of `familiarity.Signals`."""
        rows = [row for word in words if (row := self.known_row(script, word)) is not None]
        label, count, unknown = script.labels[top], max(len(words), 1), len(words) - len(rows)
        surprise = sum(row[layout.SURPRISE] for row in rows) / STEPS_PER_NAT
        return SimpleNamespace(
            length=np.log(min(count, ENOUGH_WORDS)),
            regret=totals[top] / STEPS_PER_NAT / count,
            surprisal=(surprise + unknown * layout.UNKNOWN_SURPRISE) / count - label.entropy,
            unknown=unknown / count,
            skipped=0,
            unseen=label.unseen,
            prior=label.prior,
        )
