"""What the commands that work on a data folder, or on a deployed stack, share."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from relook.cli.guard import stop

if TYPE_CHECKING:
    from relook.platform.access import Caller
    from relook.platform.backends import Backend
    from relook.platform.backends.aws import AwsBackend
    from relook.platform.errors import Extra

DEFAULT_FOLDER = Path("relook-data")

DataOption = Annotated[Path, typer.Option(envvar="RELOOK_DATA", help="The data folder.", metavar="DIR")]
StackOption = Annotated[
    str, typer.Option(envvar="RELOOK_STACK", help="A stack on AWS, in place of the data folder.", metavar="NAME")
]


def require_extra(extra: "Extra", needed_by: str) -> None:
    from relook.platform.errors import lacking

    if advice := lacking(extra):
        stop(f"{needed_by} {advice}")


def require_one_place(data: Path, stack: str) -> None:
    """Or a RELOOK_STACK that was left set would turn a command meant for a folder onto the stack."""
    if stack and data not in (DEFAULT_FOLDER, Path(os.environ.get("RELOOK_DATA", DEFAULT_FOLDER))):
        stop(f"Both the folder {data} and the stack {stack} are named. Drop --data, or --stack and RELOOK_STACK.")


def operator(backend: "Backend") -> "Caller":
    """Whoever can open the data folder or the stack has every right already."""
    from relook.platform.access import Caller
    from relook.platform.records.people import Access, Person

    return Caller(Person(id="command-line", name="Command line", role=Access.ADMIN, created_at=backend.now()))


@contextmanager
def opened(data: Path, stack: str) -> Iterator["Backend"]:
    from relook.platform.records.data_format import require_whole

    require_one_place(data, stack)
    with deployed(stack) if stack else _local(data) as backend:
        require_whole(backend.store)
        yield backend


@contextmanager
def deployed(stack: str) -> Iterator["AwsBackend"]:
    require_extra("aws", "--stack")
    from boto3 import Session

    from relook.platform.backends.aws import NoSuchStack, open_stack
    from relook.platform.backends.aws.clients import SERVICE_ERRORS

    try:
        yield open_stack(Session(), stack)
    except (NoSuchStack, *SERVICE_ERRORS) as error:
        stop(error)


@contextmanager
def _local(data: Path) -> Iterator["Backend"]:
    """An existing folder. A server may be running on it."""
    from relook.checks.running import run_check
    from relook.platform.backends.local import open_local
    from relook.platform.backends.local.folder import DataFolder
    from relook.platform.backends.local.mail import Smtp

    try:
        smtp = Smtp.from_environment(os.environ)
    except ValueError as error:
        stop(error)
    with open_local(DataFolder(data), run_check, smtp=smtp) as backend:
        yield backend
