"""Uses a fresh instance of a release for a few seconds, and notes all that a program could come to rely on."""

import json
import re
from dataclasses import dataclass, field

import requests
from prometheus_client.parser import text_string_to_metric_families

from tests.release.hosts import Host, webhook_settings
from tests.release.schemas import operations
from tests.release.stores import empty_stores
from tests.support.receiver import Receiver


@dataclass
class Surface:
    document: dict = field(default_factory=dict)
    limits: dict = field(default_factory=dict)
    # By request: its status, and its reason or its content type.
    answers: dict = field(default_factory=dict)
    exit_codes: dict = field(default_factory=dict)
    frames: list = field(default_factory=list)
    close_code: int = 0
    pushes: list = field(default_factory=list)
    webhooks: list = field(default_factory=list)
    metrics: set = field(default_factory=set)


def fields_of(value, path=""):
    """Return every field in a JSON value, by its path and with its type."""
    if isinstance(value, dict):
        return {found for name, inner in value.items() for found in fields_of(inner, f"{path}.{name}")}
    if isinstance(value, list) and value:
        return {found for inner in value for found in fields_of(inner, f"{path}[]")}
    return {f"{path}: {type(value).__name__}"}


def survey(release, settings, folder, document=None):
    """Record what a release offers.

    `document` is the OpenAPI document whose operations are tried: by default, the release's own.
    """
    with (
        empty_stores(settings) as stores,
        Receiver() as device,
        Receiver() as webhook,
        Host(release, folder, stores.addresses | webhook_settings(webhook)) as host,
    ):
        host.run("reindex")
        host.start("serve", "stream", "worker")
        surface = Surface(host.anonymous.get("/openapi.json"), host.anonymous.get("/v1/instance")["limits"])
        key = host.client(host.run("keys", "create", "all", "--scope", "admin", "analytics").stdout.strip())
        ann, bob = host.anonymous.sign_up("ann"), host.anonymous.sign_up("bob")
        _note_deliveries(surface, ann, bob, device, webhook)
        _note_answers(surface, host, key, bob, document or surface.document)
        _note_exit_codes(surface, host, folder)
        # This is the last of the metrics to appear.
        host.wait_for(lambda: b"\nwrenfeed_verify_faults{" in key.request("GET", "/metrics").content, "the metrics")
        surface.metrics = _series(key.request("GET", "/metrics").content.decode())
    return surface


def _note_deliveries(surface, ann, bob, device, webhook):
    host = ann.app
    ann.follow(bob)
    bob.patch("/v1/me", {"avatar_media_id": bob.upload()["id"]})
    ann.post("/v1/me/push-subscriptions", device.subscription())
    stream = ann.listen(cursor=1)
    tweet = bob.tweet("@ann a #wren https://birds.example", media_ids=[bob.upload(alt_text="A wren")["id"]])
    stream.hears("tweet", tweet)
    stream.hears("notification", tweet)

    def mentions():
        return [request for request in webhook.requests if b'"mention"' in request.body]

    host.wait_for(lambda: device.requests and mentions(), "a push and a webhook")
    surface.pushes = device.payloads()
    surface.webhooks = [{"body": json.loads(one.body), "headers": one.headers} for one in mentions()]
    bob.delete(f"/v1/tweets/{tweet}")
    stream.hears("delete", tweet)
    ann.delete("/v1/tokens/current")
    surface.close_code, surface.frames = stream.close_code(), stream.frames


def _note_answers(surface, host, key, user, document):
    def note(name, client, method, url, body=None, **options):
        answer = client.send(method, url, body, **options)
        kind = answer.json["reason"] if answer.status >= 400 else answer.headers.get("Content-Type")
        surface.answers[f"{method} {url} {name}"] = answer.status, kind

    # Every operation is asked about something that does not exist. These two would end the user's token.
    for method, path in operations(document):
        url = re.sub(r"\{\w+\}", "1", path)
        note("with no token", host.anonymous, method, url)
        note("with a key", key, method, url)
        if (method, path) not in (("DELETE", "/v1/me"), ("DELETE", "/v1/tokens/current")):
            note("as a user", user, method, url, None if method == "GET" else {})

    # What the document leaves out, and the reasons that are put together at run time.
    for url in ("/docs", "/dashboard", "/dashboard/", "/openapi.json", "/v1/nothing"):
        note("", host.anonymous, "GET", url)
    note("", user, "PUT", "/v1/tweets")
    note("as text", user, "POST", "/v1/tweets", data="text", headers={"Content-Type": "text/plain"})
    note("cut short", user, "POST", "/v1/tweets", data="{", headers={"Content-Type": "application/json"})
    note("of many bytes", user, "POST", "/v1/tweets", {"text": "a" + 9000 * "\N{COMBINING TILDE}"})
    note("with a long description", user, "POST", "/v1/media", files={"file": b"?"}, data={"alt_text": 9000 * "a"})
    for name in ("bio", "display_name"):
        note(f"with a long {name}", user, "PATCH", "/v1/me", {name: 1000 * "a"})
    for url in ("/healthz", "/readyz", "/nothing", "/v1/stream?ticket=none", "/v1/stream?cursor=none"):
        answer = requests.get(host.gateway_url + url, timeout=60, proxies={"http": ""})
        surface.answers[f"GET {url} at the gateway"] = answer.status_code, answer.json().get("reason")


def _note_exit_codes(surface, host, folder):
    (folder / "users.csv").write_text("username\ncat\nnot a name\n")
    for command in ("import users users.csv", "keys revoke nothing", "keys create"):
        surface.exit_codes[command] = host.run(*command.split(), expect=None).returncode


def _series(exposition):
    """Return each metric's type, and the names of each series' labels, with their values where those are fixed."""
    found = set()
    for family in text_string_to_metric_families(exposition):
        found.add(f"{family.name} is a {family.type}")
        for sample in family.samples:
            found.add(f"{sample.name} has the labels {sorted(sample.labels)}")
            # The values of the others depend on timing, or on the names in the code.
            fixed = {"le", "store", "consumer", "check"} | ({"kind"} if family.type == "gauge" else set())
            found.update(f"{sample.name} has {label}={sample.labels[label]}" for label in fixed & sample.labels.keys())
    return found
