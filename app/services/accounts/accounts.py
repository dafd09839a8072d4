"""Registering, signing in, and one's own profile."""

import secrets
import unicodedata
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cache as once
from typing import Any, NamedTuple

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from app.feed.views import UserView, Views
from app.services.accounts.access import Access, Caller, wrong_password
from app.services.accounts.directory import Directory
from app.services.accounts.rate_limits import RateLimits
from app.services.admin.runtime_settings import LiveSettings
from cache.sign_ups import UnconfirmedSignUps
from cache.store import Cache
from core.errors import CacheUnavailable, Conflict, Forbidden, Invalid, Unavailable, no_such_user
from core.limits import SIGN_INS, SIGN_UPS
from core.notifications import NOTIFICATION_KINDS
from core.text import check_username, clean_text
from core.users import MAX_BIO, MAX_DISPLAY_NAME, MAX_PASSWORD, MIN_PASSWORD, NOBODY, Profile, Role, UserRef, handle_of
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


class Accounts:
    def __init__(
        self,
        graph: Graph,
        cache: Cache,
        runtime_settings: LiveSettings,
        directory: Directory,
        access: Access,
        limits: RateLimits,
        views: Views,
    ) -> None:
        self._graph = graph
        self._cache = cache
        self._runtime_settings = runtime_settings
        self._directory = directory
        self._access = access
        self._limits = limits
        self._views = views
        self._unconfirmed = UnconfirmedSignUps(cache.valkey)

    def create(self, username: str, password: str | None, roles: Collection[Role] = ()) -> Profile:
        """Create an account for an operator, whether or not registration is open."""
        check_username(username)
        password_hash = None if password is None else _hash(password)
        held = sorted(set(roles)) or None
        return self._graph.users.create(username, "operator", password_hash=password_hash, roles=held)

    def admit_newcomer(self, address: str) -> None:
        if not self._runtime_settings.get().registration_open:
            raise Forbidden("registration_closed", "This instance does not take new accounts.")
        self._limits.spend(SIGN_UPS, address)

    def register(self, address: str, username: str, password: str) -> Session:
        """Create an account and sign in to it. A sign-up that ended in `Unavailable` can be repeated."""
        self.admit_newcomer(address)
        check_username(username)
        password_hash = _hash(password)
        try:
            profile, token = self._access.register(username, password_hash)
        except Unavailable:
            with suppress(CacheUnavailable):
                self._unconfirmed.add(password_hash)
            raise
        except Conflict as taken:
            return self._resume_sign_up(address, handle_of(username), password, taken)
        return Session(self._views.own(profile), token)

    def _resume_sign_up(self, address: str, handle: str, password: str, taken: Conflict) -> Session:
        """Sign in to the account that an unconfirmed sign-up made. For any other account, raise `taken`."""
        user_id = self._graph.users.ids_by_handle([handle]).get(handle, NOBODY)
        password_hash, unconfirmed = self._graph.credentials.password_hash(user_id), False
        with suppress(CacheUnavailable):
            unconfirmed = password_hash is not None and self._unconfirmed.has(password_hash)
        if not (password_hash and unconfirmed):
            raise taken
        with self._limits.guess(f"@{handle}", address):
            if not _matches(password_hash, password):
                raise taken
        profile = self._graph.users.profiles([user_id]).get(user_id)
        if profile is None or profile.status != "active":
            raise taken
        token = self._access.issue_token(user_id, password_hash)
        with suppress(CacheUnavailable):
            self._unconfirmed.remove(password_hash)
        return Session(self._views.own(profile), token)

    def log_in(self, address: str, username: str, password: str) -> Session:
        self._limits.spend(SIGN_INS, address)
        handle = handle_of(username.removeprefix("@"))
        user_id = self._directory.ids_by_handle([handle]).get(handle)
        password_hash = self._graph.credentials.password_hash(user_id) if user_id else None
        with self._limits.guess(f"@{handle}", address):
            if not _matches(password_hash, password) or user_id is None:
                raise wrong_password()
        return Session(self.me(user_id), self._access.issue_token(user_id, password_hash))

    def change_password(self, caller: Caller, current_password: str, new_password: str) -> None:
        token = caller.own_token()
        password_hash = self._graph.credentials.password_hash(caller.user.id)
        # Counted apart from sign-ins, so that strangers cannot keep anyone from changing their password.
        with self._limits.guess(str(caller.user.id), token):
            if not _matches(password_hash, current_password):
                raise Forbidden("wrong_password", "The current password is wrong.")
        self._cache.after_commit(self._graph.credentials.set_password(caller.user.id, _hash(new_password), token))

    def reset_password(self, user: UserRef, password: str) -> None:
        user_id = self._directory.account(user).id
        self._cache.after_commit(self._graph.credentials.set_password(user_id, _hash(password), None))

    def set_role(self, user: UserRef, role: Role, held: bool) -> None:
        self._cache.after_commit(self._graph.users.set_role(self._directory.account(user).id, role, held))

    def me(self, user_id: int) -> UserView:
        for profile in self._graph.users.profiles([user_id]).values():
            return self._views.own(profile)
        raise no_such_user()

    def update(self, user_id: int, **given: Any) -> UserView:
        """Takes any of `display_name`, `bio`, `protected`, `avatar_id` and `notification_kinds`."""
        if (kinds := given.pop("notification_kinds", None)) is not None:
            given["notifications_off"] = [kind for kind in NOTIFICATION_KINDS if kind not in kinds]
        profile, change = self._graph.users.update(user_id, clean_profile(given))
        self._cache.after_commit(change)
        return self._views.own(profile)

    def delete(self, user_id: int) -> None:
        self._cache.after_commit(self._graph.account_status.delete(user_id))


def clean_profile(given: Mapping[str, Any]) -> dict[str, Any]:
    changes = dict(given)
    for field, max_length in (("display_name", MAX_DISPLAY_NAME), ("bio", MAX_BIO)):
        if field in changes:
            changes[field] = clean_text(changes[field], field=field, max_length=max_length, multiline=field == "bio")
    return changes
