"""The local Valkey: a cache, so it keeps nothing on disk and evicts when it is full."""

import secrets
import socket
from pathlib import Path

from app.local.home import Home
from app.local.ports import LOOPBACK
from app.local.process import Command
from app.local.programs import VALKEY
from app.local.server import PROBE_SECONDS, Server, write_private

_CONFIGURATION = """\
bind {host}
port {port}
requirepass {password}
save ""
appendonly no
maxmemory {memory_mb}mb
maxmemory-policy allkeys-lru
set-proc-title no
"""


class Valkey(Server):
    def __init__(self, home: Home, prefix: Path, port: int, memory_mb: int) -> None:
        self._port = port
        self._password = password = secrets.token_hex(24)
        folder = home.private_folder("valkey")
        configuration = folder / "valkey.conf"
        write_private(
            configuration, _CONFIGURATION.format(host=LOOPBACK, port=port, password=password, memory_mb=memory_mb)
        )
        command = Command([prefix / "bin/valkey-server", configuration], {}, folder)
        super().__init__(VALKEY, home, command, {"valkey_url": f"redis://:{password}@{LOOPBACK}:{port}"})

    def answers(self) -> bool:
        with socket.create_connection((LOOPBACK, self._port), PROBE_SECONDS) as connection:
            connection.sendall(f"AUTH {self._password}\r\n".encode())
            return connection.recv(16).startswith(b"+OK")
