"""What stays up while each server is dead or frozen, under a mixed load. The `crowd` fixture checks the aftermath."""

import os
import signal

import pytest

from tests.support.crowd import HOME, OVERLOAD, Person
from tests.support.gateway import Listener
from tests.support.servers import outage
from tests.support.waiting import eventually


def either_way(*marks_of_the_kill):
    killed = pytest.param(signal.SIGKILL, id="killed", marks=marks_of_the_kill)
    return pytest.mark.parametrize("how", [pytest.param(signal.SIGSTOP, id="frozen"), killed])


@pytest.fixture
def pair(deployment):
    """A reader who has read, and an author whom they follow."""
    reader, author = (Person(deployment.site, deployment.url) for _ in range(2))
    reader.call("PUT", f"/v1/me/following/{author.id}")
    author.first = author.call("POST", "/v1/tweets", {"text": "first"}).json()["id"]
    deployment.settle()
    assert (home(reader), home(author)) == (["first"], ["first"])
    return reader, author


def home(person):
    return [tweet["text"] for tweet in person.items(HOME)]


def refusal(response):
    assert (response.status_code, response.headers["Retry-After"]) == (503, "2")
    return response.json()["reason"]


@either_way()
def test_without_valkey_all_but_the_stream_works(deployment, pair, crowd, how):
    reader, author = pair
    listener = Listener(reader.call("POST", "/v1/stream/tickets").json()["url"])
    with outage(deployment.site.settings, "valkey", how):
        author.call("POST", "/v1/tweets", {"text": "second"})
        author.call("DELETE", f"/v1/tweets/{author.first}")
        assert home(reader) == ["second"]
        assert refusal(reader.send("POST", "/v1/stream/tickets")) == "cache_unavailable"
        assert listener.close_code() == 1013
        crowd.goes_on()
    assert crowd.refusals <= OVERLOAD

    deployment.recover()
    eventually(lambda: home(reader) == ["second"])


def test_without_any_worker_reads_and_writes_work_and_delivery_catches_up(deployment, pair, crowd):
    reader, author = pair
    for name in ("worker1", "worker2"):
        deployment.processes[name].kill()
    author.call("POST", "/v1/tweets", {"text": "second"})
    assert (home(author), home(reader)) == (["second", "first"], ["first"])
    crowd.goes_on()
    assert crowd.refusals <= OVERLOAD

    deployment.start("worker1", "worker2")
    eventually(lambda: home(reader) == ["second", "first"])


def test_a_frozen_worker_is_taken_over_from(deployment, pair, crowd):
    reader, author = pair
    os.killpg(frozen := deployment.processes["worker1"].pid, signal.SIGSTOP)
    try:
        author.call("POST", "/v1/tweets", {"text": "second"})
        eventually(lambda: home(reader) == ["second", "first"])
        crowd.goes_on()
    finally:
        os.killpg(frozen, signal.SIGCONT)


@either_way(pytest.mark.thorough)
def test_without_the_search_server_all_but_search_works(deployment, pair, crowd, how):
    reader, author = pair
    search = f"/v1/search/tweets?q=from:{author.username}"
    with outage(deployment.site.settings, "opensearch", how):
        author.call("POST", "/v1/tweets", {"text": "second"})
        assert refusal(reader.send("GET", search)) == "search_unavailable"
        eventually(lambda: home(reader) == ["second", "first"])
    assert crowd.refusals <= OVERLOAD

    eventually(lambda: len(reader.send("GET", search).json().get("items", ())) == 2, 180)


@either_way(pytest.mark.thorough)
def test_without_neo4j_cached_timelines_are_served_and_the_rest_is_refused(deployment, pair, crowd, how):
    (reader, author), newcomer = pair, Person(deployment.site, deployment.url)
    # One that starts meanwhile waits.
    late = deployment.processes["stream2"]
    with outage(deployment.site.settings, "neo4j", how):
        for _ in ("one API server", "the other"):
            assert refusal(author.send("POST", "/v1/tweets", {"text": "refused"})) == "graph_unavailable"
            assert refusal(newcomer.send("GET", HOME)) == "graph_unavailable"
            assert [tweet["text"] for tweet in reader.send("GET", HOME).json()["items"]] == ["first"]
        late.kill()
        late.start()
        eventually(lambda: "store is down" in late.log.quote())
        assert not late.wait(1)

    deployment.recover()
    assert home(author) == ["first"]
