"""The files of one set: finding them in a folder, and reading each into a photo, its hash and its time."""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from relook.conditions.results import PhotoFile, Side
from relook.messages import Message
from relook.photos import Photo, content_of, open_photo
from relook.photos.taken import taken
from relook.platform.errors import BadInput, UnreadablePhoto
from relook.platform.folders import may_be_photo

PathLike = str | os.PathLike[str]
Given = PathLike | Iterable[PathLike] | Mapping[str, PathLike | bytes]


@dataclass(frozen=True)
class Entry:
    """A file that is yet to be read. `content` raises `UnreadablePhoto`."""

    content: Callable[[], bytes]
    modified_at: datetime | None = None


class PhotoSet:
    """Named files. The first `kept` photos stay decoded, at 2 to 3 MB each, and others are decoded when needed."""

    def __init__(self, side: Side, entries: Mapping[str, Entry], kept: int = 0) -> None:
        self.side, self.names = side, sorted(entries)
        self._entries, self._to_keep = entries, set(self.names[:kept])
        self._kept: dict[str, Photo] = {}

    def read(self, name: str) -> tuple[PhotoFile, Photo | None]:
        """The file's facts, and its photo unless it is unreadable."""
        file = PhotoFile(side=self.side, name=name, modified_at=self._entries[name].modified_at)
        try:
            data = self._entries[name].content()
            file = file.but(sha256=hashlib.sha256(data).hexdigest(), taken_at=_taken_at(data))
            return file, self._decode(name, data)
        except UnreadablePhoto as error:
            return file.but(fault=Message.of(error)), None

    def photo(self, name: str) -> Photo:
        """The photo of a file that was readable."""
        return self._kept.get(name) or self._decode(name, self._entries[name].content())

    def _decode(self, name: str, data: bytes) -> Photo:
        photo = replace(open_photo(data), original=self._entries[name].content)  # so that it does not hold the file
        if name in self._to_keep:
            self._kept[name] = photo
        return photo


def _taken_at(data: bytes) -> datetime | None:
    if (stamp := taken(data)) is None:
        return None
    return stamp.at if stamp.at == stamp.latest else stamp.at.replace(tzinfo=None)


def entries_in(given: Given, other: Given) -> dict[str, Entry]:
    """The files of a folder, a list or a mapping, by name. A folder leaves out the `other` set's, if that is inside."""
    if isinstance(given, str | os.PathLike):
        inner = Path(other).resolve() if isinstance(other, str | os.PathLike) else None
        sources: Mapping[str, PathLike | bytes] = _files_in(Path(given), inner)
    else:
        sources = given if isinstance(given, Mapping) else {os.fspath(path): path for path in given}
    if not sources:
        raise BadInput("A set has no photos.")
    return {_printable(name): Entry(partial(content_of, each), _modified_at(each)) for name, each in sources.items()}


def _files_in(folder: Path, left_out: Path | None) -> dict[str, Path]:
    """The files that may be photos, at any depth. A folder that cannot be listed counts as an unreadable file."""
    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder.")
    paths: list[Path] = []
    seen = {folder.resolve(), left_out}
    for parent, folders, names in os.walk(folder, onerror=lambda e: paths.append(Path(e.filename)), followlinks=True):
        paths.extend(Path(parent, name) for name in names)
        folders[:] = [name for name in sorted(folders) if Path(parent, name).resolve() not in seen]
        seen.update(Path(parent, name).resolve() for name in folders)
    named = {path.relative_to(folder).as_posix(): path for path in paths}
    files = {name: path for name, path in named.items() if may_be_photo(name)}
    if not files:
        raise BadInput(f"There are no photos in {folder}.")
    return files


def _printable(name: str) -> str:
    """A file's name, with any bytes that are not UTF-8 spelt out."""
    return os.fsencode(name).decode(errors="backslashreplace")


def _modified_at(source: PathLike | bytes) -> datetime | None:
    if isinstance(source, bytes) or not Path(source).exists():
        return None
    return datetime.fromtimestamp(int(Path(source).stat().st_mtime), UTC)
