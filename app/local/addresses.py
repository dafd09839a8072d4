"""How every command finds the stores that a running `wrenfeed up` has started."""

import fcntl
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile

from pydantic import SecretStr

from core.errors import SetupError
from core.settings import Settings

FILE_NAME = "addresses.json"


def with_local_addresses(settings: Settings) -> Settings:
    """Give each store that has no address the one that `up` has published for this home folder, if it is running."""
    if settings.neo4j_url and settings.valkey_url and settings.search_url:
        return settings
    published = _read(settings.home / FILE_NAME)
    update: dict[str, object] = {name: url for name, url in published.items() if getattr(settings, name) is None}
    if "neo4j_url" in update:
        password = SecretStr(published["neo4j_password"])
        update |= {"neo4j_user": "neo4j", "neo4j_password": password, "neo4j_database": "neo4j"}
    return settings.model_copy(update=update)


@contextmanager
def publish(home: Path, addresses: dict[str, str]) -> Iterator[None]:
    """Write the local stores' addresses where other commands find them.

    The file counts only while it is locked, and the system lifts the lock however this process ends.
    """
    path = home / FILE_NAME
    with NamedTemporaryFile("w", dir=home, prefix=".addresses-", delete=False) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        json.dump(addresses, file)
        file.flush()
        Path(file.name).replace(path)
        try:
            yield
        finally:
            path.unlink(missing_ok=True)


def _read(path: Path) -> dict[str, str]:
    try:
        with path.open() as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return dict(json.load(file))
            return {}
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except PermissionError:
        raise SetupError(
            "home_not_readable", f"You may not read {path}. Run this command as the user who runs `wrenfeed up`."
        ) from None
