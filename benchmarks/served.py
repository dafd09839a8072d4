"""The production server, with a bare Flask application beside the product for comparison."""

from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask

from app.api.server import load_app, run_server
from app.startup import current_settings

EMPTY_PATH = "/empty"


def load_both() -> WSGIApplication:
    product, bare = load_app(), Flask("bare")
    bare.get(EMPTY_PATH)(lambda: "")

    def dispatch(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        return (bare if environ["PATH_INFO"] == EMPTY_PATH else product)(environ, start_response)

    return dispatch


if __name__ == "__main__":
    run_server(current_settings(), load_both)
