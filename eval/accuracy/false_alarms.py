"""Needless reviews, round after round, in a simulated programme on a real server.

Each view is a field scene, fitting or held out, with at least three unchanged photos in different light. Each round
brings one of them at random, shot again from a little aside, so a light that was seen before comes back. Nothing ever
changes, so every review is needless. One reviewer dismisses it and adds the photo, and another only dismisses it.
"""

from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from eval.accuracy.benchmark import all_cases
from eval.interfaces.api import Api, api_of
from eval.saved import Programme
from relook.photos import encode_jpeg, open_photo
from relook.vision.arrays import size_of

ROUNDS = 8
FEWEST_LIGHTS = 3
ALLOW_WARPED_COPIES = {"resend": {"max_exact_share": 1}}
SHAKE_SHARE = 0.012  # of the frame, at each corner


def lights_by_scene() -> list[list[Path]]:
    """For each scene, its baseline and then its other unchanged photos."""
    photos: dict[str, list[Path]] = defaultdict(list)
    for case in all_cases():
        if case.suite == "light" and case.label == "same":
            photos[case.scene] += [*case.references, case.photo]
    return [lights for each in photos.values() if len(lights := list(dict.fromkeys(each))) >= FEWEST_LIGHTS]


def reviews_by_round(api: Api, lights: list[Path], seed: int, *, adding: bool, scratch: Path) -> list[bool]:
    """Whether each round's check went to a person, or was sent back. A second shot is taken when it is asked for."""
    rng, needless = np.random.default_rng(seed), []
    subject_id = api.call("/subjects", {"name": "View", "policy": ALLOW_WARPED_COPIES})["id"]
    api.check(subject_id, lights[0], "baseline")
    for _ in range(ROUNDS):
        light = lights[rng.integers(1, len(lights))]
        first, second = (_shot_again(rng, light, scratch / name) for name in ("first.jpg", "second.jpg"))
        check = api.settled(api.send(subject_id, first))
        if check["status"] == "awaiting_shot":
            check = api.settled(api.send(subject_id, second, second_to=check["id"]))
        if check["status"] == "in_review":
            compared = check["verdict"] in ("changed", "unsure")  # a refused photo cannot be added
            answer = {"confirmed": False, "reason": "Only the light", "add_reference": adding and compared}
            api.call(f"/reviews/{check['id']}/decision", answer)
            api.settled(check["id"])
        needless.append(check["outcome"] != "unchanged")
        if needless[-1]:
            print(
                f"{'adding' if adding else 'dismissing'}, {light.parent.name}/{light.name}: {check['reason']}",
                flush=True,
            )
    return needless


def _shot_again(rng: np.random.Generator, light: Path, target: Path) -> Path:
    picture = open_photo(light).working
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32) * size_of(picture)
    inwards = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)]) * rng.uniform(0, 2 * SHAKE_SHARE, (4, 2))
    shown = (corners + inwards * size_of(picture)).astype(np.float32)
    warp = cv2.getPerspectiveTransform(shown, corners.astype(np.float32))
    shot = cv2.warpPerspective(picture, warp, size_of(picture), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    noisy = shot * rng.uniform(0.93, 1.07) + rng.normal(0, 2, shot.shape[:2])[..., None]
    target.write_bytes(encode_jpeg(noisy.clip(0, 255).astype(np.uint8)))
    return target


def main() -> None:
    scenes = lights_by_scene()
    with TemporaryDirectory() as folder, api_of(Path(folder, "data")) as api:

        def totals(*, adding: bool) -> list[int]:
            views = [
                reviews_by_round(api, lights, seed, adding=adding, scratch=Path(folder))
                for seed, lights in enumerate(scenes)
            ]
            return [sum(each) for each in zip(*views, strict=True)]

        found = Programme(views=len(scenes), adding=totals(adding=True), only_dismissing=totals(adding=False))
    print(found)
    found.save("programme")


if __name__ == "__main__":
    main()
