"""Real Chromium, and the site on a real port for it to open."""

import shutil
from contextlib import contextmanager
from threading import Thread

from playwright.sync_api import sync_playwright
from werkzeug.serving import make_server


@contextmanager
def chromium():
    """Start the system's Chromium, or else the one that `playwright install chromium` has fetched."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-quic"])
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def serving(site):
    server = make_server("127.0.0.1", 0, site.app, threaded=True)
    thread = Thread(target=server.serve_forever, args=[0.01])
    thread.start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()
        thread.join()
