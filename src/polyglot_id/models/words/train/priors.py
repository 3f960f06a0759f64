"""How likely each label is before any text is read, in nats.

The tiers are a rough judgement of how much text people write in each language online.
"""

from __future__ import annotations

import math

from polyglot_id.results import Label

_TIERS = {
    6.5: "en",
    5.0: "ar de es fr it ja ko pt ru zh",
    4.5: "fa hi id nl pl th tr uk vi",
    4.0: "bg bn ca cs da el fi he hr hu ms nb ro sk sv ur",
    3.5: "bs et lt lv sl sr ta tl",
    3.0: "nn",
    2.5: "af am az be cy eu ga gl gu hy is ka kk km kn la mk ml mn mr my ne pa si sq sw te uz",
    1.5: "as ckb eo ha ig ky lb lg lo mg mi mt or ps rw sd sn so st tg tn ts tt ug xh yi yo zu",
    1.25: "ary arz pcm rn",
    0.5: "awa azb pnb",
}
_BY_LANGUAGE = {code: prior for prior, codes in _TIERS.items() for code in codes.split()}
# Corpus labels that are a dialect or a lesser script of a larger language, or an old form.
_ROMANISED = "amh arq ary ben bul cmn ell guj jpn kan kor mal mar npi pan pes sin tam tel ukr"
_BY_LABEL = {
    **dict.fromkeys(("acm_Arab", "aeb_Arab", "ajp_Arab", "apc_Arab", "arq_Arab", "ars_Arab"), 0.5),
    **dict.fromkeys((f"{code}_Latn" for code in _ROMANISED.split()), 0.5),
    **dict.fromkeys(("azj_Cyrl", "zsm_Arab"), 0.0),
    **dict.fromkeys(("prs_Arab", "uzn_Cyrl"), 1.5),
    **dict.fromkeys(("arb_Latn", "rus_Latn", "urd_Latn"), 1.0),
    "hin_Latn": 2.5,
    "lzh_Hans": 0.0,
    "lzh_Hant": 0.5,
    "wuu_Hans": -2.5,
}
_UNLISTED, _WIDELY_SPOKEN, _MANY_SPEAKERS = -0.5, -0.25, 1_500_000
LEAST_COMMON = -1.0
# A rare label's prior follows the number of its speakers.
_RAREST, _LEAST_RARE = -4.0, -2.0
_FEWEST_SPEAKERS, _NATS_A_TENFOLD = 3000, 0.6


def corpus_prior(name: str, label: Label, speakers: int, is_rare: bool) -> float:
    if name in _BY_LABEL:
        return _BY_LABEL[name]
    if is_rare:
        tenfolds = math.log10(max(speakers / _FEWEST_SPEAKERS, 1))
        return min(_RAREST + _NATS_A_TENFOLD * tenfolds, _LEAST_RARE)
    unlisted = _WIDELY_SPOKEN if speakers >= _MANY_SPEAKERS else _UNLISTED
    return _BY_LANGUAGE.get(label.language, unlisted)
