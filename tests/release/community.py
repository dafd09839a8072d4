"""Fills an instance through its API and its commands, with every feature in use."""

from types import SimpleNamespace

from tests.release.client import HttpClient
from tests.support.media import animation, video
from tests.support.provider import AUDIENCE

_FILES = {
    "users": "username,external_id,display_name\nivy,crm-1,Ivy Heron\njay,,Jay Heron\nkit,,Kit Heron\n",
    "follows": "follower,followee\nivy,jay\njay,ivy\nkit,ivy\n",
    "tweets": "id,author,created_at,text\n1,ivy,2020-03-01T10:00:00Z,A #heron\n2,jay,2020-03-02T10:00:00Z,Herons\n",
    "favorites": "user,tweet\njay,1\n",
}


def provider_settings(provider):
    return {"oidc_issuers": provider.issuer, "oidc_audiences": AUDIENCE}


def import_file(host, folder, kind, text):
    (folder / f"{kind}.csv").write_text(text)
    host.run("import", kind, folder / f"{kind}.csv")


def fill(host, folder, provider, device):
    """Return the people and things that it made, by name. It needs only the API to be running.

    Ann has enough followers to be a celebrity, and Bob asks to hear of her tweets. Pam is protected, Sue suspended, and
    Zed deleted. Olga signs in with OpenID Connect, and Ed is a user of the operator's backend.
    """
    made = SimpleNamespace()
    scopes = ("users", "admin", "analytics", "suggestions")
    made.key = host.client(host.run("keys", "create", "backend", "--scope", *scopes).stdout.strip())
    made.boss_password = host.run("users", "create", "boss", "--role", "admin").stdout.strip()
    made.boss = host.anonymous.sign_in(username="boss", password=made.boss_password)
    made.boss.patch("/v1/admin/settings", {"celebrity_followers": 3, "tweet_length": 200})
    for kind, text in _FILES.items():
        import_file(host, folder, kind, text)

    for name in ("ann", "bob", "cat", "dan", "pam", "sue", "zed"):
        setattr(made, name, host.anonymous.sign_up(name))
    made.olga = host.anonymous.sign_in(id_token=provider.token(sub="olga"), username="olga")
    ed = made.key.put("/v1/external-users/crm-2", {"username": "ed", "display_name": "Ed Heron"})
    made.ed = HttpClient(host, made.key.token, {"Wrenfeed-User": ed["id"]}, ed["id"], "ed")
    made.signed_out = made.ann.sign_in()
    made.signed_out.delete("/v1/tokens/current")

    _relate(made, device)
    _converse(made)
    _moderate(made)
    return made


def _relate(made, device):
    ann, bob, cat, dan, pam = made.ann, made.bob, made.cat, made.dan, made.pam
    ann.patch("/v1/me", {"display_name": "Ann Wren", "bio": "Birds", "avatar_media_id": ann.upload()["id"]})
    cat.patch("/v1/me", {"notification_kinds": ["mention", "reply", "follow"]})
    pam.patch("/v1/me", {"protected": True})
    bob.put(f"/v1/me/following/{ann.id}", {"notify": True})
    bob.follow(cat, dan, pam, made.sue)
    for follower in (cat, dan, made.olga, made.ed, made.zed):
        follower.follow(ann, bob)
    ann.follow(bob, cat)
    cat.follow(pam, made.olga)
    dan.follow(pam)
    pam.put(f"/v1/me/followers/{bob.id}")
    bob.put(f"/v1/me/mutes/{dan.id}")
    dan.put(f"/v1/me/blocks/{made.olga.id}")
    ann.put("/v1/me/blocks/@kit")
    bob.delete(f"/v1/me/suggestions/{made.ed.id}")
    bob.post("/v1/me/push-subscriptions", device.subscription())


def _converse(made):
    ann, bob, cat, dan = made.ann, made.bob, made.cat, made.dan
    made.media = [ann.upload(alt_text="Four colours"), ann.upload(animation()), cat.upload(video())]
    first = ann.tweet("A #wren for @bob at https://birds.example/1", media_ids=[one["id"] for one in made.media[:2]])
    made.idempotent = {"json": {"text": "Just once"}, "headers": {"Idempotency-Key": "once"}}
    made.tweets = {
        "first": first,
        "once": ann.post("/v1/tweets", **made.idempotent)["id"],
        "video": cat.tweet("Watch this #wren", media_ids=[made.media[2]["id"]]),
        "reply": bob.tweet("What a bird", reply_to_id=first),
        "quote": cat.tweet("Look", quote_id=first),
        "followers": ann.tweet("A #wren for followers", audience="followers"),
        "chosen": ann.tweet("A secret #wren", audience="chosen", visible_to=[cat.id]),
        "hidden": ann.tweet("A #wren that Bob must miss", hidden_from=[bob.id]),
        "protected": made.pam.tweet("A protected #wren"),
        "suspended": made.sue.tweet("A suspended #wren"),
        "deleted": ann.tweet("A deleted #wren"),
    }
    made.tweets["narrow reply"] = dan.tweet("For my own followers", reply_to_id=made.tweets["followers"])
    made.zed.tweet("A #wren of a deleted account")
    for author in (ann, bob, cat, dan, made.olga, made.ed):
        author.tweet("The #eclipse")
        author.tweet("A #comet")
        author.favorite(first)
    for reader in (bob, dan, made.zed):
        reader.retweet(first)
        reader.favorite(made.tweets["video"])
    made.spellings = [cat.tweet(f"In {tag}") for tag in ("#izmir", "#İzmir", "#İZMİR")]
    made.greek = cat.tweet("Στην Αθήνα")
    ann.delete(f"/v1/tweets/{made.tweets['deleted']}")


def _moderate(made):
    made.boss.put(f"/v1/admin/suspensions/{made.sue.id}")
    made.boss.delete(f"/v1/admin/tweets/{made.dan.tweet('Spam')}")
    made.key.put("/v1/admin/hidden-trends/%23comet")
    made.zed.delete("/v1/me")
