"""Which address a request is from."""

import re
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

Network = IPv4Network | IPv6Network

# Some proxies add the client's port.
_WITH_PORT = re.compile(r"\[(.*)\](?::\d+)?|([\d.]+):\d+")


def client_address(peer: str, forwarded_for: str, proxies: Sequence[Network]) -> str:
    """Return the client's address: the nearest hop that is no trusted proxy.

    Whatever stands to its left in X-Forwarded-For, it wrote itself.

    An IPv6 client is known by its /64, since it can pick any address in that.
    """
    address, hops = _parse(peer), forwarded_for.split(",")
    if address is None:
        return peer
    while hops and any(address in network for network in proxies) and (hop := _parse(hops.pop())):
        address = hop
    return str(address if address.version == 4 else IPv6Network((int(address), 64), strict=False))


def _parse(text: str) -> IPv4Address | IPv6Address | None:
    text = text.strip()
    try:
        address = ip_address(match[1] or match[2] if (match := _WITH_PORT.fullmatch(text)) else text)
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address
