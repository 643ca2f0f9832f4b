"""What the commands share: options, exit codes, opening a data folder or a stack, writing files, and a progress bar."""

import os
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from relook.platform.errors import MissingWeights, UnreadablePhoto

if TYPE_CHECKING:
    from pydantic import BaseModel
    from rich.progress import Progress

    from relook.engine import Settings
    from relook.platform.access import Caller
    from relook.platform.backends import Backend
    from relook.platform.backends.aws import AwsBackend
    from relook.platform.errors import Extra
    from relook.platform.tasks.work import Bookmark


EXIT_TROUBLE = 2

ZonesOption = Annotated[Path | None, typer.Option(help="A JSON list of zones on the baseline.", metavar="FILE")]
PolicyOption = Annotated[Path | None, typer.Option(help="A JSON file of thresholds to override.", metavar="FILE")]
ThermalOption = Annotated[
    bool, typer.Option("--thermal", help="Thermal pictures that hold only a palette. A radiometric file needs no flag.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


class CommandGroup(TyperGroup):
    """Commands that exit 2 on any error. Python's own 1 would read as a change, or as a fault that was found."""

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except (typer.Exit, typer.Abort, typer.TyperException):
            raise
        except Exception as error:
            stop(_explain_error(error) or traceback.format_exc())


def stop(message: object) -> NoReturn:
    """Prints the message to standard error, and exits 2."""
    typer.echo(message, err=True)
    raise typer.Exit(EXIT_TROUBLE)


def _explain_error(error: Exception) -> str:
    """The error as a line for the terminal. Empty for a failure that nobody foresaw."""
    import sqlite3

    from pydantic import ValidationError

    from relook.platform.backends.local.folder import UnusableFolder
    from relook.platform.errors import BadInput, Invalid, NotFound, TooLate, UnusableData
    from relook.platform.inputs import explain

    match error:
        case ValidationError():
            return explain(error)
        case BadInput() | UnreadablePhoto() | UnusableFolder() | UnusableData() | NotFound() | Invalid() | TooLate():
            return str(error)
        case MissingWeights():
            return str(error)
        case OSError():
            cause = error.__cause__ if isinstance(error.__cause__, OSError) else error  # the system's own words
            return f"Cannot use {cause.filename}: {cause.strerror}." if cause.filename else cause.strerror or str(error)
        case sqlite3.DatabaseError():
            return f"The data folder's records cannot be used: {error}."
    return ""


def settings_from(zones: Path | None, policy: Path | None, thermal: bool) -> "Settings":
    """The engine's settings from the --zones, --policy and --thermal options."""
    from relook.engine import Settings
    from relook.policy import Policy, read_policy, read_zones

    return Settings(read_zones(zones) if zones else (), read_policy(policy) if policy else Policy(), thermal)


def check_output(out: Path, suffixes: tuple[str, ...], inputs: Iterable[Path | None]) -> None:
    """Stops unless `out` can be written without overwriting an input. Call it before any work is done."""
    if out.suffix.lower() not in suffixes:
        stop(f"Cannot write {out}: the name must end in {' or '.join(suffixes)}.")
    if not out.parent.is_dir():
        stop(f"Cannot write {out}: there is no folder {out.parent}.")
    if out.exists() and any(path and path.exists() and out.samefile(path) for path in inputs):
        stop(f"Will not write {out}: it is one of the inputs.")


def write_output(out: Path, data: bytes) -> None:
    try:
        out.write_bytes(data)
    except OSError as error:
        stop(f"Cannot write {out}: {error.strerror}.")


DEFAULT_FOLDER = Path("relook-data")

DataOption = Annotated[Path, typer.Option(envvar="RELOOK_DATA", help="The data folder.", metavar="DIR")]
StackOption = Annotated[
    str, typer.Option(envvar="RELOOK_STACK", help="A stack on AWS, in place of the data folder.", metavar="NAME")
]


def require_extra(extra: "Extra", needed_by: str) -> None:
    """Stops, and says how to install the extra, if it is missing."""
    from relook.platform.errors import install_advice

    if advice := install_advice(extra):
        stop(f"{needed_by} {advice}")


def require_one_place(data: Path, stack: str) -> None:
    """Stops if both a folder and a stack are named, as when RELOOK_STACK was left set."""
    if stack and data not in (DEFAULT_FOLDER, Path(os.environ.get("RELOOK_DATA", DEFAULT_FOLDER))):
        stop(f"Both the folder {data} and the stack {stack} are named. Drop --data, or --stack and RELOOK_STACK.")


def command_line_caller(backend: "Backend") -> "Caller":
    """The caller for a command: an administrator, since whoever can open the data has every right already."""
    from relook.platform.access import Caller
    from relook.platform.records.people import Access, Person

    return Caller(Person(id="command-line", name="Command line", role=Access.ADMIN, created_at=backend.now()))


@contextmanager
def open_backend(data: Path, stack: str) -> Iterator["Backend"]:
    """The backend of the stack, if one is named, or else of the data folder."""
    from relook.platform.records.data_format import require_whole

    require_one_place(data, stack)
    with open_deployed(stack) if stack else _open_folder(data) as backend:
        require_whole(backend.store)
        yield backend


@contextmanager
def open_deployed(stack: str) -> Iterator["AwsBackend"]:
    """The backend of a stack on AWS."""
    require_extra("aws", "--stack")
    from boto3 import Session

    from relook.platform.backends.aws import NoSuchStack, open_stack
    from relook.platform.backends.aws.clients import SERVICE_ERRORS

    try:
        yield open_stack(Session(), stack)
    except (NoSuchStack, *SERVICE_ERRORS) as error:
        stop(error)


@contextmanager
def _open_folder(data: Path) -> Iterator["Backend"]:
    """The backend of an existing data folder. A server may be running on it."""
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


class ProgressBar:
    """A `ProgressReporter` that draws a bar in the terminal. A command runs to its end, so it keeps no bookmark."""

    def __init__(self, display: "Progress") -> None:
        self._display, self._task = display, display.add_task("", total=None)

    def progress(self, done: int, total: int, note: str = "") -> None:
        self._display.update(self._task, completed=done, total=total or None, description=note)

    def bookmark(self, kind: "type[Bookmark]") -> "Bookmark | None":
        return None

    def keep(self, bookmark: "BaseModel") -> None:
        pass


@contextmanager
def progress_bar() -> Iterator[ProgressBar]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as display:
        yield ProgressBar(display)
