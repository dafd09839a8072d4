"""What is trending, and the names that admins keep off that list."""

from flask import Response
from flask.views import MethodView
from marshmallow import fields, validate

from app.api.context import Blueprint, audited, caller, wrenfeed
from app.api.v1.parameters import CountQuery, CursorQuery, Text
from app.api.v1.responses import cursor_page, json_response, no_content, page_url
from app.api.v1.schemas import PageSchema, ResponseSchema, count_field, list_field, time_field
from core.paging import Bounds

blp = Blueprint("Trends", "Hashtags, words and phrases that more people use than usual.")

_NAME = {
    "in": "path",
    "name": "name",
    "description": "A hashtag (write `#` as `%23`), a word or two words, in any case.",
    "schema": {"type": "string", "example": "kingfisher"},
}


class TrendSchema(ResponseSchema):
    name = Text("#DawnChorus", "The commonest spelling.", required=True)
    kind = Text(
        "trending",
        "`trending`: far more authors than usual in the last hour. `popular`: merely the most used, "
        "given while nothing is trending. Later releases may add kinds.",
        required=True,
    )
    authors = count_field(31)
    expected_authors = fields.Float(
        required=True, metadata={"description": "By the week before; 0 if that had no tweets.", "example": 0.42}
    )
    score = fields.Float(required=True, metadata={"description": "Compares trends of one kind.", "example": 205.5})
    related = fields.List(Text("song thrush"), required=True, metadata={"description": "Terms said with it."})
    query = Text("#dawnchorus", "The `q` that finds its tweets in search.", required=True)


class TrendPageSchema(PageSchema):
    items = list_field(TrendSchema)
    as_of = time_field(allow_none=True)


class TrendQuery(CountQuery):
    offset = fields.Integer(load_default=0, validate=validate.Range(0, 100), metadata={"description": "Set by `next`."})


class HiddenTrendSchema(ResponseSchema):
    name = Text("kingfisher", required=True)
    hidden_at = time_field()


class HiddenTrendPageSchema(PageSchema):
    items = list_field(HiddenTrendSchema)


@blp.route("/trends")
class Trends(MethodView):
    @blp.arguments(TrendQuery, location="query", as_kwargs=True)
    @blp.response(200, TrendPageSchema)
    def get(self, count: int, offset: int) -> Response:
        """What is trending, strongest first

        The list is the same for everyone. `as_of` is the time that it describes, and null before the job's first run.
        """
        items, as_of = wrenfeed().trends.current()
        end = offset + count
        more = page_url(count, {"offset": end}) if end < len(items) else None
        return json_response({"items": items[offset:end], "next": more, "as_of": as_of})


@blp.route("/admin/hidden-trends")
class HiddenTrends(MethodView):
    @blp.arguments(CursorQuery, location="query", as_kwargs=True)
    @blp.response(200, HiddenTrendPageSchema)
    def get(self, bounds: Bounds, count: int) -> Response:
        """Hidden names, latest first

        Needs the role or the scope `admin`.
        """
        caller().require("admin")
        return cursor_page(wrenfeed().trends.hidden(bounds, count), count)


@blp.route("/admin/hidden-trends/<name>", parameters=[_NAME])
class HiddenTrend(MethodView):
    @blp.response(204)
    def put(self, name: str) -> Response:
        """Hide a trend

        Its other forms, its hashtag and the phrases that contain it go too. Needs the role or the scope `admin`.
        """
        caller().require("admin")
        with audited("hide_trend", name) as outcome:
            outcome.changed = wrenfeed().trends.hide(name)
        return no_content()

    @blp.response(204)
    def delete(self, name: str) -> Response:
        """Let a name trend again

        Needs the role or the scope `admin`.
        """
        caller().require("admin")
        with audited("show_trend", name) as outcome:
            outcome.changed = wrenfeed().trends.show(name)
        return no_content()
