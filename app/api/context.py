"""What a view works with: the services, and who is calling."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Protocol, TypeVar

import flask_smorest
from flask import current_app, request
from marshmallow import Schema

from app.api.http.contract import UPLOADER
from app.api.parsing import Parser
from app.api.v1.parameters import parse_user
from app.services.accounts.access import Caller
from app.services.admin.audit import Outcome
from app.wiring import Wrenfeed
from cache.calls import Prefetch
from core.addresses import client_address
from core.errors import Invalid, Unauthenticated
from core.limits import EXPORTS, READS, UPLOADS, WRITES, RateLimit

View = TypeVar("View")

CALLER = "wrenfeed.caller"


class _Decorator(Protocol):
    def __call__(self, view: View) -> View: ...


class Blueprint(flask_smorest.Blueprint):  # type: ignore[misc]
    """flask-smorest's, with our parser and the types that it lacks."""

    ARGUMENTS_PARSER = Parser()

    response: Callable[..., _Decorator]
    alt_response: Callable[..., _Decorator]
    doc: Callable[..., _Decorator]
    before_request: _Decorator

    def __init__(self, name: str, description: str, url_prefix: str | None = "/v1") -> None:
        super().__init__(name, __name__, url_prefix=url_prefix, description=description)

    def arguments(self, schema: type[Schema], **options: Any) -> _Decorator:
        # Given the class, webargs would build the schema again for every request.
        decorator: _Decorator = super().arguments(schema(), **options)
        return decorator


def wrenfeed() -> Wrenfeed:
    instance: Wrenfeed = current_app.extensions["wrenfeed"]
    return instance


def caller() -> Caller:
    known: Caller = request.environ[CALLER]
    return known


def authenticate(*prefetches: Prefetch) -> Caller:
    """Runs before a request is parsed, for every route that `needs_token`, but those that call it themselves."""
    environ = request.environ
    scheme, _, secret = environ.get("HTTP_AUTHORIZATION", "").partition(" ")
    if scheme.lower() != "bearer":
        raise Unauthenticated("token_required", "Send a token in the header Authorization: Bearer TOKEN.")
    act_as = None
    if (header := environ.get("HTTP_WRENFEED_USER")) is not None and (act_as := parse_user(header)) is None:
        raise Invalid("invalid_acting_user", "The Wrenfeed-User header takes a user's id or @username.")
    # An upload was counted when its head was admitted. Its token is checked again, as it may have been revoked since.
    rate_limit = None if UPLOADER in environ else _rate_limit(environ["REQUEST_METHOD"].upper(), request.path)
    environ[CALLER] = known = wrenfeed().access.authenticate(secret.strip(), act_as, prefetches, rate_limit)
    return known


def audited(action: str, target: object = None, **details: Any) -> AbstractContextManager[Outcome]:
    return wrenfeed().audit.recording(caller(), action, target, **details)


def address() -> str:
    forwarded_for = request.headers.get("X-Forwarded-For", "")
    return client_address(request.remote_addr or "", forwarded_for, wrenfeed().settings.trusted_proxies)


def _rate_limit(method: str, path: str) -> RateLimit | None:
    # An admin can always undo a limit. Anyone else is refused there, which costs no more than a 429.
    if path.startswith("/v1/admin/"):
        return None
    return _OWN_RATE_LIMIT.get((method, path), READS if method in ("GET", "HEAD") else WRITES)


def needs_token(method: str, path: str) -> bool:
    return (path.startswith("/v1/") or path == "/metrics") and method != "OPTIONS" and (method, path) not in _OPEN


_OPEN = {("POST", "/v1/accounts"), ("POST", "/v1/tokens"), ("GET", "/v1/instance"), ("HEAD", "/v1/instance")}

_OWN_RATE_LIMIT = {
    ("POST", "/v1/media"): UPLOADS,
    ("GET", "/v1/me/export"): EXPORTS,
    ("HEAD", "/v1/me/export"): EXPORTS,
    ("DELETE", "/v1/tokens/current"): None,
}
