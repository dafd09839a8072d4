"""Lists of tweets."""

from flask import Response
from flask.views import MethodView
from marshmallow import fields, validate

from app.api.context import Blueprint, authenticate, caller, wrenfeed
from app.api.parameters import EXAMPLE_ID, CursorQuery, Id, IdBoundsQuery, Text
from app.api.responses import cursor_page, id_page, page_url
from app.api.schemas import TweetPageSchema, flag_field
from core.paging import Bounds
from core.users import UserRef

blp = Blueprint("Timelines", "Lists of tweets, newest first.")


class HomeQuery(IdBoundsQuery):
    order = fields.String(validate=validate.OneOf(["latest"]))
    rewind_id = Id("Set by `newer`.")


class HomePageSchema(TweetPageSchema):
    newer = Text(
        f"/v1/timelines/home?min_id={EXAMPLE_ID}",
        "Follow this again and again to get every tweet posted since. It may repeat a tweet, and never skips one.",
        required=True,
    )
    caught_up = flag_field("False while more is waiting at `newer`; true when it is time to pause.")


@blp.route("/timelines/home")
class Home(MethodView):
    @blp.arguments(HomeQuery, location="query", as_kwargs=True)
    @blp.response(200, HomePageSchema)
    def get(self, bounds: Bounds, count: int, order: str | None = None, rewind_id: int | None = None) -> Response:
        """Your own tweets and those of the people you follow"""
        page, newer = wrenfeed().timelines.home(lambda errand: authenticate(errand).user.id, bounds, count, rewind_id)
        newer_url = page_url(count, {"min_id": newer.min_id, "rewind_id": newer.rewind_id})
        return id_page(page, count, newer=newer_url, caught_up=newer.caught_up)


@blp.route("/users/<user:user>/tweets")
class UserTweets(MethodView):
    @blp.arguments(IdBoundsQuery, location="query", as_kwargs=True)
    @blp.response(200, TweetPageSchema)
    def get(self, user: UserRef, bounds: Bounds, count: int) -> Response:
        """A user's tweets"""
        return id_page(wrenfeed().timelines.of_user(caller().viewer_id, user, bounds, count), count)


@blp.route("/users/<user:user>/favorites")
class UserFavorites(MethodView):
    @blp.arguments(CursorQuery, location="query", as_kwargs=True)
    @blp.response(200, TweetPageSchema)
    def get(self, user: UserRef, bounds: Bounds, count: int) -> Response:
        """The tweets that a user favorited, latest favorite first"""
        return cursor_page(wrenfeed().timelines.favorites(caller().viewer_id, user, bounds, count), count)


@blp.route("/hashtags/<string(maxlength=255):tag>/tweets")
class HashtagTweets(MethodView):
    @blp.arguments(IdBoundsQuery, location="query", as_kwargs=True)
    @blp.response(200, TweetPageSchema)
    def get(self, tag: str, bounds: Bounds, count: int) -> Response:
        """The tweets with a hashtag, in any case or width"""
        return id_page(wrenfeed().timelines.tagged(caller().viewer_id, tag, bounds, count), count)
