"""Calls a WSGI application for an aiohttp request, and takes its answer a piece at a time."""

import io
import sys
from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote
from wsgiref.types import WSGIApplication, WSGIEnvironment

from aiohttp import web

PIECE_BYTES = 64 * 1024


def environ_of(request: web.BaseRequest) -> WSGIEnvironment:
    """Return a request's WSGI environment, as yet with no body."""
    url = request.rel_url
    environ: WSGIEnvironment = {
        "REQUEST_METHOD": request.method,
        "SCRIPT_NAME": "",
        "PATH_INFO": unquote(url.raw_path, "latin-1"),
        "QUERY_STRING": url.raw_query_string,
        "SERVER_NAME": "localhost",
        "SERVER_PORT": "80",
        "SERVER_PROTOCOL": "HTTP/1.1",
        "REMOTE_ADDR": request.remote or "",
        "wsgi.url_scheme": "http",
        "wsgi.input": io.BytesIO(),
        "wsgi.errors": sys.stderr,
    }
    for name, value in request.raw_headers:
        # X_Forwarded_For would get the same key as the X-Forwarded-For that a proxy vouches for.
        if b"_" not in name:
            key, text = "HTTP_" + name.decode("latin-1").upper().replace("-", "_"), value.decode("latin-1")
            environ[key] = f"{environ[key]},{text}" if key in environ else text
    environ["CONTENT_TYPE"] = environ.pop("HTTP_CONTENT_TYPE", "")
    # The application gets the body whole, with its length.
    environ.pop("HTTP_TRANSFER_ENCODING", None)
    return environ


class Reply:
    """The application's answer, with the first piece of its body. Making it runs the application."""

    def __init__(self, app: WSGIApplication, environ: WSGIEnvironment) -> None:
        self.status = 500
        self.headers: list[tuple[str, str]] = []
        self.has_more = True
        self._body: Iterable[bytes] = app(environ, self._start)
        self._chunks = iter(self._body)
        self.first_piece = self.next_piece()

    def next_piece(self) -> bytes:
        """Return the body's next `PIECE_BYTES` or more, or what is left of it."""
        chunks, size = [], 0
        for chunk in self._chunks:
            chunks.append(chunk)
            if (size := size + len(chunk)) >= PIECE_BYTES:
                break
        else:
            self.close()
        return b"".join(chunks)

    def close(self) -> None:
        if self.has_more and hasattr(self._body, "close"):
            self._body.close()
        self.has_more = False

    def _start(self, status: str, headers: list[tuple[str, str]], *_: Any) -> Any:
        self.status, self.headers = int(status[:3]), headers
