"""Notifications, and the two ways to hear of things at once: the stream and Web Push."""

from typing import Any

from flask import Response
from flask.views import MethodView
from marshmallow import Schema, fields, validate

from app.api.context import Blueprint, caller, wrenfeed
from app.api.v1.parameters import EXAMPLE_ID, Id, IdBoundsQuery, Text
from app.api.v1.responses import id_page, json_response, no_content
from app.api.v1.schemas import (
    AuthorSchema,
    PageSchema,
    ResponseSchema,
    TweetSchema,
    count_field,
    flag_field,
    list_field,
    time_field,
)
from cache.live import TICKET_SECONDS
from core.notifications import NOTIFICATION_KINDS
from core.paging import Bounds

blp = Blueprint("Notifications", "What others did that concerns you: as a list, on a WebSocket, or by Web Push.")

_KEY_LENGTH = validate.Length(max=128)


class NotificationSchema(ResponseSchema):
    id = Id("That of the group's newest member, so it changes as the group grows.", required=True)
    kind = Text("favorite", f"One of {', '.join(NOTIFICATION_KINDS)}. Later releases may add.", required=True)
    group = Text(f"1:favorite:{EXAMPLE_ID}", "Opaque. Replace the item that has the same one.", required=True)
    created_at = time_field()
    read = flag_field("The read marker covers all of its actors that you may see.")
    actors = list_field(AuthorSchema)
    actors_count = count_field(43)
    tweet = fields.Nested(TweetSchema, required=True, allow_none=True)


class NotificationPageSchema(PageSchema):
    items = list_field(NotificationSchema)
    unread_count = count_field(2)
    read_up_to_id = Id("The read marker.", required=True, allow_none=True)


class ReadMarkerSchema(Schema):
    up_to_id = Id("The newest notification that was shown.", required=True)


class TicketSchema(ResponseSchema):
    ticket = Text("wft_…", "It opens one stream.", required=True)
    url = Text("wss://feed.example.com/v1/stream?ticket=wft_…", "Add `&cursor=` to catch up.", required=True)
    expires_in = count_field(TICKET_SECONDS)


class PushKeysSchema(Schema):
    p256dh = Text("BCVxsr7N_eNgVRqvHtD0…", "In base64url.", required=True, validate=_KEY_LENGTH)
    auth = Text("BTBZMqHH6r4Tts7J_aSIgg", "In base64url.", required=True, validate=_KEY_LENGTH)


class NewSubscriptionSchema(Schema):
    endpoint = Text("https://push.example.com/send/f1LsxkKphfQ", required=True)
    keys = fields.Nested(PushKeysSchema, required=True)
    expiration_time = fields.Float(data_key="expirationTime", allow_none=True, metadata={"description": "Ignored."})


class SubscriptionSchema(ResponseSchema):
    id = Id(required=True)
    endpoint = Text("https://push.example.com/send/f1LsxkKphfQ", required=True)
    created_at = time_field()


class SubscriptionPageSchema(PageSchema):
    items = list_field(SubscriptionSchema)


@blp.route("/notifications")
class Notifications(MethodView):
    @blp.arguments(IdBoundsQuery, location="query", as_kwargs=True)
    @blp.response(200, NotificationPageSchema)
    def get(self, bounds: Bounds, count: int) -> Response:
        """Your notifications, with similar ones grouped"""
        page, unread, marker = wrenfeed().notifications.inbox(caller().user.id, bounds, count)
        return id_page(page, count, unread_count=unread, read_up_to_id=str(marker) if marker else None)


@blp.route("/notifications/read")
class ReadMarker(MethodView):
    @blp.arguments(ReadMarkerSchema, as_kwargs=True)
    @blp.response(204)
    def put(self, up_to_id: int) -> Response:
        """Mark notifications as read

        The marker only moves forward, and never covers a notification that is still to come.
        """
        wrenfeed().notifications.mark_read(caller().user.id, up_to_id)
        return no_content()


@blp.route("/stream/tickets")
class Tickets(MethodView):
    @blp.response(201, TicketSchema)
    def post(self) -> Response:
        """Get a ticket for the live stream

        Open `url` as a WebSocket. It carries new home tweets, deletes and notifications, as JSON with a `kind`.
        """
        ticket = wrenfeed().access.issue_ticket(caller())
        url = f"{wrenfeed().links.stream}?ticket={ticket}"
        return json_response({"ticket": ticket, "url": url, "expires_in": TICKET_SECONDS}, 201)


@blp.route("/me/push-subscriptions")
class Subscriptions(MethodView):
    @blp.response(200, SubscriptionPageSchema)
    def get(self) -> Response:
        """Your push subscriptions"""
        return json_response({"items": wrenfeed().subscriptions.of(caller().user.id), "next": None})

    @blp.arguments(NewSubscriptionSchema)
    @blp.response(201, SubscriptionSchema)
    def post(self, body: dict[str, Any]) -> Response:
        """Subscribe a browser to Web Push

        Send its `PushSubscription` as JSON. It is safe to repeat, and ends when this token is revoked.
        """
        return json_response(wrenfeed().subscriptions.add(caller(), body["endpoint"], **body["keys"]), 201)


@blp.route("/me/push-subscriptions/<id:id>")
class Subscription(MethodView):
    @blp.response(204)
    def delete(self, id: int) -> Response:
        """End a push subscription"""
        wrenfeed().subscriptions.remove(caller().user.id, id)
        return no_content()
