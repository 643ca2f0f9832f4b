"""`Backend`: the interface to storage, mail, running checks and tasks, and signing. It is local, or on AWS."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import Protocol

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from relook.platform.backends.blobs import Blobs
from relook.platform.backends.store import Store

MAX_SUBJECT_LENGTH = 99  # SNS's limit


@dataclass(frozen=True)
class Mail:
    address: str  # empty for someone who has none; the backend then does what it can
    subject: str
    text: str

    @property
    def subject_line(self) -> str:
        """The subject as one line of printable characters, whatever a user has put into it."""
        return " ".join("".join(char if char.isprintable() else " " for char in self.subject).split())


class Notifier(Protocol):
    """Sends mail."""

    def notify(self, mail: Mail) -> None:
        """Sends the mail. Raises if it was not handed over, so that the caller tries again."""

    def enrol(self, address: str) -> bool:
        """Asks the address to confirm, where the service needs that. Returns whether mail reaches it now."""

    def sends_mail(self) -> bool:
        """False if mail is only kept for the Outbox page."""

    def reaches(self, address: str) -> bool:
        """Whether mail reaches the address. On AWS it must have confirmed first."""


class Runner(Protocol):
    """Runs checks through their stages, in the background."""

    def start(self, check_id: str) -> bool:
        """Runs the check from its first stage. Finished stages only repeat their branch, so this also resumes it.

        Returns False if a run of this check is known to be queued or under way already.
        """

    def resume(self, check_id: str) -> None:
        """Continues a check that waits for a person. Store the decision before calling this."""

    def wake(self, check_id: str) -> bool:
        """Continues a run that waits for a person, and starts none. Returns False if none was waiting."""


class Signer(Protocol):
    """Signs traces: an `Ed25519PrivateKey`, or a client of a service that holds one."""

    def sign(self, data: bytes) -> bytes: ...

    def public_key(self) -> Ed25519PublicKey: ...


# A queued task is stored under its routine's name. When a routine moves after a release, its old name goes here.
_EARLIER_NAMES = {
    "relook.advisor.planner.task:plan_job": "relook.jobs.planner:plan_job",
    "relook.operations.closeout:write_closeout": "relook.jobs.closeout:write_closeout",
    "relook.operations.deleting:delete_subject": "relook.admin.erasure:delete_subject",
    "relook.operations.guide:take_turn": "relook.agents.guide:take_turn",
    "relook.operations.importing:import_file": "relook.assets.importing:import_file",
    "relook.operations.labelling:make_labels": "relook.assets.labels:make_labels",
    "relook.operations.loading.staged:load_staged": "relook.assets.loading.staged:load_staged",
    "relook.operations.manuals:obtain": "relook.jobs.manuals:obtain_manual",
    "relook.operations.moving:move_the_rest": "relook.assets.moving:move_the_rest",
    "relook.operations.parts.learning:add_references": "relook.parts.references:add_references",
    "relook.operations.parts.learning:calibrate": "relook.parts.references:calibrate",
    "relook.operations.parts.opinions:second_opinion": "relook.parts.opinions:second_opinion",
    "relook.operations.parts.replay:replay": "relook.parts.replay:replay",
    "relook.operations.parts.report:lot_report": "relook.parts.report:lot_report",
    "relook.operations.parts.variants:accept_variant": "relook.parts.variants:accept_variant",
    "relook.operations.unblurring:unblur": "relook.checks.notes:unblur",
    "relook.reports.export:export": "relook.assets.reports.export:write_export",
    "relook.reports.report:report": "relook.assets.reports:write_report",
    "relook.webhooks.delivering:deliver": "relook.admin.delivery:deliver",
}


class Needs(StrEnum):
    """The set of libraries that a routine needs. It picks the worker, since no Lambda has room for them all."""

    PLAIN = "plain"  # those of the web app, with Pillow, reportlab, openpyxl and httpx
    VISION = "vision"  # OpenCV and numpy
    MODEL = "model"  # Strands, pypdf and httpx


class WorkerFailed(Exception):
    """A worker gave no answer. Its log has the cause."""


@dataclass(frozen=True)
class Routine:
    """A function that a worker can run. Define it at the top of a module, so another process finds it by name."""

    name: str  # module:attribute
    needs: Needs
    run: Callable[["Backend", str], str]


class Workers(Protocol):
    """Runs routines in other threads, or in other Lambdas."""

    def start(self, routine: Routine, payload: str) -> None:
        """Starts the routine without waiting. It may run twice or, after a crash, never."""

    def call(self, routine: Routine, payload: str) -> str:
        """Runs the routine and returns its answer. Payload and answer are at most a few MB."""

    @property
    def stopping(self) -> bool:
        """Whether the process is about to end, so that long routines should stop."""


def name_of(function: Callable[..., object]) -> str:
    return f"{function.__module__}:{function.__qualname__}"


def routine_named(name: str) -> Routine:
    found = pkgutil.resolve_name(_EARLIER_NAMES.get(name, name))
    if not isinstance(found, Routine):
        raise LookupError(f"{name} is not a routine")
    return found


class DiskSpace(StrEnum):
    OK = "ok"
    LOW = "disk_low"
    FULL = "disk_full"  # new photos are refused, and what is left is for records


def utc_now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True, eq=False)
class Backend:
    """The services of one installation. Nearly every operation takes it as its first argument."""

    store: Store
    blobs: Blobs
    notifier: Notifier
    runner: Runner
    workers: Workers
    signer: Signer
    public_url: str  # the origin that links in mail point to, without a closing slash
    now: Callable[[], datetime] = utc_now
    isolated: bool = False  # a visitor's sandbox: it calls no other server, be it a webhook's or a model's
    on_model_call: Callable[[bool], None] = lambda _answered: None  # told of each call, for a dashboard

    def expire_blobs(self) -> None:
        """Deletes the `EXPIRING` blobs that are past their time. S3 does that by itself."""

    def disk_space(self) -> DiskSpace:
        """How much room is left for photos and records."""
        return DiskSpace.OK
