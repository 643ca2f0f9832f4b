"""Whether a photo is an earlier one, sent again: as it was, saved again, resized, cropped or drawn on."""

from collections.abc import Sequence

import numpy as np

from relook.photos import Photo
from relook.photos.formats import Format
from relook.policy import Policy
from relook.policy import resend as rules
from relook.policy.ledger import Ledger, Refusal
from relook.vision.arrays import Floats, grey
from relook.vision.resend import (
    fit_placement,
    inherited_share,
    measure_grain,
    sample_waves,
    thumbnail,
    thumbnail_distances,
)

SHORTLIST_LENGTH = 3
_MAX_FULL_DECODE_PIXELS = 60_000_000  # more would pass the memory that a comparison may take
# These predict each block from its neighbours, so saving a copy in one of them adds waves, as fresh noise does.
_PREDICTING_FORMATS = (Format.HEIC, Format.AVIF, Format.WEBP)


def fingerprint(photo: Photo) -> bytes:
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
    return rules.camera_moved(fit_placement(grey(photo.working), grey(earlier.working)), policy.resend, Ledger())


def judge_resend(photo: Photo, earlier: Photo, policy: Policy, ledger: Ledger) -> Refusal | None:
    return None if _is_new(photo, earlier, policy.resend, ledger) else rules.RESENT


def _is_new(photo: Photo, earlier: Photo, policy: rules.ResendPolicy, ledger: Ledger) -> bool:
    comparable = photo.working.shape == earlier.working.shape
    if comparable and not rules.differs_at_all(int(np.count_nonzero(photo.working != earlier.working)), ledger):
        return False
    new, old = grey(photo.working), grey(earlier.working)
    placed = fit_placement(new, old)
    if rules.camera_moved(placed, policy, ledger):
        return True
    decodable = photo.size[0] * photo.size[1] <= _MAX_FULL_DECODE_PIXELS
    if photo.size == earlier.size and decodable and rules.framed_alike(placed, policy, ledger):
        if not rules.has_own_waves(inherited_share(_waves(photo), _waves(earlier)), policy, ledger):
            return False
        if photo.file_format not in _PREDICTING_FORMATS:
            return True
    return rules.has_own_grain(measure_grain(new, old, placed), policy, ledger)


def _waves(photo: Photo) -> Floats:
    return sample_waves(grey(photo.detail(max(photo.size))))
