"""A relook server, local or deployed, as a station calls it."""

import json
import time
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar
from urllib.parse import urlencode, urljoin

from pydantic import BaseModel, ValidationError

from relook.checks.records.subjects import Overrides
from relook.messages import KEEP_TEMPLATES, Message
from relook.parts.records.results import Report
from relook.parts.station.recipe import Recipe, packed, sha256_of
from relook.platform.outbound import FetchFailed, Reply, fetch
from relook.zones import Zone

T = TypeVar("T", bound=BaseModel)

_PATIENCE_S = 30
_LEARNING_S = 180


class Outage(Exception):
    """Nothing is wrong with what was sent, so it is sent again later."""


class Refused(Outage):
    """The server will not take this very request."""


class Gone(Outage):
    pass


class Linked(BaseModel):
    sha256: str
    url: str


class Published(BaseModel):
    """A part type, as far as a station needs it."""

    id: str
    revision: str
    setup: int
    references: list[Linked]
    zones: tuple[Zone, ...]
    policy: Overrides
    view_width_mm: float | None
    held_lots: list[str]


class _Found(BaseModel):
    items: list[Published]


class _Receipt(BaseModel):
    received: list[str]


class _Task(BaseModel):
    id: str
    status: str
    error: str


class _Problem(BaseModel):
    detail: str


class Server:
    def __init__(self, url: str, key: str) -> None:
        self.url, self._key = url.rstrip("/"), key

    def find(self, name: str) -> Published | None:
        found = self._json(_Found, "GET", f"/parts?{urlencode({'name': name})}").items
        if len(found) > 1:
            raise Outage("Several sites have a part type of that name. Use a key that is limited to one site.")
        return found[0] if found else None

    def get(self, part_id: str) -> Published:
        return self._json(Published, "GET", f"/parts/{part_id}")

    def create(self, name: str, recipe: Recipe) -> Published:
        zones = [zone.model_dump(mode="json") for zone in recipe.zones]
        new = {"name": name, "zones": zones, "policy": recipe.policy, "view_width_mm": recipe.view_width_mm}
        return self._json(Published, "POST", "/parts", new)

    def add_references(self, part_id: str, recipe: Recipe) -> None:
        pictures = {sha256_of(data): data for data in map(packed, recipe.references)}
        self.put_pictures(part_id, pictures)
        task = self._json(_Task, "POST", f"/parts/{part_id}/references", {"pictures": list(pictures)})
        deadline_s = time.monotonic() + _LEARNING_S
        while task.status not in ("done", "failed") and time.monotonic() < deadline_s:
            time.sleep(0.2)
            task = self._json(_Task, "GET", f"/tasks/{task.id}")
        if task.status != "done":
            raise Outage(task.error or Message("The server has not finished learning the references."))

    def download(self, reference: Linked) -> bytes:
        """The address is signed, and may be another host's, so the key is not sent."""
        data = _checked(urljoin(self.url, reference.url)).body
        if sha256_of(data) != reference.sha256:
            raise Outage("A reference arrived damaged.")
        return data

    def put_pictures(self, part_id: str, pictures: Mapping[str, bytes]) -> None:
        for sha256, data in pictures.items():
            self._call("PUT", f"/parts/{part_id}/pictures/{sha256}", data, "image/jpeg")

    def report(self, part_id: str, reports: Sequence[Report]) -> list[str]:
        """Gives the ids that the server now holds."""
        batch = {"results": [report.model_dump(mode="json", context=KEEP_TEMPLATES) for report in reports]}
        return self._json(_Receipt, "POST", f"/parts/{part_id}/results", batch).received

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
    url: str, method: str = "GET", headers: Mapping[str, str] | None = None, body: bytes | None = None
) -> Reply:
    try:
        reply = fetch(url, method=method, headers=headers, body=body, timeout_s=_PATIENCE_S, allow_private=True)
    except FetchFailed as failure:
        raise Outage(str(failure)) from None
    if reply.ok:
        return reply
    try:
        detail = _Problem.model_validate_json(reply.body).detail
    except ValidationError:
        raise Outage(Message("The server answered {status}.", status=reply.status)) from None
    raise {404: Gone, 413: Refused, 422: Refused}.get(reply.status, Outage)(detail)
