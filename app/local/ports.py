"""Finding free ports for the stores, and checking the API's."""

import errno
import random
import socket
from collections.abc import Iterator

from core.errors import SetupError

LOOPBACK = "127.0.0.1"

# Below the range that systems give to outgoing connections, one of which could take the port of a restarting store.
_STORE_PORTS = range(20_000, 32_000)


def free_ports(reserved: int) -> Iterator[int]:
    for port in random.SystemRandom().sample(_STORE_PORTS, len(_STORE_PORTS)):
        try:
            socket.create_server((LOOPBACK, port)).close()
        except OSError:
            continue
        if port != reserved:
            yield port
    raise SetupError("no_free_port", f"Wrenfeed cannot listen on {LOOPBACK}. Check that the loopback interface is up.")


def require_free(host: str, port: int, variable: str = "WRENFEED_PORT") -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SetupError(
                "port_taken", f"Port {port} is taken. Stop the program that uses it, or set {variable} to another."
            ) from None
        raise SetupError(
            "cannot_listen",
            f"Wrenfeed cannot listen on {host}, port {port}: {error.strerror}. Check WRENFEED_HOST and {variable}.",
        ) from None
