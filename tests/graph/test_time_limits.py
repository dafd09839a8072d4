"""A request gives up on a slow store, and a command waits for it."""

import pytest

from core.errors import GraphBusy
from graph import users
from graph.database import Query
from tests.support.slow_graph import locked

SLOW = Query("slow", "MATCH (n:Note) SET n._lock = true REMOVE n._lock RETURN []")


@pytest.fixture
def note(site):
    site.cypher("CREATE (:Note)")


def test_neo4j_ends_a_slow_query_of_a_request(site, ann, note, monkeypatch):
    ann.get("/v1/me")
    monkeypatch.setattr(users, "_BY_ID", SLOW)

    with locked(site, "(n:Note)", seconds=20):
        assert ann.get("/v1/me", expect=503)["reason"] == "graph_busy"
        assert not site.cypher("SHOW TRANSACTIONS YIELD currentQuery AS q WHERE q = $q RETURN q", q=SLOW.text)


def test_a_query_may_state_a_limit_of_its_own(site, note):
    with locked(site, "(n:Note)", seconds=8), pytest.raises(GraphBusy):
        site.graph.db.run(SLOW._replace(seconds=0.1))
