"""How likely each language is before any text is read, in nats above the rarest.

The tiers are a rough judgement of how much text people write in each language online.
"""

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
}
_BY_LANGUAGE = {code: prior for prior, codes in _TIERS.items() for code in codes.split()}
# Corpus labels that are a dialect or a lesser script of a larger language.
_BY_LABEL = {
    **dict.fromkeys(("acm_Arab", "aeb_Arab", "ajp_Arab", "apc_Arab", "arq_Arab", "ars_Arab"), 1.0),
    **dict.fromkeys(("azj_Cyrl", "ben_Latn", "zsm_Arab"), 0.0),
    **dict.fromkeys(("prs_Arab", "uzn_Cyrl"), 1.5),
    "hin_Latn": 2.5,
}


def corpus_prior(name: str, label: Label) -> float:
    return _BY_LABEL.get(name, _BY_LANGUAGE.get(label.language, 0.0))
