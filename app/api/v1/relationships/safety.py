"""Mutes, blocks, and the say over who follows you."""

from flask import Response
from flask.views import MethodView

from app.api.context import Blueprint, caller, wrenfeed
from app.api.permissions import SIGNED_IN, allow
from app.api.v1.pages import users_by_cursor
from app.api.v1.parameters import CursorQuery
from app.api.v1.presenters.users import UserPageJson
from app.api.v1.responses import no_content
from core import relations
from core.paging import Bounds
from core.users import UserRef

blp = Blueprint("Safety", "Decide whom you see, and who sees you.", "/v1/me")


def _change(user: UserRef, transition: relations.Transition) -> Response:
    wrenfeed().people.change(caller(), user, transition)
    return no_content()


@blp.route("/follow-requests")
class FollowRequests(MethodView):
    @allow(SIGNED_IN)
    @blp.arguments(CursorQuery, location="query", as_kwargs=True)
    @blp.response(200, UserPageJson)
    def get(self, bounds: Bounds, count: int) -> Response:
        """Who is waiting to follow you, latest first"""
        return users_by_cursor(wrenfeed().people.requests(caller(), bounds, count), count)


@blp.route("/followers/<user:user>")
class Follower(MethodView):
    @allow(SIGNED_IN)
    @blp.response(204)
    def put(self, user: UserRef) -> Response:
        """Approve a follow request"""
        return _change(user, relations.approve)

    @allow(SIGNED_IN)
    @blp.response(204)
    def delete(self, user: UserRef) -> Response:
        """Refuse a follow request, or remove a follower"""
        return _change(user, relations.remove_follower)


@blp.route("/mutes")
class Mutes(MethodView):
    @allow(SIGNED_IN)
    @blp.arguments(CursorQuery, location="query", as_kwargs=True)
    @blp.response(200, UserPageJson)
    def get(self, bounds: Bounds, count: int) -> Response:
        """Whom you mute, latest first"""
        return users_by_cursor(wrenfeed().people.mutes(caller(), bounds, count), count)


@blp.route("/mutes/<user:user>")
class Mute(MethodView):
    @allow(SIGNED_IN)
    @blp.response(204)
    def put(self, user: UserRef) -> Response:
        """Mute

        Keeps their tweets out of your home timeline, retweeted and quoted ones too. They cannot tell.
        """
        return _change(user, relations.mute)

    @allow(SIGNED_IN)
    @blp.response(204)
    def delete(self, user: UserRef) -> Response:
        """Unmute"""
        return _change(user, relations.unmute)


@blp.route("/blocks")
class Blocks(MethodView):
    @allow(SIGNED_IN)
    @blp.arguments(CursorQuery, location="query", as_kwargs=True)
    @blp.response(200, UserPageJson)
    def get(self, bounds: Bounds, count: int) -> Response:
        """Whom you block, latest first"""
        return users_by_cursor(wrenfeed().people.blocks(caller(), bounds, count), count)


@blp.route("/blocks/<user:user>")
class Block(MethodView):
    @allow(SIGNED_IN)
    @blp.response(204)
    def put(self, user: UserRef) -> Response:
        """Block

        Hides each of you from the other, and ends follows and requests both ways.
        """
        return _change(user, relations.block)

    @allow(SIGNED_IN)
    @blp.response(204)
    def delete(self, user: UserRef) -> Response:
        """Lift a block

        The follows that it ended do not come back.
        """
        return _change(user, relations.unblock)
