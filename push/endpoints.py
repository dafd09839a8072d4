"""A subscription's URL comes from a user, so it must never lead into the network that Wrenfeed runs in."""

import re
from collections.abc import Collection
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

from yarl import URL

from core.errors import Invalid
from core.push import MAX_ENDPOINT_LENGTH

# A last label that starts with a letter leaves out 2130706433, 0x7f.1 and the like, which resolvers read as addresses.
_NAME = re.compile(r"([a-z0-9_-]{1,63}\.)+[a-z][a-z0-9-]{1,62}")
_PRIVATE_SUFFIXES = (".localhost", ".local", ".localdomain", ".internal", ".lan", ".home.arpa")
_GLOBAL_UNICAST = IPv6Network("2000::/3")


def is_public(address: IPv4Address | IPv6Address) -> bool:
    # The other IPv6 forms can carry an IPv4 address, which a gateway would then dial.
    if isinstance(address, IPv6Address) and (address not in _GLOBAL_UNICAST or address.sixtofour or address.teredo):
        return False
    return address.is_global and not address.is_multicast


def check_endpoint(endpoint: str, allowed_hosts: Collection[str]) -> None:
    """Check a push endpoint by its text alone, parsed as the sender parses it.

    What a name resolves to is checked at every connection.
    """
    if len(endpoint) > MAX_ENDPOINT_LENGTH:
        raise _refused(f"is longer than {MAX_ENDPOINT_LENGTH:,} characters")
    try:
        url = URL(endpoint)
    except ValueError:
        raise _refused("is not a URL") from None
    if (
        not re.fullmatch(r"[!-\[\]-~]+", endpoint)
        or not url.raw_host
        or url.explicit_port == 0
        or url.scheme not in ("http", "https")
    ):
        raise _refused("is not an https URL")
    if url.raw_user or url.raw_password:
        raise _refused("has a user name or a password")
    if url.raw_host in allowed_hosts:
        return
    if url.scheme != "https":
        raise _refused("is not an https URL")
    if not _is_public_host(url.raw_host):
        raise _refused("is not on the public internet, nor among the hosts that this instance allows")


def _is_public_host(host: str) -> bool:
    try:
        return is_public(ip_address(host))
    except ValueError:
        return bool(_NAME.fullmatch(host)) and not host.endswith(_PRIVATE_SUFFIXES)


def _refused(why: str) -> Invalid:
    return Invalid("invalid_endpoint", f"The endpoint {why}.")
