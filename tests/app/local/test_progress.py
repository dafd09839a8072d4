import io
import subprocess
import sys

import pytest

from app.local import console
from app.local.console import progress, say, waiting
from tests.support.waiting import eventually


@pytest.fixture(autouse=True)
def _short_silences(monkeypatch):
    monkeypatch.setattr(console, "QUIET_SECONDS", 0.2)


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_silent_wait_says_what_it_is_doing_and_how_far_it_has_come(monkeypatch):
    monkeypatch.setattr(sys, "stderr", output := io.StringIO())
    with waiting("Starting"):
        with waiting("Counting"):
            progress("7 sheep")
            eventually(lambda: "  Counting: 7 sheep (" in output.getvalue())
        eventually(lambda: output.getvalue().splitlines()[-1].startswith("  Starting ("))
    assert "\x1b" not in output.getvalue()


def test_a_quick_wait_says_nothing(monkeypatch, capsys):
    monkeypatch.setattr(console, "QUIET_SECONDS", 600)
    with waiting("Counting"):
        progress("7 sheep")
    assert capsys.readouterr().err == ""


def test_a_terminal_gets_one_line_that_other_output_replaces(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", output := Terminal())
    with waiting("Counting"):
        eventually(lambda: "Counting" in output.getvalue())
        say("Done")
    left_on_screen = [line.rpartition("\r\x1b[K")[2] for line in output.getvalue().split("\n")]
    assert left_on_screen == ["Done", ""]


def test_a_process_with_a_log_writes_its_progress_there(capsys):
    lines = []
    with waiting("starting", lines.append):
        eventually(lambda: lines)
    assert (lines[0].split()[0], capsys.readouterr().err) == ("starting", "")


@pytest.mark.parametrize(("code", "shown"), [(0, "Installing\n"), (3, "Installing\nthe cause\n")])
def test_a_step_of_the_makefile_needs_no_package_and_shows_its_output_only_if_it_fails(code, shown):
    step = [sys.executable, "-S", "-m", "app.local.with_progress", "Installing"]
    run = subprocess.run([*step, "sh", "-c", f"echo the cause; exit {code}"], capture_output=True, text=True)
    lasting = "".join(line for line in run.stderr.splitlines(keepends=True) if not line.startswith("  Working"))
    assert (run.returncode, lasting) == (code, shown)
