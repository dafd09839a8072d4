"""The pulls that define timelines. Valkey only ever holds what these would return."""

from collections.abc import Collection
from typing import NamedTuple

from core.paging import Bounds, Entry
from graph.database import Database, Query


def _tweets_of_author(order: str, limit: str, after: str = "$after", before: str = "$before") -> str:
    # The index supplies the order, and so stops at the limit, only if the sort names both of its columns.
    return f"""
      MATCH (t:Tweet) USING INDEX t:Tweet(author_id, id)
      WHERE t.author_id = author_id AND t.id > {after} AND t.id < {before}
      RETURN t.id AS id ORDER BY t.author_id {order}, t.id {order} LIMIT {limit}"""


def _merge_authors(upward: bool) -> str:
    """Write the Cypher for the first `$limit` tweets by `authors`, as the lists `ids` and `author_ids`.

    It looks at one tweet per author, and goes on only with the `$limit` authors whose one comes first. If there are
    that many, nothing beyond the last of those tweets can make the page, so no author is read past it.
    """
    order = "ASC" if upward else "DESC"
    edge, cut = ("max(id) + 1", "$before") if upward else ("min(id) - 1", "$after")
    within = _tweets_of_author(order, "$limit", **{"before" if upward else "after": "cut"})
    return f"""
    CALL (authors) {{
      UNWIND authors AS author_id
      CALL (author_id) {{ {_tweets_of_author(order, "1")} }}
      WITH author_id, id ORDER BY id {order} LIMIT $limit
      WITH collect(author_id) AS best, {edge} AS edge
      WITH best, CASE size(best) WHEN $limit THEN edge ELSE {cut} END AS cut
      UNWIND best AS author_id
      CALL (author_id, cut) {{ {within} }}
      WITH author_id, id ORDER BY id {order} LIMIT $limit
      RETURN collect(id) AS ids, collect(author_id) AS author_ids
    }}"""


HOME = {
    upward: Query(
        "timelines.home",
        f"""
        MATCH (me:User {{id: $user_id}})
        WITH [me.id] + [(me)-[:FOLLOWS]->(u) | u.id] AS authors
        {_merge_authors(upward)}
        RETURN ids, author_ids
        """,
    )
    for upward in (False, True)
}

# The same pull without the authors who are fanned out on read. Each one's flag is read once, so an author who
# is switched meanwhile lands on one side or the other.
HOME_TO_CACHE = Query(
    "timelines.home_to_cache",
    f"""
    MATCH (me:User {{id: $user_id}})
    WITH me, [(me)-[:FOLLOWS]->(u) | [u.id, u.merged IS NOT NULL]] AS followees
    WITH [me.id] + [u IN followees WHERE NOT u[1] | u[0]] AS authors, [u IN followees WHERE u[1] | u[0]] AS celebrities
    {_merge_authors(upward=False)}
    RETURN ids, author_ids, celebrities
    """,
)

AUTHORS = {
    upward: Query(
        "timelines.authors",
        f"""
        UNWIND $authors AS author_id
        RETURN author_id, COLLECT {{ {_tweets_of_author("ASC" if upward else "DESC", "$limit")} }}
        """,
    )
    for upward in (False, True)
}


class HomeToCache(NamedTuple):
    entries: list[Entry]
    celebrities: list[int]


class Timelines:
    def __init__(self, db: Database) -> None:
        self._db = db

    def home(self, user_id: int, bounds: Bounds, limit: int) -> list[Entry]:
        query = HOME[bounds.upward]
        return self._db.columns(query, user_id=user_id, after=bounds.after, before=bounds.before, limit=limit)

    def home_to_cache(self, user_id: int, limit: int) -> HomeToCache:
        after, before, _ = Bounds()
        for ids, authors, celebrities in self._db.run(
            HOME_TO_CACHE, user_id=user_id, after=after, before=before, limit=limit
        ):
            return HomeToCache(list(zip(ids, authors, strict=True)), celebrities)
        return HomeToCache([], [])

    def authors(self, authors: Collection[int], bounds: Bounds, limit: int) -> dict[int, list[Entry]]:
        query = AUTHORS[bounds.upward]
        rows = self._db.run(query, authors=list(authors), after=bounds.after, before=bounds.before, limit=limit)
        return {author_id: [(tweet_id, author_id) for tweet_id in ids] for author_id, ids in rows}
