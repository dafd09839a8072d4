"""Tweets and favorites."""

from typing import Any

from flask import Response
from flask.views import MethodView
from marshmallow import Schema, fields, validate

from app.api.context import Blueprint, caller, wrenfeed
from app.api.parameters import CursorQuery, Text
from app.api.responses import cursor_page, json_response, no_content
from app.api.schemas import TweetSchema, UserPageSchema
from core.paging import Bounds

blp = Blueprint("Tweets", "Post, read, delete and favorite. A tweet cannot be edited.")


class NewTweetSchema(Schema):
    text = Text("A wren in the woodpile! #birding", "`GET /v1/instance` gives the limits.", required=True)


class IdempotencyHeader(Schema):
    idempotency_key = fields.String(
        data_key="Idempotency-Key",
        validate=validate.Regexp(r"^[ -~]{1,255}$", error="Use 1 to 255 ASCII characters."),
        metadata={"description": "For a day, a repeat with this key gives the first tweet and makes no second."},
    )


@blp.route("/tweets")
class Tweets(MethodView):
    @blp.arguments(NewTweetSchema)
    @blp.arguments(IdempotencyHeader, location="headers", as_kwargs=True)
    @blp.response(201, TweetSchema)
    def post(self, body: dict[str, Any], idempotency_key: str | None = None) -> Response:
        """Post a tweet"""
        return json_response(wrenfeed().tweets.post(caller().user, body["text"], idempotency_key), 201)


@blp.route("/tweets/<id:id>")
class Tweet(MethodView):
    @blp.response(200, TweetSchema)
    def get(self, id: int) -> Response:
        """One tweet"""
        return json_response(wrenfeed().tweets.get(caller().viewer_id, id))

    @blp.response(204)
    def delete(self, id: int) -> Response:
        """Delete your tweet"""
        wrenfeed().tweets.delete(caller().user.id, id)
        return no_content()


@blp.route("/tweets/<id:id>/favorite")
class Favorite(MethodView):
    @blp.response(204)
    def put(self, id: int) -> Response:
        """Favorite a tweet"""
        wrenfeed().tweets.set_favorite(caller().user.id, id, True)
        return no_content()

    @blp.response(204)
    def delete(self, id: int) -> Response:
        """Take a favorite back"""
        wrenfeed().tweets.set_favorite(caller().user.id, id, False)
        return no_content()


@blp.route("/tweets/<id:id>/favorites")
class Favorites(MethodView):
    @blp.arguments(CursorQuery, location="query", as_kwargs=True)
    @blp.response(200, UserPageSchema)
    def get(self, id: int, bounds: Bounds, count: int) -> Response:
        """Who favorited a tweet, latest first"""
        return cursor_page(wrenfeed().tweets.favorited_by(caller().viewer_id, id, bounds, count), count)
