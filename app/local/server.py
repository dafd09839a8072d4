"""What the three store servers have in common."""

import os
import time
from abc import ABC, abstractmethod
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

from app.local.console import progress, waiting
from app.local.home import Home
from app.local.process import Command, Process
from app.local.programs import Program
from core.errors import SetupError

PROBE_SECONDS = 2
_USUAL_START_SECONDS = 60

# The Java servers see nothing of the user's environment: neither its secrets nor its Java options.
ENVIRONMENT = {"PATH": os.environ.get("PATH", os.defpath), "LC_ALL": "C.UTF-8"}


class Server(Process, ABC):
    """A local store's process.

    It keeps its port and password when it is started again, so that clients recover by themselves.
    """

    def __init__(self, program: Program, home: Home, command: Command, addresses: dict[str, str]) -> None:
        super().__init__(program.name, home, command)
        self.addresses = addresses

    @abstractmethod
    def answers(self) -> bool:
        """Ask the server once. An OSError means no."""

    def wait_ready(self) -> None:
        """Wait for as long as the server's process lives."""
        began = time.monotonic()
        with waiting(f"Waiting for {self.name}"):
            while not self._is_ready():
                if self.wait(0.05):
                    raise SetupError("start_failed", f"{self.name} did not start ({self.ending}). {self.log.quote()}")
                if time.monotonic() - began > _USUAL_START_SECONDS:
                    progress(f"see {self.log.path}")

    def _is_ready(self) -> bool:
        try:
            return self.answers()
        except OSError:
            return False


def http_status(url: str) -> int | None:
    """Return the status of a GET, or None if there is no answer."""
    try:
        with build_opener(ProxyHandler({})).open(url, timeout=PROBE_SECONDS) as response:
            return int(response.status)
    except HTTPError as error:
        with error:
            return error.code
    except (OSError, HTTPException):
        return None


def answers_http(url: str) -> bool:
    return http_status(url) == HTTPStatus.OK


def write_private(path: Path, text: str) -> None:
    """Write a file whole or not at all, readable by its owner alone."""
    draft = path.with_name(f"{path.name}.new")
    draft.touch(mode=0o600)
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)
