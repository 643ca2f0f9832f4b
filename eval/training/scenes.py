"""The real photos that training may use, all under licences that allow commercial use."""

import itertools
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from eval.split import PHOTOS, held_out
from relook.engine.align import Aligner, Alignment
from relook.photos import open_photo
from relook.policy.alignment import AlignmentPolicy
from relook.policy.ledger import Ledger
from relook.vision.arrays import Floats, Image, resized, shrunk, size_of
from relook.vision.frame import Frame
from relook.vision.registration import register
from relook.vision.scorer import excess

TRAIN = PHOTOS / "train"
# The benchmark's scenes that train/SOURCES.md clears. Their planted changes are never trained on.
CLEARED_SCENES = (
    "close/apc/shelf-bin",
    "close/deepvideomvs/cabinet",
    "close/viking/viking",
    "close/superglue/tum-office",
    "close/dim/tum-desk",
)
RESHOTS = ("baseline.jpg", "photo.jpg", "second.jpg")
# How often a group of photos is drawn from, by its source. Real light and hand-held shots are scarce.
SOURCE_WEIGHTS = {"light": 2.5, "close": 3.0, "odm-caliterra": 0.35, "odm-seneca": 0.3, "rtabmap": 0.6}
THING_PX = 192


@dataclass(frozen=True)
class Pair:
    """Two working copies of one unchanged scene. The maps are on the photo's frame."""

    photo: Image
    baseline: Image
    baseline_frame_size: tuple[int, int]
    positions_xy: Floats  # on the baseline's frame
    interest: Floats  # the odds of cutting an example at each cell: higher where the two differ
    agreement: float
    still: bool  # the camera hardly moved, so that the smallest changes can be seen
    weight: float


@dataclass(frozen=True)
class Stock:
    pairs: list[Pair]
    stills: list[Image]  # to build made-up scenes from
    things: list[Image]  # cut-out objects, with alpha


def load_stock() -> Stock:
    groups = _groups()
    pairs = []
    for paths in groups:
        weight = next((SOURCE_WEIGHTS[part] for part in paths[0].parts if part in SOURCE_WEIGHTS), 1.0)
        orders = list(itertools.permutations(paths[:4], 2))
        pairs += [pair for order in orders if (pair := _pair(*order, weight / len(orders)))]
    singles = [path for path in sorted(TRAIN.glob("singles/*/*.jpg")) if not _is_minor_source(path)]
    stills = [open_photo(path).working for path in (*singles, *(paths[0] for paths in groups))]
    return Stock(pairs, stills, load_things())


def load_things() -> list[Image]:
    paths = sorted(TRAIN.glob("cutouts/*/*"))
    return [shrunk(np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED)), THING_PX) for path in paths]


def _is_minor_source(path: Path) -> bool:
    """Three in four of the rubbish on white card, which would otherwise be a fifth of all scenes."""
    return path.parent.name == "trashnet" and sum(path.name.encode()) % 4 > 0


def _groups() -> list[list[Path]]:
    """Photos of one unchanged scene each."""
    folders = sorted([*TRAIN.glob("views/*/*"), *TRAIN.glob("light/*/*")])
    cleared = [[PHOTOS / scene / name for name in RESHOTS] for scene in CLEARED_SCENES if not held_out(scene)]
    return [sorted(folder.glob("*.jpg")) for folder in folders] + cleared


def _pair(photo_path: Path, baseline_path: Path, weight: float) -> Pair | None:
    photo, baseline = (open_photo(path).working for path in (photo_path, baseline_path))
    baseline_frame = Frame.of(baseline)
    # The cameras of light/ are fixed, so a plain shift is right however little of the foliage agrees.
    policy = AlignmentPolicy(min_agreement_unmatched=0) if "light" in photo_path.parts else AlignmentPolicy()
    best = Aligner(Frame.of(photo), baseline_frame, policy, Ledger()).align()
    if not isinstance(best, Alignment):
        return None
    overlay, pair = best.overlay, register(best.overlay)
    cells = size_of(pair.cells_xy)
    misfit = resized(excess(pair.photo, pair.fitted, 3) & pair.seen, cells).astype(np.float32)
    interest = (cv2.blur(np.minimum(misfit, 30), (3, 3)) + 1.5) * (resized(pair.seen, cells) > 0)
    still = overlay.agreement > 0.9 and float(np.quantile(np.abs(pair.flow.stiff), 0.95)) < 1
    odds = interest / interest.sum()
    return Pair(photo, baseline, baseline_frame.size, overlay.positions_xy, odds, overlay.agreement, still, weight)
