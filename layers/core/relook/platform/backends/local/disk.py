"""The room that is left on a data folder's disk.

Signing in, revoking and deleting all write records, so a full disk must not stop those. Photos are therefore refused
while a little room is still left. In case another program takes that too, a server keeps a reserve file to give up.
"""

import os
import shutil
from pathlib import Path

from relook.platform.backends import DiskSpace
from relook.platform.backends.local.files import write_whole
from relook.platform.errors import NoRoom

RESERVE = "reserve"  # the file's name in the data folder
# Each is a number of bytes and a share of the disk. The lesser counts, so that a small disk can be used too.
_LOW_BELOW = (2_000_000_000, 0.2)  # some 600 photos of 12 MP
_FULL_BELOW = (100_000_000, 0.05)
_RESERVE_SIZE = (16_000_000, 0.02)  # SQLite's log grows to 4 MB before it is used again


def space_at(folder: Path, after_writing: int = 0) -> DiskSpace:
    """How much room the folder's disk has, or would have after this many more bytes."""
    total, _used, free = shutil.disk_usage(folder)
    free -= after_writing
    if free < _bytes(_FULL_BELOW, total):
        return DiskSpace.FULL
    return DiskSpace.LOW if free < _bytes(_LOW_BELOW, total) else DiskSpace.OK


def require_room(folder: Path, size: int) -> None:
    """Raises NoRoom if a file of this size would take the room that is kept for records."""
    if space_at(folder, after_writing=size) is DiskSpace.FULL:
        raise NoRoom


def keep_reserve(root: Path, scratch: Path) -> None:
    """Writes the data folder's reserve file, if it is missing and there is room for it."""
    total, _used, _free = shutil.disk_usage(root)
    size = _bytes(_RESERVE_SIZE, total)
    if not (root / RESERVE).exists() and space_at(root, after_writing=size) is not DiskSpace.FULL:
        write_whole(root / RESERVE, os.urandom(size), scratch)  # zeros take no room on a disk that compresses


def release_reserve(root: Path) -> bool:
    """Deletes the reserve file. Returns False if there was none."""
    try:
        (root / RESERVE).unlink()
    except FileNotFoundError:
        return False
    return True


def _bytes(limit: tuple[int, float], total: int) -> int:
    most, share = limit
    return min(most, int(share * total))
