"""Only the gate makes what a presenter takes."""

import pytest
from msgspec.structs import fields

from app.feed.visible import VisibleAccount, VisibleNotification, VisibleProfile, VisibleTweet


@pytest.mark.parametrize("kind", [VisibleAccount, VisibleNotification, VisibleProfile, VisibleTweet])
def test_nothing_else_can_make_a_visible_object(kind):
    with pytest.raises(TypeError, match="Only the gate"):
        kind(*(object() for _ in fields(kind)))
