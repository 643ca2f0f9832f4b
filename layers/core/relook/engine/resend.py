"""Whether a photo is an earlier one, sent again: as it was, saved again, resized, cropped, moved or drawn on."""

from collections.abc import Sequence

import numpy as np

from relook.photos import Photo
from relook.photos.formats import Format
from relook.policy import Policy
from relook.policy import resend as rules
from relook.policy.ledger import Ledger, Refusal
from relook.vision.arrays import grey
from relook.vision.resend import (
    Placement,
    at_full_size,
    fit_placement,
    inherited_share,
    largest_move_px,
    measure_grain,
    moved_inherited_share,
    sample_waves,
    thumbnail,
    thumbnail_distances,
)

SHORTLIST_LENGTH = 3
_ROUNDING_K = 0.045  # by which a temperature may move when it is saved in another format
_MAX_FULL_DECODE_PIXELS = 60_000_000  # more would pass the memory that a comparison may take
# These predict each block from its neighbours, so saving a copy in one of them adds waves, as fresh noise does.
_PREDICTING_FORMATS = (Format.HEIC, Format.AVIF, Format.WEBP)


def fingerprint(photo: Photo) -> bytes:
    """A tiny thumbnail, by which the photos that a later one may be a copy of are found."""
    return thumbnail(photo.working).tobytes()


def shortlist(new: bytes, earlier: Sequence[bytes]) -> list[int]:
    """Which of the earlier fingerprints are worth a proper look, likeliest first."""
    if not earlier:
        return []
    known = np.frombuffer(b"".join(earlier), np.uint8).reshape(len(earlier), len(new))
    distances = thumbnail_distances(np.frombuffer(new, np.uint8), known)
    return [int(index) for index in np.argsort(distances, kind="stable")[:SHORTLIST_LENGTH]]


def camera_moved(photo: Photo, earlier: Photo, policy: Policy) -> bool:
    """Whether the two were shot from different spots. A JPEG of the earlier working copy is good enough for this."""
    placement = fit_placement(grey(photo.working), grey(earlier.working))
    return rules.camera_moved(placement, policy.resend, Ledger())


def judge_resend(photo: Photo, earlier: Photo, policy: Policy, ledger: Ledger) -> Refusal | None:
    """A refusal if the photo is a copy of the earlier one."""
    return None if _is_new(photo, earlier, policy.resend, ledger) else rules.RESENT


def _is_new(photo: Photo, earlier: Photo, policy: rules.ResendPolicy, ledger: Ledger) -> bool:
    """A hand-held shot is new by its geometry. A fixed camera's is new by its noise."""
    if photo.celsius is not None and earlier.celsius is not None and photo.celsius.shape == earlier.celsius.shape:
        # Their pictures are painted from these, and look alike however much warmer the whole view has become.
        return rules.differs_at_all(int((np.abs(photo.celsius - earlier.celsius) > _ROUNDING_K).sum()), ledger)
    comparable = photo.working.shape == earlier.working.shape
    if comparable and not rules.differs_at_all(int(np.count_nonzero(photo.working != earlier.working)), ledger):
        return False
    new, old = grey(photo.working), grey(earlier.working)
    placement = fit_placement(new, old)
    if rules.camera_moved(placement, policy, ledger):
        return True
    decodable = photo.size[0] * photo.size[1] <= _MAX_FULL_DECODE_PIXELS
    if photo.size == earlier.size and decodable and rules.is_framed_alike(placement, policy, ledger):
        if not _has_own_waves(photo, earlier, placement, policy, ledger):
            return False
        if photo.file_format not in _PREDICTING_FORMATS:
            return True
    if rules.corners_stray(placement, policy, ledger):
        return True
    return rules.has_own_grain(measure_grain(new, old, placement), policy, ledger)


def _has_own_waves(
    photo: Photo, earlier: Photo, placement: Placement, policy: rules.ResendPolicy, ledger: Ledger
) -> bool:
    """Whether the photo has fine detail that the earlier one lacks, both as that lies and when moved onto the photo."""
    new, old = (grey(each.detail(max(each.size))) for each in (photo, earlier))
    waves = sample_waves(new)
    if not rules.has_own_waves("resend_inherited_share", inherited_share(waves, sample_waves(old)), policy, ledger):
        return False
    photo_to_earlier = at_full_size(placement, max(new.shape) / max(photo.working.shape), new, old)
    if not len(waves) or rules.is_unmoved(largest_move_px(photo_to_earlier, photo.size), policy, ledger):
        return True
    share = moved_inherited_share(waves, old, photo_to_earlier)
    return rules.has_own_waves("resend_moved_inherited_share", share, policy, ledger)
