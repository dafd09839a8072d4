import pytest

from core.errors import SetupError
from migrations.runner import LATEST, migrate
from tests.support.site import at_once


def schema(site):
    return site.cypher("SHOW INDEXES YIELD name, state, type WHERE type <> 'LOOKUP' RETURN name, state ORDER BY name")


def test_processes_that_start_at_once_on_an_empty_store_migrate_it_once(site):
    expected = schema(site)
    site.cypher("MATCH (n) DETACH DELETE n")
    for (name,) in site.cypher("SHOW CONSTRAINTS YIELD name"):
        site.cypher(f"DROP CONSTRAINT {name}")
    for name, _ in schema(site):
        site.cypher(f"DROP INDEX {name}")

    applied = at_once([lambda: migrate(site.graph)] * 3)

    assert sorted(applied) == [[], [], list(range(1, LATEST + 1))]
    assert schema(site) == expected
    assert site.count("(:Instance)") == 1


def test_a_store_from_a_newer_release_is_refused(site):
    site.graph.instance.put(schema_version=LATEST + 1)
    with pytest.raises(SetupError, match="newer Wrenfeed"):
        migrate(site.graph)
    assert "newer Wrenfeed" in site.cli("keys", "list", expect=1).stderr
