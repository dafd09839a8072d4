import pytest

from core.clock import MINUTE, SECOND
from core.ids import first_id_at, time_of
from tests.support.stalls import stall_next_commit


class Poller:
    def __init__(self, client):
        self.client = client
        self.url = client.get("/v1/timelines/home")["newer"]

    def step(self):
        page = self.client.get(self.url)
        self.url = page["newer"]
        return {tweet["text"] for tweet in page["items"]}, page["caught_up"]

    def poll(self):
        seen, caught_up = self.step()
        return seen if caught_up else seen | self.poll()


def hold_back(site, tweet_id):
    """As if a slow worker had leased this tweet's delivery."""
    site.cypher("MATCH (e:Event {id: $id}) SET e.due = $due", id=int(tweet_id), due=site.now + 10 * MINUTE)


@pytest.mark.parametrize("length", [1000, 10])
def test_newer_gives_all_of_a_burst(site, ann, bob, length):
    site.configure(timeline_length=length)
    bob.follow(ann)
    poller = Poller(bob)
    texts = ann.tweet_many(30)
    site.drain()

    assert poller.step() == (set(texts[10:]), False)
    assert poller.step() == (set(texts[:10]), True)


def test_repeats_stop_once_everything_has_settled(site, ann):
    poller = Poller(ann)
    ann.tweet("once")
    site.advance(MINUTE)
    site.drain()
    assert [poller.poll(), poller.poll()] == [{"once"}, set()]


def test_a_tweet_delivered_after_a_later_one_was_polled_is_not_skipped(site, ann, bob):
    bob.follow(ann)
    poller = Poller(bob)
    hold_back(site, ann.tweet("100"))
    ann.tweet("101")
    site.advance(5 * MINUTE)
    site.drain()
    assert poller.poll() == {"101"}

    site.advance(10 * MINUTE)
    site.drain()
    assert "100" in poller.poll()


def test_nor_when_it_arrives_behind_a_reader_who_is_still_paging_upward(site, ann, bob):
    bob.follow(ann)
    poller = Poller(bob)
    hold_back(site, ann.tweet("late"))
    ann.tweet_many(25)
    site.drain()
    assert poller.step()[1] is False

    site.advance(20 * MINUTE)
    site.drain()
    assert "late" in poller.poll() | poller.poll()


def test_nor_when_every_worker_is_stopped_for_a_while(site, ann, bob):
    bob.follow(ann)
    poller = Poller(bob)
    ann.tweet("waiting")
    site.advance(MINUTE)
    bob.tweet("mine")
    site.valkey.delete(*site.keys("horizon"))
    site.advance(MINUTE)
    assert poller.poll() == {"mine"}

    site.drain()
    assert "waiting" in poller.poll()


@pytest.mark.parametrize("others", [1, 30], ids=["on one page", "on two pages"])
def test_nor_when_it_commits_long_after_it_took_its_id(site, ann, bob, cat, monkeypatch, others):
    bob.follow(ann, cat)
    first, poller = ann.tweet("first"), Poller(bob)
    site.drain()

    def meanwhile():
        cat.tweet_many(others)
        site.advance(MINUTE)
        site.drain()
        assert "first" in poller.poll()
        assert poller.poll() == set()

    stall_next_commit(monkeypatch, meanwhile)
    ann.tweet("late", reply_to_id=first)
    site.drain()
    site.advance(MINUTE)
    site.drain()

    assert "late" in poller.poll() | poller.poll()
    assert poller.poll() | poller.poll() == set()


def test_a_backlog_sends_no_cursor_back(site, ann, bob):
    bob.follow(ann)
    poller = Poller(bob)
    ann.tweet("waiting")
    site.advance(MINUTE)
    site.wrenfeed.watermark.publish()
    site.drain()

    assert [poller.poll() for _ in range(3)] == [{"waiting"}, set(), set()]


def test_newer_does_not_give_away_the_id_of_a_hidden_tweet(site, ann, bob):
    secret = int(ann.tweet("secret", audience="followers"))
    site.advance(MINUTE)

    resumes_at = int(bob.get("/v1/timelines/home")["newer"].partition("min_id=")[2]) + 1

    assert resumes_at == first_id_at(time_of(secret) // SECOND * SECOND)
