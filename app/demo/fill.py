"""Loads the generated community into an empty instance."""

from contextlib import suppress

from app.background import build_worker
from app.demo.community import generate
from app.demo.staging import Staging
from app.local.console import say
from app.wiring import Wrenfeed
from core.errors import Conflict


def fill_demo(wrenfeed: Wrenfeed) -> str:
    """Returns what to tell the operator. No account gets a password; a fresh token is the way in."""
    instance = wrenfeed.graph.instance
    began = instance.get("demo_began")
    if began is None:
        if instance.has_users():
            return "This instance has users already, so --demo added nothing."
        began = wrenfeed.clock()
        instance.put(demo_began=began)
    # The same time gives the same community, so a fill that was interrupted goes on where it stopped.
    community = generate(began)
    if not instance.get("demo_filled"):
        say("Filling in the demo community")
        Staging(wrenfeed.settings, community, began).play()
        instance.put(demo_filled=True)
        # A worker that is at it already will do as well.
        with suppress(Conflict):
            build_worker(wrenfeed).batch.run("trends")
    host_id = wrenfeed.directory.id_of(community.host)
    if wrenfeed.graph.users.accounts([host_id])[host_id].status != "active":
        return f"The demo account @{community.host} is suspended or deleted, so there is no token to show."
    return (
        f"The demo is ready. This shows the home timeline of @{community.host}:\n\n"
        f"  curl -H 'Authorization: Bearer {wrenfeed.access.issue_token(host_id)}' "
        f"{wrenfeed.settings.local_url}/v1/timelines/home\n"
    )
