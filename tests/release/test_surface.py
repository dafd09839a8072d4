"""All that a running release offers, HEAD offers too. What is expected comes from the release itself."""

import pytest

from tests.release import source
from tests.release.releases import HEAD
from tests.release.schemas import Comparison
from tests.release.surface import fields_of, survey

pytestmark = pytest.mark.thorough


@pytest.fixture(scope="module")
def old(release, settings, tmp_path_factory):
    return survey(release, settings, tmp_path_factory.mktemp("old"))


@pytest.fixture(scope="module")
def new(old, settings, tmp_path_factory):
    return survey(HEAD, settings, tmp_path_factory.mktemp("new"), old.document)


def test_every_operation_takes_and_gives_what_it_did(old, new):
    assert "/v1/timelines/home" in old.document["paths"]
    assert list(Comparison(old.document, new.document).api()) == []


def test_the_same_requests_get_the_same_statuses_and_reasons(old, new):
    assert old.answers["GET /v1/tweets/1 as a user"] == (404, "tweet_not_found")
    assert new.answers == old.answers


def test_no_published_limit_is_narrower(old, new):
    def is_narrower(name):
        is_floor = name in ("password_min_length", "url_length")
        return new.limits[name] > old.limits[name] if is_floor else new.limits[name] < old.limits[name]

    assert old.limits.keys() <= new.limits.keys()
    assert list(filter(is_narrower, old.limits)) == []


def test_every_kind_of_frame_has_the_fields_that_it_had(release, old, new):
    def fields(surface):
        frames = (frame for frame in surface.frames if frame["kind"] != "heartbeat")
        return {field for frame in frames for field in fields_of(frame, frame["kind"])}

    # A heartbeat is long in coming, so the side-by-side tests look at it.
    assert {frame["kind"] for frame in old.frames} | {"heartbeat"} == source.frame_kinds(release)
    assert fields(old) - fields(new) == set()
    assert new.close_code == old.close_code == 4401


def test_pushes_and_webhooks_have_the_fields_that_they_had(old, new):
    assert "[].avatar_url: str" in fields_of(old.pushes)
    assert fields_of(old.pushes) - fields_of(new.pushes) == set()
    assert "[].headers.webhook-signature: str" in fields_of(old.webhooks)
    assert fields_of(old.webhooks) - fields_of(new.webhooks) == set()
    assert new.webhooks[0]["body"]["type"] == old.webhooks[0]["body"]["type"]


def test_every_metric_keeps_its_type_and_its_labels(old, new):
    assert "wrenfeed_http_requests_total has the labels ['route', 'status']" in old.metrics
    assert old.metrics - new.metrics == set()


def test_commands_fail_with_the_same_exit_codes(old, new):
    assert sorted(old.exit_codes.values()) == [1, 2, 3]
    assert new.exit_codes == old.exit_codes
