"""Which labels get a column in the first stage. The second stage has them all."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from polyglot_id.errors import DataError
from polyglot_id.languages import UNDETERMINED
from polyglot_id.models.words.layout import EXTRA_COLUMNS, row_width
from polyglot_id.models.words.profiles import MAX_LANES
from polyglot_id.models.words.train.corpus import Material

_WIDEST = 192  # three cache lines: wider rows would slow every text down


class ScriptMaterial(NamedTuple):
    """Each is in order of language."""

    columns: list[Material]
    rare: list[Material]


def by_script(materials: Sequence[Material]) -> list[ScriptMaterial]:
    ordered = sorted(materials, key=lambda material: (material.script, material.label.language))
    return [_divide(list(group)) for _, group in groupby(ordered, lambda each: each.script)]


def _divide(materials: list[Material]) -> ScriptMaterial:
    """Rows are as wide as the common labels need. The likeliest rare ones fill what is left."""
    if len(materials) > MAX_LANES:
        raise DataError(
            f"{len(materials):,} labels are in the script {materials[0].label.script}, and a model "
            f"holds at most {MAX_LANES:,} in one script. Merge or drop some."
        )
    common = sum(not material.is_rare for material in materials)
    ranked = sorted(range(len(materials)), key=lambda n: _standing(materials[n]), reverse=True)
    count = min(row_width(common), _WIDEST) - EXTRA_COLUMNS
    columns, rare = ([materials[n] for n in sorted(x)] for x in (ranked[:count], ranked[count:]))
    return ScriptMaterial(columns, rare)


def _standing(material: Material) -> tuple[bool, bool, float, int]:
    """The weigher learns from sentences, so a common label without any comes later."""
    is_weighed = bool(material.sentences) and not material.is_rare
    return material.label.language == UNDETERMINED, is_weighed, material.prior, material.amount
