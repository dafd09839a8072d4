"""The index format of release 0.1.0, which serves from the start of an upgrade until the new indexes are built.

A worker of 0.1.0 rebuilds any index that it would not have set up itself, so nothing here may change. This file can go
once no release upgrades from 0.1.0.
"""

import unicodedata
from collections.abc import Callable, Collection
from typing import Any

import regex

from core.search import Search, Term, Viewer, traits_of
from core.text import fold_case
from core.tweets import Tweet
from core.users import Account, handle_of
from search.documents import Document, Kind
from search.formats import Format
from search.queries import Clause, Queries, all_of, authors, phrase

_UNSPACED = regex.compile(r"(?=[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}])\X")
_IGNORED = regex.compile(r"[\p{Emoji_Modifier}\p{Variation_Selector}\u00ad]")

# The operators for which this index has no field.
_UNINDEXED = ("reply", "quote", "link")

_TERM = {"type": "keyword", "doc_values": False}
_TEXT = {"type": "text", "norms": False}
_FIELDS: dict[Kind, dict[str, Any]] = {
    "tweets": {
        "id": {"type": "long"},
        "author": _TERM,
        "text": {**_TEXT, "analyzer": "exact", "fields": {"stems": {**_TEXT, "analyzer": "stemmed"}}},
        "hashtags": _TERM,
        "mentions": _TERM,
        "media": {"type": "boolean", "doc_values": False},
    },
    "users": {
        "id": {"type": "long"},
        "handle": _TERM,
        "names": {
            **_TEXT,
            "analyzer": "prefixes",
            "search_analyzer": "exact",
            "fields": {"whole": {**_TEXT, "analyzer": "exact"}},
        },
    },
}


def _prepare(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text).casefold().replace("i\u0307", "i").replace("’", "'").replace("_", " ")
    return _UNSPACED.sub(r" \g<0> ", _IGNORED.sub("", folded))


def _tweet_document(tweet: Tweet) -> Document:
    return {
        "id": tweet.id,
        "author": str(tweet.author_id),
        "text": _prepare(tweet.text),
        "hashtags": [fold_case(span.text) for span in tweet.entities.hashtags],
        "mentions": [str(mention.user_id) for mention in tweet.entities.mentions],
        "media": bool(tweet.media),
    }


def _user_document(account: Account) -> Document:
    names = [_prepare(account.username), _prepare(account.display_name)]
    return {"id": account.id, "handle": handle_of(account.username), "names": names}


class _LegacyQueries(Queries):
    prepare = staticmethod(_prepare)
    is_unspaced = staticmethod(lambda text: bool(_UNSPACED.search(text)))
    is_compound = staticmethod(lambda word: False)
    hashtag_key = staticmethod(lambda tag: fold_case(tag))

    def tweets(self, search: Search, scored: bool, viewer: Viewer) -> Clause:
        """Leave each group with an unindexed operator to `recheck`, and have hits say if its other terms match."""
        open_groups = _open_groups(search)
        query = super().tweets([group for group in search if group not in open_groups.values()], scored, viewer)
        for name, group in open_groups.items():
            if indexed := [term for term in group if term.kind not in _UNINDEXED]:
                query["bool"]["should"].append({"bool": {"filter": self.group(indexed), "_name": name}})
        return query

    def recheck(self, search: Search, matched: Collection[str]) -> Callable[[Tweet], bool] | None:
        unmatched = [group for name, group in _open_groups(search).items() if name not in matched]
        return lambda tweet: all(any(_holds(term, tweet) for term in group) for group in unmatched)

    def in_names(self, typed: str) -> Clause:
        text = _prepare(typed)
        return phrase("names", text) if self.is_unspaced(text) else all_of("names", text)

    def audience(self, viewer: Viewer) -> Clause:
        return {"bool": {"must_not": authors(viewer.hidden_authors)}}


def _open_groups(search: Search) -> dict[str, list[Term]]:
    return {str(place): group for place, group in enumerate(search) if any(term.kind in _UNINDEXED for term in group)}


def _holds(term: Term, tweet: Tweet) -> bool:
    return term.kind in _UNINDEXED and traits_of(tweet)[term.kind] != term.excluded


LEGACY = Format(1, "", _FIELDS, _tweet_document, _user_document, _LegacyQueries())
