"""Loads the generated community into an empty instance."""

from app.demo.community import Community, generate
from app.importing.load import Loader
from app.importing.rows import BadRow, FavoriteRow, FollowRow, TweetRow, UserRow
from app.local.console import say
from app.wiring import Wrenfeed
from core.text import parse_tweet


def fill_demo(wrenfeed: Wrenfeed) -> str:
    """Returns what to tell the operator. No account gets a password; a fresh token is the way in."""
    instance = wrenfeed.graph.instance
    began = instance.get("demo_began")
    if began is None:
        if instance.has_users():
            return "This instance has users already, so --demo added nothing."
        began = wrenfeed.clock()
        instance.put(demo_began=began)
    # The same time gives the same community, so a fill that was interrupted goes on where it stopped.
    community = generate(began)
    if not instance.get("demo_filled"):
        say("Filling in the demo community")
        _load(wrenfeed, community)
        instance.put(demo_filled=True)
    host_id = wrenfeed.directory.id_of(community.host)
    if wrenfeed.graph.users.accounts([host_id])[host_id].status != "active":
        return f"The demo account @{community.host} is suspended or deleted, so there is no token to show."
    return (
        f"The demo has {len(community.people)} accounts. This shows the home timeline of @{community.host}:\n\n"
        f"  curl -H 'Authorization: Bearer {wrenfeed.access.issue_token(host_id)}' "
        f"{wrenfeed.settings.local_url}/v1/timelines/home\n"
    )


def _load(wrenfeed: Wrenfeed, community: Community) -> None:
    def refused(row: BadRow) -> None:
        say(f"  {row.message}")

    loader = Loader(wrenfeed.graph, refused)
    loader.load((UserRow(0, person.username, None, person.display_name) for person in community.people), loader.users)
    loader.load((FollowRow(0, *follow) for follow in community.follows), loader.follows)
    tweets = (
        TweetRow(0, post.author, post.created_ms, parse_tweet(post.text, 140), post.key) for post in community.posts
    )
    loader.load(tweets, loader.tweets)
    loader.load((FavoriteRow(0, *favorite) for favorite in community.favorites), loader.favorites)
    for person in community.people:
        wrenfeed.accounts.update(wrenfeed.directory.id_of(person.username), bio=person.bio)
