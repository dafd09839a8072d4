"""Someone who calls a real process, over HTTP and WebSocket."""

import time
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from uuid import uuid4

import requests

from tests.support.client import Client
from tests.support.gateway import Listener
from tests.support.media import encoded, quarters

PASSWORD = "correct horse"

# A Neo4j that has just started, or has lost its plans, can be too slow for a request. That is not under test here.
_PASSING = ("graph_busy", "graph_unavailable")
_TRIES = 30


class Response(NamedTuple):
    status: int
    json: Any
    content: bytes
    headers: Any


class HttpClient(Client):
    """A `Client` that speaks HTTP to a `Host`, which is its `app`."""

    def on(self, host):
        return HttpClient(host, headers=self.headers, id=self.id, username=self.username)

    def send(self, method, url, json=None, *, headers=None, **options):
        """Return the response, whatever its status. Of an absolute URL, only the path and the query are used."""
        target = self.app.api_url + urlsplit(url)._replace(scheme="", netloc="").geturl()
        options |= {"json": json, "headers": self.headers | (headers or {}), "allow_redirects": False, "timeout": 60}
        for _ in range(_TRIES):
            with requests.Session() as session:
                session.trust_env = False
                answer = session.request(method, target, **options)
            is_json = answer.headers.get("Content-Type") == "application/json" and answer.content
            body = answer.json() if is_json else None
            if answer.status_code != 503 or (body or {}).get("reason") not in _PASSING:
                break
            time.sleep(1)
        return Response(answer.status_code, body, answer.content, answer.headers)

    def request(self, method, url, json=None, *, expect=None, **options):
        response = self.send(method, url, json, **options)
        allowed = [expect] if isinstance(expect, int) else expect or range(200, 300)
        assert response.status in allowed, f"{method} {url} on {self.app}: {response.status} {response.content[:500]}"
        return response

    def status(self, url):
        return self.send("GET", url).status

    def tweet(self, text, **more):
        return self.post("/v1/tweets", {"text": text, **more}, headers={"Idempotency-Key": uuid4().hex})["id"]

    def upload(self, data=None, **fields):
        return self.post("/v1/media", files={"file": data or encoded(quarters())}, data=fields)

    def sign_in(self, **credentials):
        """Return a client with a new token: by default, for this client's user."""
        session = self.post("/v1/tokens", credentials or {"username": self.username, "password": PASSWORD})
        return HttpClient(self.app, session["token"], id=session["user"]["id"], username=session["user"]["username"])

    def sign_up(self, username):
        credentials = {"username": username, "password": PASSWORD}
        # A sign-up that is repeated after a 503 may find its own account.
        self.post("/v1/accounts", credentials, expect=(201, 409))
        return self.sign_in(**credentials)

    def listen(self, cursor=None):
        """Open a stream on this host's gateway. Its `missed` has the frames that came before `ready`."""
        ticket = urlsplit(self.post("/v1/stream/tickets")["url"])
        url = f"{self.app.gateway_url.replace('http', 'ws')}{ticket.path}?{ticket.query}"
        stream = Stream(url if cursor is None else f"{url}&cursor={cursor}", open_timeout=60, max_queue=None)
        self.app.streams.append(stream)
        stream.missed = stream.until(lambda frame: frame["kind"] == "ready")
        return stream


class Stream(Listener):
    """An open stream, which keeps every frame that it has read."""

    def __init__(self, url, **options):
        super().__init__(url, **options)
        self.frames = []

    def next(self):
        self.frames.append(super().next())
        return self.frames[-1]

    def hears(self, kind, tweet_id=None):
        """Return the first frame of this kind, about this tweet if one is given. Wait for it if need be."""

        def is_wanted(frame):
            tweet = frame.get("notification", frame).get("tweet") or {}
            return frame["kind"] == kind and tweet_id in (None, tweet.get("id"), frame.get("tweet_id"))

        deadline = time.monotonic() + 90
        while not any(map(is_wanted, self.frames)):
            assert time.monotonic() < deadline, f"No {kind} frame came for {tweet_id}, only {self.frames}"
            with suppress(TimeoutError):
                self.next()
        return next(filter(is_wanted, self.frames))
