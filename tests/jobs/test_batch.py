import threading

import pytest

from core.clock import HOUR
from core.errors import Conflict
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
