"""Measures how well a known change is outlined, and how often its kind is named rightly."""

import itertools
import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import cv2
import numpy as np
from numpy.random import Generator
from pydantic import BaseModel

import relook
from eval.harness import Saved, SaveOption, run, table
from eval.split import PHOTOS, Side, load_cases, require_held_out, side_of
from eval.training.planting import Planted, plant_drawn
from eval.training.real_defects import load_real_defects
from relook.evaluation.grading import share_text
from relook.photos import encode_jpeg, open_photo
from relook.results import Kind, Region, Severity
from relook.vision.arrays import Image, Mask, resized, size_of
from relook.vision.frame import Frame

FEWEST_SOURCES = 10  # with fewer photos, one more right answer moves a kind's recall by over ten points
INJECTED_PER_KIND = 24
LONGEST_PX = 160
MOUNT_SIZE = (640, 480)
REAL_CASES = {"object-added": Kind.FOREIGN_OBJECT, "object-removed": Kind.MISSING_PART}
PLANTED_CASES = {
    "planted crack": Kind.CRACK,
    "planted rust": Kind.RUST,
    "planted stain": Kind.STAIN,
    "planted object": Kind.FOREIGN_OBJECT,
    "planted removal": Kind.MISSING_PART,
}


class KindTally(BaseModel):
    """What became of the trials of one true kind."""

    sources: int
    not_found: int  # no region was reported on the change, so there was nothing to name
    named: dict[Kind, int]
    low: int  # found, and given low severity
    outlined: int  # found, with a true mask
    iou_sum: float

    @property
    def found(self) -> int:
        return sum(self.named.values())


class Confusion(BaseModel):
    """What each true kind was called."""

    by_kind: dict[Kind, KindTally]

    def f1(self, kind: Kind, *, counting_not_found: bool = False) -> float:
        """One kind's F1. `other` is never right, so it costs recall."""
        tally = self.by_kind[kind]
        called = sum(each.named.get(kind, 0) for each in self.by_kind.values())
        return 2 * tally.named.get(kind, 0) / max(1, called + tally.found + counting_not_found * tally.not_found)

    def macro_f1(self, *, counting_not_found: bool = False) -> float:
        kinds = [kind for kind, tally in self.by_kind.items() if tally.found or counting_not_found]
        return fmean([self.f1(kind, counting_not_found=counting_not_found) for kind in kinds] or [0])

    @property
    def too_few(self) -> list[Kind]:
        counts = {kind: tally.sources for kind, tally in self.by_kind.items()}
        return [kind for kind in Kind if kind is not Kind.OTHER and counts.get(kind, 0) < FEWEST_SOURCES]

    def markdown(self) -> str:
        rows = [
            (
                f"**{kind}**",
                tally.sources,
                *(tally.named.get(named, "") for named in Kind),
                tally.not_found or "",
                f"{self.f1(kind):.2f}",
                _iou_text([tally]),
            )
            for kind, tally in self.by_kind.items()
        ]
        headings = ("Is \\ called", "Photos", *Kind, "Not found", "F1", "IoU")
        return (
            f"{table(headings, rows)}\n\n"
            f"Too few real examples to measure (under {FEWEST_SOURCES} photos): {', '.join(self.too_few) or 'none'}."
        )

    def summary_cells(self) -> tuple[object, ...]:
        tallies = self.by_kind.values()
        found = sum(each.found for each in tallies)
        count = found + sum(each.not_found for each in tallies)
        right = sum(tally.named.get(kind, 0) for kind, tally in self.by_kind.items())
        scores = (f"{self.macro_f1(counting_not_found=counting):.2f}" for counting in (False, True))
        wrongly_low = sum(tally.low for kind, tally in self.by_kind.items() if kind is not Kind.SOILING)
        return count, found, share_text(right, found), *scores, _iou_text(tallies), wrongly_low


class Kinds(Saved):
    NAME = "kinds"
    injected: Confusion
    planted: Confusion
    real: Confusion

    def markdown(self) -> str:
        return f"{self.summary()}\n\n{self.real.markdown()}"

    def summary(self) -> str:
        scores = ("Macro F1", "Macro F1, with those not found", "Outline IoU (count)", "Wrongly `low`")
        rows = [
            ("Injected, by the generator that training uses", *self.injected.summary_cells()),
            ("Injected, by the benchmark's generator", *self.planted.summary_cells()),
            ("Real", *self.real.summary_cells()),
        ]
        return table(("Defects", "Count", "Found", "Named rightly", *scores), rows)


def _iou_text(tallies: Collection[KindTally]) -> str:
    count = sum(each.outlined for each in tallies)
    return f"{sum(each.iou_sum for each in tallies) / count:.2f} ({count})" if count else ""


@dataclass(frozen=True)
class Trial:
    """A pair that holds one known change."""

    source: str  # trials from one source are not independent
    baseline: bytes
    photo: bytes
    truth: Planted
    outlined: bool = True  # or else the truth is only boxes


def injected_trials(side: Side, per_kind: int = INJECTED_PER_KIND) -> Iterator[Trial]:
    """Defects drawn by the generator that training uses, on real re-shots and on clean surfaces."""
    rng, surfaces = np.random.default_rng(2027), _clean_surfaces(side)
    pairs = [*_unchanged_pairs(side), *((_reshoot(rng, each), each) for each in surfaces)]
    pairs = [pair for pair in pairs if pair[0].shape == pair[1].shape and min(pair[0].shape[:2]) >= 2 * LONGEST_PX]
    donors = [baseline for baseline, _ in pairs]
    turns = itertools.cycle(rng.permutation(len(pairs)))
    for kind in [each for each in Kind if each is not Kind.OTHER for _ in range(per_kind)]:
        for turn in turns:
            baseline, photo = (each.copy() for each in pairs[turn])
            rows, columns = (slice(px // 6, px - px // 6) for px in photo.shape[:2])
            if truth := plant_drawn(rng, kind, baseline, photo, (rows, columns), donors, LONGEST_PX):
                yield Trial(str(turn), encode_jpeg(baseline), encode_jpeg(photo), truth)
                break


def real_trials(side: Side) -> Iterator[Trial]:
    """Real changes. A defect's crop is mounted on another photo, since many have nothing to align by."""
    rng = np.random.default_rng(2027)
    mounts = itertools.cycle(resized(each, MOUNT_SIZE) for each, _ in _unchanged_pairs(side)[::2])
    for defect, mount in zip(load_real_defects(side), mounts, strict=False):
        (width, height), baseline, photo = size_of(defect.mask), mount.copy(), mount.copy()
        left, top = (MOUNT_SIZE[0] - width) // 2, (MOUNT_SIZE[1] - height) // 2
        place, mask = np.s_[top : top + height, left : left + width], np.zeros(MOUNT_SIZE[::-1], np.uint8)
        baseline[place], photo[place], mask[place] = defect.before, defect.after, defect.mask
        yield Trial(defect.photo, encode_jpeg(_reshoot(rng, baseline)), encode_jpeg(photo), Planted(defect.kind, mask))
    yield from _trials_from_cases(side, "real", REAL_CASES)


def _trials_from_cases(side: Side, suite: str, kinds: dict[str, Kind]) -> Iterator[Trial]:
    for case in load_cases([suite], side):
        if case.kind in kinds:
            mask = np.zeros(_frame(case.photo).shape[:2], np.uint8)
            for corners in (np.reshape(case.truth, (-1, 2, 2)) * size_of(mask)).astype(int).tolist():
                cv2.rectangle(mask, corners[0], corners[1], (1,), cv2.FILLED)
            truth = Planted(kinds[case.kind], mask)
            yield Trial(case.scene, case.references[0].read_bytes(), case.photo.read_bytes(), truth, outlined=False)


def _unchanged_pairs(side: Side) -> list[tuple[Image, Image]]:
    """Each baseline of `close`, and a real re-shot of it."""
    unchanged = (case for case in load_cases(["close"], side) if case.label == "same")
    return [(_frame(case.references[0]), _frame(case.photo)) for case in unchanged]


def _clean_surfaces(side: Side) -> list[Image]:
    rows = json.loads((PHOTOS / "defects.json").read_text())
    return [_frame(PHOTOS / row["photo"]) for row in rows if row["label"] == "clean" and side_of(row["photo"]) == side]


def _frame(path: Path) -> Image:
    """A photo at the size at which it is compared."""
    return Frame.of(open_photo(path).working).image


def _reshoot(rng: Generator, image: Image) -> Image:
    """A simulated second shot: from a little aside, in other light and with its own noise."""
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * size_of(image)
    moved = corners + rng.uniform(-10, 10, (4, 2))
    warp = cv2.getPerspectiveTransform(corners.astype(np.float32), moved.astype(np.float32))
    shot = cv2.warpPerspective(image, warp, size_of(image), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
    shot = cv2.transform(shot, np.diag(rng.uniform(0.85, 1.1) * rng.uniform(0.96, 1.04, 3)))
    return np.asarray(np.clip(shot + rng.normal(0, 2, shot.shape[:2])[..., None], 0, 255), np.uint8)


@dataclass(frozen=True)
class Outcome:
    trial: Trial
    region: Region | None  # the one that covers most of the change
    iou: float  # of all regions that touch the change, together


def measure(trials: Iterable[Trial]) -> Confusion:
    """Puts the trials through `relook.compare`, and counts what it made of them."""
    outcomes = [grade(each, relook.compare(each.baseline, each.photo).regions) for each in trials]
    groups = {kind: [each for each in outcomes if each.trial.truth.kind is kind] for kind in Kind}
    return Confusion(by_kind={kind: _tally(group) for kind, group in groups.items() if group})


def grade(trial: Trial, regions: Sequence[Region]) -> Outcome:
    truth = trial.truth.mask
    touching = {region: mask for region in regions if ((mask := _region_mask(region, trial.truth)) & truth).any()}
    if not touching:
        return Outcome(trial, None, 0)
    union = np.bitwise_or.reduce(list(touching.values()))
    main = max(touching, key=lambda region: int((touching[region] & truth).sum()))
    return Outcome(trial, main, cv2.countNonZero(union & truth) / cv2.countNonZero(union | truth))


def _region_mask(region: Region, truth: Planted) -> Mask:
    points = np.multiply(region.baseline_outline if truth.in_baseline else region.outline, size_of(truth.mask))
    return cv2.fillPoly(np.zeros_like(truth.mask), [points.astype(np.int32)], (1,))


def _tally(outcomes: Sequence[Outcome]) -> KindTally:
    regions = [each.region for each in outcomes if each.region]
    ious = [each.iou for each in outcomes if each.region and each.trial.outlined]
    return KindTally(
        sources=len({each.trial.source for each in outcomes}),
        not_found=len(outcomes) - len(regions),
        named=Counter(region.kind for region in regions),
        low=sum(region.severity is Severity.LOW for region in regions),
        outlined=len(ious),
        iou_sum=round(sum(ious), 3),
    )


def main(side: Side = "held-out", save: SaveOption = False) -> None:
    """Measures outlines and kinds."""
    require_held_out(side, save)
    Kinds(
        injected=measure(injected_trials(side)),
        planted=measure(_trials_from_cases(side, "close", PLANTED_CASES)),  # by a generator that training never saw
        real=measure(real_trials(side)),
    ).publish(save=save)


if __name__ == "__main__":
    run(main)
