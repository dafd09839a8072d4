"""/docs: Swagger UI, from the files of its Python package."""

from flask import Blueprint, Response, send_file
from swagger_ui_bundle import swagger_ui_path

blp = Blueprint("docs", __name__, static_folder=swagger_ui_path, static_url_path="/docs/assets")


@blp.get("/docs")
def docs() -> Response:
    return send_file("pages/docs.html")
