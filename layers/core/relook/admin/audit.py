"""Auditing a whole installation: every check, lot and part against its signed trace."""

from collections.abc import Iterator

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from relook.checks.audit import Audited, Traced, audit_checks
from relook.parts.audit import audit_parts
from relook.platform.backends import Backend


def audit(backend: Backend, trusted: Ed25519PublicKey) -> Iterator[Audited[Traced]]:
    yield from audit_checks(backend, trusted)
    yield from audit_parts(backend, trusted)
