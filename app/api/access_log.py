"""Gives each request an id, which its answer and all its log lines carry, and logs it when it is done."""

import logging
import random
import re
import sys
import time
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import msgspec

from core.clock import system_clock, to_iso
from core.logs import request_id

log = logging.getLogger("wrenfeed.access")

# A proxy's id is kept, if it cannot harm a header or a log.
_GIVEN_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)


class AccessLog:
    def __init__(self, app: WSGIApplication) -> None:
        self._app = app

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        given = environ.get("HTTP_X_REQUEST_ID")
        id_ = given if given and _GIVEN_ID.fullmatch(given) else f"{random.getrandbits(64):016x}"
        began = time.perf_counter()

        def start(status: str, headers: list[tuple[str, str]], *rest: Any) -> Any:
            if log.isEnabledFor(logging.INFO):
                _write_line(environ, status, id_, time.perf_counter() - began)
            headers += ("X-Request-Id", id_), ("X-Content-Type-Options", "nosniff")
            return start_response(status, headers, *rest)

        token = request_id.set(id_)
        try:
            return self._app(environ, start)
        finally:
            request_id.reset(token)


def _write_line(environ: WSGIEnvironment, status: str, id_: str, seconds: float) -> None:
    """The same line as core.logs would write, without the cost of a log record on every request."""
    line = {
        "time": to_iso(system_clock()),
        "level": "info",
        "logger": log.name,
        "message": "request",
        "method": environ["REQUEST_METHOD"],
        # The query is left out: it can hold what people search for.
        "path": quote(environ["PATH_INFO"][:200], safe="/@", encoding="latin-1"),
        "status": int(status[:3]),
        "ms": round(1000 * seconds, 2),
        "request_id": id_,
    }
    sys.stderr.write(msgspec.json.encode(line).decode() + "\n")
