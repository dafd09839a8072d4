"""What is stored about the instance itself: its schema version, its admins' settings and its jobs' last runs."""

import json
from collections.abc import Mapping
from typing import Any

import msgspec

from core.events import Changed
from graph.database import Database, Query, Transaction
from graph.outbox import emit

_READ = Query("instance.read", "MATCH (i:Instance {name: 'wrenfeed'}) RETURN properties(i)")

_WRITE = Query("instance.write", "MERGE (i:Instance {name: 'wrenfeed'}) SET i += $values RETURN properties(i)")

_HAS_USERS = Query("instance.has_users", "MATCH (u:User) RETURN count(u) > 0")

_JOB_RUNS = Query("instance.job_runs", "MATCH (j:Job) RETURN properties(j)")

_RECORD_RUN = Query("instance.record_run", "MERGE (j:Job {name: $run.name}) SET j = $run")


class JobRun(msgspec.Struct, frozen=True):
    name: str
    started: int
    duration: int
    result: str | None = None
    error: str | None = None


class Instance:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, name: str) -> Any:
        return next((row[0].get(name) for row in self._db.run(_READ)), None)

    def put(self, **values: object) -> None:
        self._db.run(_WRITE, values=values)

    def has_users(self) -> bool:
        return bool(self._db.run(_HAS_USERS)[0][0])

    def policy(self) -> dict[str, Any]:
        """Only the values that an admin has set."""
        return dict(json.loads(self.get("policy") or "{}"))

    def change_policy(self, changes: Mapping[str, Any]) -> Changed:
        """None takes a value out, so that the configured one holds again."""

        def work(tx: Transaction) -> Changed:
            # The first write takes the lock.
            stored = tx.run(_WRITE, values={"policy_change": tx.new_id()})[0][0].get("policy", "{}")
            policy = {name: value for name, value in {**json.loads(stored), **changes}.items() if value is not None}
            tx.run(_WRITE, values={"policy": json.dumps(policy)})
            return emit(tx, Changed(policy=True))

        return self._db.write(work)

    def job_runs(self) -> dict[str, JobRun]:
        return {row[0]["name"]: msgspec.convert(row[0], JobRun) for row in self._db.run(_JOB_RUNS)}

    def record_run(self, run: JobRun) -> None:
        self._db.run(_RECORD_RUN, run=msgspec.to_builtins(run))
