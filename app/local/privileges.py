"""OpenSearch refuses to run as root, so under root it runs as `nobody`, from folders that this user can reach.

The permissions of the user's own folders are never changed. If they shut `nobody` out, a system folder is used instead.
"""

import os
import pwd
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp

from app.local.home import Home
from core.errors import SetupError

SYSTEM_PROGRAMS = Path("/var/cache/wrenfeed")
SYSTEM_INDEXES = Path("/var/lib/wrenfeed-search")

_ADVICE = "Run Wrenfeed as an ordinary user, or run a search server yourself and set WRENFEED_SEARCH_URL."


def search_user() -> pwd.struct_passwd | None:
    """Return the system user who runs OpenSearch, if not the present one."""
    if os.geteuid() != 0:
        return None
    try:
        return pwd.getpwnam("nobody")
    except KeyError:
        raise SetupError("no_user", f"OpenSearch cannot run as root, and there is no user nobody. {_ADVICE}") from None


def programs_folder(preferred: Path) -> Path:
    return preferred if _can_reach(preferred) else _system_folder(SYSTEM_PROGRAMS, "WRENFEED_PROGRAMS")


def data_folder(home: Home) -> Path:
    """Return OpenSearch's data folder: `search` in the home folder, or the system folder to which that name links."""
    link = home.path / "search"
    if link.is_symlink() and not link.exists():
        link.unlink()
    if not link.is_symlink() and not _can_reach(home.path):
        _system_folder(SYSTEM_INDEXES, "WRENFEED_HOME")
        _remove_abandoned_indexes()
        outside = Path(mkdtemp(prefix="", dir=SYSTEM_INDEXES))
        if link.exists():
            shutil.copytree(link, outside, symlinks=True, dirs_exist_ok=True)
            shutil.rmtree(link)
        link.symlink_to(outside)
    folder = home.private_folder(link.name).resolve()
    if folder.parent == SYSTEM_INDEXES.resolve():
        folder.with_suffix(".home").write_bytes(bytes(home.path))
    return folder


def hand_over(folder: Path, user: pwd.struct_passwd) -> None:
    for path in [folder, *folder.rglob("*")]:
        os.lchown(path, user.pw_uid, user.pw_gid)


def _remove_abandoned_indexes() -> None:
    """Delete the indexes whose home folder is gone, which would otherwise stay for ever."""
    for note in SYSTEM_INDEXES.glob("*.home"):
        with suppress(OSError):
            if not Path(os.fsdecode(note.read_bytes()), "search").exists():
                shutil.rmtree(note.with_suffix(""), ignore_errors=True)
                note.unlink()


def _system_folder(folder: Path, variable: str) -> Path:
    with suppress(OSError):
        folder.mkdir()
        folder.chmod(0o755)
    if not folder.is_dir() or not _can_reach(folder):
        raise SetupError(
            "unreachable_folder",
            f"Under root, OpenSearch runs as the user nobody, who can enter neither {variable} nor {folder}. "
            f"Set {variable} to a folder that every user may enter. Or: {_ADVICE}",
        )
    return folder


def _can_reach(folder: Path) -> bool:
    user = search_user()
    if user is None:
        return True
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    try:
        check = subprocess.run(["test", "-x", nearest], user=user.pw_uid, group=user.pw_gid, extra_groups=[])
    except OSError as error:
        raise SetupError(
            "no_user", f"OpenSearch cannot run as root, and root cannot become nobody: {error.strerror}. {_ADVICE}"
        ) from None
    return check.returncode == 0
