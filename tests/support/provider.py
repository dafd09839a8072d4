"""An OpenID Connect provider on loopback that signs whatever it is told to, and breaks on request."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

from joserfc import jws
from joserfc.jwk import ECKey

AUDIENCE = "wren-app"


def new_key():
    return ECKey.generate_key("P-256", auto_kid=True)


class Provider:
    def __init__(self, now):
        self.now = now // 1000
        self.keys = [new_key()]
        self.requests = []
        # By path: a status, headers and a body to give in place of the right answer.
        self.answers = {}
        self.awake = Event()
        self.awake.set()
        provider = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                provider.requests.append(self.path)
                if not provider.awake.is_set():
                    provider.awake.wait(10)
                    return
                status, headers, body = provider.answers.get(self.path) or (200, {}, provider.document(self.path))
                self.send_response(status)
                for header in headers.items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.issuer = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        Thread(target=self._server.serve_forever, args=[0.01]).start()
        return self

    def __exit__(self, *_):
        self.awake.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def fetches(self):
        return self.requests.count("/keys")

    def document(self, path):
        if path == "/keys":
            unreadable = [{"kty": "AKP"}, {"kty": "RSA", "n": 1}, {}]
            return {"keys": unreadable + [key.as_dict(private=False) for key in self.keys]}
        return {"issuer": self.issuer, "jwks_uri": f"{self.issuer}/keys"}

    def token(self, key=None, header=None, **claims):
        """Sign an ID token. A claim or a header field that is None is left out."""
        key = key or self.keys[0]
        usual = {"iss": self.issuer, "sub": "1", "aud": AUDIENCE, "iat": self.now, "exp": self.now + 600}
        header = _present({"alg": "ES256", "kid": key.kid} | (header or {}))
        registry = jws.JWSRegistry(algorithms=[header["alg"]], strict_check_header=False)
        return jws.serialize_compact(header, json.dumps(_present(usual | claims)), key, registry=registry)


def _present(fields):
    return {name: value for name, value in fields.items() if value is not None}
