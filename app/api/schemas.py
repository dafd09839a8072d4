"""The shapes that several subjects answer with, for the OpenAPI document."""

from typing import Any

from marshmallow import INCLUDE, Schema, fields

from app.api.parameters import EXAMPLE_ID, Id, Text


def count_field(example: int) -> fields.Integer:
    return fields.Integer(required=True, metadata={"example": example, "minimum": 0})


def flag_field(description: str) -> fields.Boolean:
    return fields.Boolean(required=True, metadata={"description": description, "example": False})


def time_field(**options: Any) -> fields.DateTime:
    return fields.DateTime(required=True, metadata={"example": "2026-12-25T18:30:00.000Z"}, **options)


def list_field(item: type[Schema]) -> fields.List[Any]:
    return fields.List(fields.Nested(item), required=True)


class Answer(Schema):
    """Later releases may add fields to any answer, and the document says so."""

    class Meta:
        unknown = INCLUDE


class AuthorSchema(Answer):
    id = Id(required=True)
    username = Text("daily_wren", required=True)
    display_name = Text("The Daily Wren", "The username, if none is set.", required=True)


class RelationshipSchema(Answer):
    following = flag_field("You follow them.")
    followed_by = flag_field("They follow you.")


class UserSchema(AuthorSchema):
    bio = Text("Small bird, loud voice.", required=True)
    created_at = time_field()
    followers_count = count_field(42)
    following_count = count_field(17)
    tweets_count = count_field(230)
    relationship = fields.Nested(RelationshipSchema, metadata={"description": "Only on `GET /v1/users/{user}`."})
    roles = fields.List(fields.String(), metadata={"description": "Only on your own account.", "example": []})


class SpanSchema(Answer):
    text = Text("birding", "Without the # or @.", required=True)
    start = fields.Integer(required=True, metadata={"description": "In code points, at the # or @.", "example": 24})
    end = fields.Integer(required=True, metadata={"description": "Exclusive.", "example": 32})


class MentionSchema(SpanSchema):
    user_id = Id(required=True)


class TweetSchema(Answer):
    id = Id(required=True)
    text = Text("A wren in the woodpile! #birding", "Plain text, never markup.", required=True)
    created_at = time_field()
    author = fields.Nested(AuthorSchema, required=True)
    hashtags = list_field(SpanSchema)
    mentions = list_field(MentionSchema)
    urls = list_field(SpanSchema)
    favorites_count = count_field(3)
    favorited = flag_field("You have favorited it.")


class PageSchema(Answer):
    next = Text(
        f"/v1/timelines/home?max_id={EXAMPLE_ID}",
        "The next page, ready to call. Only null means the end: a page can be short, or empty, before it.",
        required=True,
        allow_none=True,
    )


class TweetPageSchema(PageSchema):
    items = list_field(TweetSchema)


class UserPageSchema(PageSchema):
    items = list_field(UserSchema)
