"""`relook` with one planted bug for each promise, to show that the run notices when one is broken."""

from unittest.mock import patch

from relook import cli
from relook.checks import running
from relook.checks.records import traces
from relook.platform.backends import Backend
from relook.platform.backends.local.blobs import FileBlobs
from relook.platform.backends.local.threads import PoolRunner

_keep_upload = FileBlobs.keep_upload
_start = PoolRunner.start
_run_check = running.run_check
_signed_bytes = traces._signed_bytes
_leaked: list[bytes] = []


def _drops_some(blobs: FileBlobs, key: str, data: bytes) -> bool:
    return key.endswith("0") or _keep_upload(blobs, key, data)


def _forgets_some(runner: PoolRunner, check_id: str) -> bool:
    return not check_id.endswith("1") and _start(runner, check_id)


def _leaks(backend: Backend, check_id: str) -> None:
    _leaked.append(b"x" * 3_000_000)  # a working copy
    _run_check(backend, check_id)


def _signs_some_wrongly(check_id: str, seal: traces.Seal) -> bytes:
    return b"" if check_id.endswith("2") else _signed_bytes(check_id, seal)


def main() -> None:
    with (
        patch.object(FileBlobs, "keep_upload", _drops_some),
        patch.object(PoolRunner, "start", _forgets_some),
        patch.object(running, "run_check", _leaks),
        patch.object(traces, "_signed_bytes", _signs_some_wrongly),
        patch("relook.assets.reviews.ensure_may_decide"),  # so a second decision is taken
    ):
        cli.main()
