"""A data folder of many assets with pictures of their own, since a PDF holds a repeated picture only once."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from eval.scale.specimen import Specimen
from eval.speed.seeding import seed_assets
from relook.checks.running import run_check
from relook.photos import encode_jpeg, open_photo
from relook.platform.backends.local import open_local
from relook.platform.backends.local.folder import DataFolder

CHECKS_EACH = 20


def stock(data: Path, like: Specimen, assets: int, photo: Path) -> Path:
    (folder := DataFolder(data)).create()
    scene, rng = cv2.resize(open_photo(photo).working, (1224, 968)), np.random.default_rng(0)
    with open_local(folder, run_check) as backend:
        seed_assets(data / "records.sqlite", like, assets, CHECKS_EACH * assets)
        for key in set(_own_pictures(data / "records.sqlite", like)):
            x, y = rng.integers(0, 200, 2)
            backend.blobs.put(key, encode_jpeg(scene[y : y + 768, x : x + 1024]))
    return data


def _own_pictures(table: Path, like: Specimen) -> Iterator[str]:
    """A picture's key holds twelve digits of a hash, which become each asset's own."""
    checks = (like.unchanged, like.confirmed, like.waiting)
    keys = {each.photo.sha256[:12]: each.photo.picture_key for each in checks if each.photo}
    keys[like.confirmed.marked_key.removesuffix(".jpg")[-12:]] = like.confirmed.marked_key
    with closing(sqlite3.connect(table)) as db, db:
        for part, sort, body in db.execute("SELECT part, sort, body FROM items").fetchall():
            own = hashlib.sha256(json.loads(body).get("subject_id", "").encode()).hexdigest()[:12]
            for digits in (digits for digits in keys if digits in body):
                db.execute(
                    "UPDATE items SET body = replace(body, ?, ?) WHERE part = ? AND sort = ?", (digits, own, part, sort)
                )
                yield keys[digits].replace(digits, own)
