"""Writing to the indexes, and searching them."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from core.errors import SearchUnavailable
from core.ids import MAX_ID
from core.paging import Bounds
from core.search import Order, Search
from core.settings import Settings
from search.client import WORK_SECONDS, IndexMissing, SearchServer
from search.documents import Document, Kind
from search.indexes import Indexes
from search.queries import Clause, tweet_query, user_query

# A hit: its position in the list, which is its score followed by its id, and then the id.
Hit = tuple[int, int]

_ID_BITS = MAX_ID.bit_length()
TOP = 1000 << _ID_BITS
_IDS_AT_ONCE = 2500


class SearchStore:
    def __init__(self, settings: Settings, patience: float = 0) -> None:
        assert settings.search_url is not None
        self.server = SearchServer(settings.search_url, settings.tls_ca_file, patience)
        self.indexes = Indexes(self.server, settings)

    def write(self, aliases: Sequence[str], documents: Mapping[int, Document | None]) -> None:
        """None deletes. An alias that has gone meanwhile is an outage, and never creates an index by that name."""
        lines: list[object] = []
        for id_, document in documents.items():
            lines += ({"index": {"_id": str(id_)}}, document) if document else ({"delete": {"_id": str(id_)}},)
        body = msgspec.json.Encoder().encode_lines(lines)
        for alias in aliases if lines else ():
            options = {"require_alias": True, "filter_path": "errors,items.*.error,items.*.status"}
            answer = self.server.call("bulk", WORK_SECONDS, index=alias, body=body, **options)
            if answer["errors"]:
                raise _failure([outcome for item in answer["items"] for outcome in item.values()])

    def tweets(self, search: Search, order: Order, bounds: Bounds, limit: int) -> list[Hit]:
        return self._hits("tweets", tweet_query(search, order == "relevance"), order == "relevance", bounds, limit)

    def users(self, typed: str, bounds: Bounds, limit: int) -> list[Hit]:
        return self._hits("users", user_query(typed), True, bounds, limit)

    def indexed(self, kind: Kind, among: Bounds | Sequence[int]) -> set[int]:
        query: Clause = (
            {"range": {"id": {"gt": among.after}}} if isinstance(among, Bounds) else {"terms": {"id": among}}
        )
        bounds, found = among if isinstance(among, Bounds) else Bounds(), set[int]()
        while hits := self._hits(kind, query, False, bounds, _IDS_AT_ONCE):
            found.update(id_ for _, id_ in hits)
            if len(hits) < _IDS_AT_ONCE:
                break
            bounds = bounds.past(hits[-1][0])
        return found

    def _hits(self, kind: Kind, query: Clause, scored: bool, bounds: Bounds, limit: int) -> list[Hit]:
        # There is no total: it would count hits that the viewer may not see.
        body = {"query": query, "size": limit, "sort": [{"id": "desc"}], "track_total_hits": False}
        after = [min(bounds.before, MAX_ID)]
        if scored:
            body["sort"], after = ["_score", {"id": "desc"}], [bounds.before >> _ID_BITS, bounds.before & MAX_ID]
        if bounds.before < TOP:
            body["search_after"] = after
        answer = self.server.call(
            "search",
            index=self.indexes.live(kind),
            body={**body, "stored_fields": "_none_"},
            filter_path="took,hits.hits.sort",
            allow_partial_search_results=False,
        )
        keys = [hit["sort"] for hit in answer.get("hits", {}).get("hits", ())]
        return [((round(key[0]) << _ID_BITS if scored else 0) | key[-1], key[-1]) for key in keys]


def _failure(outcomes: list[dict[str, Any]]) -> Exception:
    """The 404 of a delete that found nothing carries no error, and is a success."""
    first = next(outcome for outcome in outcomes if "error" in outcome)
    if first["status"] == 404:
        return IndexMissing()
    # 403 and 429 are how a full disk or queue blocks writes.
    if first["status"] in (403, 429) or first["status"] >= 500:
        return SearchUnavailable()
    return ValueError(f"The search server refused a document: {first['error']}")
