"""The home timeline, in its three orders."""

from typing import get_args

from flask import Response
from flask.views import MethodView
from marshmallow import fields, validate

from app.api.context import Blueprint, authenticate, caller, wrenfeed
from app.api.v1.cursors import PackedNumbers, pack_numbers
from app.api.v1.parameters import EXAMPLE_ID, Id, IdBoundsQuery, Text
from app.api.v1.responses import id_page, json_response, page_url
from app.api.v1.schemas import AuthorSchema, ResponseSchema, TweetPageSchema, count_field, flag_field
from core.clock import HOUR
from core.errors import Invalid
from core.paging import Bounds
from core.popularity import CANDIDATES
from core.runtime_settings import HomeOrder
from core.visibility import Verdict

blp = Blueprint("Home", "Your own tweets and those of the people you follow.", "/v1/timelines/home")

_MESSAGES: dict[Verdict, str] = {
    "own": "You wrote it.",
    "following": "You follow its author.",
    "retweeted": "You, or someone you follow, retweeted it.",
    "not_following": "You do not follow its author.",
    "muted": "You mute its author, or the author of the tweet that it shares.",
    "reply_to_stranger": "It replies to someone you do not follow.",
}


class HomeQuery(IdBoundsQuery):
    order = fields.String(
        validate=validate.OneOf(get_args(HomeOrder)),
        metadata={"description": "By default the instance's `home_order`. The id bounds go with `latest` alone."},
    )
    rewind_id = Id("Set by `newer`.")
    # The ids that are still to come.
    cursor = PackedNumbers("q", CANDIDATES)


class HomePageSchema(TweetPageSchema):
    newer = Text(
        f"/v1/timelines/home?min_id={EXAMPLE_ID}",
        "Follow this again and again to get every tweet posted since. It may repeat a tweet, and never skips one.",
        required=True,
    )
    caught_up = flag_field("False while more is waiting at `newer`; true when it is time to pause.")


def _number(description: str) -> fields.Float:
    return fields.Float(required=True, metadata={"description": description, "example": 1.5})


class RankingSchema(ResponseSchema):
    popular = flag_field("Whether `order=popular` has it.")
    rank = count_field(3)
    score = _number("What `order=ranked` sorts by, before it spreads the authors out.")
    engagement = count_field(12)
    usual_engagement = _number("What the author's recent tweets get.")
    affinity = _number("From 1 to 2, by how often you favorite, share and answer the author.")
    age_hours = _number("Of the tweet, or of the retweet that brings it.")


class WhySchema(ResponseSchema):
    in_timeline = flag_field("Whether `order=latest` has it.")
    reason = Text("following", f"One of {', '.join(_MESSAGES)}. Later releases may add more.", required=True)
    message = Text(_MESSAGES["following"], required=True)
    retweeted_by = fields.Nested(AuthorSchema, required=True, allow_none=True)
    ranking = fields.Nested(
        RankingSchema, required=True, allow_none=True, metadata={"description": f"For the newest {CANDIDATES} tweets."}
    )


@blp.route("")
class Home(MethodView):
    @blp.arguments(HomeQuery, location="query", as_kwargs=True)
    @blp.response(200, HomePageSchema)
    def get(
        self,
        bounds: Bounds,
        count: int,
        order: HomeOrder | None = None,
        rewind_id: int | None = None,
        cursor: list[int] | None = None,
    ) -> Response:
        """The home timeline

        `latest` is every tweet, newest first. `popular` is those that did unusually well, newest first. `ranked` is
        the recent ones by score.
        """
        services, bounded = wrenfeed(), bounds != Bounds()
        # `next` and `newer` keep their meaning if the default changes between two calls.
        order = order or ("ranked" if cursor else "latest" if bounded else services.runtime_settings.get().home_order)
        if order != "latest" or cursor:
            return _by_merit(order, cursor, count, bounded)
        page, newer = services.timelines.home(lambda prefetch: authenticate(prefetch).user.id, bounds, count, rewind_id)
        newer_url = page_url(count, {"min_id": newer.min_id, "rewind_id": newer.rewind_id})
        return id_page(page, count, newer=newer_url, caught_up=newer.caught_up)


def _by_merit(order: HomeOrder, remaining: list[int] | None, count: int, bounded: bool) -> Response:
    user_id = authenticate().user.id
    if bounded or order == "latest":
        raise Invalid("wrong_paging", "order=latest pages by id bounds, and the other orders by `cursor`.")
    newer = page_url(count, {"min_id": wrenfeed().watermark.get().watermark})
    items, rest = wrenfeed().popular.page(user_id, order, remaining, count)
    cursor = pack_numbers("q", rest)
    next_url = page_url(count, {"order": order, "cursor": cursor}) if rest else None
    return json_response({"items": items, "next": next_url, "newer": newer, "caught_up": True})


@blp.route("/why/<id:id>")
class Why(MethodView):
    @blp.response(200, WhySchema)
    def get(self, id: int) -> Response:
        """Why a tweet is or is not in your home timeline

        A tweet that you may not see is a 404, like one that does not exist.
        """
        why = wrenfeed().popular.why(caller().user.id, id)
        ranking = why.scored and {
            "popular": why.popular,
            "rank": why.rank,
            "score": round(why.scored.score, 3),
            "engagement": why.scored.engagement,
            "usual_engagement": round(why.scored.usual, 2),
            "affinity": round(why.scored.affinity, 2),
            "age_hours": round(why.scored.age / HOUR, 2),
        }
        verdict = {"in_timeline": why.in_timeline, "reason": why.verdict, "message": _MESSAGES[why.verdict]}
        return json_response({**verdict, "retweeted_by": why.retweeted_by, "ranking": ranking})
