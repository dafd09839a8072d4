import subprocess
import sys
from random import Random

import pytest
from click.testing import CliRunner

from benchmarks import suggestion_recall
from core.clock import MINUTE, SECOND
from core.errors import Conflict, GraphUnavailable
from jobs import graph_jobs
from jobs.suggestions import job


def stored(site, client):
    return [str(id_) for id_ in site.graph.suggestions.stored([int(client.id)])[int(client.id)].advice.suggested.ids]


def test_an_empty_graph_and_a_lone_user_are_no_trouble(site):
    assert site.run_job("suggestions").result == "found no users"
    ann = site.user("ann")
    assert site.run_job("suggestions").result.startswith("ranked for 1 users")
    assert stored(site, ann) == []


def test_a_crashed_run_leaves_the_last_one_in_place_and_the_next_clears_it_away(site, ann, bob, cat, monkeypatch):
    dan = site.user("dan")
    ann.follow(bob)
    bob.follow(cat)
    site.run_job("suggestions")
    bob.unfollow(cat)
    bob.follow(dan)

    def crash(*_):
        raise GraphUnavailable

    with monkeypatch.context() as patch:
        patch.setattr(site.graph.suggestions, "publish", crash)
        with pytest.raises(GraphUnavailable):
            site.run_job("suggestions")
    assert (stored(site, ann), site.count("(:Advice)")) == ([cat.id], 8)

    site.run_job("suggestions")
    assert (stored(site, ann), site.count("(:Advice)")) == ([dan.id], 4)


@pytest.mark.parametrize("overtaker_ends", [False, True])
def test_a_stalled_run_that_another_overtook_is_never_shown(site, ann, bob, cat, overtaker_ends):
    ann.follow(bob)
    bob.follow(cat)
    site.run_job("suggestions")

    def stall(progress):
        if progress.startswith("Ranked"):
            site.run_job("suggestions") if overtaker_ends else site.graph.suggestions.begin()

    with pytest.raises(Conflict, match="later run"):
        job.run(site.graph, site.now, stall)
    assert (stored(site, ann), site.count("(:Advice)")) == ([cat.id], 3)


def test_the_job_comes_round_after_growth_or_a_pause_but_not_during_an_import(site, monkeypatch):
    def runs_after(ms):
        site.advance(ms)
        return site.worker.batch.run_if_due("suggestions") is not None

    monkeypatch.setattr(graph_jobs, "REST", 1)
    monkeypatch.setattr(graph_jobs, "SURGE", 10)
    assert not runs_after(0)
    site.user("ann")
    assert runs_after(SECOND)
    assert not runs_after(5 * MINUTE)
    assert runs_after(6 * MINUTE)
    site.graph.importing.ensure_users({f"u{number}": f"u{number}" for number in range(20)})
    assert not runs_after(MINUTE)
    assert runs_after(graph_jobs.CALM)


def test_the_ranker_learns_a_habit_that_counting_paths_misses(tmp_path):
    """In each club people follow the same few stars, who follow no one."""
    random = Random(0)
    rows = [f"fan{fan},star{fan % 20}_{star}" for fan in range(600) for star in random.sample(range(20), 12)]
    (tmp_path / "follows.csv").write_text("\n".join(["follower,followee", *rows]))

    output = CliRunner().invoke(suggestion_recall.main, [str(tmp_path / "follows.csv")], catch_exceptions=False).output
    recall = {line[:20].strip(): float(line.split()[-2]) for line in output.splitlines()[2:5]}
    assert recall["Wrenfeed"] > 0.9
    assert max(recall["Most followed"], recall["Friends of friends"]) < 0.2


def test_the_evaluation_finds_nothing_in_a_random_graph_so_no_hidden_follow_leaks(tmp_path):
    random = Random(0)
    rows = [f"u{user},u{other}" for user in range(1000) for other in random.sample(range(1000), 12)]
    (tmp_path / "follows.csv").write_text("\n".join(["follower,followee", *rows]))

    recalls = suggestion_recall.evaluate(suggestion_recall.read_network(tmp_path / "follows.csv"), seed=1)
    assert max(recalls["Wrenfeed"]) < 0.04


def test_neither_the_api_nor_the_command_line_loads_the_numerical_libraries():
    code = "import sys, app.cli.main, app.api.server; print({'scipy', 'sklearn', 'networkx'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
