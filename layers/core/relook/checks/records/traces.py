"""A check's events, each hashed onto the one before, and the signature over the last. See docs/reference/files.md."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Literal

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from pydantic.main import IncEx

from relook.checks.routes import Branch, Stage
from relook.platform.backends import Signer
from relook.platform.records import Value
from relook.results import Decision, Region

Facts = Mapping[str, str | int | bool]


class Event(Value):
    """One step of a trace: a stage, the branch that it took, and why."""

    at: datetime
    stage: Stage
    branch: Branch
    decisions: tuple[Decision, ...] = ()
    facts: dict[str, str | int | bool]
    hash: str = ""


class Seal(Value):
    """The signature over a trace's first `events` events, the last of which has the hash `head`."""

    events: int
    head: str
    final: bool  # False while the check waits for a person or a second shot
    previous_check: str = ""  # of the same view, so that a whole trace cannot go missing unnoticed
    previous_head: str = ""
    key_id: str
    signature: str = ""


class Trace(Value):
    format: Literal["relook-trace 1"] = "relook-trace 1"
    check_id: str
    events: tuple[Event, ...]
    seal: Seal | None


def canonical(value: Value, leaving_out: IncEx) -> bytes:
    """The bytes that are hashed or signed for a value."""
    fields = value.model_dump(mode="json", exclude=leaving_out)
    return json.dumps(fields, sort_keys=True, separators=(",", ":"), allow_nan=False).encode()


def unsigned_fields(region: Region) -> set[str]:
    """The fields that a region's hash leaves out. One that a later format added counts only where it is set."""
    return {name for name in ("cause", "heat") if getattr(region, name) is None}


def key_id(key: Ed25519PublicKey) -> str:
    return hashlib.sha256(key.public_bytes_raw()).hexdigest()[:16]


def public_pem(key: Ed25519PublicKey) -> str:
    return key.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()


def append_event(check_id: str, events: Sequence[Event], event: Event) -> tuple[Event, ...]:
    return (*events, event.but(hash=_chained_hash(events[-1].hash if events else check_id, event)))


def sign_events(
    check_id: str, events: Sequence[Event], signer: Signer, *, final: bool, previous: tuple[str, str]
) -> Seal:
    seal = Seal(
        events=len(events),
        head=events[-1].hash,
        final=final,
        previous_check=previous[0],
        previous_head=previous[1],
        key_id=key_id(signer.public_key()),
    )
    return seal.but(signature=signer.sign(_signed_bytes(check_id, seal)).hex())


def trace_fault(trace: Trace, trusted: Ed25519PublicKey) -> str | None:
    """What is wrong with the trace, if anything is."""
    head = trace.check_id
    for number, event in enumerate(trace.events, 1):
        if event.hash != (head := _chained_hash(head, event)):
            return f"event {number} ({event.stage}) was edited, or an event before it was removed"
    if (seal := trace.seal) is None:
        return "it is not signed"
    if seal.key_id != key_id(trusted):
        return f"it is signed with another key ({seal.key_id!r}) than the trusted one ({key_id(trusted)!r})"
    try:
        trusted.verify(bytes.fromhex(seal.signature), _signed_bytes(trace.check_id, seal))
    except (InvalidSignature, ValueError):
        return "its signature is not the trusted key's: the chain or its seal was rewritten"
    if len(trace.events) != seal.events:
        cause = "its end is cut off" if len(trace.events) < seal.events else "its end is not signed"
        return f"{cause}: it has {len(trace.events)} events, and {seal.events} were signed"
    return None if head == seal.head else "its chain was rewritten: it does not end in the signed hash"


def _chained_hash(previous: str, event: Event) -> str:
    return hashlib.sha256(previous.encode() + canonical(event, leaving_out={"hash"})).hexdigest()


def _signed_bytes(check_id: str, seal: Seal) -> bytes:
    return f"relook-trace 1\n{check_id}\n".encode() + canonical(seal, leaving_out={"signature"})
