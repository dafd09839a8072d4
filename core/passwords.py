"""Hashing and checking passwords."""

import secrets
import unicodedata
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from core.errors import Invalid
from core.users import MAX_PASSWORD, MIN_PASSWORD

_hasher = PasswordHasher()


def hash_password(password: str) -> str:
    if not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
        raise Invalid("invalid_password", f"A password has {MIN_PASSWORD} to {MAX_PASSWORD} characters.")
    return _hasher.hash(_encode(password))


def password_matches(password_hash: str | None, password: str) -> bool:
    """Check a password. It takes as long for an account without one as for an account with."""
    try:
        return _hasher.verify(password_hash or _decoy_hash(), _encode(password))
    except VerificationError:
        return False


def _encode(password: str) -> bytes:
    # Keyboards differ in how they compose accents.
    return unicodedata.normalize("NFKC", password).encode()


@cache
def _decoy_hash() -> str:
    return _hasher.hash(secrets.token_bytes(16))
