"""Mutes, blocks, and the say over who follows you."""

from flask import Response
from flask.views import MethodView

from app.api.context import Blueprint, caller, wrenfeed
from app.api.v1.parameters import CursorQuery
from app.api.v1.responses import cursor_page, no_content
from app.api.v1.schemas import UserPageSchema
from core import relations
from core.paging import Bounds
from core.users import UserRef

blp = Blueprint("Safety", "Decide whom you see, and who sees you.", "/v1/me")


def _change(user: UserRef, transition: relations.Transition) -> Response:
    wrenfeed().people.change(caller().user.id, user, transition)
    return no_content()


@blp.route("/follow-requests")
class FollowRequests(MethodView):
    @blp.arguments(CursorQuery, location="query", as_kwargs=True)
    @blp.response(200, UserPageSchema)
    def get(self, bounds: Bounds, count: int) -> Response:
        """Who is waiting to follow you, latest first"""
        return cursor_page(wrenfeed().people.requests(caller().user.id, bounds, count), count)


@blp.route("/followers/<user:user>")
class Follower(MethodView):
    @blp.response(204)
    def put(self, user: UserRef) -> Response:
        """Approve a follow request"""
        return _change(user, relations.approve)

    @blp.response(204)
    def delete(self, user: UserRef) -> Response:
        """Refuse a follow request, or remove a follower"""
        return _change(user, relations.remove_follower)


@blp.route("/mutes")
class Mutes(MethodView):
    @blp.arguments(CursorQuery, location="query", as_kwargs=True)
    @blp.response(200, UserPageSchema)
    def get(self, bounds: Bounds, count: int) -> Response:
        """Whom you mute, latest first"""
        return cursor_page(wrenfeed().people.mutes(caller().user.id, bounds, count), count)


@blp.route("/mutes/<user:user>")
class Mute(MethodView):
    @blp.response(204)
    def put(self, user: UserRef) -> Response:
        """Mute

        Keeps their tweets out of your home timeline, retweeted and quoted ones too. They cannot tell.
        """
        return _change(user, relations.mute)

    @blp.response(204)
    def delete(self, user: UserRef) -> Response:
        """Unmute"""
        return _change(user, relations.unmute)


@blp.route("/blocks")
class Blocks(MethodView):
    @blp.arguments(CursorQuery, location="query", as_kwargs=True)
    @blp.response(200, UserPageSchema)
    def get(self, bounds: Bounds, count: int) -> Response:
        """Whom you block, latest first"""
        return cursor_page(wrenfeed().people.blocks(caller().user.id, bounds, count), count)


@blp.route("/blocks/<user:user>")
class Block(MethodView):
    @blp.response(204)
    def put(self, user: UserRef) -> Response:
        """Block

        Hides each of you from the other, and ends follows and requests both ways.
        """
        return _change(user, relations.block)

    @blp.response(204)
    def delete(self, user: UserRef) -> Response:
        """Lift a block

        The follows that it ended do not come back.
        """
        return _change(user, relations.unblock)
