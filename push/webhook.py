"""A request signed to the Standard Webhooks convention."""

import hmac
from base64 import b64decode, b64encode

from core.clock import SECOND
from push.sender import OutboundRequest


def webhook_request(url: str, secret: str, message_id: str, body: bytes, now: int) -> OutboundRequest:
    """Build a signed request for the webhook.

    `message_id` stays the same from attempt to attempt, so that the receiver can drop repeats.
    """
    timestamp, key = str(now // SECOND), b64decode(secret.removeprefix("whsec_") + "==")
    signature = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    headers = {
        "Content-Type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{b64encode(signature).decode()}",
    }
    return OutboundRequest(url, headers, body)
