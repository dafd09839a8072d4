"""For the role or scope `admin`."""

from typing import Any

from flask import Response, request
from flask.views import MethodView
from marshmallow import Schema, fields, validate

from app.api.context import Blueprint, audited, caller, wrenfeed
from app.api.v1.parameters import CursorQuery, Flag, Id, Text
from app.api.v1.responses import cursor_page, json_response, no_content
from app.api.v1.schemas import (
    PageSchema,
    ResponseSchema,
    UserPageSchema,
    count_field,
    flag_field,
    list_field,
    time_field,
)
from core.paging import Bounds
from core.runtime_settings import RuntimeSettings
from core.users import UserRef
from core.work import JOBS

blp = Blueprint("Admin", "These need the role or the scope `admin`.", "/v1/admin")


@blp.before_request
def _admins_only() -> None:
    if request.method != "OPTIONS":
        caller().require("admin")


def _settings_fields(**options: Any) -> dict[str, fields.Field[Any]]:
    """`RuntimeSettings` states each setting once, with its range."""
    result: dict[str, fields.Field[Any]] = {}
    for name, spec in RuntimeSettings.model_json_schema()["properties"].items():
        options["metadata"] = {"description": spec["description"], "example": spec["default"]}
        if spec["type"] == "boolean":
            result[name] = Flag(**options)
        elif "enum" in spec:
            result[name] = fields.String(validate=validate.OneOf(spec["enum"]), **options)
        else:
            limits = validate.Range(spec["minimum"], spec["maximum"])
            result[name] = fields.Integer(strict=True, validate=limits, **options)
    return result


SettingsSchema = ResponseSchema.from_dict(_settings_fields(required=True), name="SettingsSchema")
SettingsChangeSchema = Schema.from_dict(_settings_fields(allow_none=True), name="SettingsChangeSchema")


class ParkedEventSchema(ResponseSchema):
    id = Id(required=True)
    consumer = Text("fanout", required=True)
    kind = Text("Posted", required=True)
    attempts = count_field(5)
    error = Text("KeyError('author_id')", required=True)


class ParkedEventPageSchema(PageSchema):
    items = list_field(ParkedEventSchema)


class AuditEntrySchema(ResponseSchema):
    id = Id(required=True)
    created_at = time_field()
    actor = Text("@daily_wren", "A user, or `key` and the name of a server key.", required=True)
    actor_id = Id(required=True, allow_none=True)
    action = Text("change_settings", required=True)
    target = Text("@early_bird", required=True, allow_none=True)
    details = fields.Dict(required=True, metadata={"example": {"after": {"timeline_length": 500}}})
    confirmed = flag_field("False if a failure left it unknown whether the action was carried out.")


class AuditPageSchema(PageSchema):
    items = list_field(AuditEntrySchema)


@blp.route("/settings")
class Settings(MethodView):
    @blp.response(200, SettingsSchema)
    def get(self) -> Response:
        """The settings in force"""
        return json_response(wrenfeed().runtime_settings.get().model_dump())

    @blp.arguments(SettingsChangeSchema)
    @blp.response(200, SettingsSchema)
    def patch(self, body: dict[str, Any]) -> Response:
        """Change settings

        Every process follows within a second. Null gives a setting its configured value again.
        """
        runtime_settings = wrenfeed().runtime_settings
        if body:
            with audited(
                "change_settings", before=runtime_settings.get().model_dump(include=set(body)), after=body
            ) as outcome:
                outcome.changed = runtime_settings.change(body)
        return json_response(runtime_settings.get().model_dump())


@blp.route("/suspensions")
class Suspensions(MethodView):
    @blp.arguments(CursorQuery, location="query", as_kwargs=True)
    @blp.response(200, UserPageSchema)
    def get(self, bounds: Bounds, count: int) -> Response:
        """Suspended accounts, latest first"""
        return cursor_page(wrenfeed().moderation.suspended(bounds, count), count)


def _set_suspended(user: UserRef, suspended: bool) -> Response:
    account = wrenfeed().directory.account(user)
    action = "suspend" if suspended else "lift_suspension"
    with audited(action, f"@{account.username}", user_id=str(account.id)) as outcome:
        outcome.changed = wrenfeed().moderation.set_suspended(account.id, suspended)
    return no_content()


@blp.route("/suspensions/<user:user>")
class Suspension(MethodView):
    @blp.response(204)
    def put(self, user: UserRef) -> Response:
        """Suspend an account

        It is hidden from everyone and cannot be used. Nothing is deleted.
        """
        return _set_suspended(user, True)

    @blp.response(204)
    def delete(self, user: UserRef) -> Response:
        """Lift a suspension"""
        return _set_suspended(user, False)


@blp.route("/tweets/<id:id>")
class Tweet(MethodView):
    @blp.response(204)
    def delete(self, id: int) -> Response:
        """Remove anyone's tweet"""
        with audited("remove_tweet", id) as outcome:
            outcome.changed = wrenfeed().moderation.remove_tweet(id)
        return no_content()


@blp.route("/parked-events")
class ParkedEvents(MethodView):
    @blp.arguments(CursorQuery, location="query", as_kwargs=True)
    @blp.response(200, ParkedEventPageSchema)
    def get(self, bounds: Bounds, count: int) -> Response:
        """Events that a consumer gave up on

        An event is listed for each such consumer, and counts once towards `count`.
        """
        page = wrenfeed().operations.parked_events(bounds, count)
        return cursor_page(page._replace(items=ParkedEventSchema(many=True).dump(page.items)), count)


@blp.route("/parked-events/<id:id>/retry")
class Retry(MethodView):
    @blp.response(204)
    def post(self, id: int) -> Response:
        """Put a parked event back in the outbox"""
        with audited("retry_event", id):
            wrenfeed().operations.retry_event(id)
        return no_content()


_JOB = {"in": "path", "name": "name", "schema": {"type": "string", "enum": list(JOBS)}}


@blp.route("/jobs/<name>/runs", parameters=[_JOB])
class JobRuns(MethodView):
    @blp.response(202)
    def post(self, name: str) -> Response:
        """Run a job now

        A worker starts it within 5 s, or when its present run has ended. `GET /v1/analytics/jobs` shows how it went.
        """
        with audited("run_job", name):
            wrenfeed().operations.request_job(name)
        return no_content(202)


@blp.route("/audit")
class Audit(MethodView):
    @blp.arguments(CursorQuery, location="query", as_kwargs=True)
    @blp.response(200, AuditPageSchema)
    def get(self, bounds: Bounds, count: int) -> Response:
        """What admins did, latest first"""
        return cursor_page(wrenfeed().audit.entries(bounds, count), count)
