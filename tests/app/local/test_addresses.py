from app.local.addresses import publish, with_local_addresses
from core.settings import Settings

PUBLISHED = {"neo4j_url": "bolt://127.0.0.1:1", "neo4j_password": "generated", "valkey_url": "redis://127.0.0.1:2"}


def settings_in(home, **given):
    return Settings(_env_file=None, home=home, **{"neo4j_url": None, "valkey_url": None, "search_url": None, **given})


def test_the_local_neo4j_comes_with_its_own_credentials(tmp_path):
    with publish(tmp_path, PUBLISHED):
        found = with_local_addresses(settings_in(tmp_path, neo4j_user="left-over", neo4j_password="left-over"))
    assert (found.neo4j_url, found.neo4j_user) == ("bolt://127.0.0.1:1", "neo4j")
    assert found.neo4j_password.get_secret_value() == "generated"
    assert found.search_url is None


def test_a_neo4j_of_ones_own_never_gets_the_local_password(tmp_path):
    with publish(tmp_path, PUBLISHED):
        found = with_local_addresses(settings_in(tmp_path, neo4j_url="bolt://127.0.0.1:3"))
    assert (found.neo4j_url, found.neo4j_password.get_secret_value()) == ("bolt://127.0.0.1:3", "")
    assert found.valkey_url == "redis://127.0.0.1:2"


def test_a_home_that_never_ran_has_no_addresses(tmp_path):
    settings = settings_in(tmp_path / "new")
    assert with_local_addresses(settings) == settings
