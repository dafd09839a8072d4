"""What clients get. These do no I/O, and msgspec encodes them; app/api/v1/schemas.py documents the same shapes."""

from collections.abc import Sequence
from functools import lru_cache

from msgspec import UNSET, Raw, Struct, UnsetType, json
from msgspec.structs import asdict, replace

from core.clock import to_iso
from core.ids import time_of
from core.links import Links
from core.media import Media
from core.notifications import NOTIFICATION_KINDS
from core.text import Span, without_bidi_controls
from core.tweets import HOT, Tweet
from core.users import Account, Profile
from core.viewer_state import FAVORITED, RETWEETED
from core.visibility import HydrationState, visible_tweet


class AuthorView(Struct, gc=False):
    id: str
    username: str
    display_name: str
    avatar_url: str | None
    protected: bool


class UserView(AuthorView):
    bio: str
    created_at: str
    followers_count: int
    following_count: int
    tweets_count: int
    relationship: dict[str, bool] | UnsetType = UNSET
    roles: Sequence[str] | UnsetType = UNSET
    notification_kinds: Sequence[str] | UnsetType = UNSET


class MentionView(Struct, gc=False):
    text: str
    start: int
    end: int
    user_id: str


class MediaView(Struct, gc=False):
    id: str
    type: str
    url: str
    preview_url: str
    width: int
    height: int
    alt_text: str | None


class TweetView(Struct, frozen=True, gc=False):
    id: str
    text: str
    created_at: str
    author: AuthorView
    audience: str
    hashtags: Sequence[Span]
    mentions: Sequence[MentionView]
    urls: Sequence[Span]
    media: Sequence[MediaView]
    short_url: str
    reply_to_id: str | None
    reply_to_user_id: str | None
    conversation_id: str
    quote_id: str | None
    favorites_count: int
    retweets_count: int
    replies_count: int
    favorited: bool
    retweeted: bool
    quoted: "TweetView | None" = None
    retweet_of: "TweetView | None" = None
    visible_to: Sequence[str] | UnsetType = UNSET
    hidden_from: Sequence[str] | UnsetType = UNSET


Sendable = TweetView | Raw


class Views:
    def __init__(self, links: Links) -> None:
        self._links = links
        self._encoded = lru_cache(HOT)(lambda *parts: Raw(json.encode(self._flat(*parts))))

    def author(self, account: Account) -> AuthorView:
        avatar_url = self._links.media(account.avatar) if account.avatar else None
        name = without_bidi_controls(account.display_name) or account.username
        return AuthorView(str(account.id), account.username, name, avatar_url, account.protected)

    def user(self, profile: Profile) -> UserView:
        return UserView(
            **asdict(self.author(profile)),
            bio=profile.bio,
            created_at=to_iso(time_of(profile.id)),
            followers_count=profile.followers_count,
            following_count=profile.following_count,
            tweets_count=profile.tweets_count,
        )

    def own(self, profile: Profile) -> UserView:
        kinds = [kind for kind in NOTIFICATION_KINDS if kind not in profile.notifications_off]
        return replace(self.user(profile), roles=profile.roles, notification_kinds=kinds)

    def media(self, media: Media) -> MediaView:
        url, preview_url = self._links.media(media.file), self._links.media(media.preview)
        return MediaView(str(media.id), media.type, url, preview_url, media.width, media.height, media.alt_text or None)

    def tweet(self, state: HydrationState, tweet: Tweet, nest: bool = True) -> TweetView:
        """`tweet` must have passed the gate. What it nests passes it here, and a quote of a quote nests no further."""
        author = state.accounts[tweet.author_id]
        assert author is not None
        view = self._flat(tweet, author, state.tweet_relations.get(tweet.id, 0))
        if tweet.author_id == state.viewer_id:
            view = replace(view, visible_to=[*map(str, tweet.visible_to)], hidden_from=[*map(str, tweet.hidden_from)])
        if tweet.retweet_of_id and (original := visible_tweet(state, tweet.retweet_of_id)):
            view = replace(view, retweet_of=self.tweet(state, original))
        if tweet.quote_id and nest and (quoted := visible_tweet(state, tweet.quote_id)):
            view = replace(view, quoted=self.tweet(state, quoted, nest=False))
        return view

    def to_send(self, state: HydrationState, tweet: Tweet) -> Sendable:
        """`tweet`, for what goes straight to JSON. One that looks the same to many viewers is encoded only once."""
        if tweet.retweet_of_id or tweet.quote_id or tweet.author_id == state.viewer_id:
            return self.tweet(state, tweet)
        return self._encoded(tweet, state.accounts[tweet.author_id], state.tweet_relations.get(tweet.id, 0))

    def _flat(self, tweet: Tweet, author: Account, tweet_relations: int) -> TweetView:
        """Its JSON is remembered by these arguments, so it may depend on nothing else."""
        id_, entities = str(tweet.id), tweet.entities
        return TweetView(
            id=id_,
            text=tweet.text,
            created_at=to_iso(time_of(tweet.id)),
            author=self.author(author),
            audience=tweet.audience,
            hashtags=entities.hashtags,
            mentions=[MentionView(span.text, span.start, span.end, str(span.user_id)) for span in entities.mentions],
            urls=entities.urls,
            media=[self.media(media) for media in tweet.media] if tweet.media else (),
            short_url=self._links.short(tweet.id),
            reply_to_id=str(tweet.reply_to_id) if tweet.reply_to_id else None,
            reply_to_user_id=str(tweet.reply_to_user_id) if tweet.reply_to_id else None,
            conversation_id=str(tweet.conversation_id) if tweet.reply_to_id else id_,
            quote_id=str(tweet.quote_id) if tweet.quote_id else None,
            favorites_count=tweet.favorites_count,
            retweets_count=tweet.retweets_count,
            replies_count=tweet.replies_count,
            favorited=bool(tweet_relations & FAVORITED),
            retweeted=bool(tweet_relations & RETWEETED),
        )
