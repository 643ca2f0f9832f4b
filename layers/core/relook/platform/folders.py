"""Finds the pictures in a user's folder, and reads what their names say."""

import re
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from pathlib import Path

from relook.messages import Message
from relook.platform.errors import BadInput
from relook.platform.limits import STILL_SUFFIXES

# Year first only: 01-02-2024 is January to some and February to others.
TIME_IN_NAME = re.compile(
    r"(?<![0-9])((?:19|20)[0-9]{2})[-_./]?(0[1-9]|1[0-2])[-_./]?([0-3][0-9])"
    r"(?:[-_ T]?([0-2][0-9])[-_.]?([0-5][0-9])[-_.]?([0-5][0-9])[0-9]{0,3})?(?![0-9])"
)
# What lies among photos and is none.
_OTHER_SUFFIXES = (
    *(
        ".txt",
        ".md",
        ".log",
        ".rtf",
        ".pdf",
        ".doc",
        ".docx",
        ".odt",
        ".csv",
        ".xls",
        ".xlsx",
        ".ods",
        ".html",
        ".json",
    ),
    *(".xml", ".xmp", ".aae", ".thm", ".db", ".ini", ".lnk", ".url"),
)


def entries_of(folder: Path) -> list[Path]:
    """All that a folder holds and that is not hidden, by name."""
    try:
        return sorted(path for path in folder.iterdir() if not is_hidden(path))
    except OSError as error:
        raise BadInput(
            Message("Cannot read the folder {folder}: {cause}.", folder=folder, cause=error.strerror)
        ) from error


def is_hidden(path: Path) -> bool:
    """Whether its name is one that programs write to before they rename the finished file."""
    return path.name.startswith((".", "~"))


def is_picture(path: Path) -> bool:
    """Whether a file is a picture, by its name."""
    return path.suffix.lower() in STILL_SUFFIXES and not is_hidden(path) and not path.is_dir()


def may_be_photo(path: str) -> bool:
    """False for a hidden file, a document or a sidecar. Any other is tried, so that no photo is passed over unseen."""
    hidden = any(part.startswith((".", "@eaDir")) and part != ".." for part in Path(path).parts)
    return not hidden and Path(path).suffix.lower() not in _OTHER_SUFFIXES


def time_in(path: str, zone: tzinfo = UTC) -> datetime | None:
    """The date and time in a path, read as local to `zone`. Of several, the one nearest to its end."""
    for found in reversed(TIME_IN_NAME.findall(path)):
        with suppress(ValueError):
            year, month, day, hour, minute, second = (int(part or 0) for part in found)
            return datetime(year, month, day, hour if found[3] else 12, minute, second, tzinfo=zone).astimezone(UTC)
    return None
