"""What clients get. These do no I/O, and msgspec encodes them; app/api/schemas.py documents the same shapes."""

from collections.abc import Sequence

from msgspec import Struct

from core.clock import to_iso
from core.ids import time_of
from core.text import Span
from core.ties import FAVORITED
from core.tweets import Tweet
from core.users import Account, Profile
from core.visibility import Facts


class AuthorView(Struct, gc=False):
    id: str
    username: str
    display_name: str


class UserView(AuthorView, omit_defaults=True):
    bio: str
    created_at: str
    followers_count: int
    following_count: int
    tweets_count: int
    relationship: dict[str, bool] | None = None
    roles: Sequence[str] | None = None


class MentionView(Struct, gc=False):
    text: str
    start: int
    end: int
    user_id: str


class TweetView(Struct, gc=False):
    id: str
    text: str
    created_at: str
    author: AuthorView
    hashtags: Sequence[Span]
    mentions: Sequence[MentionView]
    urls: Sequence[Span]
    favorites_count: int
    favorited: bool


def author_view(account: Account) -> AuthorView:
    return AuthorView(str(account.id), account.username, account.display_name or account.username)


def user_view(profile: Profile) -> UserView:
    author = author_view(profile)
    return UserView(
        id=author.id,
        username=author.username,
        display_name=author.display_name,
        bio=profile.bio,
        created_at=to_iso(time_of(profile.id)),
        followers_count=profile.followers_count,
        following_count=profile.following_count,
        tweets_count=profile.tweets_count,
    )


def tweet_view(facts: Facts, tweet: Tweet) -> TweetView:
    """`tweet` must have passed the gate."""
    author = facts.accounts[tweet.author_id]
    assert author is not None
    entities = tweet.entities
    return TweetView(
        id=str(tweet.id),
        text=tweet.text,
        created_at=to_iso(time_of(tweet.id)),
        author=author_view(author),
        hashtags=entities.hashtags,
        mentions=[MentionView(span.text, span.start, span.end, str(span.user_id)) for span in entities.mentions],
        urls=entities.urls,
        favorites_count=tweet.favorites_count,
        favorited=bool(facts.marks.get(tweet.id, 0) & FAVORITED),
    )
