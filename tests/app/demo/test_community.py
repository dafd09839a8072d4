from collections import Counter

from app.demo.community import generate
from core.text import check_username, parse_tweet

NOW = 1_750_000_000_000
HOUR = 3_600_000


def test_the_seed_decides_the_community():
    assert generate(NOW) == generate(NOW) != generate(NOW, seed=8)


def test_everything_generated_is_something_wrenfeed_accepts():
    community = generate(NOW)
    names = {check_username(person.username) for person in community.people}
    keys = {post.key for post in community.posts}

    assert len(names) == len(community.people)
    assert len(keys) == len({post.text for post in community.posts}) == len(community.posts)
    assert all(a != b and {a, b} <= names for a, b in community.follows)
    assert all(name in names and key in keys for name, key in community.favorites)
    for post in community.posts:
        assert {mention.text for mention in parse_tweet(post.text, 140).mentions} <= names - {post.author}
        assert NOW - 28 * 24 * HOUR <= post.created_ms <= NOW - 60_000


def test_people_keep_to_their_circles_and_sleep_at_night():
    community = generate(NOW)
    circle = {person.username: person.circle for person in community.people}
    by_hour = Counter(post.created_ms // HOUR % 24 for post in community.posts)

    assert sum(circle[a] == circle[b] for a, b in community.follows) > len(community.follows) / 2
    assert by_hour[19] > 3 * by_hour[3]
    assert {circle[b] for a, b in community.follows if a == community.host} == set(circle.values())
