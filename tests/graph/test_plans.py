"""The work of a query is held against the size of its answer, not the size of the graph."""

import pytest

from core.ids import MAX_ID
from core.ties import FOLLOWING
from graph import conversations, favorites, relations, ties, timelines

AUTHORS, EACH, PAGE = 30, 300, 21


@pytest.fixture
def crowd(site):
    """User 0 follows everyone, is followed by everyone, and has favorited every tweet."""
    site.cypher(
        """
        CREATE (me:User {id: 0})
        WITH me UNWIND range(1, $authors) AS a
        CREATE (me)-[:FOLLOWS {id: a, followee_id: a}]->(u:User {id: a})-[:FOLLOWS {id: a, followee_id: 0}]->(me)
        WITH me, u UNWIND range(1, $each) AS n
        CREATE (u)-[:POSTED]->(t:Tweet {id: n * 100 + u.id, author_id: u.id, reply_to_id: 1, conversation_id: 1})
        SET t.retweet_of_id = n
        CREATE (t)-[:TAGGED {key: 1, tweet_id: t.id}]->(:Hashtag)
        CREATE (me)-[:FAVORITED {id: t.id, user_id: 0, tweet_id: t.id}]->(t)
        """,
        authors=AUTHORS,
        each=EACH,
    )
    site.cypher("CALL db.prepareForReplanning()")


def steps(plan):
    yield plan
    for child in plan.get("children", ()):
        yield from steps(child)


def test_no_query_scans_or_reads_a_whole_history(site, crowd):
    middle = EACH * 50
    by_key = (conversations.REPLIES, conversations.RETWEETS, conversations.CONVERSATION, conversations.TAGGED)
    cases = [
        (timelines.HOME[False], {}),
        (timelines.HOME[False], {"before": middle}),
        (timelines.HOME[True], {"after": middle}),
        (timelines.HOME_TO_CACHE, {}),
        (timelines.AUTHORS[False], {"authors": [1]}),
        (timelines.AUTHORS[True], {"authors": [1], "after": middle}),
        (favorites.BY_USER, {"before": middle}),
        (favorites.OF_TWEET, {"tweet_id": 101}),
        (relations.INCOMING[FOLLOWING], {}),
        *((queries[upward], {"key": 1}) for queries in by_key for upward in (False, True)),
        (ties.ALL_TIES, {"recent": PAGE}),
        (ties.SOME_TIES, {"users": [1, 2], "tweets": [101, 102]}),
    ]
    for query, parameters in cases:
        everything = {"user_id": 0, "after": 0, "before": MAX_ID, "limit": PAGE} | parameters
        plan = list(steps(site.graph.db.profile(query, **everything)))
        assert not [step["operatorType"] for step in plan if "Scan" in step["operatorType"]], query.name
        assert max(step["rows"] for step in plan) <= 2 * AUTHORS < EACH, query.name
        assert sum(step["dbHits"] for step in plan) < 15 * AUTHORS, query.name
