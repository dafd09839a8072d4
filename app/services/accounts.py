"""Registering, signing in, and one's own profile."""

import secrets
import unicodedata
from functools import cache as once
from typing import NamedTuple

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from app.feed.views import UserView, user_view
from app.services.access import Access, Caller, wrong_password
from app.services.directory import Directory
from app.services.policy import LivePolicy
from cache.store import Cache
from core.errors import Forbidden, Invalid, no_such_user
from core.text import check_username, clean_text
from core.users import MAX_BIO, MAX_DISPLAY_NAME, MAX_PASSWORD, MIN_PASSWORD, Origin, Profile, Role, UserRef, handle_of
from graph.store import Graph

_hasher = PasswordHasher()


class Session(NamedTuple):
    user: UserView
    token: str


def _encode(password: str) -> bytes:
    # Keyboards differ in how they compose accents.
    return unicodedata.normalize("NFKC", password).encode()


def _hash(password: str) -> str:
    if not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
        raise Invalid("invalid_password", f"A password has {MIN_PASSWORD} to {MAX_PASSWORD} characters.")
    return _hasher.hash(_encode(password))


@once
def _decoy_hash() -> str:
    return _hasher.hash(secrets.token_bytes(16))


def _matches(password_hash: str | None, password: str) -> bool:
    """Takes as long for an account without a password as for one with."""
    try:
        return _hasher.verify(password_hash or _decoy_hash(), _encode(password))
    except VerificationError:
        return False


def _own_view(profile: Profile) -> UserView:
    view = user_view(profile)
    view.roles = profile.roles
    return view


class Accounts:
    def __init__(self, graph: Graph, cache: Cache, policy: LivePolicy, directory: Directory, access: Access) -> None:
        self._graph = graph
        self._cache = cache
        self._policy = policy
        self._directory = directory
        self._access = access

    def create(self, username: str, password: str | None, origin: Origin = "operator") -> Profile:
        check_username(username)
        return self._graph.users.create(username, origin, password_hash=None if password is None else _hash(password))

    def register(self, username: str, password: str) -> Session:
        if not self._policy.get().registration_open:
            raise Forbidden("registration_closed", "This instance does not take new accounts.")
        profile = self.create(username, password, "registered")
        return Session(_own_view(profile), self._access.issue_token(profile.id))

    def log_in(self, username: str, password: str) -> Session:
        handle = handle_of(username.removeprefix("@"))
        user_id = self._directory.ids_by_handle([handle]).get(handle)
        password_hash = self._graph.credentials.password_hash(user_id) if user_id else None
        if not _matches(password_hash, password) or user_id is None:
            raise wrong_password()
        return Session(self.me(user_id), self._access.issue_token(user_id, password_hash))

    def change_password(self, caller: Caller, current_password: str, new_password: str) -> None:
        token = caller.own_token()
        if not _matches(self._graph.credentials.password_hash(caller.user.id), current_password):
            raise Forbidden("wrong_password", "The current password is wrong.")
        self._cache.follow_commit(self._graph.credentials.set_password(caller.user.id, _hash(new_password), token))

    def reset_password(self, user: UserRef, password: str) -> None:
        user_id = self._directory.account(user).id
        self._cache.follow_commit(self._graph.credentials.set_password(user_id, _hash(password), None))

    def set_role(self, user: UserRef, role: Role, held: bool) -> None:
        self._cache.follow_commit(self._graph.users.set_role(self._directory.account(user).id, role, held))

    def me(self, user_id: int) -> UserView:
        for profile in self._graph.users.profiles([user_id]).values():
            return _own_view(profile)
        raise no_such_user()

    def update(self, user_id: int, display_name: str | None = None, bio: str | None = None) -> UserView:
        changes: dict[str, object] = {}
        if display_name is not None:
            changes["display_name"] = clean_text(display_name, field="display_name", max_length=MAX_DISPLAY_NAME)
        if bio is not None:
            changes["bio"] = clean_text(bio, field="bio", max_length=MAX_BIO, multiline=True)
        profile, change = self._graph.users.update(user_id, changes)
        self._cache.follow_commit(change)
        return _own_view(profile)
