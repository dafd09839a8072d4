"""The indexes and their aliases. `PREFIX-tweets` is the live one, and `PREFIX-tweets-next` one that is being built."""

from hashlib import blake2b

import msgspec

from core.settings import Settings
from search.analysis import analysis
from search.client import WORK_SECONDS, SearchServer
from search.documents import FIELDS, KINDS, Kind

# Raise this when documents change in a way that the mappings do not show. Workers then rebuild the indexes.
FORMAT = 1


class Indexes:
    """A generation is one build of all the indexes. Its name starts with a digest of how they were set up."""

    def __init__(self, server: SearchServer, settings: Settings) -> None:
        self._server = server
        self._prefix = settings.search_prefix
        self._settings = {
            "analysis": analysis(settings.tweet_language),
            "number_of_shards": settings.search_shards,
            "auto_expand_replicas": "0-1",
            # Left unset, an index that nobody has searched for a while stops refreshing, and the next search waits.
            "refresh_interval": "1s",
        }
        self.setup = blake2b(msgspec.json.encode([FORMAT, FIELDS, self._settings]), digest_size=4).hexdigest()

    def live(self, kind: Kind) -> str:
        return f"{self._prefix}-{kind}"

    def next(self, kind: Kind) -> str:
        return f"{self.live(kind)}-next"

    def aliases(self) -> dict[str, str]:
        """The index behind each alias that exists."""
        return {alias: index for index, aliases in self._existing().items() for alias in aliases}

    def is_current(self, generation: str) -> bool:
        """Whether this generation is live, whole, alone, and set up as this process would."""
        wanted = {self.live(kind): self._name(kind, generation) for kind in KINDS}
        return generation.startswith(self.setup) and self.aliases() == wanted

    def begin(self, stamp: int) -> str:
        """Create a generation, to which every change is written from now on. What an earlier try left goes."""
        live = {self.live(kind) for kind in KINDS}
        self._delete([index for index, aliases in self._existing().items() if live.isdisjoint(aliases)])
        generation = f"{self.setup}-{stamp}"
        for kind in KINDS:
            mappings = {"dynamic": "strict", "_source": {"enabled": False}, "properties": FIELDS[kind]}
            body = {"settings": self._settings, "mappings": mappings, "aliases": {self.next(kind): {}}}
            self._server.call("indices.create", WORK_SECONDS, index=self._name(kind, generation), body=body)
        return generation

    def swap(self, generation: str) -> None:
        """One atomic step makes the generation live and deletes the old one."""
        names = {kind: self._name(kind, generation) for kind in KINDS}
        self._server.call("indices.refresh", WORK_SECONDS, index=",".join(names.values()))
        actions = [{"remove_index": {"index": index}} for index in self._existing() if index not in names.values()]
        for kind, index in names.items():
            actions.append({"remove": {"index": index, "alias": self.next(kind)}})
            actions.append({"add": {"index": index, "alias": self.live(kind)}})
        self._server.call("indices.update_aliases", WORK_SECONDS, body={"actions": actions})

    def refresh(self) -> None:
        self._server.call("indices.refresh", WORK_SECONDS, index=f"{self._prefix}-*")

    def drop(self) -> None:
        self._delete(list(self._existing()))

    def _name(self, kind: Kind, generation: str) -> str:
        return f"{self.live(kind)}-{generation}"

    def _existing(self) -> dict[str, list[str]]:
        found = self._server.call("indices.get_alias", index=",".join(f"{self.live(kind)}-*" for kind in KINDS))
        return {index: list(about["aliases"]) for index, about in found.items()}

    def _delete(self, indexes: list[str]) -> None:
        if indexes:
            self._server.call("indices.delete", WORK_SECONDS, index=",".join(indexes))
