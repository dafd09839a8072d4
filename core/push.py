"""A browser's subscription to Web Push."""

from msgspec import Struct

MAX_SUBSCRIPTIONS = 20
MAX_ENDPOINT_LENGTH = 2048


class Subscription(Struct, frozen=True):
    id: int
    endpoint: str
    # The browser's public key and secret, in base64url.
    p256dh: str
    auth: str
