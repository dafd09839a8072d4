"""What people do, from what the `rollup` job has stored. Tweets and accounts pass the gate as for a stranger."""

from collections import Counter
from heapq import nlargest
from itertools import product

from msgspec import Struct

from app.analytics.period import Period, to_date
from app.wiring import Wrenfeed
from core.clock import DAY, to_iso
from core.ids import time_of
from core.popularity import engagement_of
from core.text.direction import shown_name
from core.usage import TOP, WEEK, Leaders, Usage, week_of
from core.users import NOBODY
from core.visibility import HydrationState, shows_activity, visible_account, visible_tweet

MOST_COHORTS = 26


class UsageRow(Struct):
    day: str
    daily_active: int
    weekly_active: int
    sign_ups: int
    tweets: int
    retweets: int
    replies: int
    favorites: int
    follows: int


class RetentionRow(Struct):
    cohort: str
    sign_ups: int
    week: int
    active: int
    share: float


class TopTweetRow(Struct):
    id: str
    created_at: str
    username: str
    display_name: str
    text: str
    favorites: int
    retweets: int
    replies: int
    engagement: int


class TopAccountRow(Struct):
    id: str
    username: str
    display_name: str
    tweets: int
    engagement: int


def usage(wrenfeed: Wrenfeed, period: Period) -> list[UsageRow]:
    """Active users, sign-ups, tweets, favorites and follows by UTC day"""
    days = wrenfeed.graph.usage.read(Usage, *period)
    counted = range(min(days), max(days) + 1, DAY) if days else ()
    return [
        UsageRow(to_date(day), *(getattr(days.get(day, Usage()), name) for name in UsageRow.__struct_fields__[1:]))
        for day in counted
    ]


def retention(wrenfeed: Wrenfeed, period: Period) -> list[RetentionRow]:
    """Of those who signed up in one week, how many were active in it and in each later one"""
    start = max(week_of(period.start), week_of(period.end - 1) - (MOST_COHORTS - 1) * WEEK)
    sign_ups, by_week = Counter[int](), {}
    for day, counted in wrenfeed.graph.usage.read(Usage, start, period.end).items():
        sign_ups[week_of(day)] += counted.sign_ups
        by_week[week_of(day)] = counted.cohorts
    rows = []
    for (cohort, size), (week, cohorts) in product(sign_ups.items(), by_week.items()):
        if size and week >= cohort:
            active = cohorts.get(cohort, 0)
            rows.append(RetentionRow(to_date(cohort), size, (week - cohort) // WEEK, active, round(active / size, 4)))
    return rows


def top_tweets(wrenfeed: Wrenfeed, period: Period) -> list[TopTweetRow]:
    """The public tweets of the range with the most favorites, retweets and replies"""
    stored = (pair for leaders in wrenfeed.graph.usage.read(Leaders, *period).values() for pair in leaders.tweets)
    ids = [id_ for id_, _ in nlargest(2 * TOP, stored, key=lambda pair: pair[1])]
    state, rows = wrenfeed.hydrator.hydrate(HydrationState(NOBODY), ids), []
    for id_ in ids:
        if (tweet := visible_tweet(state, id_)) and (account := visible_account(state, tweet.author_id)):
            said = (account.username, shown_name(account), tweet.text)
            counts = (tweet.favorites_count, tweet.retweets_count, tweet.replies_count, engagement_of(tweet))
            rows.append(TopTweetRow(str(id_), to_iso(time_of(id_)), *said, *counts))
    return nlargest(TOP, rows, key=lambda row: row.engagement)


def top_accounts(wrenfeed: Wrenfeed, period: Period) -> list[TopAccountRow]:
    """The accounts whose public tweets of the range got the most favorites, retweets and replies"""
    tweets, engagement = Counter[int](), Counter[int]()
    for leaders in wrenfeed.graph.usage.read(Leaders, *period).values():
        for id_, posted, earned in leaders.accounts:
            tweets[id_] += posted
            engagement[id_] += earned
    ids = nlargest(2 * TOP, tweets, key=lambda id_: (engagement[id_], tweets[id_]))
    state = wrenfeed.hydrator.hydrate(HydrationState(NOBODY), user_ids=ids)
    authors = {id_: one for id_ in ids if shows_activity(state, id_) and (one := state.accounts[id_])}
    return [
        TopAccountRow(str(id_), author.username, shown_name(author), tweets[id_], engagement[id_])
        for id_, author in authors.items()
    ][:TOP]
