"""Hands over a folder's photos in the order in which they were taken, and those that arrive later."""

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from relook.photos import Photo, open_photo
from relook.photos.taken import taken
from relook.platform.errors import UnreadablePhoto
from relook.platform.folders import entries_of, is_picture, time_in
from relook.platform.limits import MAX_BYTES
from relook.timeline import Order
from relook.timeline.events import Capture

QUIET_S = 1.0  # a file that has not changed for this long is tried
GIVE_UP_S = 15  # one that still cannot be read by then is reported
_NUMBER = re.compile(r"([0-9]+)")
_EARLIEST = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Arrival:
    capture: Capture
    photo: Photo | None
    trouble: str = ""  # why there is no photo


@dataclass(frozen=True)
class _File:
    """One state of a file. A camera that writes over the same name makes a new one."""

    path: Path
    size: int
    modified_ns: int


class PhotoFolder:
    def __init__(self, folder: Path, order: Order, *, following: bool) -> None:
        self._folder, self._order, self._following = folder, order, following
        self._done: set[_File] = set()
        self._seen_at: dict[_File, float] = {}
        self._latest = _EARLIEST

    def arrivals(self) -> Iterator[Arrival]:
        """The photos that have not been handed over yet. When following, those still being written wait."""
        files, now_s = self._files(), time.monotonic()
        self._done.intersection_update(files)
        self._seen_at = {each: self._seen_at.get(each, now_s) for each in files if each not in self._done}
        quiet_s = {each: now_s - since_s for each, since_s in self._seen_at.items()}
        ready = [each for each in quiet_s if not self._following or quiet_s[each] >= QUIET_S]
        for file, capture in _in_order(ready, self._order):
            arrival = self._open(file.path, capture)
            if arrival.photo or not self._following or quiet_s[file] >= GIVE_UP_S:
                self._done.add(file)
                yield arrival

    def _files(self) -> list[_File]:
        files = []
        for path in filter(is_picture, entries_of(self._folder)):
            try:
                status = path.stat()
                files.append(_File(path, status.st_size, status.st_mtime_ns))
            except OSError:  # reading it will say why
                files.append(_File(path, 0, 0))
        return files

    def _open(self, path: Path, capture: Capture) -> Arrival:
        try:
            photo = open_photo(path)
        except UnreadablePhoto as error:
            return Arrival(capture, None, str(error))
        if self._order is Order.TAKEN and capture.taken:
            if capture.taken < self._latest:
                return Arrival(capture, None, "It arrived after later photos. Start again to put it in its place.")
            self._latest = capture.taken
        return Arrival(capture, photo)


def _in_order(files: list[_File], order: Order) -> list[tuple[_File, Capture]]:
    """The files with their times. With no times, numbered names give the order, or else when they were written."""
    files = sorted(files, key=lambda each: _natural(each.path.name))
    times = {each: _time_taken(each.path) for each in files}
    numbered = len({_NUMBER.sub("0", each.path.stem) for each in files}) == 1
    if order is Order.TAKEN and any(times.values()):
        places, latest = {}, _EARLIEST
        for file in files:  # one with no time follows the name before it
            places[file] = latest = times[file] or latest
        files.sort(key=places.__getitem__)
    elif order is Order.MODIFIED or (order is Order.TAKEN and not numbered):
        files.sort(key=lambda each: each.modified_ns)
    return [(each, Capture(_printable(each.path.name), times[each])) for each in files]


def _time_taken(path: Path) -> datetime | None:
    """The time in a file's metadata, or else in its name."""
    try:
        with path.open("rb") as file:
            stamp = taken(file.read(MAX_BYTES))
    except OSError:
        stamp = None
    return stamp.at if stamp else time_in(path.name)


def _natural(name: str) -> list[str | int]:
    """A key that puts frame9 before frame10."""
    return [int(part) if at % 2 else part for at, part in enumerate(_NUMBER.split(name.casefold()))]


def _printable(name: str) -> str:
    return "".join(each if each.isprintable() else "?" for each in name)
