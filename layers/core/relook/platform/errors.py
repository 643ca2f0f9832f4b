"""The errors whose messages are fit to show to whoever asked, and what to say when an extra is not installed."""

from importlib.metadata import requires
from importlib.util import find_spec
from typing import Literal

from relook.messages import Message


class UnreadablePhoto(ValueError):
    """The input is not a picture that can be read. The message names the cause."""


class MissingWeights(RuntimeError):
    """The pretrained weights are not on this machine, and could not be downloaded. The message says what to do."""


class NoRoom(OSError):
    """A write failed because the disk is full. It can be tried again once someone has made room."""

    def __str__(self) -> str:
        return Message("The server's disk is full or failing, so this was not saved. Try again later.")


class NotSignedIn(Exception):
    """There is no key, or it is unknown, expired or revoked."""


class Forbidden(Exception):
    """The caller is known, but has no right to do this."""


class FieldRefusal(Exception):
    """A refusal that may name the request's `field` at fault. A form then shows the message beside that field."""

    def __init__(self, *message: object, field: str = "") -> None:
        super().__init__(*message)
        self.field = field


class Invalid(FieldRefusal, ValueError):
    """The request is not valid. The message says why."""


class TooLate(FieldRefusal):
    """The request no longer fits the state of things, as with a review that is decided already."""


class TooLarge(ValueError):
    """A write is past one of the store's limits, so nothing was written."""


class NotFound(LookupError):
    """There is no such thing, or none that the asker may know of."""


_NO_SUCH = {
    "baseline": Message("There is no such baseline."),
    "check": Message("There is no such check."),
    "delivery": Message("There is no such delivery."),
    "finding": Message("There is no such finding."),
    "job": Message("There is no such job."),
    "lot": Message("There is no such lot."),
    "manual": Message("There is no such manual."),
    "person": Message("There is no such person."),
    "result": Message("There is no such result."),
    "review": Message("There is no such review."),
    "site": Message("There is no such site."),
    "subject": Message("There is no such subject."),
    "task": Message("There is no such task."),
    "view": Message("There is no such view."),
    "webhook": Message("There is no such webhook."),
}


def no_such(noun: str) -> NotFound:
    """The error for a missing thing, such as a "view"."""
    return NotFound(_NO_SUCH.get(noun) or Message("There is no such {noun}.", noun=noun))


class UnusableData(Exception):
    """This relook must not work on what is stored. The message says why, and what to do."""


class BadInput(ValueError):
    """A file or folder that was named cannot be used. The message says which, and why."""


SERVER_FAILED = Message("The server failed. Its log has the cause.")
# The errors that a task or a vision call passes on to its caller as they are.
REFUSALS = (Forbidden, Invalid, NoRoom, NotFound, TooLarge, TooLate)


def refusal_type(refusal: Exception) -> type[Exception]:
    """The class among `REFUSALS` that this error is of."""
    return next(kind for kind in REFUSALS if isinstance(refusal, kind))


Extra = Literal["aws", "mcp", "modbus", "models", "mqtt"]
_MODULES: dict[Extra, tuple[str, ...]] = {
    "aws": ("boto3",),
    "mcp": ("mcp",),
    "modbus": ("pymodbus",),
    "mqtt": ("paho",),
    "models": ("strands", "pypdf", "openai"),
}


def install_advice(extra: Extra) -> str:
    """A sentence's end that says how to install a missing extra. Empty if it is installed.

    It names the libraries themselves, since relook may have come from a checkout, a wheel or git.
    """
    if all(map(find_spec, _MODULES[extra])):
        return ""
    listed = (line.partition(";") for line in requires("relook") or ())
    wanted = " ".join(f'"{library.strip()}"' for library, _, marker in listed if marker.rstrip("'\"").endswith(extra))
    return f"needs relook's {extra} extra. Install it with: pip install {wanted}"
