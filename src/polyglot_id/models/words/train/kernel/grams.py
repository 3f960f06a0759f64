"""Count the character n-grams of some words."""

from __future__ import annotations

from polyglot_id._native.compiler.language import inlined, kernel
from polyglot_id._native.memory import Array, Int32
from polyglot_id.models.words.kernel.spell import extend_key
from polyglot_id.models.words.layout import CLOSING, EMPTY_KEY, OPENING, ORDER
from polyglot_id.models.words.records import OPENING_GRAM, ROOT_GRAM, CountedGram


@inlined
def _slot_for(grams: Array[CountedGram], slots: Array[Int32], key: int) -> int:
    slot = key >> 32 & len(slots) - 1
    while slots[slot] and grams[slots[slot]].key != key:
        slot = slot + 1 & len(slots) - 1
    return slot


@kernel
def count_grams(
    offsets: Array[int],
    letters: Array[Int32],
    weights: Array[float],
    slots: Array[Int32],
    ending: Array[int],
    grams: Array[CountedGram],
) -> int:
    """Fill `grams` while they last, and return how many there are.

    `slots` is a hash table of them, and `ending` holds by order those that end at one letter.
    """
    grams[ROOT_GRAM].key, grams[OPENING_GRAM].key = EMPTY_KEY, extend_key(EMPTY_KEY, OPENING)
    count = 2
    for word in range(len(weights)):
        spelling = letters[offsets[word] : offsets[word + 1]]
        if count + ORDER * (len(spelling) + 1) > len(grams):
            break
        ending[1] = OPENING_GRAM
        for at in range(len(spelling) + 1):
            letter = spelling[at] if at < len(spelling) else CLOSING
            context = suffix = ROOT_GRAM
            for order in range(1, min(ORDER, at + 2) + 1):
                key = extend_key(grams[context].key, letter)
                slot = _slot_for(grams, slots, key)
                if not slots[slot]:
                    slots[slot], new = count, grams[count]
                    new.key, new.order, new.context, new.suffix = key, order, context, suffix
                    count += 1
                suffix = slots[slot]
                grams[suffix].weight += weights[word]
                grams[suffix].words += 1
                context, ending[order] = ending[order], suffix
    return count
