"""What Wrenfeed should show, worked out naively from the rules in docs/privacy.md. It shares no code with it."""

from dataclasses import dataclass, field


@dataclass
class Post:
    id: str
    author: str
    audience: str = "public"
    visible_to: list = field(default_factory=list)
    hidden_from: list = field(default_factory=list)
    parent: "Post | None" = None
    quoted: "Post | None" = None
    original: "Post | None" = None
    deleted: bool = False
    fans: set = field(default_factory=set)


class Model:
    """A plain model of an instance. Users are named by their ids, and a relation is a set of pairs."""

    def __init__(self):
        self.posts = []
        self.follows, self.requests, self.mutes, self.blocks = set(), set(), set(), set()
        self.protected, self.suspended, self.gone = set(), set(), set()

    def knows(self, viewer, user):
        return user not in self.suspended | self.gone and not {(viewer, user), (user, viewer)} & self.blocks

    def is_close(self, viewer, user):
        return viewer == user or (viewer, user) in self.follows

    def sees(self, viewer, post):
        """Say whether a viewer may see a post. A viewer of None has no account."""
        if post.deleted or not self.knows(viewer, post.author):
            return False
        if post.original and not self.sees(viewer, post.original):
            return False
        if viewer == post.author:
            return True
        if viewer in post.hidden_from or (viewer is None and post.hidden_from):
            return False
        if post.audience == "chosen":
            return viewer in post.visible_to
        return self.is_close(viewer, post.author) or (post.audience == "public" and post.author not in self.protected)

    def is_in_home(self, viewer, post):
        if not self.sees(viewer, post) or not self.is_close(viewer, post.author):
            return False
        shared = post.original or post
        voices = {post.author, shared.author}
        if shared.quoted and self.sees(viewer, shared.quoted):
            voices.add(shared.quoted.author)
        wanted = not post.parent or self.is_close(viewer, post.parent.author)
        return post.author == viewer or (wanted and not any((viewer, voice) in self.mutes for voice in voices))

    def home(self, viewer, count):
        """Return a home timeline's ids, when read in pages of `count`, on each of which a tweet shows once."""
        ids, on_page = [], set()
        for post in self.posts[::-1]:
            if self.is_in_home(viewer, post) and (shared := (post.original or post).id) not in on_page:
                ids.append(post.id)
                on_page = set() if len(ids) % count == 0 else on_page | {shared}
        return ids

    def living(self):
        """Return the posts that are left once the purge has run."""
        return [p for p in self.posts if all(not q.deleted and q.author not in self.gone for q in (p, p.original or p))]

    def tweet_counters(self, post):
        living = self.living()
        shares = [sum(getattr(other, link) is post for other in living) for link in ("original", "parent")]
        return [len(post.fans - self.gone), *shares]

    def user_counters(self, user):
        follows = [pair for pair in self.follows if not self.gone & set(pair)]
        posts = sum(post.author == user for post in self.living())
        return [sum(b == user for _, b in follows), sum(a == user for a, _ in follows), posts]
