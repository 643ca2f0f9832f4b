"""Writing a file so that a crash leaves all of it or none."""

import errno
import os
import uuid
from functools import partial
from pathlib import Path

from relook.platform.errors import NoRoom


def write_whole(path: Path, data: bytes, scratch: Path) -> None:
    """Writes a file atomically, for its owner alone. `scratch` is a folder on the same disk. Raises NoRoom."""
    draft = scratch / uuid.uuid4().hex
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(draft, "xb", opener=partial(os.open, mode=0o600)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        draft.unlink(missing_ok=True)  # or each failed try would take more of the room that is left
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise NoRoom from error
        raise
    if os.name == "posix":  # a rename is durable once its folder is; Windows cannot open a folder
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
