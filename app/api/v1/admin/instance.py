"""About the instance itself. None of these needs a token."""

from contextlib import suppress
from importlib.metadata import version

from flask import Response
from flask.views import MethodView
from marshmallow import fields, validate

from app.api.context import Blueprint, wrenfeed
from app.api.v1.parameters import Text
from app.api.v1.responses import json_response
from app.api.v1.schemas import ResponseSchema, flag_field
from core.errors import Unavailable
from core.media import LIMITS as MEDIA_LIMITS
from core.notifications import MAX_UNREAD
from core.paging import MAX_COUNT
from core.push import MAX_SUBSCRIPTIONS
from core.search import MAX_QUERY_LENGTH
from core.text import MAX_TWEET_BYTES, URL_LENGTH
from core.tweets import MAX_NAMED
from core.users import MAX_BIO, MAX_BLOCKS, MAX_DISPLAY_NAME, MAX_FOLLOWING, MAX_PASSWORD, MIN_PASSWORD

blp = Blueprint("Service", "Limits and health.", url_prefix=None)

_VERSION = version("wrenfeed")
_FIXED_LIMITS = {
    "tweet_bytes": MAX_TWEET_BYTES,
    "url_length": URL_LENGTH,
    "display_name_length": MAX_DISPLAY_NAME,
    "bio_length": MAX_BIO,
    "password_min_length": MIN_PASSWORD,
    "password_max_length": MAX_PASSWORD,
    "following": MAX_FOLLOWING,
    "blocks": MAX_BLOCKS,
    "mutes": MAX_BLOCKS,
    "named_users": MAX_NAMED,
    "query_length": MAX_QUERY_LENGTH,
    "page_size": MAX_COUNT,
    "unread_count": MAX_UNREAD,
    "push_subscriptions": MAX_SUBSCRIPTIONS,
    **MEDIA_LIMITS,
}


class InstanceSchema(ResponseSchema):
    version = Text(_VERSION, required=True)
    registration_open = flag_field("Whether `POST /v1/accounts` takes new accounts.")
    stream_url = Text("wss://feed.example.com/v1/stream", required=True)
    push_key = Text("BCVxsr7N_eNgVRqvHtD0…", "A browser's `applicationServerKey`.", required=True, allow_none=True)
    limits = fields.Dict(
        values=fields.Integer(), required=True, metadata={"example": {"tweet_length": 140, **_FIXED_LIMITS}}
    )


class HealthSchema(ResponseSchema):
    status = fields.String(required=True, validate=validate.OneOf(["ok", "degraded", "down"]))
    stores = fields.Dict(
        values=fields.String(validate=validate.OneOf(["up", "down"])),
        metadata={"example": {"neo4j": "up", "valkey": "up", "search": "up"}},
    )


@blp.route("/v1/instance")
class Instance(MethodView):
    @blp.response(200, InstanceSchema)
    def get(self) -> Response:
        """What a client needs to know before it starts"""
        runtime_settings = wrenfeed().runtime_settings.get()
        limits = {"tweet_length": runtime_settings.tweet_length, **_FIXED_LIMITS}
        about = {"version": _VERSION, "registration_open": runtime_settings.registration_open, "push_key": None}
        with suppress(Unavailable):
            about["push_key"] = wrenfeed().subscriptions.vapid.public_key
        return json_response({**about, "stream_url": wrenfeed().links.stream, "limits": limits})


@blp.route("/healthz")
class Health(MethodView):
    @blp.response(200, HealthSchema)
    def get(self) -> Response:
        """Whether the process is alive. It asks no store."""
        return json_response({"status": "ok"})


@blp.route("/readyz")
class Readiness(MethodView):
    @blp.response(200, HealthSchema)
    @blp.alt_response(503, schema=HealthSchema)
    def get(self) -> Response:
        """Whether to send this process traffic

        Either Neo4j or Valkey can serve home timelines alone, so this fails only when both are down.
        """
        up = wrenfeed().operations.stores_up()
        status = "ok" if all(up.values()) else "degraded" if up["neo4j"] or up["valkey"] else "down"
        stores = {store: "up" if answers else "down" for store, answers in up.items()}
        return json_response({"status": status, "stores": stores}, 503 if status == "down" else 200)
