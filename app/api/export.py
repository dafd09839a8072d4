"""Export."""

from app.api.context import Blueprint

blp = Blueprint("Export", "")
