"""Identity."""

from app.api.context import Blueprint

blp = Blueprint("Identity", "")
