"""Runs one release's processes and commands, as a host of a deployment does."""

import os
import random
import signal
import socket
import subprocess
import time
from contextlib import suppress

import requests

from tests.release.client import HttpClient

# Seconds. Nothing takes this long unless it is broken, or the machine is very busy.
PATIENCE = 150


def webhook_settings(receiver):
    return {"webhook_url": receiver.url, "webhook_secret": "whsec_" + 32 * "A"}


class Host:
    """The processes of one release.

    `settings` are named as in docs/settings.md. When its block ends, so does every process that it started.
    """

    def __init__(self, release, folder, settings):
        self.release = release
        self.settings = settings
        self.anonymous = HttpClient(self)
        self.streams = []
        self._folder = folder
        self._processes = {}
        port, stream_port = _free_ports(2)
        self.api_url, self.gateway_url = f"http://127.0.0.1:{port}", f"http://127.0.0.1:{stream_port}"
        # With one public URL, which nothing ever calls, the links in every host's answers are the same.
        own = {"home": folder / "home", "port": port, "stream_port": stream_port, "public_url": "https://feed.invalid"}
        own |= {"api_workers": 1, "rate_limits": "off", "push_allowed_hosts": "127.0.0.1"}
        variables = {f"WRENFEED_{name.upper()}": str(value) for name, value in (own | settings).items()}
        self._environment = release.environment() | variables

    def __str__(self):
        return self.release.name

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def client(self, token):
        return HttpClient(self, token)

    def run(self, *arguments, expect=0, variables=None):
        """Run a `wrenfeed` command to its end. With `expect=None`, any exit code will do."""
        options = {"cwd": self._folder, "env": self._environment | (variables or {}), "timeout": 2 * PATIENCE}
        for _ in range(5):
            done = subprocess.run([self.release.command, *arguments], capture_output=True, text=True, **options)
            # A Neo4j that has yet to plan a query can be too slow for a command. That is not under test here.
            if "Error: Neo4j" not in done.stderr:
                break
        assert expect in (None, done.returncode), (
            f"{arguments} on {self}: {done.returncode}\n{done.stdout}{done.stderr}"
        )
        return done

    def start(self, *commands):
        """Start those of `serve`, `worker`, `stream` and `up` that are not running, and wait until they are ready."""
        for command in commands:
            if command not in self._processes:
                with self._log(command).open("w") as log:
                    self._processes[command] = subprocess.Popen(
                        [self.release.command, command],
                        cwd=self._folder,
                        env=self._environment,
                        stdin=subprocess.DEVNULL,
                        stdout=log,
                        stderr=log,
                        start_new_session=True,
                    )
        self.wait_for(lambda: all(map(self._is_ready, commands)), f"the start of {commands}")

    def stop(self, *commands):
        """Stop these processes, or else all, with SIGTERM as an operator would."""
        if not commands:
            while self.streams:
                self.streams.pop().socket.close()
        stopping = [self._processes.pop(name) for name in commands or list(self._processes) if name in self._processes]
        for process in stopping:
            process.terminate()
        for process in stopping:
            with suppress(subprocess.TimeoutExpired):
                process.wait(60)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def wait_for(self, condition, what):
        """Return the first true result of `condition`. Fail at once if one of this host's processes has ended."""
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            for command, process in self._processes.items():
                assert process.poll() is None, f"{command} of {self} ended:\n{self._log(command).read_text()[-3000:]}"
            assert time.monotonic() < deadline, f"{self} waited in vain for {what}. Its logs are in {self._folder}."
            time.sleep(0.2)
        return result

    def _log(self, command):
        return self._folder / f"{self}-{command}.log"

    def _is_ready(self, command):
        if command == "worker":
            return "worker started" in self._log(command).read_text()
        urls = {"serve": [self.api_url], "stream": [self.gateway_url], "up": [self.api_url, self.gateway_url]}
        with suppress(requests.RequestException), requests.Session() as session:
            session.trust_env = False
            return all(session.get(f"{url}/readyz", timeout=10).json().get("status") == "ok" for url in urls[command])
        return False


def _free_ports(count):
    """Pick ports below the range that the system gives to outgoing connections, which could take one meanwhile."""
    ports = set()
    while len(ports) < count:
        with suppress(OSError), socket.create_server(("127.0.0.1", random.randrange(10_000, 20_000))) as server:
            ports.add(server.getsockname()[1])
    return ports
