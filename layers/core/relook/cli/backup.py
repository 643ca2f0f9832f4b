"""`relook export` and `relook import`: backup, restore, and moving between a folder and AWS."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated

import typer

from relook.cli.common import (
    DEFAULT_FOLDER,
    DataOption,
    StackOption,
    open_backend,
    open_deployed,
    progress_bar,
    require_one_place,
    stop,
)

if TYPE_CHECKING:
    from relook.admin.backup.container import Counts
    from relook.admin.backup.exporting import Source

_PASSPHRASE = "RELOOK_PASSPHRASE"  # no option takes it, since others on the machine can read a command line
_NO_SECRETS = (
    "It holds every photo: keep it secret. It has no passphrase, so the keys, the outbox, and the secrets of "
    "webhooks and of company sign-in were left out. --encrypt includes them."
)
_NEW_SECRETS = (
    "The backup had no passphrase, and so no secrets. New traces get another key (`relook trace key`), each webhook "
    "needs a new secret, company sign-in needs its client secret again, and phones must install a new certificate."
)


def export_all(
    file: Annotated[Path, typer.Argument(help="The new archive, such as backup.zip. - is standard output.")],
    encrypt: Annotated[
        bool, typer.Option("--encrypt", help=f"Ask for a passphrase. {_PASSPHRASE} gives one without asking.")
    ] = False,
    data: DataOption = DEFAULT_FOLDER,
    stack: StackOption = "",
) -> None:
    """Back up all records and photos to one file, and with a passphrase the keys too. The server may be running."""
    from relook.admin.backup.container import writing
    from relook.admin.backup.exporting import export

    with _source(data, stack) as source, _new_file(file) as output:
        passphrase = _passphrase(ask=encrypt, twice=True)
        with writing(output, source.backend.now(), passphrase) as archive, progress_bar() as bar:
            counts = export(source, archive, bar)
    advice = "Without its passphrase it is lost." if passphrase else _NO_SECRETS
    typer.echo(f"Exported {_counts_text(counts)}. {advice}", err=True)


def import_all(
    file: Annotated[Path, typer.Argument(help="An archive from `relook export`.", exists=True, dir_okay=False)],
    check: Annotated[bool, typer.Option("--check", help="Only verify the archive, and write nothing.")] = False,
    data: DataOption = DEFAULT_FOLDER,
    stack: StackOption = "",
) -> None:
    """Restore a backup into a new data folder or a new stack. It overwrites nothing."""
    from relook.admin.backup import importing
    from relook.admin.backup.container import TRACE_KEY, Reader, counts_in, header_in, unzipped

    require_one_place(data, stack)
    with unzipped(file) as zipped:
        header, has_secrets = header_in(zipped), TRACE_KEY in zipped.namelist()
        passphrase = _passphrase(ask=bool(header.salt) and sys.stdin.isatty(), twice=False)
        with progress_bar() as bar:
            if check:
                counts, result = counts_in(Reader(zipped, passphrase, bar)), "The archive is whole"
            elif stack:
                with open_deployed(stack) as backend:
                    from relook.admin.backup import into_stack

                    into_stack.require_empty_stack(backend)
                    counts = into_stack.import_into_stack(Reader(zipped, passphrase, bar), backend, bar)
                result = f"Imported to {backend.public_url}"
            else:
                importing.require_empty_folder(data)
                counts = importing.import_into_folder(Reader(zipped, passphrase, bar), data, bar)
                result = f"Imported to {data}"
    typer.echo(f"{result}: {_counts_text(counts)}, as of {header.made_at:%Y-%m-%d %H:%M} UTC.")
    if not (check or has_secrets):
        typer.echo(_NEW_SECRETS, err=True)


@contextmanager
def _source(data: Path, stack: str) -> Iterator["Source"]:
    from relook.admin.backup.exporting import Source

    with open_backend(data, stack) as backend:
        # A command's signer always holds the private key, locally and on AWS.
        yield Source(backend, backend.signer.private_bytes_raw(), None if stack else data)  # type: ignore[attr-defined]


@contextmanager
def _new_file(path: Path) -> Iterator[IO[bytes]]:
    """A file to write the archive to. Only its owner can read it, and it gets its name once it is whole."""
    if str(path) == "-":
        if sys.stdout.isatty():
            stop("Will not write an archive to the terminal. Name a file, or pipe it.")
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if path.exists():
        stop(f"{path} exists, and an export overwrites nothing. Name a new file.")
    if not path.parent.is_dir():
        stop(f"Cannot write {path}: there is no folder {path.parent}.")
    descriptor, partial = tempfile.mkstemp(dir=path.parent, prefix=f"{path.name}.", suffix=".partial")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        Path(partial).rename(path)
    finally:
        Path(partial).unlink(missing_ok=True)


def _passphrase(*, ask: bool, twice: bool) -> str:
    if (given := os.environ.get(_PASSPHRASE, "")) or not ask:
        return given
    return str(typer.prompt("Passphrase", hide_input=True, confirmation_prompt=twice, err=True))


def _counts_text(counts: "Counts") -> str:
    return f"{counts.records:,} records and {counts.blobs:,} files"
