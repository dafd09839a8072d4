"""A format is one way to index and to query. Each has aliases of its own, so none meets the index of another."""

from collections.abc import Callable
from typing import Any, NamedTuple

from core.tweets import Tweet
from core.users import Account
from search.documents import FIELDS, Document, Kind, tweet_document, user_document
from search.queries import Queries


class Format(NamedTuple):
    # Part of the digest of an index's setup. With another number, workers rebuild the indexes.
    number: int
    alias_suffix: str
    fields: dict[Kind, dict[str, Any]]
    tweet_document: Callable[[Tweet], Document]
    user_document: Callable[[Account], Document]
    queries: Queries


CURRENT = Format(2, "-v2", FIELDS, tweet_document, user_document, Queries())
