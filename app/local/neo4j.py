"""The local Neo4j Community server, run straight from its jars."""

import json
import secrets
import socket
from collections.abc import Callable
from functools import partial
from pathlib import Path

from app.local.console import waiting
from app.local.home import Home
from app.local.ports import LOOPBACK
from app.local.process import Command, Process
from app.local.programs import NEO4J
from app.local.server import ENVIRONMENT, PROBE_SECONDS, Server, write_private
from core.errors import SetupError

# The driver takes its read timeout from the keep-alive settings: with these, a frozen server fails a call in 2 s.
# Transaction logs serve only backups that Community cannot make, and by default they outgrow the data.
# The quiet period would add 10 s of waiting to every stop.
_CONFIGURATION = """\
server.default_listen_address={host}
server.bolt.listen_address={host}:{port}
server.bolt.advertised_address={host}:{port}
server.http.enabled=false
server.memory.pagecache.size={page_cache_mb}m
dbms.usage_report.enabled=false
db.tx_log.rotation.retention_policy=keep_none
db.tx_log.preallocate=false
server.bolt.connection_keep_alive=1s
server.bolt.connection_keep_alive_probes=2
server.bolt.connection_keep_alive_for_requests=ALL
server.bolt.connection_keep_alive_streaming_scheduling_interval=500ms
internal.dbms.bolt.netty_server_shutdown_quiet_period=0
"""

_LOG_TO_CONSOLE = """\
<Configuration status="ERROR">
  <Appenders>
    <Console name="console"><PatternLayout pattern="%d{{ISO8601}}{{GMT+0}} %-5p %m%n"/></Console>
  </Appenders>
  <Loggers><Root level="{level}"><AppenderRef ref="console"/></Root></Loggers>
</Configuration>
"""

_JAVA_OPTIONS = (
    "--add-opens=java.base/java.nio=ALL-UNNAMED",
    "--add-opens=java.base/java.io=ALL-UNNAMED",
    "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
    "-Dio.netty.tryReflectionSetAccessible=true",
    "-XX:+UseG1GC",
    # Ten times the usual. Optimizing the query planner, which soon falls idle, would take a whole core at every start.
    "-XX:Tier4InvocationThreshold=50000",
    "-XX:Tier4MinInvocationThreshold=6000",
    "-XX:Tier4CompileThreshold=150000",
    "-XX:Tier4BackEdgeThreshold=400000",
    # A server that has run out of heap is of more use restarted than limping.
    "-XX:+ExitOnOutOfMemoryError",
)

# Bolt's greeting, then four version slots, of which the first offers 5.0.
_BOLT_VERSION = bytes([0, 0, 0, 5])
_BOLT_HANDSHAKE = bytes.fromhex("6060b017") + _BOLT_VERSION + bytes(12)


class Neo4j(Server):
    def __init__(self, home: Home, prefix: Path, port: int, heap_mb: int, page_cache_mb: int) -> None:
        self._port = port
        folder = home.private_folder("neo4j")
        conf = folder / "conf"
        conf.mkdir(exist_ok=True)
        configuration = _CONFIGURATION.format(host=LOOPBACK, port=port, page_cache_mb=page_cache_mb)
        extra = home.path / "neo4j-extra.conf"
        write_private(conf / "neo4j.conf", configuration + (extra.read_text("utf-8-sig") if extra.exists() else ""))
        write_private(conf / "user-logs.xml", _LOG_TO_CONSOLE.format(level="INFO"))
        write_private(conf / "server-logs.xml", _LOG_TO_CONSOLE.format(level="WARN"))

        java: list[str | Path] = [prefix / "lib/jvm/bin/java", "-cp", prefix / "jars/*"]
        self._admin = partial(_administer, home, folder, java)
        heap = [f"-Xms{heap_mb}m", f"-Xmx{heap_mb}m"]
        main = ["org.neo4j.server.CommunityEntryPoint", f"--home-dir={folder}", f"--config-dir={conf}"]
        command = Command([*java, *heap, *_JAVA_OPTIONS, *main, "--console-mode"], ENVIRONMENT, folder)
        addresses = {"neo4j_url": f"bolt://{LOOPBACK}:{port}", "neo4j_password": _password(folder, self._admin)}
        super().__init__(NEO4J, home, command, addresses)

    def administer(self, *arguments: str) -> None:
        """Stop the server, and run neo4j-admin on its data. That needs a clean stop, however long it takes."""
        self.terminate()
        self.wait_for_end()
        self._admin(*arguments)

    def answers(self) -> bool:
        with socket.create_connection((LOOPBACK, self._port), PROBE_SECONDS) as connection:
            connection.sendall(_BOLT_HANDSHAKE)
            return connection.recv(4) == _BOLT_VERSION


def _password(folder: Path, administer: Callable[..., None]) -> str:
    """Return the local Neo4j's password, which is generated before its first start.

    Its file is written last, so that an interrupted attempt is made again.
    """
    file = folder / "password"
    if file.exists():
        return file.read_text().strip()
    if (folder / "data/databases/system").exists():
        raise SetupError(
            "password_lost",
            f"{file} is missing. It holds the password of the data beside it: restore it from a backup.",
        )
    password = secrets.token_hex(24)
    with waiting("Setting Neo4j's password"):
        administer("dbms", "set-initial-password", password)
    write_private(file, password)
    return password


def _administer(home: Home, folder: Path, java: list[str | Path], *words: str) -> None:
    # Java reads these from a file, which keeps a password out of the process list.
    arguments = folder / "admin-arguments"
    quoted = (json.dumps(word, ensure_ascii=False) for word in words)
    write_private(arguments, " ".join(["org.neo4j.cli.AdminTool", *quoted]))
    environment = {**ENVIRONMENT, "NEO4J_HOME": str(folder)}
    admin = Process(
        NEO4J.name,
        home,
        Command([*java, *_JAVA_OPTIONS, "-XX:TieredStopAtLevel=1", f"@{arguments}"], environment, folder),
    )
    try:
        admin.start()
        admin.wait_for_end()
    finally:
        admin.kill()
        arguments.unlink()
    if admin.exit_code:
        raise SetupError("admin_failed", f"Neo4j's {words[1]} failed ({admin.ending}). {admin.log.quote()}")
