"""A few users who read, post and favorite over HTTP without pause, and remember what they were told."""

import random
import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations
from threading import Event

import requests

from tests.support.waiting import eventually

HOME = "/v1/timelines/home"
# Keeps the load bounded, however long a fault lasts.
MOST_ACTS = 3000
# Neo4j shares its cores with all of a test's processes. If they starve it, these refusals are the right answer.
OVERLOAD = {"graph_busy", "graph_unavailable"}


def reason(response):
    return response.json()["reason"] if response.status_code == 503 else None


class Person:
    def __init__(self, site, url):
        client = site.user(f"u{secrets.token_hex(6)}")
        self.id, self.username, self._url, self._headers = client.id, client.username, url, client.headers

    def send(self, method, path, json=None, headers=None, **options):
        headers = self._headers | (headers or {})
        return requests.request(method, self._url + path, json=json, headers=headers, timeout=60, **options)

    def call(self, method, path, json=None, **options):
        """Send a request that must succeed. Like any client, it asks again while Neo4j is overloaded."""
        key = {"Idempotency-Key": secrets.token_hex(8)}
        for _ in range(30):
            response = self.send(method, path, json, key, **options)
            if reason(response) not in OVERLOAD:
                break
            time.sleep(int(response.headers["Retry-After"]))
        assert response.ok, f"{method} {path}: {response.text}"
        return response

    def items(self, path):
        items = []
        while path:
            page = self.call("GET", path).json()
            items, path = items + page["items"], page["next"]
        return items


class Crowd:
    def __init__(self, site, url):
        self.site, self.url = site, url
        self.people = [Person(site, url) for _ in range(3)]
        self.refusals, self.posted, self.favorites = set(), {}, set()
        self._stop, self._pool = Event(), ThreadPoolExecutor(len(self.people))
        for person, other in permutations(self.people, 2):
            person.call("PUT", f"/v1/me/following/{other.id}")

    def __enter__(self):
        self._lives = [self._pool.submit(self._live, person, seed) for seed, person in enumerate(self.people)]
        self.goes_on()
        return self

    def __exit__(self, failure, *_):
        self._stop.set()
        self._pool.shutdown()
        for life in () if failure else self._lives:
            life.result()

    def goes_on(self):
        """Wait for a few more acknowledged posts."""
        before = len(self.posted)
        eventually(lambda: len(self.posted) > before + 6 or [life.result() for life in self._lives if life.done()])

    def check(self):
        """Check that no acknowledged write is lost, and none is doubled."""
        for person in self.people:
            home = person.items(f"{HOME}?count=100")
            assert [(t["id"], t["text"]) for t in home] == sorted(self.posted.items(), reverse=True)
            assert {(person.id, t["id"]) for t in home if t["favorited"]} == {
                f for f in self.favorites if f[0] == person.id
            }
            assert sum(tweet["favorites_count"] for tweet in home) == len(self.favorites)

    def _live(self, person, seed):
        chance = random.Random(seed)
        for number in range(MOST_ACTS):
            if self._stop.wait(0.05):
                return
            text = f"{person.username} says {number}"
            tweet = self._insist(person, "POST", "/v1/tweets", {"text": text}, {"Idempotency-Key": text}).json()
            self.posted[tweet["id"]] = text
            self._insist(person, "PUT", f"/v1/tweets/{(liked := chance.choice(list(self.posted)))}/favorite")
            self.favorites.add((person.id, liked))
            self._insist(person, "GET", HOME)

    def _insist(self, person, *request):
        """Keep one person busy. Any error but a 503 fails the test."""
        for _ in range(MOST_ACTS):
            response = person.send(*request)
            if not reason(response):
                response.raise_for_status()
                return response
            self.refusals.add(reason(response))
            time.sleep(0.1)
        raise TimeoutError(request)
