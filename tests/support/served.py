"""A real `wrenfeed serve` on a site's stores, and a client that decides when each byte is sent and read."""

import http.client
import json
import os
import select
import socket
import sys
from contextlib import ExitStack, contextmanager, suppress

import psutil

from app.local.ports import LOOPBACK, free_ports
from app.local.server import answers_http
from tests.support.waiting import eventually

# Only a test that fails waits this long.
PATIENCE_SECONDS = 30

FORM = {"Content-Type": "multipart/form-data; boundary=edge"}
JSON = {"Content-Type": "application/json"}


def head(method, path, headers=None):
    lines = [f"{method} {path} HTTP/1.1", "Host: localhost", *(f"{k}: {v}" for k, v in (headers or {}).items())]
    return "\r\n".join([*lines, "", ""]).encode()


def whole(method, path, headers=None, body=b""):
    """Return a request with its body, which is sent as JSON unless it is bytes."""
    if not isinstance(body, bytes):
        headers, body = JSON | (headers or {}), json.dumps(body).encode()
    return head(method, path, (headers or {}) | {"Content-Length": len(body)}) + body


def form(file):
    return b'--edge\r\nContent-Disposition: form-data; name="file"; filename="f"\r\n\r\n%b\r\n--edge--\r\n' % file


def chunked(*chunks):
    return b"".join(b"%x\r\n%b\r\n" % (len(chunk), chunk) for chunk in (*chunks, b""))


class Wire:
    """One connection."""

    def __init__(self, port):
        self.socket = socket.socket()
        # A small window, so that an answer which is not read soon holds up its sender.
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 64 * 1024)
        self.socket.settimeout(PATIENCE_SECONDS)
        self.socket.connect((LOOPBACK, port))

    def send(self, data):
        self.socket.sendall(data)
        return self

    def has_news(self, seconds=0):
        """Say whether an answer has begun or the connection has ended, within that time."""
        poll = select.poll()
        poll.register(self.socket, select.POLLIN)
        return bool(poll.poll(1000 * seconds))

    def begin(self, method="GET"):
        """Return the next answer, with its body unread."""
        response = http.client.HTTPResponse(self.socket, method=method)
        response.begin()
        return response

    def answer(self, method="GET"):
        response = self.begin(method)
        response.body = response.read()
        return response

    def outcome(self):
        """Return the next answer's status, and its reason if it is an error."""
        response = self.answer()
        return response.status if response.status < 400 else (response.status, json.loads(response.body)["reason"])

    def is_told_to_continue(self):
        expected = b"HTTP/1.1 100 Continue\r\n\r\n"
        return self.socket.recv(len(expected), socket.MSG_PEEK) == expected and bool(self.socket.recv(len(expected)))

    def rest(self):
        """Return all that comes until the server ends the connection."""
        received = bytearray()
        with suppress(ConnectionResetError):
            while data := self.socket.recv(1 << 20):
                received += data
        return bytes(received)


class Endpoint:
    """A port on this machine. `stack` closes the connections that were made to it."""

    def __init__(self, port, stack, process=None):
        self.port, self._stack, self.process = port, stack, process

    def send(self, data=b""):
        wire = Wire(self.port)
        self._stack.callback(wire.socket.close)
        return wire.send(data)

    def get(self, path, headers=None):
        return self.send(head("GET", path, headers)).outcome()


@contextmanager
def serving(site, log, open_files=None, **settings):
    """Run one API process, unless `settings` say otherwise. `open_files` is its hard limit."""
    port = next(free_ports(reserved=0))
    given = {"port": port, "api_workers": 1, "rate_limits": "off"} | settings
    environment = os.environ | site.environment | {f"WRENFEED_{k.upper()}": str(v) for k, v in given.items()}
    command = [sys.executable, "-m", "app", "serve"]
    if open_files:
        command = ["sh", "-c", f'ulimit -n {open_files} && exec "$@"', "sh", *command]
    with log.open("w") as output, psutil.Popen(command, env=environment, stderr=output) as process:
        try:
            eventually(lambda: process.poll() is not None or answers_http(f"http://{LOOPBACK}:{port}/healthz"))
            assert process.poll() is None, log.read_text()
            with ExitStack() as stack:
                yield Endpoint(port, stack, process)
        finally:
            with suppress(psutil.NoSuchProcess):
                process.terminate()
