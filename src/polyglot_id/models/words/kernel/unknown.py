"""Spell out the words that a model lacks, several at a time."""

from __future__ import annotations

from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Array, UInt16
from polyglot_id._text.kernel.words import read_letters
from polyglot_id.models.words.kernel.scratch import SPELLED_TOGETHER, Work
from polyglot_id.models.words.kernel.spell import costs_of, spell
from polyglot_id.models.words.kernel.vectors import add, filled, load, minimum, scale, store
from polyglot_id.models.words.layout import LANES, SPELLING_KNOTS, STEPS_PER_NAT
from polyglot_id.models.words.records import BoundModel

_NEAR, _MIDDLE, _FAR = (STEPS_PER_NAT * knot for knot in SPELLING_KNOTS)


@inlined
def request_spelling(work: Work, word: int, totals: Array[UInt16]) -> None:
    """Have `spell_requested` add a word's costs to `totals`."""
    request = work.requests[work.request_count]
    request.word, request.totals = word, totals
    work.request_count += 1


@inlined
def _take_requests(work: Work, kind: int) -> int:
    """Move as many words of one script as fit to the speller. Returns how many."""
    speller, requests, taken = work.speller, work.request_count, 0
    work.request_count = speller.bounds[0] = 0
    for number in range(requests):
        request = work.requests[number]
        word = work.reader.words[request.word]
        if (word.script == kind) & (taken < SPELLED_TOGETHER):
            length = read_letters(work.reader, word, speller.letters[speller.bounds[taken] :])
            speller.bounds[taken + 1] = speller.bounds[taken] + length
            work.targets[taken] = request.totals
            taken += 1
        else:
            request_spelling(work, request.word, request.totals)
    return taken


@compiled_once
def spell_requested(model: BoundModel, work: Work) -> None:
    while work.request_count:
        kind = work.reader.words[work.requests[0].word].script
        taken, grams = _take_requests(work, kind), model.scripts[kind].grams
        spell(work.speller, grams, work.speller.letters, work.speller.bounds[: taken + 1])
        for word in range(taken):
            totals = work.targets[word]
            for column in range(0, grams.width, LANES):
                costs = load(costs_of(work.speller, word), column)
                near = scale(minimum(costs, filled(_NEAR)), model.slopes, 0)
                middle = scale(minimum(costs, filled(_MIDDLE)), model.slopes, 1)
                far = scale(minimum(costs, filled(_FAR)), model.slopes, 2)
                store(totals, column, add(load(totals, column), add(add(near, middle), far)))
