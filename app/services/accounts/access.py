"""Who is calling: users' tokens and server keys."""

import hashlib
import re
import secrets
from collections.abc import Collection, Sequence
from contextlib import suppress

from app.services.accounts.directory import Directory
from app.services.accounts.rate_limits import RateLimits
from cache.store import Cache
from cache.timelines import Prefetch
from core.callers import Caller, scopes_of
from core.errors import CacheUnavailable, Invalid, NotFound, Unauthenticated, account_suspended
from core.limits import RateLimit
from core.users import Account, Credential, Profile, Scope, UserRef
from graph.store import Graph

# A token names its user, so that both are fetched in one round trip. That part grants nothing.
_TOKEN = re.compile(r"wf_([0-7][0-9a-f]{15})_[\w-]{43}", re.ASCII)
_KEY = re.compile(r"wfk_[\w-]{43}", re.ASCII)
_KEY_NAME = re.compile(r"\w[\w .-]{0,63}", re.ASCII)


def _digest(secret: str) -> str:
    # A secret of 256 random bits needs no slow hash.
    return hashlib.sha256(secret.encode()).hexdigest()


def _token(user_id: int, secret: str) -> str:
    return f"wf_{user_id:016x}_{secret}"


def _invalid_token() -> Unauthenticated:
    return Unauthenticated("invalid_token", "The token is unknown or has been revoked.")


def _require_active(account: Account) -> None:
    if account.status != "active":
        raise account_suspended()


def wrong_password() -> Unauthenticated:
    return Unauthenticated("invalid_credentials", "The username or the password is wrong.")


class Access:
    def __init__(self, graph: Graph, cache: Cache, directory: Directory, limits: RateLimits) -> None:
        self._graph = graph
        self._cache = cache
        self._directory = directory
        self._limits = limits

    def authenticate(
        self,
        secret: str,
        act_as: UserRef | None = None,
        prefetch: Prefetch | None = None,
        rate_limit: RateLimit | None = None,
    ) -> Caller:
        """Spends one of the user's `rate_limit`. A server key that acts as no user has no limit."""
        if match := _TOKEN.fullmatch(secret):
            caller = self._by_token(int(match[1], 16), _digest(secret), prefetch, rate_limit)
            if act_as is not None:
                caller.require("users")
            return caller
        if _KEY.fullmatch(secret):
            return self._by_key(_digest(secret), act_as, rate_limit)
        raise _invalid_token()

    def register(self, username: str, password_hash: str) -> tuple[Profile, str]:
        """Create an account, and return it with its first token."""
        secret = secrets.token_urlsafe(32)
        profile = self._graph.credentials.register(username, password_hash, lambda id_: _digest(_token(id_, secret)))
        return profile, _token(profile.id, secret)

    def issue_token(self, user_id: int, checked_hash: str | None = None) -> str:
        token = _token(user_id, secrets.token_urlsafe(32))
        change = self._graph.credentials.add_token(user_id, _digest(token), checked_hash)
        if change is None:
            raise wrong_password()
        self._cache.after_commit(change)
        return token

    def log_out(self, caller: Caller) -> None:
        digest = caller.own_token()
        self._cache.after_commit(self._graph.credentials.revoke_token(caller.user.id, digest))

    def issue_ticket(self, caller: Caller) -> str:
        """A browser can put a secret only in a WebSocket's URL, which ends up in logs. This one is soon worthless."""
        ticket = f"wft_{secrets.token_urlsafe(32)}"
        credential = Credential(caller.user.id, caller.key or caller.own_token(), is_key=caller.key is not None)
        self._cache.tickets.put(_digest(ticket), credential)
        return ticket

    def redeem_ticket(self, ticket: str) -> Credential:
        if (credential := self._cache.tickets.take(_digest(ticket))) and self.still_valid([credential]):
            return credential
        raise Unauthenticated(
            "invalid_ticket", "The ticket is unknown, used or expired. POST /v1/stream/tickets gives one."
        )

    def still_valid(self, credentials: Collection[Credential]) -> set[Credential]:
        cache, stored = self._cache, self._graph.credentials
        tokens = cache.tokens.get({(c.user_id, c.digest) for c in credentials if not c.is_key}, stored.valid_tokens)
        keys = cache.keys.get({c.digest for c in credentials if c.is_key}, stored.keys_by_digest)
        accounts = cache.accounts.get({c.user_id for c in credentials}, self._graph.users.accounts)
        active = {account.id for account in accounts.values() if account and account.status == "active"}
        return {
            c
            for c in credentials
            if c.user_id in active and (keys[c.digest] if c.is_key else tokens[c.user_id, c.digest])
        }

    def create_key(self, name: str, scopes: Sequence[Scope]) -> str:
        if not _KEY_NAME.fullmatch(name):
            raise Invalid("invalid_key_name", "A key's name is 1 to 64 letters, digits, spaces, dots or dashes.")
        key = f"wfk_{secrets.token_urlsafe(32)}"
        self._graph.credentials.add_key(name, sorted(set(scopes)), _digest(key))
        return key

    def revoke_key(self, name: str) -> None:
        self._cache.after_commit(self._graph.credentials.revoke_key(name))

    def _by_token(self, user_id: int, digest: str, prefetch: Prefetch | None, rate_limit: RateLimit | None) -> Caller:
        cache, token = self._cache, (user_id, digest)
        tokens, accounts, counted = {}, {}, 0
        with suppress(CacheUnavailable):
            along = [prefetch.call_for(user_id)] if prefetch else []
            counting = self._limits.ahead(rate_limit, token)
            tokens, accounts, *rest = cache.valkey.many(
                [cache.tokens.lookup([token]), cache.accounts.lookup([user_id]), *along, *counting]
            )
            counted = rest[-1] if counting else 0
        if not (tokens or cache.tokens.fill([token], self._graph.credentials.valid_tokens))[token]:
            raise _invalid_token()
        account = (accounts or cache.accounts.fill([user_id], self._graph.users.accounts))[user_id]
        if account is None or account.status == "deleted":
            raise _invalid_token()
        _require_active(account)
        if rate_limit:
            self._limits.spend(rate_limit, user_id, counted)
        return Caller(account, scopes_of(account), digest)

    def _by_key(self, digest: str, act_as: UserRef | None, rate_limit: RateLimit | None) -> Caller:
        key = self._cache.keys.get([digest], self._graph.credentials.keys_by_digest)[digest]
        if key is None:
            raise _invalid_token()
        caller = Caller(None, key.scopes, None, digest, key.name)
        if act_as is None:
            return caller
        caller.require("users")
        try:
            account = self._directory.account(act_as)
        except NotFound:
            raise Unauthenticated("acting_user_not_found", "The Wrenfeed-User header names no user.") from None
        _require_active(account)
        if rate_limit:
            self._limits.spend(rate_limit, account.id)
        # The key keeps its own scopes: acting as a user never grants that user's roles.
        return caller._replace(account=account)
