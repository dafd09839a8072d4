"""What the three store servers have in common."""

import os
import time
from abc import ABC, abstractmethod
from http.client import HTTPException
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from app.local.home import Home
from app.local.process import Command, Process
from app.local.programs import Program
from core.errors import SetupError

START_SECONDS = 300
PROBE_SECONDS = 2

# The Java servers see nothing of the user's environment: neither its secrets nor its Java options.
ENVIRONMENT = {"PATH": os.environ.get("PATH", os.defpath), "LC_ALL": "C.UTF-8"}


class Server(Process, ABC):
    """It keeps its port and password when it is started again, so that clients recover by themselves."""

    def __init__(self, program: Program, home: Home, command: Command, addresses: dict[str, str]) -> None:
        super().__init__(program.name, home, command)
        self.addresses = addresses

    @abstractmethod
    def answers(self) -> bool:
        """Ask the server once. An OSError means no."""

    def wait_ready(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not self._is_ready():
            if self.wait(0.05):
                raise SetupError("start_failed", f"{self.name} did not start ({self.ending}). {self.log.quote()}")
            if time.monotonic() > deadline:
                raise SetupError("start_failed", f"{self.name} did not answer in {START_SECONDS} s. {self.log.quote()}")

    def _is_ready(self) -> bool:
        try:
            return self.answers()
        except OSError:
            return False


def answers_http(url: str) -> bool:
    try:
        build_opener(ProxyHandler({})).open(url, timeout=PROBE_SECONDS).close()
    except (OSError, HTTPException):
        return False
    return True


def write_private(path: Path, text: str) -> None:
    """Whole or not at all, and for the owner's eyes only."""
    draft = path.with_name(f"{path.name}.new")
    draft.touch(mode=0o600)
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)
