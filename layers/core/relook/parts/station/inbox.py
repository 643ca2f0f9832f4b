"""The folder in which parts arrive as files."""

import logging
import time
from dataclasses import dataclass
from pathlib import Path

from relook.messages import Message
from relook.parts.station.journal import Journal
from relook.photos import Photo, open_photo
from relook.photos.cameras import CameraFault, StillCamera
from relook.platform.errors import UnreadablePhoto
from relook.platform.folders import is_hidden, is_picture

log = logging.getLogger(__name__)

QUIET_S = 0.3  # a file that has not changed for this long is tried
GIVE_UP_S = 15  # one that still cannot be read, and has not changed, goes to a person
_NAMES_SHOWN = 5


@dataclass(frozen=True)
class Arrival:
    path: Path
    stamp: str
    camera: StillCamera


class WatchedFolder:
    """Gives each picture in a folder once, and leaves the files where they are.

    A file is known by its stamp: its name, size and time of writing. So the folder may be renamed or moved.
    """

    def __init__(self, folder: Path, journal: Journal) -> None:
        self._folder, self._journal = folder.resolve(), journal
        self._done: set[str] = set()
        self._waiting: dict[str, tuple[Path, float]] = {}  # by stamp, oldest first, with when it was first seen
        self._skipped: list[str] = []

    @property
    def busy(self) -> bool:
        return bool(self._waiting)

    @property
    def warning(self) -> str:
        """A sentence that names what the folder holds besides readable pictures. Empty if nothing."""
        return _skipped_message(self._skipped, _NAMES_SHOWN) if self._skipped else ""

    def next(self) -> Arrival | None:
        """The oldest file that is whole. One that is still being written does not hold up the others."""
        if arrival := self._first_whole():
            return arrival
        self._scan()
        return None

    def _first_whole(self) -> Arrival | None:
        for stamp, (path, since_s) in self._waiting.items():
            if (quiet_s := time.monotonic() - since_s) < QUIET_S:
                continue
            try:
                source: Photo | CameraFault = open_photo(path)
            except UnreadablePhoto as error:
                if quiet_s < GIVE_UP_S:
                    continue
                source = CameraFault(str(error))
            if _time_and_stamp(path)[1] == stamp:  # else it changed while it was being read
                del self._waiting[stamp]
                self._done.add(stamp)
                return Arrival(path, stamp, StillCamera(source))
        return None

    def _scan(self) -> None:
        try:
            entries = [path for path in self._folder.iterdir() if not is_hidden(path)]
            found = sorted((*_time_and_stamp(path), path) for path in entries if is_picture(path))
        except OSError as error:
            raise CameraFault(
                Message("Cannot read the folder {folder}: {cause}.", folder=self._folder, cause=error.strerror)
            ) from error
        pictures = {stamp: path for _, stamp, path in found if stamp}
        self._note_skipped(sorted(path.name for path in set(entries).difference(pictures.values())))
        self._journal.forget_absent_files(pictures)
        new = pictures.keys() - self._done - self._waiting.keys()
        self._done = (self._done & pictures.keys()) | set(filter(self._journal.has_seen, new))
        now_s = time.monotonic()
        self._waiting = {
            stamp: self._waiting.get(stamp, (path, now_s))
            for stamp, path in pictures.items()
            if stamp not in self._done
        }

    def _note_skipped(self, names: list[str]) -> None:
        if new := sorted(set(names).difference(self._skipped)):
            log.warning("%s", _skipped_message(new, len(new)))
        self._skipped = names


def _skipped_message(names: list[str], most: int) -> str:
    printable = ["".join(filter(str.isprintable, name)) for name in names[:most]]
    listed = ", ".join([*printable, "…"] if len(names) > most else printable)
    return Message(
        "Not inspected, as folders or no pictures that can be opened ({n}): {names}", n=len(names), names=listed
    )


def _time_and_stamp(path: Path) -> tuple[int, str]:
    """When the file was written, and its stamp. The stamp is empty if it has gone, or is out of reach."""
    try:
        status = path.stat()
    except OSError:
        return 0, ""
    quoted_name = path.as_uri().rpartition("/")[2]
    return status.st_mtime_ns, f"{quoted_name} {status.st_size} {status.st_mtime_ns}"
