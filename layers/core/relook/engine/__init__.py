"""Compares a photo with its baseline: vision measures, the policy decides, and this package puts the steps in order."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from relook.engine.align import Aligner, Alignment
from relook.engine.baseline_match import usable_references
from relook.engine.modes import comparer_for
from relook.engine.prepared import PREPARED_VERSION, Baseline, Prepared, prepare
from relook.engine.result import Result
from relook.engine.settings import Settings
from relook.engine.thermal import temperatures_of
from relook.engine.verdicts import NEEDS_CLOSER_LOOK, SECOND_UNUSABLE, refuse
from relook.messages import Message
from relook.photos import Photo, Source, open_shots
from relook.policy import Policy
from relook.policy.ledger import Ledger, Refusal
from relook.results import Comparison, Mode, Verdict
from relook.vision import coverage
from relook.vision.arrays import Floats
from relook.vision.frame import Frame
from relook.zones import ZONES, Zone

__all__ = [
    "PREPARED_VERSION",
    "SECOND_UNUSABLE",
    "Match",
    "Prepared",
    "Result",
    "Settings",
    "choose_shot",
    "compare",
    "comparer_for",
    "judge_baseline",
    "locate",
    "locate_frame",
    "prepare",
    "wants_closer_look",
]


@dataclass(frozen=True)
class Match:
    """Where a photo lies on its baseline."""

    inliers: int
    overlap_share: float
    photo_to_baseline: Floats  # a homography from the photo to the baseline's first photo, both in fractions


def compare(
    baseline: Baseline,
    photo: Source,
    second: Source | None = None,
    zones: Iterable[Zone | Mapping[str, Any]] | None = None,
    *,
    policy: Policy | Mapping[str, Any] | None = None,
    thermal: bool = False,
    mode: Mode | str = Mode.AUTO,
) -> Result:
    """Says whether the photo shows the same as the baseline.

    An image is a path, bytes, an open file, a Pillow image or a BGR array, and `photo` may be a short clip. `second` is
    one more shot from a little aside, which is looked at only if the first leaves doubt. `policy` overrides thresholds.
    `mode` is `scene` for the same place seen again, `part` for another part of the baseline's kind, or `auto` to guess.
    Raises `UnreadablePhoto`, or `MissingWeights` if the pretrained weights are not here and cannot be downloaded.
    """
    checked_zones = ZONES.validate_python(tuple(zones or ()))
    settings = Settings(checked_zones, Policy.model_validate(policy or {}), thermal, Mode(mode))
    prepared = prepare(baseline)
    shot = choose_shot(prepared, open_shots(photo), settings)
    comparer = comparer_for(prepared, shot, settings)
    second_shots = None if second is None else open_shots(second)
    result = comparer.from_one_shot()
    if second_shots and result.verdict is Verdict.UNSURE:
        result = comparer.again(result, choose_shot(prepared, second_shots, settings))
    return Result.of(result, prepared.photos[0], shot, checked_zones)


def wants_closer_look(comparison: Comparison) -> bool:
    return comparison.reason == NEEDS_CLOSER_LOOK


def judge_baseline(prepared: Prepared, settings: Settings) -> Comparison:
    """`same` if the prepared photo would do as a baseline, else `retake`."""
    ledger, photo = Ledger(), prepared.photos[0]
    usable = usable_references(prepared, settings, ledger)
    if isinstance(usable, Refusal):
        return refuse(usable, photo, ledger)
    message, decisions = Message("This will do as a baseline."), tuple(ledger.decisions)
    return Comparison(
        Verdict.SAME, "usable", message, (), decisions, 1, photo.size, temperatures=temperatures_of(photo)
    )


def choose_shot(prepared: Prepared, shots: Sequence[Photo], settings: Settings) -> Photo:
    """The frame of a clip to compare: the sharpest that shows enough of the view, else the one that shows most.

    A still is the only choice. If it is a 16-bit file, it comes back on the baseline's scale.
    """
    if len(shots) == 1 or settings.mode is Mode.PART:
        return shots[0].at_bit_depth(prepared.bit_depth)
    shares = []
    for shot in shots:
        match = locate(prepared, shot, settings)
        shares.append(match.overlap_share if match else 0)
        if shares[-1] >= settings.policy.framing.min_strict_share:
            break
    return shots[shares.index(max(shares))]


def locate(prepared: Prepared, photo: Photo, settings: Settings) -> Match | None:
    """Where the photo lies on the baseline, if it shows that place."""
    return locate_frame(prepared, Frame.of(photo.working), settings)


def locate_frame(prepared: Prepared, frame: Frame, settings: Settings) -> Match | None:
    """As `locate`, for a caller that tries one photo on many baselines and finds its keypoints only once."""
    for reference in prepared.references:
        alignment = Aligner(frame, reference.frame, settings.policy.alignment, Ledger()).locate()
        if isinstance(alignment, Alignment) and reference.to_first.any():
            to_first = reference.to_first @ alignment.photo_to_baseline
            return Match(alignment.inliers, coverage.framing(coverage.WHOLE, to_first).in_frame_share, to_first)
    return None
