"""`relook doctor`: examine an installation, and say how to mend what is wrong."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from relook.cli import common
from relook.cli.common import DEFAULT_FOLDER, DataOption, JsonOption, StackOption

if TYPE_CHECKING:
    from relook.admin.doctor.results import Result

EXIT_FAULT = 1

PhotoOption = Annotated[
    Path | None, typer.Option(help="The photo to send through a stack. By default, a drawn one.", metavar="FILE")
]


def doctor(
    data: DataOption = DEFAULT_FOLDER, stack: StackOption = "", photo: PhotoOption = None, as_json: JsonOption = False
) -> None:
    """Examine an installation, and say how to mend what is wrong.

    Exits 0 if nothing is at fault, even with warnings, 1 if something is, and 2 if it could not look.
    """
    from relook.admin.doctor.results import has_fault

    common.require_one_place(data, stack)
    if stack:
        with common.open_deployed(stack) as backend:
            from boto3 import Session

            from relook.admin.doctor.stack import StackDoctor

            results = report(StackDoctor(Session(), stack, backend).examine(trial_photo(photo)), as_json=as_json)
    elif photo:
        common.stop("--photo is for a stack. On this machine, try `relook compare`.")
    else:
        from relook.admin.doctor.machine import examine_machine

        results = report(examine_machine(data), as_json=as_json)
    if has_fault(results):
        raise typer.Exit(EXIT_FAULT)


def trial_photo(file: Path | None) -> bytes:
    from relook.samples import SAMPLES, Visit

    return file.read_bytes() if file else SAMPLES[0].shots[Visit.BASELINE].jpeg()


def report(results: "Iterable[Result]", *, as_json: bool = False) -> "list[Result]":
    """Prints each result as it comes, or all of them as JSON, and returns them."""
    reported = []
    for result in results:
        reported.append(result)
        if not as_json:
            typer.echo(f"{result.level:10} {result.name:14} {result.found}")
            if result.mend:
                typer.echo(f"{'':25} -> {result.mend}")
    if as_json:
        typer.echo(json.dumps([result.model_dump(mode="json") for result in reported], indent=2))
    return reported
