import os
import shutil
import stat
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from app.local import privileges
from app.local.home import Home
from core.errors import SetupError

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="Only root hands OpenSearch to another user")


@pytest.fixture(autouse=True)
def open_folder(monkeypatch, tmp_path):
    """A folder that every user may enter, with the system's folders in it. `tmp_path` is closed to them."""
    tmp_path.chmod(0o700)
    with TemporaryDirectory(dir="/tmp") as name:
        folder = Path(name).resolve()
        folder.chmod(0o755)
        monkeypatch.setattr(privileges, "SYSTEM_PROGRAMS", folder / "programs")
        monkeypatch.setattr(privileges, "SYSTEM_INDEXES", folder / "indexes")
        yield folder


def index_folder_of(path):
    home = Home(path)
    with home.claim():
        return privileges.data_folder(home)


def test_folders_within_reach_are_used_as_they_are(open_folder):
    assert privileges.programs_folder(open_folder / "mine") == open_folder / "mine"
    assert index_folder_of(open_folder / "home") == open_folder / "home/search"


def test_closed_folders_stay_closed_and_system_folders_are_used_instead(tmp_path):
    assert privileges.programs_folder(tmp_path / "mine") == privileges.SYSTEM_PROGRAMS
    index = index_folder_of(tmp_path / "home")
    assert index.parent == privileges.SYSTEM_INDEXES
    assert index_folder_of(tmp_path / "home") == index
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o700


def test_a_home_that_is_moved_out_of_reach_keeps_its_index(open_folder, tmp_path):
    (index_folder_of(open_folder / "home") / "segment").write_text("tweets")
    shutil.move(open_folder / "home", tmp_path / "home")
    assert (index_folder_of(tmp_path / "home") / "segment").read_text() == "tweets"


def test_the_index_of_a_deleted_home_is_cleared_away_and_no_other(tmp_path):
    kept, abandoned = index_folder_of(tmp_path / "kept"), index_folder_of(tmp_path / "deleted")
    shutil.rmtree(tmp_path / "deleted")
    assert index_folder_of(tmp_path / "deleted") != abandoned
    assert not abandoned.exists()
    assert kept.exists()


def test_with_no_folder_in_reach_the_message_says_what_to_set(tmp_path, monkeypatch):
    monkeypatch.setattr(privileges, "SYSTEM_INDEXES", tmp_path / "indexes")
    with pytest.raises(SetupError, match="Set WRENFEED_HOME to a folder that every user may enter"):
        index_folder_of(tmp_path / "home")
