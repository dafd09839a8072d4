from random import Random

import networkx as nx
import pytest

from graph.suggestions.snapshot import Member
from jobs import communities
from jobs.network import Network


@pytest.fixture
def clubs(site):
    """Two clubs whose members all follow their first, and one follow from the owls to the boats."""
    clubs = {}
    for name, size in (("owl", 5), ("boat", 4)):
        clubs[name] = members = [site.user(f"{name}{number}") for number in range(size)]
        for number, member in enumerate(members):
            member.follow(*{members[0], members[number - 1]} - {member})
            member.tweet(f"#{name}s #news")
    clubs["owl"][2].follow(clubs["boat"][0])
    site.user("loner")
    assert site.run_job("communities").result == "found 2 communities among 10 users"
    return clubs


def test_an_empty_graph_and_one_without_follows_have_no_communities(site):
    assert site.run_job("communities").result == "found 0 communities among 0 users"
    site.user("ann")
    assert site.run_job("communities").result == "found 0 communities among 1 users"
    assert site.wrenfeed.communities.largest() == []


def test_one_follow_makes_a_community(site, ann, bob):
    ann.follow(bob)
    site.run_job("communities")
    assert [(one.name, one.size) for one in site.wrenfeed.communities.largest()] == [("@bob, @ann", 2)]


def test_communities_have_names_places_and_the_follows_between_them(site, clubs):
    owls, boats = site.wrenfeed.communities.largest()
    assert (owls.name, owls.size, owls.id) == ("#owls, #news, @owl0", 5, int(clubs["owl"][0].id))
    assert (boats.name, boats.size) == ("#boats, #news, @boat0", 4)
    assert (owls.follows, boats.follows) == ({owls.id: 8, boats.id: 1}, {boats.id: 6})
    assert (owls.x, owls.y) != (boats.x, boats.y)
    [top] = site.wrenfeed.communities.influential(site.graph.communities.most_influential(1))
    assert (top.user.profile.username, top.community_id) == ("boat0", boats.id)


def test_a_name_and_the_influential_lose_whoever_has_left(site, clubs):
    site.key("admin").put("/v1/admin/suspensions/@boat0")
    influential = site.wrenfeed.communities.influential(site.graph.communities.most_influential(20))
    assert "boat0" not in str([site.wrenfeed.communities.largest(), influential])
    for member in clubs["owl"]:
        member.patch("/v1/me", {"protected": True})
    assert site.wrenfeed.communities.largest()[0].hashtags == []


def test_a_newcomer_gets_the_best_known_of_each_community_and_a_member_those_of_their_own(site, clubs):
    items = site.user("newcomer").get("/v1/me/suggestions?count=2")["items"]
    assert [item["user"]["username"] for item in items] == ["owl0", "boat0"]

    reasons = {item["user"]["username"]: item["reason"] for item in clubs["owl"][1].items("/v1/me/suggestions")}
    assert reasons["owl3"]["kind"] == "popular_in_community"
    assert reasons["owl3"]["community"]["name"] == "#owls, #news, @owl0"
    assert reasons["boat0"]["kind"] == "well_known"


def test_past_the_cores_size_the_rest_take_after_their_neighbours(monkeypatch):
    monkeypatch.setattr(communities, "CORE_USERS", 60)
    monkeypatch.setattr(communities, "CORE_FOLLOWS", 360)
    random = Random(0)
    # Ids that leave the same remainder by 3 are a club, and each club's 20 lowest get all its follows.
    follows = {id_: set(random.sample(range(3 + id_ % 3, 63, 3), 10)) - {id_} for id_ in range(3, 303)}
    network = Network.of((Member(id_, list(others), False, 0, [], [], []) for id_, others in follows.items()), at=0)

    users, found = communities.find_communities(network)
    assert [community.size for community in found] == [100, 100, 100]
    assert all(user.community_id % 3 == user.user_id % 3 for user in users)
    exact = nx.pagerank(nx.DiGraph(follows), tol=1e-10)
    assert [user.influence for user in users] == pytest.approx([300 * exact[id_] for id_ in follows], rel=0.01)
