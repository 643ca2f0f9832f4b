"""The load: clients that repeat requests and race each other, and keep a receipt of all that was acknowledged."""

import hashlib
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

import cv2
import httpx2
import numpy as np

from eval.server import Server
from relook.photos import encode_jpeg
from relook.vision.arrays import Image

ASSETS = 8  # fewer than the clients, so that they meet on one view
REVIEWERS = ("one", "two")
PATIENCE_S = 90  # for one check, which then counts as stalled unless it has ended when the run has
_MIX = {"unchanged": 62, "changed": 10, "dark": 8, "cut off": 3, "resent": 3, "new baseline": 6, "job": 8}
_WIDTH, _HEIGHT, _MARGIN = 560, 420, 40
_REPEATED_SHARE, _UNANSWERED_SHARE, _CONFIRMED_SHARE = 0.25, 0.2, 0.5


@dataclass
class Receipt:
    """What the server told one client about one photo."""

    sha256: str
    ids: set[str] = field(default_factory=set)  # of the checks that its request_id led to
    decisions: list[str] = field(default_factory=list)  # the reasons of those that were accepted
    raced: bool = False
    outcome: str = ""


class Clients:
    def __init__(self, server: Server, http: httpx2.Client, seed: int) -> None:
        self._server, self._http, self._seed = server, http, seed
        self.receipts: list[Receipt] = []
        self.counts: Counter[str] = Counter()  # of repeated requests, and of failed ones by status

    def set_up(self, clients: int, webhook_url: str) -> None:
        """Adds the webhook, the people and the assets."""
        post = partial(self._post, self._server.key)
        post("/webhooks", url=webhook_url, allow_private=True)
        self._keys = [post("/people", name=f"Client {number}", role="review")["key"] for number in range(clients)]
        self._reviewers = [
            post("/people", name=name, role="review", email=f"{name}@example.com")["key"] for name in REVIEWERS
        ]
        policy = {"review": {"review_severity": "low"}}
        self._assets = [post("/subjects", name=f"Yard {asset}", policy=policy)["id"] for asset in range(ASSETS)]
        self._template = self._request(self._server.key, "GET", "/api/job-templates").json()[0]["template"]["id"]

    def visit(self, number: int) -> None:
        """Sends one photo, and follows its check until it ends or is left waiting for a person."""
        rng, key = random.Random(f"{self._seed} {number}"), self._keys[number % len(self._keys)]
        (kind,) = rng.choices(list(_MIX), list(_MIX.values())) if number >= ASSETS else ["unchanged"]
        asset = number if number < ASSETS else rng.randrange(ASSETS)
        new = {"subject_id": self._assets[asset], "request_id": str(number), "as_baseline": kind == "new baseline"}
        if kind == "job":  # its first photo always goes to the model
            new["subject_id"] = self._post(key, "/jobs", template_id=self._template, request_id=str(number))["id"]
        shot = asset if kind == "resent" else number
        data = yard_photo(asset, shot, spilt=kind == "changed", light=0.04 if kind == "dark" else 1)
        data = data[: len(data) // 2] if kind == "cut off" else data

        receipt, repeated = Receipt(hashlib.sha256(data).hexdigest()), rng.random() < _REPEATED_SHARE
        with ThreadPoolExecutor(2) as pool:
            sent = list(pool.map(lambda _: self._send(key, new, data), range(2 if repeated else 1)))
        receipt.ids |= {each["id"] for each in sent}
        self.receipts.append(receipt)
        self._follow(key, sent[0]["id"], receipt, rng)
        if repeated:  # and once more when all is over, by the same form
            self.counts["repeated"] += 1
            self._upload(next(filter(None, (each["upload"] for each in sent)), None), data)
            receipt.ids.add(self._post(key, "/checks", **new)["id"])

    def _send(self, key: str, new: dict[str, Any], data: bytes) -> Any:
        started = self._post(key, "/checks", **new)
        self._upload(started["upload"], data)
        return started

    def _upload(self, form: Any, data: bytes) -> None:
        if form:
            self._request("", "POST", form["url"], data=form["fields"], files={"file": data}).raise_for_status()

    def _follow(self, key: str, check_id: str, receipt: Receipt, rng: random.Random) -> None:
        check = self._wait_for(key, check_id)
        if check["status"] == "in_review" and not check["proof"] and rng.random() >= _UNANSWERED_SHARE:
            self._race(check_id, receipt, [rng.random() < _CONFIRMED_SHARE for _ in REVIEWERS])
            check = self._wait_for(key, check_id)
        if check["status"] == "finished":
            receipt.outcome = check["outcome"]

    def _race(self, check_id: str, receipt: Receipt, answers: list[bool]) -> None:
        """Has two reviewers decide at once."""

        def decide(name: str, key: str, confirmed: bool) -> None:
            body = {"confirmed": confirmed, "reason": f"So says {name}"}
            response = self._request(key, "POST", f"/api/reviews/{check_id}/decision", json=body)
            if response.status_code != 409:
                response.raise_for_status()
                receipt.decisions.append(f"So says {name}")

        receipt.raced = True
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(decide, REVIEWERS, self._reviewers, answers))

    def _wait_for(self, key: str, check_id: str) -> Any:
        deadline_s = time.monotonic() + PATIENCE_S
        while True:
            check = self._request(key, "GET", f"/api/checks/{check_id}").raise_for_status().json()
            if check["status"] != "running" or time.monotonic() > deadline_s:
                return check
            time.sleep(1)

    def _post(self, key: str, path: str, **body: Any) -> Any:
        return self._request(key, "POST", f"/api{path}", json=body).raise_for_status().json()

    def _request(self, key: str, method: str, path: str, **content: Any) -> httpx2.Response:
        """Sends a request until the server answers it without failing, as a phone's queue would."""
        for _ in range(300):
            status = "no answer"
            with suppress(httpx2.TransportError):
                headers = {"Authorization": f"Bearer {key}"} if key else {}
                response = self._http.request(method, self._server.url + path, headers=headers, **content)
                if response.status_code < 500:
                    return response
                status = str(response.status_code)
            self.counts[status] += 1
            time.sleep(0.5)
        raise RuntimeError(f"{method} {path} never succeeded: {status}")


@cache
def _yard(asset: int) -> Image:
    rng = np.random.default_rng(asset)
    yard = np.full((_HEIGHT + 2 * _MARGIN, _WIDTH + 2 * _MARGIN, 3), 150, np.uint8)
    for x, y, *sides in rng.integers((0, 0, 6, 6), (*yard.shape[1::-1], 36, 36), (350, 4)).tolist():
        cv2.rectangle(yard, (x, y, *sides), (rng.integers(70, 215) + rng.integers(-20, 20, 3)).tolist(), -1)
    return yard


def yard_photo(asset: int, shot: int, *, spilt: bool = False, light: float = 1) -> bytes:
    """A small JPEG of an asset's drawn yard. Each shot is from a slightly different spot."""
    rng, yard = np.random.default_rng([asset, shot]), _yard(asset).copy()
    if spilt:
        cv2.circle(yard, rng.integers(150, 350, 2).tolist(), 50, (25, 30, 190), -1, cv2.LINE_AA)
    frame = np.array([(0, 0), (_WIDTH, 0), (_WIDTH, _HEIGHT), (0, _HEIGHT)], np.float32)
    held = cv2.getPerspectiveTransform((frame + _MARGIN + rng.uniform(-10, 10, (4, 2))).astype(np.float32), frame)
    seen = cv2.warpPerspective(yard, held, (_WIDTH, _HEIGHT)) * light + rng.normal(0, 2.5, (_HEIGHT, _WIDTH, 1))
    return encode_jpeg(seen.clip(0, 255).astype(np.uint8))
