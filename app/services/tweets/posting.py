"""Writing a tweet: a plain one, a reply or a quote, for any audience."""

import hashlib
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from app.feed.reader import Reader
from app.feed.views import TweetView
from app.services.accounts.directory import Directory
from app.services.admin.runtime_settings import LiveSettings
from cache.store import Cache
from core.errors import Forbidden, Invalid, NotFound, not_public
from core.text import parse_tweet
from core.tweets import MAX_NAMED, Audience, IdempotencyKey, Tweet, mentioned_handles, resolve_entities
from core.users import Account, UserRef
from core.visibility import HydrationState, is_public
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

    def post(self, author: Account, draft: Draft, idempotency_key: str | None = None) -> TweetView:
        key = None
        if idempotency_key:
            key = IdempotencyKey(idempotency_key, hashlib.sha256(msgspec.json.encode(draft)).hexdigest())
        tweet = self._store(author.id, draft, key)
        self._cache.after_post(tweet, self._runtime_settings.get())
        if tweet.version or tweet.quote_id:
            return self._reader.views.tweet(*self._reader.tweet(author.id, tweet.id))
        state = HydrationState(author.id)
        state.accounts[author.id] = author
        return self._reader.views.tweet(state, tweet)

    def _store(self, author_id: int, draft: Draft, key: IdempotencyKey | None) -> Tweet:
        try:
            composed = self._compose(author_id, draft)
        except (Invalid, NotFound, Forbidden):
            # A repeat gets its tweet even if it would be refused now, say because the tweet that it answers is gone.
            if earlier := key and self._graph.tweets.posted_with(author_id, key):
                return earlier
            raise
        tweet, change = self._graph.tweets.post(composed, draft.media_ids, key)
        self._cache.after_commit(change)
        return tweet

    def _compose(self, author_id: int, draft: Draft) -> Tweet:
        parsed = parse_tweet(draft.text, self._runtime_settings.get().tweet_length, allow_empty=bool(draft.media_ids))
        entities = resolve_entities(parsed, self._directory.mentionable(mentioned_handles(parsed)))
        tweet = Tweet(
            0,
            author_id,
            parsed.text,
            entities,
            audience=draft.audience or "public",
            visible_to=self._ids(draft.visible_to, "visible_to"),
            hidden_from=self._ids(draft.hidden_from, "hidden_from"),
        )
        if draft.reply_to_id is not None:
            _, parent = self._reader.original(author_id, draft.reply_to_id)
            tweet = _as_reply(tweet, parent, inherit=draft.audience is None)
        if draft.quote_id is not None:
            state, quoted = self._reader.original(author_id, draft.quote_id)
            if not is_public(state, quoted.id):
                raise not_public()
            tweet = replace(tweet, quote_id=quoted.id, quote_user_id=quoted.author_id)
        if draft.visible_to and tweet.audience != "chosen":
            raise Invalid("audience_not_chosen", 'visible_to needs the audience "chosen".')
        return tweet

    def _ids(self, users: Sequence[UserRef], field: str) -> tuple[int, ...]:
        """A name that is dropped in silence would show the tweet to someone whom its author meant to keep out."""
        accounts, ids = self._directory.accounts(users), []
        for user in users:
            if user not in accounts:
                name = f"@{user}" if isinstance(user, str) else user
                raise Invalid("unknown_user", f"{field} names {name}, and there is no such user.")
            ids.append(accounts[user].id)
        return tuple(dict.fromkeys(ids))


def _as_reply(tweet: Tweet, parent: Tweet, inherit: bool) -> Tweet:
    reply = replace(
        tweet,
        reply_to_id=parent.id,
        reply_to_user_id=parent.author_id,
        conversation_id=parent.conversation_id or parent.id,
    )
    if not inherit:
        return reply
    # Only its author may know a tweet's lists, so anyone else's answer names that author alone. For the audience
    # `followers` that matters too: the author need not be among the answerer's own.
    own = parent.author_id == tweet.author_id
    mentioned = (mention.user_id for mention in parent.entities.mentions if parent.audience == "chosen")
    visible_to = tuple(dict.fromkeys((*parent.visible_to, *mentioned))) if own else (parent.author_id,)
    hidden_from = tuple(dict.fromkeys((*(parent.hidden_from if own else ()), *tweet.hidden_from)))
    if max(len(visible_to), len(hidden_from)) > MAX_NAMED:
        message = f"With its parent's, a list of this reply has over {MAX_NAMED} users. Give `audience` and the lists."
        raise Invalid("too_many_named", message)
    return replace(
        reply,
        audience=parent.audience,
        visible_to=tweet.visible_to or (visible_to if parent.audience != "public" else ()),
        hidden_from=hidden_from,
    )
