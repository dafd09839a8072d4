"""What is indexed. Nothing is stored but the terms: a hit is an id, which then passes the gate like any other."""

from typing import Any, Literal, get_args

from core.text import hashtag_key
from core.tweets import Tweet
from core.users import Account, handle_of
from search.analysis import prepare

Kind = Literal["tweets", "users"]
KINDS: tuple[Kind, ...] = get_args(Kind)

Document = dict[str, Any]

_TERM = {"type": "keyword", "doc_values": False}
_TEXT = {"type": "text", "norms": False}

FIELDS: dict[Kind, dict[str, Any]] = {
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


def tweet_document(tweet: Tweet) -> Document:
    return {
        "id": tweet.id,
        "author": str(tweet.author_id),
        "text": prepare(tweet.text),
        "hashtags": [hashtag_key(span.text) for span in tweet.entities.hashtags],
        "mentions": [str(mention.user_id) for mention in tweet.entities.mentions],
        "media": bool(tweet.media),
    }


def user_document(account: Account) -> Document:
    names = [prepare(account.username), prepare(account.display_name)]
    return {"id": account.id, "handle": handle_of(account.username), "names": names}
