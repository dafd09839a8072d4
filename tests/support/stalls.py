"""A write that Neo4j takes very long to commit."""

import neo4j


def stall_next_commit(monkeypatch, meanwhile):
    """Run `meanwhile` when the next explicit transaction has done all its work, and only then let it commit."""
    commit = neo4j.Transaction.commit

    def stalled(transaction):
        monkeypatch.setattr(neo4j.Transaction, "commit", commit)
        meanwhile()
        commit(transaction)

    monkeypatch.setattr(neo4j.Transaction, "commit", stalled)
