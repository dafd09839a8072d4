"""Lock before you look.

Neo4j reads committed data without locks, so "is there an edge?" means nothing until both its ends are locked. A write
takes its locks in a statement of their own, and what later statements read stays true until the commit. Users are
locked before tweets, and each kind by rising id, which makes deadlocks rare.
"""

from collections.abc import Iterable

from graph.database import Query, Transaction

_LOCK = Query(
    "locks.take",
    """
    CALL () {
      UNWIND $users AS id MATCH (n:User {id: id}) SET n._lock = true REMOVE n._lock
    }
    CALL () {
      UNWIND $tweets AS id MATCH (n:Tweet {id: id}) SET n._lock = true REMOVE n._lock
    }
    """,
)


def lock(tx: Transaction, users: Iterable[int] = (), tweets: Iterable[int] = ()) -> None:
    tx.run(_LOCK, users=sorted(set(users)), tweets=sorted(set(tweets)))
