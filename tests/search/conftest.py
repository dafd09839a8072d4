"""Every test here runs through both official clients."""

import json
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import urlsplit

import pytest

from search.client import SearchServer


class AsElasticsearch(BaseHTTPRequestHandler):
    """Passes each request on to the real OpenSearch, changing only what the two clients tell their servers by."""

    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def forward(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.agents.add(self.headers["User-Agent"].partition("/")[0])
        upstream = HTTPConnection(self.server.upstream, timeout=60)
        upstream.request(self.command, self.path, body or None, {"Content-Type": "application/json"})
        answer = upstream.getresponse()
        data = answer.read()
        upstream.close()
        if self.path == "/" and data:
            data = json.dumps({"version": {"number": "8.19.0"}}).encode()
        self.send_response(answer.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("X-Elastic-Product", "Elasticsearch")
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = forward

    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def proxy(settings):
    with ThreadingHTTPServer(("127.0.0.1", 0), AsElasticsearch) as server:
        server.upstream, server.agents = urlsplit(settings.search_url).netloc, set()
        Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(params=["opensearch", "elasticsearch"])
def site(site, request, proxy):
    server = SearchServer(site.settings.search_url, site.settings.tls_ca_file)
    assert server.is_up()
    server.close()
    if server.product == request.param:
        site.run_job("reindex")
        yield site
    elif server.product == "opensearch":
        proxy.agents.clear()
        with site.with_settings(search_url=f"http://127.0.0.1:{proxy.server_port}") as through_proxy:
            through_proxy.run_job("reindex")
            yield through_proxy
        assert "elasticsearch-py" in proxy.agents
    else:
        pytest.skip("opensearch-py is for OpenSearch")
