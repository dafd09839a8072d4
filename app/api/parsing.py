"""How `@blp.arguments` reads a body."""

import json
from typing import Any

from flask import Request, request
from webargs.core import missing
from webargs.flaskparser import FlaskParser
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge, UnsupportedMediaType


class Parser(FlaskParser):
    """webargs would take a body of another type for an empty one, and blame the fields that it then lacks."""

    def __init__(self) -> None:
        super().__init__()
        self._defaults: dict[Any, Any] = {}

    def parse(self, argmap: Any, req: Request | None = None, *, location: str | None = None, **options: Any) -> Any:
        """Most reads have no query, and marshmallow would work out the same defaults for each of them."""
        if location != "query" or request.query_string:
            return super().parse(argmap, req, location=location, **options)
        if argmap not in self._defaults:
            self._defaults[argmap] = super().parse(argmap, req, location=location, **options)
        return dict(self._defaults[argmap])

    def load_json(self, req: Request, schema: Any) -> Any:
        if not req.get_data():
            return missing
        if not req.is_json:
            raise UnsupportedMediaType("Send JSON, with the header Content-Type: application/json.")
        try:
            return json.loads(req.get_data())
        except (ValueError, RecursionError) as error:
            raise BadRequest(f"The body is not valid JSON: {error}.") from None

    def load_files(self, req: Request, schema: Any) -> Any:
        """Files and text fields together, so that one schema describes the whole form. A repeated one is a list."""
        if req.mimetype != "multipart/form-data":
            raise UnsupportedMediaType("Send a form, as multipart/form-data.")
        try:
            parts = {name: [*req.form.getlist(name), *req.files.getlist(name)] for name in (*req.form, *req.files)}
        except RequestEntityTooLarge:
            if req.content_length and req.content_length <= (req.max_content_length or 0):
                raise BadRequest("The form has too many parts, or a text field that is far too long.") from None
            raise
        return {name: values[0] if len(values) == 1 else values for name, values in parts.items()}
