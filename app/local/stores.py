"""A real server for each store that has no address, for as long as a `with` block lasts."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from app.local import privileges
from app.local.addresses import publish, with_local_addresses
from app.local.console import say, waiting
from app.local.home import Home
from app.local.install import install
from app.local.neo4j import Neo4j
from app.local.opensearch import OpenSearch
from app.local.ports import free_ports
from app.local.process import stop_all
from app.local.programs import NEO4J, OPENSEARCH, VALKEY, Program
from app.local.server import Server
from app.local.valkey import Valkey
from core.settings import Settings


class LocalStores:
    """Runs a local server for each store that has no address.

    Inside the block, `settings` has every address and `servers` the local ones: "neo4j", "valkey" and "search".

    `preflight` may refuse the start. It is called once the home folder is free of orphans, before any download.
    """

    def __init__(self, settings: Settings, preflight: Callable[[], None] = lambda: None) -> None:
        self.settings = self._given = settings
        self.home = Home(settings.home)
        self.servers: dict[str, Server] = {}
        self._preflight = preflight

    def __enter__(self) -> Self:
        with waiting("Starting"), ExitStack() as stack:
            stack.enter_context(self.home.claim())
            self._preflight()
            prefixes = self._install()
            stack.callback(stop_all, self.servers.values())
            self._start(prefixes)
            addresses = {name: value for server in self.servers.values() for name, value in server.addresses.items()}
            stack.enter_context(publish(self.home.path, addresses))
            self.settings = with_local_addresses(self._given)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _install(self) -> dict[Program, Path]:
        settings = self._given
        folders: dict[Program, Path] = {}
        if settings.valkey_url is None:
            folders[VALKEY] = settings.programs
        if settings.neo4j_url is None:
            folders[NEO4J] = settings.programs
        if settings.search_url is None:
            folders[OPENSEARCH] = privileges.programs_folder(settings.programs)
        for folder in dict.fromkeys(folders.values()):
            install([program for program in folders if folders[program] == folder], folder, self.home)
        return {program: folder / program.folder_name for program, folder in folders.items()}

    def _start(self, prefixes: dict[Program, Path]) -> None:
        if not prefixes:
            return
        say(f"Starting {', '.join(program.name for program in prefixes)}")
        settings, home, began = self._given, self.home, time.monotonic()
        ports = free_ports(reserved=settings.port)
        if prefix := prefixes.get(VALKEY):
            self._launch("valkey", Valkey(home, prefix, next(ports), settings.valkey_memory_mb))
        if prefix := prefixes.get(OPENSEARCH):
            self._launch("search", OpenSearch(home, prefix, next(ports), next(ports), settings.search_heap_mb))
        if prefix := prefixes.get(NEO4J):
            self._launch(
                "neo4j", Neo4j(home, prefix, next(ports), settings.neo4j_heap_mb, settings.neo4j_page_cache_mb)
            )
        for server in self.servers.values():
            server.wait_ready()
            say(f"  {server.name} is ready ({time.monotonic() - began:.0f} s)")

    def _launch(self, store: str, server: Server) -> None:
        self.servers[store] = server
        server.start()
