import pytest

from jobs import verify


@pytest.fixture
def tweet(site, ann, bob):
    """Ann's, which Bob has read, favorited and shared."""
    site.run_job("reindex")
    bob.follow(ann)
    gone, tweet = ann.tweet("gone"), ann.tweet("wren")
    bob.favorite(tweet)
    bob.retweet(tweet)
    bob.tweet("yes", reply_to_id=tweet)
    site.drain()
    seen(bob)
    ann.delete(f"/v1/tweets/{gone}")
    site.drain()
    return int(tweet)


def seen(bob):
    paths = ("/v1/timelines/home", "/v1/users/@ann/tweets", "/v1/search/tweets?q=wren", "/v1/search/users?q=ann")
    return [bob.items(path) for path in paths]


def faults(site, repair=False):
    found = verify.Verifier(site.graph, site.cache, site.wrenfeed.search).everything(repair)
    return {check for check, ids in found.items() if ids}


def change(site, label, assignment):
    site.cypher(f"MATCH (n:{label}) WHERE n.handle = 'ann' OR n.text = 'wren' SET n.{assignment}")


def write(site, kind, id_, document):
    site.wrenfeed.search.write([site.wrenfeed.search.indexes.live(kind)], {id_: document})


def each(site, kind, command, *arguments):
    for key in site.keys(kind):
        site.valkey.execute_command(command, key, *arguments)


DAMAGE = {
    "user_counters": lambda site, tweet, ann: change(site, "User", "followers_count = -15"),
    "tweet_counters": lambda site, tweet, ann: change(site, "Tweet", "replies_count = 7"),
    "cached_accounts": lambda site, tweet, ann: site.cache.send([site.cache.accounts.mark_deleted(ann)]),
    "cached_tweets": lambda site, tweet, ann: site.cache.send([site.cache.tweets.mark_deleted(tweet)]),
    "cached_ties": lambda site, tweet, ann: each(site, "ties", "HDEL", f"u{ann}"),
    "home_timelines": lambda site, tweet, ann: each(site, "home", "LPOP"),
    "user_timelines": lambda site, tweet, ann: each(site, "author", "LPOP"),
    "indexed_users": lambda site, tweet, ann: write(site, "users", ann, None),
    "indexed_tweets": lambda site, tweet, ann: write(site, "tweets", tweet, None),
}


@pytest.mark.parametrize("check", DAMAGE)
def test_each_kind_of_damage_is_found_and_mended(site, ann, bob, tweet, check, monkeypatch):
    # No worker runs here, so the test does its turn.
    monkeypatch.setattr(verify, "sleep", lambda _: site.drain())
    before = seen(bob)
    assert faults(site) == set()

    DAMAGE[check](site, tweet, int(ann.id))

    assert check in faults(site, repair=True)
    site.drain()
    assert (faults(site), seen(bob)) == (set(), before)


def test_a_tweet_that_vanished_from_the_graph_leaves_the_cache_and_the_index(site, bob, tweet):
    site.cypher("MATCH (t:Tweet {text: 'yes'}) DETACH DELETE t")
    site.cypher("MATCH (t:Tweet {text: 'wren'}) SET t.replies_count = 0")
    assert faults(site, repair=True) >= {"user_counters", "home_timelines", "indexed_tweets"}
    assert (faults(site), "yes" in bob.home()) == (set(), False)


def test_the_command_reports_then_repairs_and_the_sample_is_a_metric(site, tweet):
    change(site, "User", "tweets_count = 9")
    site.run_job("verify")
    assert 'wrenfeed_verify_faults{check="user_counters"} 1.0' in site.key("analytics").request("GET", "/metrics").text

    assert "--repair" in site.cli("verify", expect=3).stderr
    site.cli("verify", "--repair")
    assert all(line.split()[1] == "0" for line in site.cli("verify").stdout.splitlines()[1:])


def test_undelivered_events_are_not_faults(site, ann, tweet, monkeypatch):
    monkeypatch.setattr(verify, "WAIT_SECONDS", 0)
    ann.tweet("waiting")
    assert "behind (fanout, search)" in site.cli("verify", expect=1).stderr
