"""Counts Neo4j's work, which is the same on any machine, where a time would not be."""

from contextlib import contextmanager

import neo4j


@contextmanager
def database_hits(monkeypatch):
    """Yield a list that gets the database hits of each statement in an explicit transaction of the block."""
    hits, run = [], neo4j.Transaction.run

    def total(plan):
        return plan["dbHits"] + sum(map(total, plan.get("children", ())))

    def profiled(transaction, text, parameters):
        result = run(transaction, f"PROFILE {text}", parameters)
        rows = list(result)
        hits.append(total(result.consume().profile))
        return rows

    with monkeypatch.context() as patch:
        patch.setattr(neo4j.Transaction, "run", profiled)
        yield hits
