"""What the commands share: options for plain files, and the care that no failure looks like a verdict."""

import traceback
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from relook.platform.errors import MissingWeights, UnreadablePhoto

if TYPE_CHECKING:
    from relook.engine import Settings

TROUBLE = 2

ZonesOption = Annotated[Path | None, typer.Option(help="A JSON list of zones on the baseline.", metavar="FILE")]
PolicyOption = Annotated[Path | None, typer.Option(help="A JSON file of thresholds to override.", metavar="FILE")]
ThermalOption = Annotated[bool, typer.Option("--thermal", help="Thermal pictures: do not correct for light.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


class Guarded(TyperGroup):
    """Python exits 1 on a crash, which a script would read as a change or a fault that was found."""

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except (typer.Exit, typer.Abort, typer.TyperException):
            raise
        except Exception as error:
            stop(_in_words(error) or traceback.format_exc())


def stop(message: object) -> NoReturn:
    typer.echo(message, err=True)
    raise typer.Exit(TROUBLE)


def _in_words(error: Exception) -> str:
    """Empty for a failure that nobody foresaw."""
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
    from relook.engine import Settings
    from relook.policy import Policy, read_policy, read_zones

    return Settings(read_zones(zones) if zones else (), read_policy(policy) if policy else Policy(), thermal)


def check_output(out: Path, suffixes: tuple[str, ...], inputs: Iterable[Path | None]) -> None:
    """Before any work is done."""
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
