"""The counters behind rate limits: one per rate limit, subject and window, which expires by itself."""

from hashlib import blake2b

from cache.calls import Call, Script
from cache.keys import key_for, token_key
from core.clock import SECOND
from core.limits import RateLimit

_COUNT = Script("limit_count")


def count(rate_limit: RateLimit, subject: int | str, now: int, amount: int = 1) -> Call[int]:
    """Count uses of a rate limit, and give the window's sum.

    A call that is sent twice counts twice, which costs its subject one request.
    """
    return _COUNT.call([_key(rate_limit, subject, now)], [amount, rate_limit.window // SECOND])


def count_if_genuine(rate_limit: RateLimit, token: tuple[int, str], now: int) -> Call[int]:
    """Count a use for the user whom a token names if the cache vouches for that token, and else give 0."""
    return _COUNT.call([_key(rate_limit, token[0], now), token_key(token)], [1, rate_limit.window // SECOND])


def _key(rate_limit: RateLimit, subject: int | str, now: int) -> bytes:
    if isinstance(subject, int):
        whose = key_for(b"rate", subject)
    else:
        # Text from outside has any length, and braces in it would choose the cluster slot.
        whose = b"rate{%b}" % blake2b(subject.encode(), digest_size=12).hexdigest().encode()
    return b"%b:%b:%d" % (whose, rate_limit.setting.encode(), now // rate_limit.window)
