"""A relook server, local or deployed, as a station calls it."""

import json
import time
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar
from urllib.parse import urlencode, urljoin

import httpx
from pydantic import BaseModel, ValidationError

from relook.checks.records.subjects import Overrides
from relook.messages import KEEP_TEMPLATES, Message
from relook.parts.records.part_types import MAX_DIRECT_PICTURE_BYTES
from relook.parts.records.results import Report
from relook.parts.station.recipe import Recipe, lossless_picture, sha256_of
from relook.photos import Photo
from relook.platform.backends.blobs import UploadForm
from relook.platform.limits import MAX_BYTES
from relook.platform.outbound import FetchFailed, Reply, fetch
from relook.zones import Zone

T = TypeVar("T", bound=BaseModel)

_PATIENCE_S = 30
_TRANSFER_S = 300  # for one picture
_TASK_S = 900  # learning 200 large pictures takes minutes


class Outage(Exception):
    """The server cannot be used just now. Nothing is wrong with what was sent, so it is sent again later."""


class Refused(Outage):
    """The server will not take this very request."""


class Gone(Outage):
    """The server lacks what was asked for."""


class RemotePicture(BaseModel):
    sha256: str
    url: str


class RemotePartType(BaseModel):
    """A part type, as far as a station needs it."""

    id: str
    revision: str
    setup: int
    references: list[RemotePicture]
    known_defects: list[RemotePicture] = []
    zones: tuple[Zone, ...]
    policy: Overrides
    view_width_mm: float | None
    held_lots: list[str]


class RemoteState(BaseModel):
    """What a station must know at once of its part type."""

    revision: str
    held_lots: list[str]


class _Found(BaseModel):
    items: list[RemotePartType]


class _Receipt(BaseModel):
    received: list[str]


class _Task(BaseModel):
    id: str
    status: str
    error: str
    upload: UploadForm | None


class _Problem(BaseModel):
    detail: str


class Server:
    def __init__(self, url: str, key: str) -> None:
        self.url, self._key = url.rstrip("/"), key

    def find(self, name: str) -> RemotePartType | None:
        found = self._json(_Found, "GET", f"/parts?{urlencode({'name': name})}").items
        if len(found) > 1:
            raise Outage("Several sites have a part type of that name. Use a key that is limited to one site.")
        return found[0] if found else None

    def get(self, part_id: str) -> RemotePartType:
        return self._json(RemotePartType, "GET", f"/parts/{part_id}")

    def state(self, part_id: str) -> RemoteState:
        return self._json(RemoteState, "GET", f"/parts/{part_id}/state")

    def create(self, name: str, recipe: Recipe) -> RemotePartType:
        zones = [zone.model_dump(mode="json") for zone in recipe.zones]
        new = {"name": name, "zones": zones, "policy": recipe.policy, "view_width_mm": recipe.view_width_mm}
        return self._json(RemotePartType, "POST", "/parts", new)

    def teach(self, part_id: str, recipe: Recipe) -> None:
        """Sends the recipe's pictures. The references go last, since a part type that has some counts as complete."""
        if recipe.known_defects:
            self._add_pictures(part_id, "defects", recipe.known_defects)
        self._add_pictures(part_id, "references", recipe.references)

    def download(self, reference: RemotePicture) -> bytes:
        """The picture's bytes. Its address is signed, and may be another host's, so the key is not sent."""
        data = _checked(urljoin(self.url, reference.url), timeout_s=_TRANSFER_S).body
        if sha256_of(data) != reference.sha256:
            raise Outage("A reference arrived damaged.")
        return data

    def put_picture(self, part_id: str, picture: bytes) -> str:
        """Stores a picture on the server, and returns its SHA-256. A large one goes by a signed upload."""
        sha256 = sha256_of(picture)
        path = f"/parts/{part_id}/pictures/{sha256}"
        if len(picture) <= MAX_DIRECT_PICTURE_BYTES:
            self._call("PUT", path, picture, "image/jpeg")
            return sha256
        task = self._json(_Task, "POST", path)
        if task.upload:
            self._upload(task.upload, picture)
            task = self._json(_Task, "POST", f"/tasks/{task.id}/uploaded")
        self._wait_for(task)
        return sha256

    def report(self, part_id: str, reports: Sequence[Report]) -> list[str]:
        """Sends results, and returns the ids that the server now holds."""
        batch = {"results": [report.model_dump(mode="json", context=KEEP_TEMPLATES) for report in reports]}
        return self._json(_Receipt, "POST", f"/parts/{part_id}/results", batch).received

    def _add_pictures(self, part_id: str, collection: str, photos: Sequence[Photo]) -> None:
        names = [self.put_picture(part_id, lossless_picture(photo)) for photo in photos]
        self._wait_for(self._json(_Task, "POST", f"/parts/{part_id}/{collection}", {"pictures": names}))

    def _upload(self, form: UploadForm, picture: bytes) -> None:
        url = urljoin(self.url, form.url)
        request = httpx.Request("POST", url, data=form.fields, files={"file": ("picture", picture)})
        _checked(url, "POST", {"Content-Type": request.headers["Content-Type"]}, request.read(), _TRANSFER_S)

    def _wait_for(self, task: _Task) -> None:
        deadline_s, pause_s = time.monotonic() + _TASK_S, 0.05
        while task.status not in ("done", "failed") and time.monotonic() < deadline_s:
            time.sleep(pause_s)
            task, pause_s = self._json(_Task, "GET", f"/tasks/{task.id}"), min(1.5 * pause_s, 2)
        if task.status != "done":
            raise Outage(task.error or Message("The server has not finished with the pictures."))

    def _json(self, answer: type[T], method: str, path: str, body: Mapping[str, Any] | None = None) -> T:
        reply = self._call(method, path, None if body is None else json.dumps(body).encode(), "application/json")
        try:
            return answer.model_validate_json(reply.body)
        except ValidationError:
            raise Outage("What answers at the server's address is not relook.") from None

    def _call(self, method: str, path: str, body: bytes | None, media_type: str) -> Reply:
        headers = {"Authorization": f"Bearer {self._key}", "Content-Type": media_type}
        return _checked(f"{self.url}/api{path}", method, headers, body)


def _checked(
    url: str,
    method: str = "GET",
    headers: Mapping[str, str] | None = None,
    body: bytes | None = None,
    timeout_s: float = _PATIENCE_S,
) -> Reply:
    """The reply to a request if it succeeded. Raises `Outage` or one of its kinds otherwise."""
    try:
        reply = fetch(
            url, method=method, headers=headers, body=body, max_bytes=MAX_BYTES, timeout_s=timeout_s, allow_private=True
        )
    except FetchFailed as failure:
        raise Outage(str(failure)) from None
    if reply.ok:
        return reply
    try:
        detail = _Problem.model_validate_json(reply.body).detail
    except ValidationError:
        raise Outage(Message("The server answered {status}.", status=reply.status)) from None
    raise {404: Gone, 413: Refused, 422: Refused}.get(reply.status, Outage)(detail)
