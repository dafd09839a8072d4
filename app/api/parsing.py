"""How `@blp.arguments` reads a JSON body."""

import json
from typing import Any

from flask import Request
from webargs.core import missing
from webargs.flaskparser import FlaskParser
from werkzeug.exceptions import BadRequest, UnsupportedMediaType


class Parser(FlaskParser):
    """webargs would take a body of another type for an empty one, and blame the fields that it then lacks."""

    def load_json(self, req: Request, schema: Any) -> Any:
        if not req.get_data():
            return missing
        if not req.is_json:
            raise UnsupportedMediaType("Send JSON, with the header Content-Type: application/json.")
        try:
            return json.loads(req.get_data())
        except (ValueError, RecursionError) as error:
            raise BadRequest(f"The body is not valid JSON: {error}.") from None
