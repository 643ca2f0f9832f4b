"""Blobs as files, behind signed URLs of the same form as S3's."""

import hmac
import os
import re
import shutil
import threading
import time
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from urllib.parse import urlencode

from relook.platform.backends.blobs import Blob, MissingBlob, UploadForm
from relook.platform.backends.local.disk import require_room
from relook.platform.backends.local.files import write_whole

UPLOAD_PATH = "/uploads"
DOWNLOAD_PATH = "/blobs"
_EXPIRY_STEP_S = 600  # a picture keeps one URL for this long, so that browsers can cache it
_KEY = re.compile(r"[\w-]+(/[\w-][\w.-]*)*", re.ASCII)


class BadSignature(PermissionError):
    """A signed URL or form was altered, or has expired."""


class FileBlobs:
    def __init__(self, root: Path, scratch: Path, secret: bytes) -> None:
        self._root, self._scratch, self._secret = root, scratch, secret
        self._uploading = threading.Lock()

    def put(self, key: str, data: bytes) -> None:
        require_room(self._scratch, len(data))
        write_whole(self._path(key), data, self._scratch)

    def get(self, key: str, version: str | None = None) -> Blob:
        try:
            return Blob(self._path(key).read_bytes(), version="1")  # an upload is never replaced
        except FileNotFoundError:
            raise MissingBlob(key) from None

    def exists(self, key: str) -> bool:
        return self._path(key).is_file()

    def every_key(self) -> Iterator[str]:
        for folder, _, names in os.walk(self._root):
            keys = (Path(folder, name).relative_to(self._root).as_posix() for name in names)
            yield from filter(_KEY.fullmatch, keys)  # a file manager leaves files of its own

    def delete(self, key: str) -> None:
        self._path(key).unlink(missing_ok=True)

    def delete_under(self, prefixes: Collection[str]) -> None:
        starts: defaultdict[Path, set[str]] = defaultdict(set)
        for prefix in prefixes:
            parent, _, name = prefix.rpartition("/")
            starts[self._path(parent)].add(name)
        for folder, names in starts.items():  # each is listed once, since it may hold every photo there is
            lengths = {len(name) for name in names}
            for name in os.listdir(folder) if folder.is_dir() else ():  # noqa: PTH208 (a Path for each is slow)
                if any(name[:length] in names for length in lengths):
                    _remove(folder / name)

    def delete_older(self, folder: str, than: datetime) -> None:
        """Deletes the folder's blobs that were written before this time."""
        for path in sorted(self._path(folder).rglob("*"), reverse=True):  # a folder after what it holds
            with suppress(OSError):  # it is gone already, or a folder that is not empty
                if path.stat().st_mtime < than.timestamp():
                    path.rmdir() if path.is_dir() else path.unlink()

    def sign_download(self, key: str, valid_for: timedelta) -> str:
        expires = _expiry(valid_for)
        expires += -expires % _EXPIRY_STEP_S
        query = urlencode({"expires": expires, "signature": self._sign("GET", key, expires)})
        return f"{DOWNLOAD_PATH}/{key}?{query}"

    def sign_upload(self, key: str, max_bytes: int, valid_for: timedelta) -> UploadForm:
        expires = _expiry(valid_for)
        signature = self._sign(f"POST {max_bytes}", key, expires)
        fields = {"key": key, "max_bytes": str(max_bytes), "expires": str(expires), "signature": signature}
        return UploadForm(UPLOAD_PATH, fields)

    def serve_download(self, key: str, expires: int, signature: str) -> bytes:
        self._verify("GET", key, expires, signature)
        return self.get(key).data

    def verify_upload(self, key: str, max_bytes: int, expires: int, signature: str) -> None:
        self._verify(f"POST {max_bytes}", key, expires, signature)

    def keep_upload(self, key: str, data: bytes) -> bool:
        """Stores an upload unless the key has one already. Returns False if that one has other bytes."""
        with self._uploading:
            if self.exists(key):
                return self.get(key).data == data
            self.put(key, data)
            return True

    def _path(self, key: str) -> Path:
        if not _KEY.fullmatch(key):
            raise ValueError(f"{key!r} is not a blob key")
        return self._root / key

    def _sign(self, action: str, key: str, expires: int) -> str:
        return hmac.new(self._secret, f"{action}\n{expires}\n{key}".encode(), "sha256").hexdigest()

    def _verify(self, action: str, key: str, expires: int, signature: str) -> None:
        if not hmac.compare_digest(self._sign(action, key, expires).encode(), signature.encode()):
            raise BadSignature("The signature does not match.")
        if expires < time.time():
            raise BadSignature("The signed address has expired. Ask for a new one.")


def _expiry(valid_for: timedelta) -> int:
    return int(time.time() + valid_for.total_seconds())


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
