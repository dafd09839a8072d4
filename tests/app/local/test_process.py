import os
import signal
import subprocess

import msgspec
import psutil
import pytest

from app.local import logs, orphans, process
from app.local.supervisor import PAUSES, STEADY_SECONDS, Supervisor
from core.errors import SetupError
from tests.support.waiting import eventually


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def test_a_process_that_dies_takes_its_forks_with_it(shell, alive):
    parent = shell("sleep 60 & wait")
    parent.start()
    (fork,) = eventually(psutil.Process(parent.pid).children)
    os.kill(parent.pid, signal.SIGKILL)
    assert parent.wait(10)
    assert not alive(fork.pid)


def test_a_process_that_ignores_the_request_to_stop_is_killed(shell, monkeypatch):
    monkeypatch.setattr(process, "STOP_SECONDS", 0.1)
    stubborn = shell("trap '' TERM; echo deaf; sleep 60")
    stubborn.start()
    eventually(stubborn.log.path.exists)
    stubborn.stop()
    assert stubborn.ending == "signal 9"


def test_a_log_keeps_its_newest_lines_in_two_bounded_files(shell, home, monkeypatch):
    monkeypatch.setattr(logs, "MAX_BYTES", 100_000)
    talker = shell("seq 500000")
    talker.start()
    assert talker.wait(30)
    files = sorted(home.logs.iterdir(), reverse=True)
    assert sum(file.stat().st_size for file in files) < 300_000
    assert "".join(file.read_text() for file in files).endswith("499999\n500000\n")
    assert talker.log.quote().endswith("500000")


def test_a_stranger_that_was_given_a_recorded_pid_is_left_alone(home):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as stranger:
        earlier = psutil.Process(stranger.pid).create_time() - 60
        record = orphans.Record(stranger.pid, earlier, parent=0, mark="gone")
        (home.records / "api.json").write_bytes(msgspec.json.encode(record))
        (home.records / "half-written.json").write_text('{"pid": ')
        assert orphans.reap(home.records) == 0
        assert stranger.poll() is None
    assert not list(home.records.glob("*.json"))


def test_orphaned_forks_are_found_though_their_leader_is_dead(shell, home, alive):
    leader = shell("sleep 60 & wait")
    leader.start()
    (fork,) = eventually(psutil.Process(leader.pid).children)
    eventually(lambda: fork.name() == "sleep")
    os.kill(leader.pid, signal.SIGKILL)
    eventually(lambda: not alive(leader.pid))
    assert orphans.reap(home.records) == 1
    assert not alive(fork.pid)


def test_a_process_that_keeps_dying_gets_longer_pauses_and_then_ends_the_run(shell):
    crasher, clock = shell("echo out of luck; exit 7"), Clock()
    crasher.start()
    supervisor = Supervisor([crasher], clock)
    for pause in PAUSES:
        assert crasher.wait(10)
        supervisor.check()
        clock.now += pause - 0.25
        supervisor.check()
        assert crasher.pid is None
        clock.now += 0.25
        supervisor.check()
        assert crasher.pid is not None

    assert crasher.wait(10)
    with pytest.raises(SetupError, match=r"(?s)Script ended 6 times in a row \(exit code 7\).*out of luck"):
        supervisor.check()


def test_a_process_that_dies_only_now_and_then_is_always_restarted(shell):
    steady, clock = shell("exec sleep 60"), Clock()
    steady.start()
    supervisor = Supervisor([steady], clock)
    for _ in range(2 * len(PAUSES)):
        clock.now += STEADY_SECONDS
        steady.kill()
        supervisor.check()
        clock.now += PAUSES[0]
        supervisor.check()
        assert steady.is_running()
