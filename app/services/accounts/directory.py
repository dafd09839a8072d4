"""Finds users by id or by name, before any question of who may see them."""

from collections.abc import Collection
from typing import TypeVar

from cache.store import Cache
from core.errors import no_such_user
from core.users import NOBODY, Account, UserRef, handle_of
from graph.store import Graph

Ref = TypeVar("Ref", bound=UserRef)


class Directory:
    def __init__(self, graph: Graph, cache: Cache) -> None:
        self._graph = graph
        self._cache = cache

    def ids_by_handle(self, handles: Collection[str]) -> dict[str, int]:
        found = self._cache.handles.get(handles, self._graph.users.ids_by_handle)
        return {handle: user_id for handle, user_id in found.items() if user_id}

    def likely_id(self, user: UserRef) -> int | None:
        """Guess a user's id with no round trip. A name may have changed hands since it was remembered."""
        return user if isinstance(user, int) else self._cache.memory.handles.held.get(handle_of(user))

    def id_of(self, user: UserRef, uses_memory: bool = False) -> int:
        if isinstance(user, int):
            return user
        memory, handles = self._cache.memory, [handle_of(user)]
        found = (
            memory.recall(memory.handles, handles, self.ids_by_handle) if uses_memory else self.ids_by_handle(handles)
        )
        for user_id in found.values():
            return user_id
        raise no_such_user()

    def account(self, user: UserRef) -> Account:
        for account in self.accounts([user]).values():
            return account
        raise no_such_user()

    def accounts(self, users: Collection[Ref]) -> dict[Ref, Account]:
        """Look up many users in two round trips. Those who are unknown or deleted are left out."""
        named = self.ids_by_handle({handle_of(user) for user in users if isinstance(user, str)})
        ids = {user: named.get(handle_of(user), NOBODY) if isinstance(user, str) else user for user in users}
        accounts = self._cache.accounts.get(set(ids.values()) - {NOBODY}, self._graph.users.accounts)
        return {user: found for user, id_ in ids.items() if (found := accounts.get(id_)) and found.status != "deleted"}

    def mentionable(self, handles: Collection[str]) -> dict[str, int]:
        """Return ids by handle, without the names that deleted accounts keep reserved."""
        return {handle: account.id for handle, account in self.accounts(handles).items()}
