"""A list that is too long is refused by its length, and its items are never parsed."""

import pytest


@pytest.mark.parametrize(
    ("method", "path", "field"),
    [
        ("POST", "/v1/tweets", "visible_to"),
        ("POST", "/v1/tweets", "hidden_from"),
        ("POST", "/v1/tweets", "media_ids"),
        ("PATCH", "/v1/me", "notification_kinds"),
    ],
)
def test_a_long_list_has_one_fault_which_is_its_length(ann, method, path, field):
    refusal = ann.request(method, path, {field: [0] * 30_000}, expect=422).json

    assert refusal["reason"] == "invalid_request"
    assert len(refusal["errors"]["json"][field]) == 1
    assert "Longer than maximum length" in refusal["message"]


def test_thousands_of_unknown_fields_are_refused_by_their_number(ann):
    refusal = ann.post("/v1/tweets", dict.fromkeys(map(str, range(9000)), 0), expect=422)

    assert refusal["reason"] == "invalid_request"
    assert len(refusal["errors"]["json"]) == 1
    assert "9,000 fields" in refusal["message"]
