"""Media."""

from app.api.context import Blueprint

blp = Blueprint("Media", "")
