import threading

import pytest

from app.job_subprocess import run_in_subprocess
from core.clock import HOUR
from core.errors import Conflict
from graph import leases
from jobs.batch import BatchJob, BatchRunner
from tests.support.site import at_once


def runner(site, run):
    return BatchRunner(site.graph, lambda: site.now, [BatchJob("count", HOUR, run)])


def test_many_workers_run_a_due_job_once(site):
    runs = []
    workers = [runner(site, lambda at: runs.append(at) or "done") for _ in range(5)]
    start = site.now
    for step in (0, HOUR - 1, 1):
        site.advance(step)
        at_once([lambda worker=worker: worker.run_if_due("count") for worker in workers])
    assert runs == [start, start + HOUR]


def test_a_running_job_cannot_be_started_again_and_its_failure_is_recorded(site):
    worker = runner(site, lambda at: worker.run("count"))
    with pytest.raises(Conflict):
        worker.run("count")
    assert "job_running" in site.graph.instance.job_runs()["count"].error
    assert runner(site, lambda at: "free again").run("count").result == "free again"


def test_the_lease_of_a_killed_worker_runs_out(site):
    site.cypher("CREATE (:Lease {name: 'job:count', holder: 'dead', until: timestamp() - 1})")
    assert runner(site, lambda at: "taken over").run("count").result == "taken over"


def test_a_worker_that_lost_its_lease_ends_the_job_and_leaves_the_later_run_on_record(site, monkeypatch):
    monkeypatch.setattr(leases, "RENEW_SECONDS", 0.01)
    for name, value in site.environment.items():
        monkeypatch.setenv(name, value)
    stalled, other = (
        BatchRunner(
            site.graph, lambda: site.now, [BatchJob("rollup", HOUR, lambda _: "taken over", in_subprocess=True)]
        )
        for _ in range(2)
    )

    def lose_the_lease(name, at, lost):
        site.cypher("MATCH (l:Lease {name: 'job:rollup'}) SET l.holder = 'stalled', l.until = 0")
        other.run(name)
        assert lost.wait(30)
        return run_in_subprocess(threading.Event(), name, at, lost)

    stalled.use_subprocesses(lose_the_lease)
    with pytest.raises(ChildProcessError, match="took the job over"):
        stalled.run("rollup")
    assert site.graph.instance.job_runs()["rollup"].result == "taken over"


def test_the_scheduler_delivers_by_itself(site, ann, bob):
    bob.follow(ann)
    bob.home()
    stop = threading.Event()
    worker = threading.Thread(target=site.worker.run, args=[stop])
    worker.start()
    try:
        ann.tweet("hello")
        assert any(bob.home() == ["hello"] or stop.wait(0.05) for _ in range(600))
    finally:
        stop.set()
        worker.join()
