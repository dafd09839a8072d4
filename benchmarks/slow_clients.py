"""Home reads at a steady rate, alone and then beside stalled connections, sign-ins and large uploads, with no proxy."""

import asyncio
import io
import json
import random
import secrets
import selectors
import socket
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from http.client import HTTPResponse
from itertools import cycle, islice
from statistics import median
from threading import Event
from typing import NamedTuple

from PIL import Image

from app.local.console import say
from benchmarks.figures import Figure, p99, spread
from benchmarks.instance import Instance
from benchmarks.mixed_load import send_at_rate
from benchmarks.reading import page_requests, warm_readers
from benchmarks.wrk import request

READS_PER_SECOND = 200
STALLED = 200
SIGN_INS = 16
UPLOADS = 8
PHOTO_SIZE = (8000, 6000)
GOAL_MS = 250

_Address = tuple[str, int]


class _Outcome(NamedTuple):
    # The status, with the reason if it is an error.
    label: str
    seconds: float


def run(instance: Instance) -> list[Figure]:
    say("Timing home reads beside slow clients")
    readers = warm_readers(instance)
    pages, token = page_requests(readers), next(iter(readers.values()))
    address = instance.wrenfeed.settings.host, instance.wrenfeed.settings.port
    photo = _photo()
    sign_in, upload = _sign_in_request(instance), _upload_request(token, photo)
    # Nothing at all, half a head, and the start of a JSON body and of an upload.
    beginnings = [b"", sign_in[:20], sign_in[: sign_in.index(b"{") + 1], upload[:1000]]

    def read(seconds: int) -> list[float]:
        return asyncio.run(send_at_rate(instance, pages, READS_PER_SECOND, seconds * READS_PER_SECOND))[0]

    read(instance.seconds)  # This run only warms up.
    alone = read(3 * instance.seconds)
    done = Event()
    with ThreadPoolExecutor(1 + SIGN_INS + UPLOADS) as threads:
        stalling = threads.submit(_stall, address, beginnings, done)
        sign_ins = [threads.submit(_repeat, address, sign_in, done) for _ in range(SIGN_INS)]
        uploads = [threads.submit(_repeat, address, upload, done) for _ in range(UPLOADS)]
        try:
            beside = read(3 * instance.seconds)
        finally:
            done.set()
        stalling.result()
    work = f"Home reads at {READS_PER_SECOND}/s"
    return [
        Figure(f"{work}, alone", spread(alone)),
        Figure(
            f"{work}, beside {STALLED} stalled connections, {SIGN_INS} sign-ins and {UPLOADS} uploads",
            spread(beside),
            f"goal: p99 {GOAL_MS} ms",
            f"{p99(beside) / GOAL_MS:.2f}",
        ),
        Figure("Those sign-ins", _tally(sign_ins)),
        Figure(f"Those uploads, of 48 megapixels in {len(photo) / 2**20:.0f} MiB", _tally(uploads)),
    ]


def _photo() -> bytes:
    """Return a JPEG of enlarged noise, which has about the size of a phone's photo."""
    noise = Image.frombytes("RGB", (1200, 900), random.Random(1).randbytes(3 * 1200 * 900))
    noise.resize(PHOTO_SIZE, Image.Resampling.BILINEAR).save(file := io.BytesIO(), "JPEG", quality=85)
    return file.getvalue()


def _sign_in_request(instance: Instance) -> bytes:
    username, password = f"bench_{secrets.token_hex(4)}", secrets.token_urlsafe()
    instance.wrenfeed.accounts.create(username, password)
    return request("/v1/tokens", "none", {"username": username, "password": password})


def _upload_request(token: str, photo: bytes) -> bytes:
    form = b'--edge\r\nContent-Disposition: form-data; name="file"; filename="a.jpg"\r\n\r\n%b\r\n--edge--\r\n' % photo
    head = (
        f"POST /v1/media HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n"
        f"Content-Type: multipart/form-data; boundary=edge\r\nContent-Length: {len(form)}\r\n\r\n"
    )
    return head.encode() + form


def _stall(address: _Address, beginnings: Sequence[bytes], done: Event) -> None:
    """Hold connections that have sent only the beginning of a request, and replace each that the server ends."""
    with selectors.DefaultSelector() as selector:

        def connect(beginning: bytes) -> None:
            connection = socket.create_connection(address)
            connection.sendall(beginning)
            selector.register(connection, selectors.EVENT_READ, (connection, beginning))

        for beginning in islice(cycle(beginnings), STALLED):
            connect(beginning)
        while not done.wait(0.5):
            for key, _ in selector.select(0):
                ended, beginning = key.data
                selector.unregister(ended)
                ended.close()
                connect(beginning)
        for key in selector.get_map().values():
            key.data[0].close()


def _repeat(address: _Address, sent: bytes, done: Event) -> list[_Outcome]:
    """Send one request again as soon as it is answered, whatever `Retry-After` says."""
    outcomes = []
    while not done.is_set():
        began = time.perf_counter()
        with socket.create_connection(address, timeout=300) as connection, HTTPResponse(connection) as response:
            connection.sendall(sent)
            response.begin()
            reason = json.loads(response.read()).get("reason", "")
        outcomes.append(_Outcome(f"{response.status} {reason}".strip(), time.perf_counter() - began))
    return outcomes


def _tally(clients: Sequence[Future[list[_Outcome]]]) -> str:
    outcomes = [outcome for client in clients for outcome in client.result()]
    return "; ".join(
        f"{count:,} got {label} in a median of {median(o.seconds for o in outcomes if o.label == label):.1f} s"
        for label, count in sorted(Counter(outcome.label for outcome in outcomes).items())
    )
