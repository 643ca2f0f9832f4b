"""A small installation with unfinished work of every kind, kept as this version stored it.

`python -m tests.support.kept` writes the set of the present format, and refuses to replace one. Its keys are made
for it and open nothing else.
"""

import json
import sqlite3
import tarfile
import tempfile
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from pathlib import Path

import cv2
import numpy as np
from typer.testing import CliRunner

from relook.admin.records import Webhook
from relook.cli import app
from relook.parts.station.recipe import sha256_of
from relook.photos import encode_jpeg
from relook.platform.backends import utc_now
from relook.platform.records import FORMAT, load, save
from tests.support.client import Client
from tests.support.installation import Installation
from tests.support.jobs import KEEP_BOX, WORK_BOX, Doing, zone
from tests.support.parts import GOOD, HOLE_MISSING, add_part_type, lot_of, put_picture, result_of
from tests.support.receiver import receiving
from tests.support.scenes import LEFT, RIGHT

SETS = Path(__file__).parents[1] / "kept"
WHY = {"reason": "Looked at it"}
_WIDTH, _HEIGHT, _MARGIN = 400, 300, 30
_HALF_CRATE = (32, 38)


def flat(seed, *crates):
    """Few colours and no noise, so that even its raw working copy packs small."""
    rng, wall = np.random.default_rng(1), np.full((_HEIGHT + 2 * _MARGIN, _WIDTH + 2 * _MARGIN, 3), 150, np.uint8)
    for _ in range(150):
        corners = rng.integers(0, wall.shape[1::-1]) + rng.integers(-22, 22, (3, 2))
        cv2.fillConvexPoly(wall, corners, [int(rng.choice([70, 100, 190, 215]))] * 3)
    for x, y in crates:
        centre = np.array([_MARGIN + x * _WIDTH, _MARGIN + y * _HEIGHT], int)
        cv2.rectangle(wall, centre - _HALF_CRATE, centre + _HALF_CRATE, (25, 30, 190), -1)
    frame = np.float32([(0, 0), (_WIDTH, 0), (_WIDTH, _HEIGHT), (0, _HEIGHT)])
    seen = np.float32(frame + _MARGIN + np.random.default_rng(seed).uniform(-7, 7, (4, 2)))
    image = cv2.warpPerspective(wall, cv2.getPerspectiveTransform(seen, frame), (_WIDTH, _HEIGHT))
    return cv2.imencode(".png", image // 8 * 8, [cv2.IMWRITE_PNG_COMPRESSION, 9])[1].tobytes()


def run(*arguments, exit_code=0, **more):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False, **more)
    assert result.exit_code in (exit_code if isinstance(exit_code, tuple) else [exit_code]), result.output
    return result.output


def unpacked(into, name=f"format-{FORMAT}"):
    """Leaves the data folder `data` and its export `archive.zip` there, and gives what `fill` noted."""
    with tarfile.open(SETS / f"{name}.tar.xz") as full_size_jpeg:
        full_size_jpeg.extractall(into, filter="data")
    return json.loads((into / "kept.json").read_text())


def ahead_for(kept):
    """Sets a clock to an hour after the set was written, whatever the day is now."""
    return datetime.fromisoformat(kept["written_at"]) + timedelta(hours=1) - utc_now()


@contextmanager
def reopened(root, kept):
    installation = Installation(root)
    installation.ahead = ahead_for(kept)
    with installation.running() as relook:
        yield relook


def aim_webhook(backend, kept, url):
    save(backend.store, load(backend.store, Webhook, Webhook.at(kept["webhook"]["id"])).but(url=url))


def fill(relook, receiver):
    topics = ["lot.held", "lot.released"]
    webhook = relook.post("/webhooks", {"url": receiver.url, "allow_private": True, "topics": topics})
    reviewer = relook.invite("Reviewer", "review", email="reviewer@example.com")
    view = relook.add_subject("Wall", site="North", interval_days=30)
    relook.call("PATCH", f"/subjects/{view['subject_id']}", {"tag": "W-1"})
    mistyped, north = (relook.post("/sites", {"name": name})["id"] for name in ("Nrth", "North"))
    relook.post(f"/sites/{mistyped}/merge", {"into": north})
    assert relook.check(flat(0), view)["outcome"] == "baseline"
    found = relook.decide(relook.check(flat(1, LEFT), view), confirmed=True)
    waiting = relook.check(flat(2, LEFT, RIGHT), view)
    assert waiting["status"] == "in_review"
    mailed_link = relook.mailed_link()
    assert relook.request("POST", f"/api/checks/{waiting['id']}/notes", {"text": "A second crate"}).is_success
    relook.finished(relook.post("/exports", {"table": "assets"}))

    job = Doing(relook)
    job.photo(flat(3))
    if job.now["questions"]:
        job.confirm()
    job.do("zones", zones=[zone("Left", WORK_BOX), zone("Right", KEEP_BOX)])
    assert job.prove(flat(4, LEFT))["step"] == 2

    part = add_part_type(relook)
    picture = encode_jpeg(np.full((30, 40, 3), 128, np.uint8))  # in place of the station's, which are large
    assert put_picture(relook, part, picture).is_success
    pictures = dict.fromkeys(("frame", "marked"), sha256_of(picture))
    results = [result_of(GOOD, 1), result_of(HOLE_MISSING, 2, pictures=pictures)]
    _, held = relook.post(f"/parts/{part['id']}/results", {"results": results})["received"]
    relook.post(f"/lots/{lot_of(relook, part)['id']}/hold", WHY)
    relook.later()
    kept = {
        "written_at": relook.backend.now().isoformat(),
        "reviewer_key": reviewer.key,
        "mailed_link": mailed_link,
        "view": {"subject_id": view["subject_id"], "id": view["id"]},
        "found": found["id"],
        "waiting": waiting["id"],
        "job": job.id,
        "part": part["id"],
        "held_part": held,
        "webhook": {"id": webhook["id"], "secret": webhook["secret"]},
    }
    aim_webhook(relook.backend, kept, "https://receiver.invalid/")
    return kept


def finish(relook, kept, receiver):
    """The open review, the job and the held lot, with the keys that were handed out back then."""
    aim_webhook(relook.backend, kept, receiver.url)
    reviewer = Client(relook.http, kept["reviewer_key"])
    assert reviewer.answer({"id": kept["waiting"]}, confirmed=True).is_success
    assert relook.settled(kept["waiting"])["outcome"] == "confirmed"
    assert len(relook.items("/findings")) == 2

    job = Doing(relook, job_id=kept["job"])
    job.prove(flat(5))
    job.do("attest")
    assert job.do("advance")["state"] == "done"

    reviewer.post(f"/reviews/{kept['held_part']}/part", {"defective": True, **WHY})
    assert not reviewer.post(f"/lots/{lot_of(relook, {'id': kept['part']})['id']}/release", WHY)["held"]
    relook.later()
    assert [each.verified(kept["webhook"]["secret"])["type"] for each in receiver.received] == ["lot.released"]
    assert relook.items("/reviews") == []


def write_set(target):
    with tempfile.TemporaryDirectory() as scratch, receiving() as receiver:
        root = Path(scratch)
        with Installation(root / "data").running() as relook:
            (root / "kept.json").write_text(json.dumps(fill(relook, receiver), indent=1))
        run("export", root / "archive.zip", "--data", root / "data")
        with closing(sqlite3.connect(root / "data/records.sqlite")) as records:
            records.execute("VACUUM")
        with tarfile.open(target, "x:xz", preset=9) as full_size_jpeg:
            for name in ("kept.json", "data", "archive.zip"):
                full_size_jpeg.add(root / name, name, filter=_without_caches_or_owner)


def _without_caches_or_owner(member):
    return None if "/prepared" in member.name else member.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    SETS.mkdir(exist_ok=True)
    write_set(SETS / f"format-{FORMAT}.tar.xz")
