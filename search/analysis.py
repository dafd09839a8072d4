"""How text becomes terms. Tweets and queries take the same way: `prepare` here, then an analyzer on the server."""

import unicodedata
from typing import Any

import regex

from core.language import Language

# These scripts mark no word boundaries, or glue particles to words. Each character is made a term, and a word is
# looked for as a phrase of them.
_UNSPACED = regex.compile(
    r"(?=[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}])\X",
)
# Skin tones and variation selectors, so that 👍 finds 👍🏽; and the soft hyphen.
_IGNORED = regex.compile(r"[\p{Emoji_Modifier}\p{Variation_Selector}\u00ad]")

_APOSTROPHES: dict[str, dict[str, Any]] = {
    "english": {"type": "stemmer", "language": "possessive_english"},
    "french": {"type": "elision", "articles": ["l", "m", "t", "qu", "n", "s", "j", "d", "c", "jusqu", "lorsqu"]},
    "italian": {"type": "elision", "articles": ["c", "l", "d", "un", "all", "dall", "dell", "nell", "sull", "quest"]},
    "turkish": {"type": "apostrophe"},
}


def prepare(text: str) -> str:
    """What the server could do only with its ICU plugin, which not every one has."""
    if text.isascii():
        return text.lower().replace("_", " ")
    folded = unicodedata.normalize("NFKC", text).casefold().replace("i\u0307", "i").replace("’", "'").replace("_", " ")
    return _UNSPACED.sub(r" \g<0> ", _IGNORED.sub("", folded))


def is_unspaced(text: str) -> bool:
    return bool(_UNSPACED.search(text))


def analysis(language: Language) -> dict[str, Any]:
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
