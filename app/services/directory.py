"""Finds users by id or by name, before any question of who may see them."""

from collections.abc import Collection

from cache.store import Cache
from core.errors import no_such_user
from core.users import Account, UserRef, handle_of
from graph.store import Graph


class Directory:
    def __init__(self, graph: Graph, cache: Cache) -> None:
        self._graph = graph
        self._cache = cache

    def ids_by_handle(self, handles: Collection[str]) -> dict[str, int]:
        found = self._cache.handles.get(handles, self._graph.users.ids_by_handle)
        return {handle: user_id for handle, user_id in found.items() if user_id}

    def id_of(self, user: UserRef) -> int:
        if isinstance(user, int):
            return user
        for user_id in self.ids_by_handle([handle_of(user)]).values():
            return user_id
        raise no_such_user()

    def account(self, user: UserRef) -> Account:
        user_id = self.id_of(user)
        account = self._cache.accounts.get([user_id], self._graph.users.accounts)[user_id]
        if account is None or account.status == "deleted":
            raise no_such_user()
        return account

    def mentionable(self, handles: Collection[str]) -> dict[str, int]:
        """Ids by handle, without the names that deleted accounts keep reserved."""
        ids = self.ids_by_handle(handles)
        accounts = self._cache.accounts.get(ids.values(), self._graph.users.accounts)
        return {handle: id_ for handle, id_ in ids.items() if (found := accounts[id_]) and found.status != "deleted"}
