"""Hashtags that release 0.1.0 stored under several keys become one."""

from urllib.parse import quote

import pytest

from core.errors import GraphBusy
from core.text import fold_case
from graph import records
from graph.tweets import hashtags
from migrations.runner import finish_upgrade


def test_an_upgrade_that_is_cut_short_goes_on_and_gives_each_tag_one_key(site, ann, monkeypatch):
    texts = ["#izmir", "#İzmir", "#İzmir 2", "#İzmir 3", "#İZMİR", "#izmir #İzmir #İZMİR"]
    with monkeypatch.context() as old_release:
        old_release.setattr(records, "hashtag_key", fold_case)
        for text in (*texts, "#año #Αθήνα"):
            ann.tweet(text)
        ann.delete(f"/v1/tweets/{ann.tweet('#Iğdır')}")
    site.graph.instance.put(schema_version=6, migrated_to=7)
    monkeypatch.setattr(hashtags, "BATCH", 2)

    run, sent = site.graph.db.run, site.graph.db.sent

    def fail_after_one_move(query, **parameters):
        if sent["hashtags.move"]:
            raise GraphBusy
        return run(query, **parameters)

    with monkeypatch.context() as failing:
        failing.setattr(site.graph.db, "run", fail_after_one_move)
        with pytest.raises(GraphBusy):
            finish_upgrade(site.graph)
    assert not site.graph.instance.is_upgraded(7)

    assert finish_upgrade(site.graph)
    stored = "MATCH (h:Hashtag) RETURN h.key, COUNT { (h)<-[:TAGGED {key: h.key}]-() } ORDER BY h.key"
    assert site.cypher(stored) == [("año", 1), ("izmir", 6), ("αθηνα", 1)]
    assert site.count("()-[:TAGGED]->()") == 8
    for tag in ("izmir", "İzmir", "İZMİR"):
        assert ann.texts(f"/v1/hashtags/{quote(tag)}/tweets?count=2") == texts[::-1]
