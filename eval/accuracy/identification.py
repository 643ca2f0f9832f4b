"""Measures identification: by picture among thousands of views, and by QR label. See docs/internals/figures.md."""

import statistics
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np
from pydantic import BaseModel

from eval.harness import Saved, SaveOption, machine, run, table
from eval.split import PHOTOS, SIDES, load_cases, side_of
from relook import Policy, engine
from relook.engine.identify import Index, describe, identify, labels_in
from relook.evaluation.cases import Case
from relook.evaluation.grading import share_text
from relook.photos import Photo, encode_jpeg, open_photo
from relook.platform.qr import label_text
from relook.policy.identity import Identity, ViewKey
from relook.vision.arrays import Image, resized, size_of

DISTRACTOR_FOLDERS = ("changed", "defects", "quality")
LABEL_SIDES_PX = (60, 80, 100, 140, 300, 1200)
LABELS_PER_PHOTO = 3
SUBJECT_ID = "0123456789abcdef"
UNIT_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
INK, PAPER = 35, 220
MARGIN_CELLS = 4  # the quiet zone that the QR standard asks for
_ENCODER_MARGIN_CELLS = 2

cached_photo = cache(open_photo)


class Attempts(BaseModel):
    """Photos of one sort, and what identification made of them."""

    name: str
    photos: int
    right: int
    wrong: int
    look_alike: int
    unidentified: int
    median_cpu_ms: float
    longest_cpu_ms: float


class Identification(Saved):
    NAME = "identification"
    machine: str
    views: int
    attempts: list[Attempts]
    labels_read_by_side_px: dict[int, int]
    labels_tried: int  # at each size

    def markdown(self) -> str:
        return f"{self.by_picture()}\n\n{self.by_label()}"

    def by_picture(self) -> str:
        answers = ("Named rightly", "Named wrongly", "Look-alike", "Unidentified")
        rows = [
            (
                each.name,
                each.photos,
                *(share_text(count, each.photos) for count in (each.right, each.wrong)),
                each.look_alike,
                each.unidentified,
                f"{each.median_cpu_ms:.0f}, {each.longest_cpu_ms:.0f}",
            )
            for each in self.attempts
        ]
        return (
            f"{table(('Photos', 'Count', *answers, 'CPU ms: median, longest'), rows)}\n\n"
            f"Among {self.views:,} views, warm, on one thread ({self.machine})."
        )

    def by_label(self) -> str:
        read = self.labels_read_by_side_px
        headings = ("Side of the code in a 12 MP photo", *(f"{side_px} px" for side_px in read))
        return table(headings, [(f"Read, of {self.labels_tried}", *read.values())])


class Site:
    """An index of views, and their baselines. As in the product, a baseline is prepared once and then restored."""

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
    expected: str | None  # the subject that should be named, if any should
    identity: Identity
    cpu_ms: float

    @property
    def result(self) -> str:
        if self.identity.refusal:
            return self.identity.refusal.reason
        return "right" if self.identity.subject_id == self.expected else "wrong"


def view_of(case: Case) -> ViewKey:
    return ViewKey(case.scene, case.references[0].name)


def distractor(pool: Sequence[Path], number: int) -> Photo:
    """A crop of 40 to 90% of each side, mirrored half the time, and enlarged to the size of its source."""
    rng = np.random.default_rng(number)
    image = cached_photo(pool[number % len(pool)]).working
    share = rng.uniform(0.4, 0.9)
    (x0, y0), (width, height) = rng.uniform(0, 1 - share, 2) * size_of(image), np.multiply(size_of(image), share)
    crop = image[round(y0) : round(y0 + height), round(x0) : round(x0 + width)][:, :: rng.choice([-1, 1])]
    return open_photo(resized(np.ascontiguousarray(crop), size_of(image)))


def build_site(cases: Sequence[Case], views: int) -> Site:
    site = Site()
    for view, path in {view_of(case): case.references[0] for case in cases}.items():
        site.add(view, partial(cached_photo, path))
    pool = distractor_pool(cases)
    for number in range(views - len(site.index)):
        site.add(ViewKey(f"distractor-{number}", "view"), partial(distractor, pool, number))
    return site


def distractor_pool(cases: Sequence[Case]) -> list[Path]:
    """Photos from none of the cases' collections, where one could show the very same place."""
    sources = {case.references[0].relative_to(PHOTOS).parts[1] for case in cases}
    return [
        path
        for folder in DISTRACTOR_FOLDERS
        for path in sorted((PHOTOS / folder).rglob("*.jpg"))
        if not any(path.relative_to(PHOTOS).parts[1].startswith(source.split("-")[0]) for source in sources)
    ]


def _without_its_view(site: Site, case: Case) -> Attempt:
    site.index.remove(view_of(case))
    attempt = Attempt(None, *site.attempt(case.photo))
    site.add(view_of(case), partial(cached_photo, case.references[0]))
    return attempt


def _with_twin(site: Site, case: Case, second: Path) -> Attempt:
    twin = ViewKey("twin", "view")
    site.add(twin, partial(cached_photo, second))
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


def identify_by_picture(site: Site, cases: Sequence[Case]) -> list[Attempts]:
    groups: dict[str, list[Attempt]] = {}
    for suite in ("close", "wide"):
        for side in SIDES:
            chosen = [case for case in cases if case.suite == suite and side_of(case.scene) == side]
            groups[f"`{suite}`, {side}"] = [Attempt(case.scene, *site.attempt(case.photo)) for case in chosen]
    scenes = {case.scene: case for case in cases if case.suite == "close" and case.label == "same"}.values()
    groups["`close`, its view removed"] = [_without_its_view(site, case) for case in scenes]
    groups["`close`, a twin added"] = [_with_twin(site, case, case.second) for case in scenes if case.second]
    return [_summary(name, attempts) for name, attempts in groups.items() if attempts]


def with_label(image: Image, text: str, side_px: int, rng: np.random.Generator) -> Image:
    """The picture with a printed QR label: at a random place and turn, slanted by up to 35 degrees, and softened."""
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


def labels_read(backgrounds: Sequence[Path]) -> dict[int, int]:
    rng, read = np.random.default_rng(0), dict.fromkeys(LABEL_SIDES_PX, 0)
    for path in backgrounds:
        image = cached_photo(path).detail(max(cached_photo(path).size))
        for side_px in LABEL_SIDES_PX * LABELS_PER_PHOTO:
            photo = open_photo(encode_jpeg(with_label(image, label_text(SUBJECT_ID), side_px, rng)))
            read[side_px] += labels_in(photo) == (SUBJECT_ID,)
    return read


def main(views: int = 5000, save: SaveOption = False) -> None:
    """Measures identification: by picture among many views, and by QR label."""
    cases = [case for case in load_cases(["close", "wide"]) if case.suite == "close" or case.label == "same"]
    backgrounds = [path for case in load_cases(["speed"]) for path in (case.references[0], case.photo)]
    site = build_site(cases, views)
    Identification(
        machine=machine(),
        views=len(site.index),
        attempts=identify_by_picture(site, cases),
        labels_read_by_side_px=labels_read(backgrounds),
        labels_tried=len(backgrounds) * LABELS_PER_PHOTO,
    ).publish(save=save)


if __name__ == "__main__":
    run(main)
