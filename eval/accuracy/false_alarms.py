"""Counts needless reviews, round after round, in a simulated programme of inspections on a real server.

Each view is a field scene, fitting or held out, with at least three unchanged photos in different light. Each round
brings one of them at random, shot again from a little aside, so a light that was seen before comes back. Nothing ever
changes, so every review is needless. One reviewer dismisses it and adds the photo, and another only dismisses it.
"""

from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from eval.harness import Saved, SaveOption, run, table
from eval.server import Api, serving
from eval.split import Side, load_cases
from relook.photos import encode_jpeg, open_photo
from relook.vision.arrays import Image, size_of

ROUNDS = 8
FEWEST_LIGHTS = 3
ALLOW_WARPED_COPIES = {"resend": {"max_exact_share": 1}}
SHAKE_SHARE = 0.012  # of the frame, at each corner


class FalseAlarms(Saved):
    """Needless reviews in each round, over all views."""

    NAME = "false-alarms"
    views: int
    adding: list[int]
    only_dismissing: list[int]

    def markdown(self) -> str:
        headings = ("The reviewer", "Round 1", *map(str, range(2, len(self.adding) + 1)))
        rows = [("Dismisses, and adds the photo", *self.adding), ("Only dismisses", *self.only_dismissing)]
        return f"{table(headings, rows)}\n\nNeedless reviews and retakes among {self.views} views."


def photos_by_scene(side: Side | None = None) -> list[list[Path]]:
    """For each scene, its baseline and then its other unchanged photos."""
    photos: dict[str, list[Path]] = defaultdict(list)
    for case in load_cases(["light"], side):
        if case.label == "same":
            photos[case.scene] += [*case.references, case.photo]
    distinct = (list(dict.fromkeys(each)) for each in photos.values())
    return [each for each in distinct if len(each) >= FEWEST_LIGHTS]


def alarms_by_round(api: Api, photos: list[Path], seed: int, *, adding: bool) -> list[bool]:
    """Whether each round's check went to a person, or was sent back. A second shot is taken when it is asked for."""
    rng, alarms = np.random.default_rng(seed), []
    subject_id = api.add_asset(photos[0].read_bytes(), policy=ALLOW_WARPED_COPIES)
    for _ in range(ROUNDS):
        photo = photos[rng.integers(1, len(photos))]
        first, second = (reshoot(rng, open_photo(photo).working) for _ in range(2))
        check = api.check(subject_id, first)
        if check["status"] == "awaiting_shot":
            check = api.check(subject_id, second, second_to=check["id"])
        if check["status"] == "in_review":
            compared = check["verdict"] in ("changed", "unsure")  # a refused photo cannot be added
            answer = {"confirmed": False, "reason": "Only the light", "add_reference": adding and compared}
            api.call("POST", f"/reviews/{check['id']}/decision", answer)
            api.wait_for(check["id"])
        alarms.append(check["outcome"] != "unchanged")
    return alarms


def reshoot(rng: np.random.Generator, picture: Image) -> bytes:
    """A JPEG of the picture from a little aside, with another exposure and new noise."""
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32) * size_of(picture)
    inwards = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)]) * rng.uniform(0, 2 * SHAKE_SHARE, (4, 2))
    shown = (corners + inwards * size_of(picture)).astype(np.float32)
    warp = cv2.getPerspectiveTransform(shown, corners.astype(np.float32))
    shot = cv2.warpPerspective(picture, warp, size_of(picture), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    noisy = shot * rng.uniform(0.93, 1.07) + rng.normal(0, 2, shot.shape[:2])[..., None]
    return encode_jpeg(noisy.clip(0, 255).astype(np.uint8))


def total_alarms(scenes: list[list[Path]], *, adding: bool) -> list[int]:
    """The alarms of each round, on a new server: on a shared one, the other reviewer's photos count as resent."""
    with TemporaryDirectory() as folder, serving(Path(folder, "data")) as api:
        views = [alarms_by_round(api, photos, seed, adding=adding) for seed, photos in enumerate(scenes)]
    return [sum(each) for each in zip(*views, strict=True)]


def main(save: SaveOption = False) -> None:
    """Counts needless reviews over eight rounds of unchanged photos."""
    scenes = photos_by_scene()
    adding, only_dismissing = total_alarms(scenes, adding=True), total_alarms(scenes, adding=False)
    FalseAlarms(views=len(scenes), adding=adding, only_dismissing=only_dismissing).publish(save=save)


if __name__ == "__main__":
    run(main)
