"""An authority of the tests' own, and its certificate for loopback."""

import trustme
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, load_pem_private_key


def write_certificates(folder):
    """Write a CA and a server's certificate. The server's files have the names that Neo4j looks for."""
    folder.mkdir(exist_ok=True)
    authority = trustme.CA()
    server = authority.issue_cert("127.0.0.1", "localhost")
    authority.cert_pem.write_to_path(folder / "ca.pem")
    server.cert_chain_pems[0].write_to_path(folder / "public.crt")
    key = load_pem_private_key(server.private_key_pem.bytes(), None)
    (folder / "private.key").write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    return folder
