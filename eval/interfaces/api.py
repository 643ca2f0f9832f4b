"""A real `relook serve` on a data folder, and a program that uses it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

from eval.interfaces.inputs import Pair
from eval.interfaces.meter import only_child
from eval.scale.timing import serving
from relook.admin.people import NewPerson, admit
from relook.checks.running import run_check
from relook.platform.backends.local import open_local
from relook.platform.backends.local.folder import DataFolder
from relook.platform.records.people import Access

POLL_S = 0.05


@dataclass(frozen=True)
class Api:
    http: httpx.Client
    key: str
    pid: int

    def call(self, path: str, body: object = None, method: str = "POST") -> Any:
        answer = self.http.request(method, f"/api{path}", json=body, headers={"Authorization": f"Bearer {self.key}"})
        if not answer.is_success:
            raise SystemExit(f"{method} {path}: {answer.text}")
        return answer.json()

    def get(self, path: str) -> Any:
        return self.call(path, method="GET")

    def asset_for(self, pair: Pair) -> str:
        """One for each check, since a view takes a photo only once."""
        subject_id = str(self.call("/subjects", {"name": "Timed"})["id"])
        self.check(subject_id, pair.references[0], "baseline")
        return subject_id

    def send(self, subject_id: str, photo: Path, **more: str) -> str:
        begun = self.call("/checks", {"subject_id": subject_id, **more})
        self._upload(begun["upload"], photo)
        return str(begun["id"])

    def check(self, subject_id: str, photo: Path, due: str) -> None:
        """Where nothing is `due`, any verdict will do."""
        check = self.settled(self.send(subject_id, photo))
        if not (answer := check["verdict"] or check["outcome"]) or due not in ("", answer):
            raise SystemExit(f"{photo}: {answer}. {check['message']} Only right answers are timed.")

    def settled(self, check_id: str) -> Any:
        return self._awaited(f"/checks/{check_id}", POLL_S)

    def task(self, path: str, order: object, upload: Path | None = None) -> Any:
        """To its end, with its file fetched."""
        task = self.call(path, order)
        if upload:
            self._upload(task["upload"], upload)
            self.call(f"/tasks/{task['id']}/uploaded")
        if (task := self._awaited(f"/tasks/{task['id']}", 2 * POLL_S))["status"] != "done":
            raise SystemExit(f"{path}: {task['error']}")
        if task["file"]:
            self.http.get(task["file"]["url"]).raise_for_status()
        return task["result"]

    def _upload(self, form: Any, file: Path) -> None:
        self.http.post(form["url"], data=form["fields"], files={"file": file.read_bytes()}).raise_for_status()

    def _awaited(self, path: str, poll_s: float) -> Any:
        while (found := self.get(path))["status"] in ("awaiting_upload", "queued", "running"):
            time.sleep(poll_s)
        return found


@contextmanager
def api_of(data: Path) -> Iterator[Api]:
    (folder := DataFolder(data)).create()
    with open_local(folder, run_check) as backend:
        key = admit(backend, NewPerson(name="Timer", role=Access.ADMIN)).key
    with serving(data) as http:
        yield Api(http, key, only_child())
