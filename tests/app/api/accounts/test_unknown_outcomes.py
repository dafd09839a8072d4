"""Neo4j commits a write, and the answer never arrives."""

from contextlib import contextmanager

import neo4j
import pytest
from neo4j.exceptions import IncompleteCommit

from core.errors import GraphBusy, GraphUnavailable
from tests.support.waiting import eventually

PASSWORD = "correct horse"


@contextmanager
def lost_answer(site, error=None):
    """The block's first commit succeeds, and then raises as if its connection had broken."""
    commit = neo4j.Transaction.commit

    def commit_unheard(transaction):
        commit(transaction)
        raise error or IncompleteCommit("The connection broke.")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(neo4j.Transaction, "commit", commit_unheard)
        yield
    eventually(site.graph.db.is_up)


def register(site, password=PASSWORD, **options):
    return site.anonymous.post("/v1/accounts", {"username": "Ann", "password": password}, **options)


@pytest.mark.parametrize("error", [GraphBusy(), GraphUnavailable()], ids=lambda error: error.reason)
def test_a_sign_up_that_may_have_happened_says_so_and_can_be_repeated_once(site, error):
    with lost_answer(site, error):
        refusal = register(site, expect=503)
    assert refusal["reason"] == error.reason
    assert "may or may not have been made" in refusal["message"]

    session = register(site, expect=201)

    assert site.client(session["token"]).profile() == session["user"]
    assert site.count("(:User)") == 1
    assert register(site, expect=409)["reason"] == "username_taken"


def test_an_account_is_made_together_with_its_first_token(site):
    with lost_answer(site):
        register(site, expect=503)
    assert site.count("(:User)-[:HOLDS]->(:Token)") == 1


def test_a_plain_second_sign_up_is_refused_even_with_the_right_password(site):
    register(site)
    assert register(site, expect=409)["reason"] == "username_taken"


def test_a_failed_sign_up_gives_no_way_into_an_account_that_it_did_not_make(site, monkeypatch):
    def never_sent(*_):
        raise GraphBusy

    register(site)
    with monkeypatch.context() as patch:
        patch.setattr(site.graph.db, "write", never_sent)
        register(site, expect=503)
    assert register(site, expect=409)["reason"] == "username_taken"


def test_a_repeat_with_another_password_is_refused_and_counts_as_a_guess(site):
    site.configure(wrong_passwords_per_hour=10, sign_ups_per_hour=100)
    with lost_answer(site):
        register(site, expect=503)

    with site.with_settings(rate_limits=True) as limited:
        reasons = [register(limited, f"guess number {n}", expect=(409, 429))["reason"] for n in range(3)]

    assert reasons == ["username_taken", "username_taken", "too_many_wrong_passwords"]


def test_a_repeat_does_not_revive_a_deleted_account(site):
    with lost_answer(site):
        register(site, expect=503)
    site.wrenfeed.accounts.delete(site.caller("ann"))
    assert register(site, expect=409)["reason"] == "username_taken"


def test_a_user_is_created_together_with_their_roles(site):
    with lost_answer(site):
        said = site.cli("users", "create", "root", "--role", "analyst", "--role", "admin", expect=1).stderr
    assert site.cypher("MATCH (u:User) RETURN u.roles") == [(["admin", "analyst"],)]
    assert "may or may not have been made" in said
