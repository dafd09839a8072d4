"""None of these opens a connection or asks a name server."""

import asyncio
import socket

import pytest

from core.errors import Invalid
from push.endpoints import check_endpoint
from push.sender import PublicResolver


@pytest.mark.parametrize(
    "host",
    """
    localhost LOCALHOST localhost. app.localhost printer.local db.internal valkey 127.0.0.1 127.1 2130706433 0x7f.0.0.1
    0177.0.0.1 0.0.0.0 10.0.0.5 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 224.0.0.1 [::1] [::] [fd00::1]
    [fe80::1%25eth0] [::ffff:127.0.0.1] [::ffff:8.8.8.8] [64:ff9b::a00:5] [2002:a00:5::] user:secret@push.example.com
    push.example.com@10.0.0.5 push.example.com\\@10.0.0.5 push.example.com:99999 a.example:0 ①②⑦.0.0.1 [::1
    """.split(),  # noqa: SIM905
)
def test_a_host_that_is_not_plainly_public_is_refused(host):
    with pytest.raises(Invalid, match="The endpoint"):
        check_endpoint(f"https://{host}/send", ())


@pytest.mark.parametrize(
    "endpoint",
    [
        "",
        "push.example.com",
        "http://push.example.com/",
        "file:///etc/passwd",
        "https://a.example/\r\nX: y",
        "https://",
    ],
)
def test_only_https_urls_are_taken(endpoint):
    with pytest.raises(Invalid, match=r"not an? "):
        check_endpoint(endpoint, ())


def test_public_and_allowed_hosts_are_taken():
    for endpoint in ("https://fcm.googleapis.com/fcm/send/a:b-c", "https://8.8.8.8/a", "https://[2606:4700::1]:444/"):
        check_endpoint(endpoint, ())
    check_endpoint("http://PUSH.internal:8080/a", ["push.internal"])
    with pytest.raises(Invalid):
        check_endpoint("http://evil.push.internal/a", ["push.internal"])


def resolve(monkeypatch, addresses, allowed=()):
    async def run():
        return [one["host"] for one in await PublicResolver(allowed).resolve("push.example.com", 443)]

    answer = [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (address, 443)) for address in addresses]
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: answer)
    return asyncio.run(run())


def test_a_name_is_judged_by_every_address_that_it_has(monkeypatch):
    assert resolve(monkeypatch, ["8.8.8.8"]) == ["8.8.8.8"]
    assert resolve(monkeypatch, ["10.0.0.5"], ["push.example.com"]) == ["10.0.0.5"]
    with pytest.raises(PermissionError):
        resolve(monkeypatch, ["8.8.8.8", "10.0.0.5"])
