"""The shapes that several subjects answer with, for the OpenAPI document."""

from typing import Any

from marshmallow import INCLUDE, Schema, fields, validate

from app.api.v1.parameters import EXAMPLE_ID, Id, Text
from core.tweets import AUDIENCES

BINARY = {"type": "string", "format": "binary"}


def count_field(example: int) -> fields.Integer:
    return fields.Integer(required=True, metadata={"example": example, "minimum": 0})


def flag_field(description: str) -> fields.Boolean:
    return fields.Boolean(required=True, metadata={"description": description, "example": False})


def time_field(**options: Any) -> fields.DateTime:
    return fields.DateTime(required=True, metadata={"example": "2026-12-25T18:30:00.000Z"}, **options)


def list_field(item: type[Schema]) -> fields.List[Any]:
    return fields.List(fields.Nested(item), required=True)


class ResponseSchema(Schema):
    """Later releases may add fields to any answer, and the document says so."""

    class Meta:
        unknown = INCLUDE


class AuthorSchema(ResponseSchema):
    id = Id(required=True)
    username = Text("daily_wren", required=True)
    display_name = Text("The Daily Wren", "The username, if none is set.", required=True)
    avatar_url = Text("https://feed.example.com/media/Zk3vQ8hT1xWc.jpg", required=True, allow_none=True)
    protected = flag_field("Only approved followers see what they do.")


class RelationshipSchema(ResponseSchema):
    following = flag_field("You follow them.")
    followed_by = flag_field("They follow you.")
    requested = flag_field("Your follow awaits their approval.")
    notifying = flag_field("You are notified of their new tweets.")
    muting = flag_field("You mute them.")
    blocking = flag_field("You block them.")


class UserSchema(AuthorSchema):
    bio = Text("Small bird, loud voice.", required=True)
    created_at = time_field()
    followers_count = count_field(42)
    following_count = count_field(17)
    tweets_count = count_field(230)
    relationship = fields.Nested(RelationshipSchema, metadata={"description": "Only on `GET /v1/users/{user}`."})
    roles = fields.List(fields.String(), metadata={"description": "Only on your own account.", "example": []})
    notification_kinds = fields.List(Text("mention"), metadata={"description": "Only on your own: those switched on."})


class SpanSchema(ResponseSchema):
    text = Text("birding", "Without the # or @.", required=True)
    start = fields.Integer(required=True, metadata={"description": "In code points, at the # or @.", "example": 24})
    end = fields.Integer(required=True, metadata={"description": "Exclusive.", "example": 32})


class MentionSchema(SpanSchema):
    user_id = Id(required=True)


class MediaSchema(ResponseSchema):
    id = Id(required=True)
    type = fields.String(required=True, validate=validate.OneOf(["image", "video"]))
    url = Text("https://feed.example.com/media/r7Yp2LmN0aEd.jpg", required=True)
    preview_url = Text("https://feed.example.com/media/Zk3vQ8hT1xWc.jpg", "Small; for a video, a still.", required=True)
    width = count_field(2048)
    height = count_field(1536)
    alt_text = Text("A small brown bird on a log.", required=True, allow_none=True)


class TweetSchema(ResponseSchema):
    id = Id(required=True)
    text = Text("A wren in the woodpile! #birding", "Plain text, never markup.", required=True)
    created_at = time_field()
    author = fields.Nested(AuthorSchema, required=True)
    hashtags = list_field(SpanSchema)
    mentions = list_field(MentionSchema)
    urls = list_field(SpanSchema)
    media = list_field(MediaSchema)
    audience = fields.String(required=True, validate=validate.OneOf(AUDIENCES))
    visible_to = fields.List(
        Id(), metadata={"description": "Only for the author. A reply for followers names the person whom it answers."}
    )
    hidden_from = fields.List(Id(), metadata={"description": "Only for the author."})
    short_url = Text("https://feed.example.com/t/AaKuB4MAMDk", required=True)
    reply_to_id = Id(required=True, allow_none=True)
    reply_to_user_id = Id(required=True, allow_none=True)
    conversation_id = Id("The id of the thread's first tweet.", required=True)
    quote_id = Id("With a null `quoted`, that tweet is gone or hidden from you.", required=True, allow_none=True)
    quoted = fields.Nested(lambda: TweetSchema, required=True, allow_none=True)
    retweet_of = fields.Nested(lambda: TweetSchema, required=True, allow_none=True)
    favorites_count = count_field(3)
    retweets_count = count_field(1)
    replies_count = count_field(2)
    favorited = flag_field("You have favorited it.")
    retweeted = flag_field("You have retweeted it.")


class PageSchema(ResponseSchema):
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
