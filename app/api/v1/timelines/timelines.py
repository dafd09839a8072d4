"""Lists of tweets."""

from flask import Response
from flask.views import MethodView

from app.api.context import Blueprint, caller, wrenfeed
from app.api.v1.parameters import CursorQuery, IdBoundsQuery
from app.api.v1.responses import cursor_page, id_page
from app.api.v1.schemas import TweetPageSchema
from core.paging import Bounds
from core.users import UserRef

blp = Blueprint("Timelines", "Lists of tweets, newest first.")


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
