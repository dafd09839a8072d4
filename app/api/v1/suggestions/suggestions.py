"""Who to follow, for a user or in bulk, and similar accounts."""

from typing import Any, get_args

from flask import Response, request
from flask.views import MethodView
from marshmallow import fields, post_load, validate

from app.api.context import Blueprint, caller, wrenfeed
from app.api.v1.cursors import PackedNumbers, pack_numbers
from app.api.v1.parameters import CountQuery, Id, Text, parse_user
from app.api.v1.responses import json_response, no_content, page_url
from app.api.v1.schemas import AuthorSchema, PageSchema, ResponseSchema, UserSchema, list_field, time_field
from app.services.suggestions.suggestions import SuggestionPage
from core.suggestions import MAX_BULK_USERS, MAX_LISTED, Position, ReasonKind
from core.users import UserRef

blp = Blueprint("Suggestions", "Accounts to follow, each with a reason that you can show.")


class CommunityNameSchema(ResponseSchema):
    id = Id(required=True)
    name = Text("#birding, #owls, @daily_wren", required=True)


class ReasonSchema(ResponseSchema):
    kind = Text("followed_by", f"One of {', '.join(get_args(ReasonKind))}. Later releases may add.", required=True)
    text = Text("Followed by @daily_wren", "The reason in English.", required=True)
    users = fields.List(
        fields.Nested(AuthorSchema), metadata={"description": "Up to three, for `followed_by` and `shared_followers`."}
    )
    hashtag = Text("birding", "For `hashtag`.")
    community = fields.Nested(CommunityNameSchema, metadata={"description": "For `popular_in_community`."})


class SuggestionSchema(ResponseSchema):
    user = fields.Nested(UserSchema, required=True)
    score = fields.Float(required=True, metadata={"description": "From 0 to 1; orders one list.", "example": 0.42})
    reason = fields.Nested(ReasonSchema, required=True)


class SuggestionPageSchema(PageSchema):
    items = list_field(SuggestionSchema)


class OwnSuggestionPageSchema(SuggestionPageSchema):
    generated_at = time_field()


class UserSuggestionsSchema(ResponseSchema):
    user_id = Id(required=True)
    generated_at = time_field()
    suggestions = list_field(SuggestionSchema)


class BulkSuggestionsSchema(PageSchema):
    items = list_field(UserSuggestionsSchema)


class SuggestionQuery(CountQuery):
    offset = fields.Integer(
        load_default=0, validate=validate.Range(0, MAX_LISTED), metadata={"description": "Set by `next`."}
    )
    shown = PackedNumbers("I", MAX_LISTED)

    @post_load
    def _to_position(self, query: dict[str, Any], **_: object) -> dict[str, Any]:
        # In a URL the offset includes those shown, so that it means much the same to a release that ignores them.
        shown = tuple(query.pop("shown", ()))
        query["start"] = Position(max(query.pop("offset") - len(shown), 0), shown)
        return query


class UserList(fields.Field[list[UserRef]]):
    default_error_messages = {  # noqa: RUF012
        "invalid": f"Give 1 to {MAX_BULK_USERS} users, each as an id or @username, with commas between them."
    }

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> list[UserRef]:
        users = [parse_user(part.strip()) for part in value.split(",")]
        if len(users) > MAX_BULK_USERS or None in users:
            raise self.make_error("invalid")
        return [user for user in users if user is not None]


class BulkQuery(CountQuery):
    users = UserList(
        required=True,
        metadata={
            "type": "string",
            "description": f"Up to {MAX_BULK_USERS} ids or @usernames, with commas between them.",
            "example": "@daily_wren,@early_bird",
        },
    )


def _page_response(page: SuggestionPage, count: int, **more: str) -> Response:
    next_url = None
    if rest := page.rest:
        next_url = page_url(count, {"offset": rest.offset + len(rest.shown), "shown": pack_numbers("I", rest.shown)})
    return json_response({"items": page.items, "next": next_url, **more})


@blp.before_request
def _bulk_needs_its_scope() -> None:
    if request.endpoint == "Suggestions.BulkSuggestions" and request.method != "OPTIONS":
        caller().require("suggestions")


@blp.route("/me/suggestions")
class OwnSuggestions(MethodView):
    @blp.arguments(SuggestionQuery, location="query", as_kwargs=True)
    @blp.response(200, OwnSuggestionPageSchema)
    def get(self, count: int, start: Position) -> Response:
        """Who to follow, best first"""
        page, generated_at = wrenfeed().suggestions.for_user(caller().user.id, start, count)
        return _page_response(page, count, generated_at=generated_at)


@blp.route("/me/suggestions/<user:user>")
class OwnSuggestion(MethodView):
    @blp.response(204)
    def delete(self, user: UserRef) -> Response:
        """Dismiss a suggestion

        The account is never suggested to you again, and is not told.
        """
        wrenfeed().suggestions.dismiss(caller().user.id, user)
        return no_content()


@blp.route("/users/<user:user>/similar")
class SimilarAccounts(MethodView):
    @blp.arguments(SuggestionQuery, location="query", as_kwargs=True)
    @blp.response(200, SuggestionPageSchema)
    def get(self, user: UserRef, count: int, start: Position) -> Response:
        """Accounts that the same people follow, most alike first"""
        return _page_response(wrenfeed().suggestions.similar(caller().viewer_id, user, start, count), count)


@blp.route("/suggestions")
class BulkSuggestions(MethodView):
    @blp.arguments(BulkQuery, location="query", as_kwargs=True)
    @blp.response(200, BulkSuggestionsSchema)
    def get(self, users: list[UserRef], count: int) -> Response:
        """The suggestions of many users

        Each gets `count` of those that they would see themselves. Unknown, suspended and deleted users are left out.
        Needs a server key with the scope `suggestions`.
        """
        return json_response({"items": wrenfeed().suggestions.for_users(users, count), "next": None})
