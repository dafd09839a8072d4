"""The host app's users, by the host app's own ids."""

from typing import Any

from flask import Response
from flask.views import MethodView
from marshmallow import Schema

from app.api.context import Blueprint, caller, present, wrenfeed
from app.api.permissions import Permission, allow
from app.api.v1.parameters import Flag, Text
from app.api.v1.presenters.users import UserJson
from app.api.v1.responses import json_response
from core.users import MAX_BIO, MAX_DISPLAY_NAME

blp = Blueprint("Identity", "For a host app's backend. This needs a server key with the scope `users`.")


class ExternalUserSchema(Schema):
    username = Text("early_bird", "Needed for a new user. Another one renames the user, and frees the old name.")
    display_name = Text("Early Bird", f"{MAX_DISPLAY_NAME} characters at most.")
    bio = Text("Gets the worm.", f"{MAX_BIO} characters at most.")
    protected = Flag()


@blp.route("/external-users/<path:external_id>")
class ExternalUser(MethodView):
    @allow(Permission(scope="users"))
    @blp.arguments(ExternalUserSchema)
    @blp.response(200, UserJson)
    @blp.alt_response(201, schema=UserJson, success=True)
    def put(self, body: dict[str, Any], external_id: str) -> Response:
        """Create or update a user by your own id for them

        It is safe to repeat. Fields that you leave out stay as they are.
        """
        user, created = wrenfeed().identity.upsert(caller(), external_id, **body)
        return json_response(present().users.own(user), 201 if created else 200)
