"""The connection to the search server."""

from opensearchpy import OpenSearch

TIMEOUT_SECONDS = 2


class SearchServer:
    def __init__(self, url: str) -> None:
        self._client = OpenSearch(url, timeout=TIMEOUT_SECONDS, max_retries=0)

    def is_up(self) -> bool:
        return bool(self._client.ping())

    def close(self) -> None:
        self._client.close()
