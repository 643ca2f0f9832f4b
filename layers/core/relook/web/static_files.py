"""The pages' scripts, styles and icons, under an address that changes whenever one of them does.

A page names the files of its own version, and a script imports others by relative paths. So a browser may keep them for
good, and never mixes two versions. On AWS they are published to a bucket under the same address.
"""

import hashlib
import mimetypes
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jinja2.ext import Extension
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

MOUNT = "/static"
VERSIONS = "v"  # the folder of the versions, under MOUNT
KEEP_FOR_GOOD = "public, max-age=31536000, immutable"

_FOLDER = Path(__file__).parent / "static"
_TYPES = mimetypes.MimeTypes()  # Python's own table: Windows may say text/plain for a script, which no browser runs
_TYPES.add_type("text/javascript", ".js")


@dataclass(frozen=True)
class StaticFile:
    data: bytes
    media_type: str
    sha256: str


@cache
def files() -> dict[str, StaticFile]:
    """Every file by its name. They are read once, so that an upgrade on disk cannot change a version that is in use."""
    found = {}
    for path in sorted(filter(Path.is_file, _FOLDER.rglob("*"))):
        data, media_type = path.read_bytes(), _TYPES.guess_type(path.name)[0] or "text/plain"
        charset = "; charset=utf-8" if media_type.startswith("text/") else ""
        name = path.relative_to(_FOLDER).as_posix()
        found[name] = StaticFile(data, media_type + charset, hashlib.sha256(data).hexdigest())
    return found


@cache
def version_folder() -> str:
    """Where this version's files lie under MOUNT, such as `v/0123456789ab`."""
    listing = "".join(f"{name} {file.sha256}\n" for name, file in sorted(files().items()))
    return f"{VERSIONS}/{hashlib.sha256(listing.encode()).hexdigest()[:12]}"


async def serve(request: Request) -> Response:
    """A file of this version, or one by its plain name. Another version's is not found."""
    asked = request.url.path.removeprefix(f"{MOUNT}/")
    name = asked.removeprefix(f"{version_folder()}/")
    if request.method != "GET":
        raise HTTPException(405, headers={"Allow": "GET, HEAD"})
    if (file := files().get(name)) is None:
        raise HTTPException(404)
    # From the content, since every file in a Lambda has the same date.
    headers = {"ETag": f'"{file.sha256[:32]}"', "Cache-Control": "no-cache" if name == asked else KEEP_FOR_GOOD}
    if headers["ETag"] in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return Response(file.data, media_type=file.media_type, headers=headers)


class VersionedAddresses(Extension):
    """Turns each "/static/NAME" in a template into this version's address, so that no page can forget to."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return source.replace(f'"{MOUNT}/', f'"{MOUNT}/{version_folder()}/')
