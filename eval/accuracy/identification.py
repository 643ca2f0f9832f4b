"""Measures identification: by picture among thousands of views, and by QR label. See docs/internals/figures.md."""

import argparse
import statistics
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np

from eval.figures import identification_table, label_table
from eval.saved import SIDES, Attempts, Identification, machine
from eval.speed.large_photos import cpu_ms
from eval.split import PHOTOS, held_out
from relook import Policy, engine
from relook.engine.identify import Index, describe, identify, labels_in
from relook.evaluation.cases import Case, find_cases
from relook.photos import Photo, encode_jpeg, open_photo
from relook.platform.qr import label_text
from relook.policy.identity import Identity, ViewKey
from relook.vision import qr
from relook.vision.arrays import Image, grey, resized, size_of

DISTRACTOR_FOLDERS = ("changed", "defects", "quality")
LABEL_SIDES_PX = (60, 80, 100, 140, 300, 1200)
LABELS_PER_PHOTO = 3
SUBJECT_ID = "0123456789abcdef"

opened = cache(open_photo)


class Site:
    """Views, and the way to each one's picture. As in the product, a baseline is prepared once and then restored."""

    def __init__(self) -> None:
        self.index = Index()
        self._pictures: dict[ViewKey, Callable[[], Photo]] = {}
        self._stored: dict[ViewKey, bytes] = {}

    def add(self, view: ViewKey, picture: Callable[[], Photo]) -> None:
        self._pictures[view] = picture
        self._stored.pop(view, None)
        self.index.put(view, describe(picture()))

    def load(self, view: ViewKey) -> engine.Prepared:
        if view not in self._stored:
            self._stored[view] = engine.prepare(self._pictures[view]()).to_bytes()
        return engine.Prepared.restore(self._stored[view], [bytes])  # aligning never asks for the original

    def attempt(self, path: Path) -> tuple[Identity, float]:
        """The answer, and its CPU ms with the index warm and the candidates already prepared."""
        photo = open_photo(path)
        identify(photo, self.index, self.load, Policy())
        start = time.process_time()
        return identify(photo, self.index, self.load, Policy()), (time.process_time() - start) * 1000


@dataclass(frozen=True)
class Attempt:
    due: str | None  # the subject that should be named, if any should
    identity: Identity
    cpu_ms: float

    @property
    def result(self) -> str:
        if self.identity.refusal:
            return self.identity.refusal.reason
        return "right" if self.identity.subject_id == self.due else "wrong"


def view_of(case: Case) -> ViewKey:
    return ViewKey(case.scene, case.references[0].name)


def distractor(pool: Sequence[Path], number: int) -> Photo:
    """A crop of 40 to 90% of each side, mirrored half the time, and enlarged to the size of its source."""
    rng = np.random.default_rng(number)
    image = opened(pool[number % len(pool)]).working
    share = rng.uniform(0.4, 0.9)
    (x0, y0), (width, height) = rng.uniform(0, 1 - share, 2) * size_of(image), np.multiply(size_of(image), share)
    crop = image[round(y0) : round(y0 + height), round(x0) : round(x0 + width)][:, :: rng.choice([-1, 1])]
    return open_photo(resized(np.ascontiguousarray(crop), size_of(image)))


def build_site(cases: Sequence[Case], photos: Path, views: int) -> Site:
    site = Site()
    for view, path in {view_of(case): case.references[0] for case in cases}.items():
        site.add(view, partial(opened, path))
    # A distractor from a collection that the scenes come from could show the very same place.
    sources = {case.references[0].relative_to(photos).parts[1] for case in cases}
    pool = [
        path
        for folder in DISTRACTOR_FOLDERS
        for path in sorted((photos / folder).rglob("*.jpg"))
        if not any(path.relative_to(photos).parts[1].startswith(source.split("-")[0]) for source in sources)
    ]
    for number in range(views - len(site.index)):
        site.add(ViewKey(f"distractor-{number}", "view"), partial(distractor, pool, number))
    return site


def _unknown(site: Site, case: Case) -> Attempt:
    site.index.remove(view_of(case))
    attempt = Attempt(None, *site.attempt(case.photo))
    site.add(view_of(case), partial(opened, case.references[0]))
    return attempt


def _with_twin(site: Site, case: Case, second: Path) -> Attempt:
    twin = ViewKey("twin", "view")
    site.add(twin, partial(opened, second))
    attempt = Attempt(None, *site.attempt(case.photo))
    site.index.remove(twin)
    return attempt


def _summary(name: str, attempts: Sequence[Attempt]) -> Attempts:
    results, times = Counter(attempt.result for attempt in attempts), [attempt.cpu_ms for attempt in attempts]
    return Attempts(
        name=name,
        photos=len(attempts),
        right=results["right"],
        wrong=results["wrong"],
        look_alike=results["look_alike"],
        unidentified=results["unidentified"],
        median_cpu_ms=round(statistics.median(times)),
        longest_cpu_ms=round(max(times)),
    )


def by_picture(site: Site, cases: Sequence[Case]) -> list[Attempts]:
    groups: dict[str, list[Attempt]] = {}
    for suite in ("close", "wide"):
        for side in SIDES:
            chosen = [case for case in cases if case.suite == suite and held_out(case.scene) == (side == "held-out")]
            groups[f"`{suite}`, {side}"] = [Attempt(case.scene, *site.attempt(case.photo)) for case in chosen]
    scenes = {case.scene: case for case in cases if case.suite == "close" and case.label == "same"}.values()
    groups["`close`, its view removed"] = [_unknown(site, case) for case in scenes]
    groups["`close`, a twin added"] = [_with_twin(site, case, case.second) for case in scenes if case.second]
    return [_summary(name, attempts) for name, attempts in groups.items() if attempts]


def labels_read(backgrounds: Sequence[Path]) -> dict[int, int]:
    rng, read = np.random.default_rng(0), dict.fromkeys(LABEL_SIDES_PX, 0)
    for path in backgrounds:
        image = opened(path).detail(max(opened(path).size))
        for side_px in LABEL_SIDES_PX * LABELS_PER_PHOTO:
            photo = open_photo(encode_jpeg(with_label(image, label_text(SUBJECT_ID), side_px, rng)))
            read[side_px] += labels_in(photo) == (SUBJECT_ID,)
    return read


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m eval.accuracy.identification", description=__doc__)
    parser.add_argument("--photos", type=Path, default=PHOTOS, help="the folder that holds cases.json")
    parser.add_argument("--views", type=int, default=5000)
    parser.add_argument("--save", action="store_true")
    options = parser.parse_args()
    everything = find_cases(options.photos)
    cases = [case for case in everything if case.suite == "close" or (case.suite, case.label) == ("wide", "same")]
    backgrounds = [path for case in everything if case.suite == "speed" for path in (case.references[0], case.photo)]
    unlabelled = [opened(path) for path in dict.fromkeys(case.references[0] for case in cases)]
    site = build_site(cases, options.photos, options.views)
    found = Identification(
        machine=machine(),
        views=len(site.index),
        attempts=by_picture(site, cases),
        labels_read_by_side_px=labels_read(backgrounds),
        labels_tried=len(backgrounds) * LABELS_PER_PHOTO,
        unlabelled_photos=len(unlabelled),
        unlabelled_decoded_again=sum(qr.code_like_specks(grey(photo.working)) > 0 for photo in unlabelled),
        unlabelled_median_cpu_ms=round(statistics.median(cpu_ms(partial(labels_in, photo)) for photo in unlabelled)),
    )
    print(identification_table(found), label_table(found), sep="\n\n")
    if options.save:
        found.save("identification")


UNIT_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
INK, PAPER = 35, 220
MARGIN_CELLS = 4  # the quiet zone that the QR standard asks for
_ENCODER_MARGIN_CELLS = 2


def with_label(image: Image, text: str, side_px: int, rng: np.random.Generator) -> Image:
    """At a random place and turn, slanted by up to 35 degrees, and softened as by a lens."""
    cells = np.pad(cv2.QRCodeEncoder.create().encode(text), MARGIN_CELLS - _ENCODER_MARGIN_CELLS, constant_values=255)
    whole_px = round(side_px * len(cells) / (len(cells) - 2 * MARGIN_CELLS))
    sharp = np.kron(np.where(cells, PAPER, INK), np.ones((16, 16))).astype(np.uint8)
    printed = cv2.resize(sharp, (whole_px, whole_px), interpolation=cv2.INTER_AREA)

    turn, reach_px = rng.uniform(0, 2 * np.pi), 0.8 * whole_px
    slanted = (UNIT_SQUARE - 0.5 + rng.normal(0, 0.015, (4, 2))) * (1, np.cos(rng.uniform(0, np.radians(35))))
    turned = slanted @ np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    corners = turned * whole_px + rng.uniform(reach_px, np.subtract(size_of(image), reach_px))
    warp = cv2.getPerspectiveTransform(UNIT_SQUARE * whole_px, corners.astype(np.float32))
    sticker = cv2.cvtColor(cv2.GaussianBlur(printed, (0, 0), 0.7), cv2.COLOR_GRAY2BGR)
    return cv2.warpPerspective(sticker, warp, size_of(image), image.copy(), borderMode=cv2.BORDER_TRANSPARENT)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    main()
