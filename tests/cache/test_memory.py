"""The rules of a process's memory, with the log's answers given by hand."""

from msgspec import msgpack

from cache.changes import NOTHING, Evictions
from cache.memory import GRAPH_LIFE, Memory, Table
from core.viewer_state import FOLLOWING, ViewerState


def started():
    memory = Memory()
    memory.check(0).parse(b"1-0")
    memory.remember(memory.tweets, {1: None, 2: None}, memory.epoch)
    return memory


def log(*entries):
    """Return Valkey's answer for the entries at positions 1, 2 and so on."""
    return [[b"%d-0" % place, [b"e", msgpack.encode(entry)]] for place, entry in enumerate(entries, 1)]


def test_only_what_the_log_names_is_evicted():
    memory = started()
    memory.check(0).parse(log(NOTHING, Evictions(tweets=(1,))))
    assert list(memory.tweets.held) == [2]


def test_a_gap_in_the_log_evicts_everything():
    memory = started()
    memory.check(0).parse(log(NOTHING, NOTHING)[1:])
    memory.remember(memory.tweets, {3: None}, memory.epoch)
    assert memory.tweets.held == {}


def test_a_value_that_was_read_before_an_eviction_is_not_kept():
    memory = started()
    epoch = memory.epoch
    memory.check(0).parse(log(NOTHING, Evictions(tweets=(3,))))
    memory.remember(memory.tweets, {3: None}, epoch)
    assert 3 not in memory.tweets.held


def test_a_slow_threads_answer_does_not_move_the_position_back():
    memory = started()
    slow, quick = memory.check(0), memory.check(0)
    quick.parse(log(NOTHING, Evictions(tweets=(1,)), Evictions(tweets=(2,))))
    slow.parse(log(NOTHING, Evictions(tweets=(1,))))
    assert memory.check(0).arguments[0] == b"3-0"


def test_what_came_from_the_graph_is_forgotten_in_time():
    memory = started()
    memory.remember(memory.followers, {1: []}, memory.epoch)
    memory.check(GRAPH_LIFE)
    assert (memory.followers.held, len(memory.tweets.held)) == ({}, 2)


def test_the_oldest_values_make_way():
    table = Table(100, len)
    for key in range(50):
        table.put({key: "ten bytes."})
    assert 8 <= len(table.held) <= 10
    assert list(table.held) == list(range(50 - len(table.held), 50))


def test_the_states_of_100_000_readers_do_not_all_stay():
    memory, state = started(), ViewerState(dict.fromkeys(range(20), FOLLOWING))
    for reader in range(100_000):
        memory.remember(memory.viewers, {reader: state}, memory.epoch)
    assert 99_999 in memory.viewers.held
    assert len(memory.viewers.held) < 15_000
