"""Steps and checks of an upgrade that several tests share."""

from urllib.parse import quote


def finish_upgrade(host, stores):
    """Run the `upgrade` job until the stopped release's heartbeats are stale, and the schema's version rises."""
    before = stores.schema_version()

    def has_finished():
        # A worker may be running the job at this moment, and the command then refuses.
        host.run("jobs", "run", "upgrade", expect=None)
        return stores.schema_version() > before

    host.wait_for(has_finished, "the upgrade to finish")


def wait_for_new_index(host, stores, old_indexes):
    host.wait_for(lambda: stores.search_indexes().isdisjoint(old_indexes), "the search index to be rebuilt")


def assert_old_tweets_are_folded(reader, spellings, greek):
    """Check that tweets which the release stored are found under HEAD's hashtag keys and search terms."""

    def found(url):
        return {tweet["id"] for tweet in reader.items(url)}

    for tag in ("izmir", "İzmir", "İZMİR"):
        assert found(f"/v1/hashtags/{quote(tag)}/tweets") == set(spellings)
        assert found(f"/v1/search/tweets?q={quote(f'#{tag}')}") == set(spellings)
    assert found(f"/v1/search/tweets?q={quote('ΑΘΗΝΑ')}") == {greek}
