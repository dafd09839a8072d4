"""The connection to the search server, through the official client of whichever kind it turns out to be."""

from collections.abc import Callable
from operator import attrgetter
from pathlib import Path
from typing import Any

import elasticsearch
import opensearchpy

from core.breaker import Breaker
from core.errors import SearchUnavailable, SetupError, Unavailable

ANSWER_SECONDS = 2
# For calls that no request waits for.
WORK_SECONDS = 60

_BUSY = (408, 429, 502, 503, 504)


class IndexMissing(Unavailable):
    def __init__(self) -> None:
        super().__init__("search_index_missing", "The search index is being built. Try again shortly.")


class SearchServer:
    def __init__(self, url: str, ca_file: Path | None = None, patience: float = 0) -> None:
        self._url = url
        self._patience = patience
        self._trust: dict[str, Any] = {"ca_certs": str(ca_file)} if ca_file and url.startswith("https") else {}
        self._opensearch = opensearchpy.OpenSearch(url, max_retries=0, pool_maxsize=32, **self._trust)
        self._elasticsearch: elasticsearch.Elasticsearch | None = None
        # None until the server has said what it is.
        self.product: str | None = None
        self._breaker = Breaker("search", self._answers)

    def close(self) -> None:
        self._breaker.stop()
        self._opensearch.close()
        if self._elasticsearch:
            self._elasticsearch.close()

    def is_up(self) -> bool:
        try:
            self.call("info")
        except (Unavailable, SetupError):
            return False
        return True

    def call(self, method: str, seconds: int = ANSWER_SECONDS, **arguments: Any) -> Any:
        """Call the search server.

        `method` is a path such as "indices.create", which takes the same arguments in both clients.
        """
        if self._breaker.open:
            raise SearchUnavailable
        try:
            return self._send(attrgetter(method), max(seconds, self._patience), arguments)
        except (opensearchpy.ConnectionError, elasticsearch.TransportError) as error:
            self._breaker.trip(error)
            raise SearchUnavailable from error
        except (opensearchpy.TransportError, elasticsearch.ApiError) as error:
            if error.status_code in (401, 403):
                message = "The search server refused the user and password in WRENFEED_SEARCH_URL."
                raise SetupError("search_credentials", message) from error
            if error.status_code == 404:
                raise IndexMissing from error
            if error.status_code in _BUSY:
                raise SearchUnavailable from error
            raise

    def _send(self, method: Callable[[Any], Any], seconds: float, arguments: dict[str, Any]) -> Any:
        if self.product is None:
            self._identify()
        if self._elasticsearch:
            return method(self._elasticsearch.options(request_timeout=seconds))(**arguments).body
        return method(self._opensearch)(request_timeout=seconds, **arguments)

    def _identify(self) -> None:
        info = self._opensearch.info(request_timeout=max(ANSWER_SECONDS, self._patience))
        product = info["version"].get("distribution", "elasticsearch")
        if product != "opensearch" and not self._elasticsearch:
            self._elasticsearch = elasticsearch.Elasticsearch(
                self._url, max_retries=0, connections_per_node=32, **self._trust
            )
        self.product = product

    def _answers(self) -> bool:
        try:
            self._identify()
        except opensearchpy.TransportError:
            return False
        return True
