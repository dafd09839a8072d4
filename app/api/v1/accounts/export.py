"""Taking one's data away."""

from flask import Response
from flask.views import MethodView

from app.api.context import Blueprint, caller, wrenfeed
from app.api.v1.schemas import BINARY

blp = Blueprint("Export", "All of your data.")


@blp.route("/me/export")
class Export(MethodView):
    @blp.response(200, BINARY, content_type="application/zip")
    def get(self) -> Response:
        """Download all of your data as a zip

        It holds your profile, tweets, retweets, favorites and relations as JSON, and your images and videos.
        """
        name, chunks = wrenfeed().export.of(caller().user.id)
        headers = {"Content-Disposition": f'attachment; filename="{name}"', "Cache-Control": "no-store"}
        return Response(chunks, content_type="application/zip", headers=headers)
