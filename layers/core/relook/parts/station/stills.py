"""Parts that arrive as files: a photo as a camera, and the folder that is watched for them."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from relook.messages import Message
from relook.parts.station.recipe import is_picture
from relook.photos import DETAIL_PX, Photo, open_photo
from relook.photos.cameras import CameraFault, Control, cropped
from relook.platform.errors import UnreadablePhoto
from relook.results import Box
from relook.vision.arrays import Image

QUIET_S = 0.3  # a file that has not changed for this long is tried
GIVE_UP_S = 15  # one that still cannot be read, and has not changed, goes to a person


class StillCamera:
    """It has one picture, at its full size, and no controls."""

    def __init__(self, photo: Photo | CameraFault) -> None:
        self._source = photo
        self.controls: frozenset[Control] = frozenset()

    @property
    def _photo(self) -> Photo:
        if isinstance(self._source, CameraFault):
            raise self._source
        return self._source

    def capture(self) -> Image:
        return self._photo.detail(DETAIL_PX)

    def close_up(self, box: Box) -> Image:
        return cropped(self._photo.detail(max(self._photo.size)), box)

    def adjust(self, control: Control, direction: int) -> None:
        raise CameraFault("A photo has no controls.")

    def reset(self) -> None:
        pass


@dataclass(frozen=True)
class Arrival:
    path: Path
    mark: str  # changes when the file does
    camera: StillCamera


class WatchedFolder:
    """Files are left where they are. `seen` says whether a mark already has its result."""

    def __init__(self, folder: Path, seen: Callable[[str], bool]) -> None:
        self._folder, self._seen = folder.resolve(), seen
        self._done: set[str] = set()
        self._waiting: dict[str, tuple[Path, float]] = {}  # oldest first, each with when it was first seen so

    @property
    def busy(self) -> bool:
        return bool(self._waiting)

    def next(self) -> Arrival | None:
        """The oldest file that is whole. One that is still being written does not hold up the others."""
        if arrival := self._first_whole():
            return arrival
        self._look()
        return None

    def _first_whole(self) -> Arrival | None:
        for mark, (path, since_s) in self._waiting.items():
            if (quiet_s := time.monotonic() - since_s) < QUIET_S:
                continue
            try:
                source: Photo | CameraFault = open_photo(path)
            except UnreadablePhoto as error:
                if quiet_s < GIVE_UP_S:
                    continue
                source = CameraFault(str(error))
            if _stamp(path)[1] == mark:  # else it changed while it was being read
                del self._waiting[mark]
                self._done.add(mark)
                return Arrival(path, mark, StillCamera(source))
        return None

    def _look(self) -> None:
        try:
            found = sorted((*_stamp(path), path) for path in self._folder.iterdir() if is_picture(path))
        except OSError as error:
            raise CameraFault(
                Message("Cannot read the folder {folder}: {cause}.", folder=self._folder, cause=error.strerror)
            ) from error
        now_s, known = time.monotonic(), self._done.union(self._waiting)
        self._done = {mark for _, mark, _ in found if mark in self._done or (mark not in known and self._seen(mark))}
        self._waiting = {
            mark: self._waiting.get(mark, (path, now_s)) for _, mark, path in found if mark and mark not in self._done
        }


def _stamp(path: Path) -> tuple[int, str]:
    """When the file was written, and its mark. The mark is empty if it has gone, or is out of reach."""
    try:
        status = path.stat()
    except OSError:
        return 0, ""
    return status.st_mtime_ns, f"{path.as_uri()} {status.st_size} {status.st_mtime_ns}"
