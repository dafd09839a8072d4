"""The analyzers that turn prepared text into terms on the server. search/words.py does what comes before."""

from collections.abc import Callable
from typing import Any

from core.language import Language

_APOSTROPHES: dict[str, dict[str, Any]] = {
    "english": {"type": "stemmer", "language": "possessive_english"},
    "french": {"type": "elision", "articles": ["l", "m", "t", "qu", "n", "s", "j", "d", "c", "jusqu", "lorsqu"]},
    "italian": {"type": "elision", "articles": ["c", "l", "d", "un", "all", "dall", "dell", "nell", "sull", "quest"]},
    "turkish": {"type": "apostrophe"},
}


def analysis(language: Language, prepare: Callable[[str], str]) -> dict[str, Any]:
    """Stop words and overrides come before the accents go, since both are listed with theirs."""
    stemming: dict[str, dict[str, Any]] = {}
    if language.name in _APOSTROPHES:
        stemming["apostrophes"] = _APOSTROPHES[language.name]
    stemming["common_words"] = {"type": "stop", "stopwords": f"_{language.name}_"}
    if language.stop_words:
        stemming["operator_words"] = {"type": "stop", "stopwords": [prepare(word) for word in language.stop_words]}
    if language.stem_overrides:
        pairs = [(prepare(word), prepare(base)) for word, base in language.stem_overrides]
        # The base is pinned too, or "mouse" would be stemmed away from the "mice" that was mapped to it.
        rules = {base: base for _, base in pairs} | dict(pairs)
        stemming["overrides"] = {"type": "stemmer_override", "rules": [f"{a} => {b}" for a, b in rules.items()]}
    stemming["accents"] = {"type": "asciifolding"}
    stemming["stems"] = {"type": "snowball", "language": language.name.capitalize()}
    return {
        "filter": {**stemming, "prefixes": {"type": "edge_ngram", "min_gram": 1, "max_gram": 50}},
        "analyzer": {
            "exact": {"tokenizer": "standard", "filter": ["accents"]},
            "stemmed": {"tokenizer": "standard", "filter": list(stemming)},
            "prefixes": {"tokenizer": "standard", "filter": ["accents", "prefixes"]},
        },
    }
