"""Brings the cache into line with an import or a purge. What is outdated is dropped, and the next read pulls it."""

from cache.store import Cache
from core.events import Outdated
from core.live import News
from graph.store import Graph


def forget_outdated(graph: Graph, cache: Cache, batches: list[Outdated]) -> None:
    authors = {id_ for batch in batches for id_ in batch.authors}
    viewers = {id_ for batch in batches for id_ in batch.viewers}
    # A new tweet may have the id of one that the cache knows to be gone.
    tweets = {id_ for batch in batches for id_ in (*batch.tweets, *batch.new_tweets, *batch.deleted_tweets)}
    cache.send(
        cache.tweets.forget(tweets)
        + cache.accounts.forget({id_ for batch in batches for id_ in batch.accounts})
        + cache.ties.forget(viewers)
        + cache.authors.forget(authors)
        + cache.homes.forget(viewers | authors)
    )
    if viewers:
        cache.channel.publish(News(users=tuple(viewers)))
    audiences = [audience for audience in graph.audiences.of(authors) if audience.merged != "merged"]
    for chunk in graph.audiences.followers(audiences):
        cache.send(cache.homes.forget({follower for _, followers in chunk for follower in followers}))
