"""Who a user is elsewhere."""

from graph.database import Database


class Identities:
    def __init__(self, db: Database) -> None:
        self._db = db
