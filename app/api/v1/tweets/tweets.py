"""Tweets and favorites."""

from typing import Any

from flask import Response
from flask.views import MethodView
from marshmallow import Schema, fields, validate

from app.api.context import Blueprint, caller, present, wrenfeed
from app.api.permissions import SIGNED_IN, allow
from app.api.v1.pages import users_by_cursor
from app.api.v1.parameters import CursorQuery, Id, Matches, Text, User
from app.api.v1.presenters.tweets import TweetJson
from app.api.v1.presenters.users import UserPageJson
from app.api.v1.responses import json_response, no_content
from app.services.tweets.posting import Draft
from core.media import MAX_IMAGES
from core.paging import Bounds
from core.tweet_relations import FAVORITE
from core.tweets import AUDIENCES, MAX_NAMED

blp = Blueprint("Tweets", "Post, read, delete and favorite. A tweet cannot be edited.")


def _list_of(item: fields.Field[Any], most: int, description: str) -> fields.List[Any]:
    return fields.List(item, validate=validate.Length(max=most), metadata={"description": description})


class NewTweetSchema(Schema):
    text = Text(
        "A wren in the woodpile! #birding", "Needed unless there is media. `GET /v1/instance` gives the limits."
    )
    reply_to_id = Id("The tweet that this answers.", allow_none=True)
    quote_id = Id("A public tweet to quote.", allow_none=True)
    media_ids = _list_of(Id(), MAX_IMAGES, f"Your uploads: up to {MAX_IMAGES} images, or one video.")
    audience = fields.String(
        validate=validate.OneOf(AUDIENCES),
        metadata={"description": "By default public, or that of the tweet answered."},
    )
    visible_to = _list_of(User(), MAX_NAMED, "For the audience `chosen`: who sees it, besides those mentioned.")
    hidden_from = _list_of(User(), MAX_NAMED, "Who is taken out of the audience.")


class IdempotencyHeader(Schema):
    idempotency_key = fields.String(
        data_key="Idempotency-Key",
        validate=Matches(r"^[ -~]{1,255}$", error="Use 1 to 255 ASCII characters."),
        metadata={"description": "For a day, a repeat with this key gives the first tweet and makes no second."},
    )


@blp.route("/tweets")
class Tweets(MethodView):
    @allow(SIGNED_IN)
    @blp.arguments(NewTweetSchema, example={"text": "A wren in the woodpile! #birding"})
    @blp.arguments(IdempotencyHeader, location="headers", as_kwargs=True)
    @blp.response(201, TweetJson)
    def post(self, body: dict[str, Any], idempotency_key: str | None = None) -> Response:
        """Post a tweet, a reply or a quote"""
        posted = wrenfeed().posting.post(caller(), Draft(**body), idempotency_key)
        return json_response(present().tweets.tweet(posted), 201)


@blp.route("/tweets/<id:id>")
class Tweet(MethodView):
    @allow(SIGNED_IN)
    @blp.response(200, TweetJson)
    def get(self, id: int) -> Response:
        """One tweet"""
        return json_response(present().tweets.encoded(wrenfeed().tweets.get(caller(), id)))

    @allow(SIGNED_IN)
    @blp.response(204)
    def delete(self, id: int) -> Response:
        """Delete your tweet"""
        wrenfeed().tweets.delete(caller(), id)
        return no_content()


@blp.route("/tweets/<id:id>/favorite")
class Favorite(MethodView):
    @allow(SIGNED_IN)
    @blp.response(204)
    def put(self, id: int) -> Response:
        """Favorite a tweet"""
        wrenfeed().tweets.add_relation(caller(), FAVORITE, id)
        return no_content()

    @allow(SIGNED_IN)
    @blp.response(204)
    def delete(self, id: int) -> Response:
        """Take a favorite back"""
        wrenfeed().tweets.remove_relation(caller(), FAVORITE, id)
        return no_content()


@blp.route("/tweets/<id:id>/favorites")
class Favorites(MethodView):
    @allow(SIGNED_IN)
    @blp.arguments(CursorQuery, location="query", as_kwargs=True)
    @blp.response(200, UserPageJson)
    def get(self, id: int, bounds: Bounds, count: int) -> Response:
        """Who favorited a tweet, latest first"""
        return users_by_cursor(wrenfeed().tweets.favorited_by(caller(), id, bounds, count), count)
