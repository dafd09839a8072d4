"""The test servers as an operator reaches them: through their own clients, with none of Wrenfeed's code."""

from contextlib import contextmanager

import neo4j
import redis
import requests

from tests.support.turns import taking_turn

# The kind of a decoy event. It must be one that workers know, or they would pass over it.
DECOY = "Outdated"


class Stores:
    def __init__(self, settings):
        self._settings = settings
        self._password = settings.neo4j_password.get_secret_value()
        self._driver = neo4j.GraphDatabase.driver(
            settings.neo4j_url, auth=("neo4j", self._password), notifications_min_severity="OFF"
        )

    @property
    def addresses(self):
        """Return the settings that lead a process to these stores."""
        names = ("neo4j_url", "valkey_url", "search_url", "search_prefix")
        return {name: getattr(self._settings, name) for name in names} | {"neo4j_password": self._password}

    def close(self):
        self._driver.close()

    def cypher(self, text, **parameters):
        """Run a query, and return its first column."""
        return [row[0] for row in self._driver.execute_query(text, parameters).records]

    def empty(self):
        with self._driver.session() as session:
            session.run("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS").consume()
        self.flush_cache()
        for index in self.search_indexes():
            requests.delete(f"{self._settings.search_url}/{index}", timeout=60).raise_for_status()

    def drop_schema(self):
        """Drop the graph's constraints and indexes, so that a release finds only those that it makes itself."""
        for name in self.cypher("SHOW CONSTRAINTS YIELD name"):
            self.cypher(f"DROP CONSTRAINT `{name}`")
        for name in self.cypher("SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP' RETURN name"):
            self.cypher(f"DROP INDEX `{name}`")

    def flush_cache(self):
        with redis.Redis.from_url(self._settings.valkey_url) as valkey:
            valkey.flushall()

    def search_indexes(self):
        answer = requests.get(f"{self._settings.search_url}/{self._settings.search_prefix}-*/_alias", timeout=60)
        answer.raise_for_status()
        return set(answer.json())

    def schema_version(self):
        return self.cypher("MATCH (i:Instance) RETURN i.schema_version")[0]

    def waiting(self, field="consumer"):
        """Return the consumers for which events wait, or the values of another field of those events."""
        return set(self.cypher("MATCH (e:Event) RETURN e[$field]", field=field))

    def parked(self):
        return self.cypher("MATCH (e:ParkedEvent) RETURN e {.consumer, .kind, .error}")

    @contextmanager
    def stalled(self, *consumers):
        """Keep these consumers from taking any event, while the rest of a worker runs.

        Each gets a decoy as its oldest event, and a transaction holds the decoy's lock, so every lease times out.
        """
        decoy = "CREATE (:Event {consumer: name, id: 1, due: 0, kind: $kind})"
        self.cypher(f"UNWIND $names AS name {decoy}", names=consumers, kind=DECOY)
        with self._driver.session() as session, session.begin_transaction(timeout=600) as transaction:
            transaction.run("MATCH (e:Event {id: 1}) DELETE e").consume()
            try:
                yield
            finally:
                transaction.commit()


@contextmanager
def empty_stores(settings):
    """Take a turn on the test servers. They are left empty, so the next test migrates them again."""
    with taking_turn(settings):
        stores = Stores(settings)
        try:
            stores.empty()
            yield stores
        finally:
            stores.empty()
            stores.close()
