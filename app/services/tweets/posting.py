"""Writing a tweet: a plain one, a reply or a quote, for any audience."""

import hashlib
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from app.feed.reader import Reader
from app.feed.visible import (
    VisibleTweet,
    reveal_tweet,
)
from app.services.accounts.directory import Directory
from app.services.admin.runtime_settings import LiveSettings
from cache.store import Cache
from core.callers import Caller
from core.errors import Forbidden, Invalid, NotFound, not_public
from core.replies import as_reply
from core.text import parse_tweet
from core.tweets import Audience, IdempotencyKey, Tweet, mentioned_handles, resolve_entities
from core.users import UserRef
from core.visibility import is_public
from graph.store import Graph


class Draft(msgspec.Struct, frozen=True, omit_defaults=True):
    """What the author asked for. Defaults are left out of its fingerprint, so that new fields do not change that."""

    text: str = ""
    reply_to_id: int | None = None
    quote_id: int | None = None
    media_ids: Sequence[int] = ()
    audience: Audience | None = None
    visible_to: Sequence[UserRef] = ()
    hidden_from: Sequence[UserRef] = ()


class Posting:
    def __init__(
        self, graph: Graph, cache: Cache, runtime_settings: LiveSettings, directory: Directory, reader: Reader
    ) -> None:
        self._graph = graph
        self._cache = cache
        self._runtime_settings = runtime_settings
        self._directory = directory
        self._reader = reader

    def post(self, caller: Caller, draft: Draft, idempotency_key: str | None = None) -> VisibleTweet:
        author, key = caller.user, None
        if idempotency_key:
            key = IdempotencyKey(idempotency_key, hashlib.sha256(msgspec.json.encode(draft)).hexdigest())
        tweet = self._store(caller, draft, key)
        self._cache.after_post(tweet, self._runtime_settings.get())
        state = caller.begin_own_read()
        # A new tweet that quotes nothing is shown with no round trip.
        if not (tweet.version or tweet.quote_id):
            state.tweets[tweet.id], state.accounts[author.id] = tweet, author
        return reveal_tweet(state, tweet.id) or self._reader.tweet(state, tweet.id)

    def _store(self, caller: Caller, draft: Draft, key: IdempotencyKey | None) -> Tweet:
        try:
            composed = self._compose(caller, draft)
        except (Invalid, NotFound, Forbidden):
            # A repeat gets its tweet even if it would be refused now, say because the tweet that it answers is gone.
            if earlier := key and self._graph.tweets.posted_with(caller.user.id, key):
                return earlier
            raise
        tweet, change = self._graph.tweets.post(composed, draft.media_ids, key)
        self._cache.after_commit(change)
        return tweet

    def _compose(self, caller: Caller, draft: Draft) -> Tweet:
        state = caller.begin_own_read()
        parsed = parse_tweet(draft.text, self._runtime_settings.get().tweet_length, allow_empty=bool(draft.media_ids))
        entities = resolve_entities(parsed, self._directory.mentionable(mentioned_handles(parsed)))
        tweet = Tweet(
            0,
            caller.user.id,
            parsed.text,
            entities,
            audience=draft.audience or "public",
            visible_to=self._ids(draft.visible_to, "visible_to"),
            hidden_from=self._ids(draft.hidden_from, "hidden_from"),
        )
        if draft.reply_to_id is not None:
            parent = self._reader.original(state, draft.reply_to_id)
            tweet = as_reply(tweet, parent, inherit=draft.audience is None)
        if draft.quote_id is not None:
            quoted = self._reader.original(state, draft.quote_id)
            if not is_public(state, quoted.id):
                raise not_public()
            tweet = replace(tweet, quote_id=quoted.id, quote_user_id=quoted.author_id)
        if draft.visible_to and tweet.audience != "chosen":
            raise Invalid("audience_not_chosen", 'visible_to needs the audience "chosen".')
        return tweet

    def _ids(self, users: Sequence[UserRef], field: str) -> tuple[int, ...]:
        """Return the ids of an audience's users, and refuse any that is unknown.

        One that was dropped in silence would show the tweet to someone whom its author meant to keep out.
        """
        accounts, ids = self._directory.accounts(users), []
        for user in users:
            if user not in accounts:
                name = f"@{user}" if isinstance(user, str) else user
                raise Invalid("unknown_user", f"{field} names {name}, and there is no such user.")
            ids.append(accounts[user].id)
        return tuple(dict.fromkeys(ids))
