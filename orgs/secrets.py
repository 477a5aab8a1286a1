"""Secrets that are shown once and stored only as a hash: tokens and invitation links."""

import hashlib
import secrets


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def hash_of(secret: str) -> str:
    """Hashes a secret with SHA-256. A fast hash is enough, since 256 random bits cannot be guessed."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
