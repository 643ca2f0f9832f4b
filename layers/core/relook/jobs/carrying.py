"""Carrying a template's places from its reference photo onto a job's photo. It loads OpenCV.

A place that is carried to the wrong spot would vouch for something that nobody compared. So one in doubt is left
unmarked: the technician then draws it, or a person must confirm the step.
"""

import cv2
import numpy as np

from relook import engine
from relook.checks.geometry import transform_zones
from relook.checks.records.proofs import Reference
from relook.engine import Settings
from relook.photos import Photo, open_photo
from relook.platform.backends.blobs import Blobs
from relook.policy import job_steps
from relook.policy.ledger import Ledger
from relook.vision import coverage
from relook.vision.arrays import Floats
from relook.zones import Zone


def carry_places(
    blobs: Blobs, reference: Reference, photo: Photo, settings: Settings, ledger: Ledger
) -> tuple[Zone, ...]:
    """The reference's places that can be laid on the photo with no doubt, in fractions of the photo."""
    original = open_photo(blobs.get(reference.picture_key).data)
    there = engine.locate(engine.prepare(original), photo, settings)
    back = engine.locate(engine.prepare(photo), original, settings) if there else None
    inliers = min(there.inliers, back.inliers) if there and back else 0
    if not (job_steps.reference_matches(inliers, settings.policy.alignment, ledger) and there and back):
        return ()
    onto_reference, onto_photo = there.photo_to_baseline, back.photo_to_baseline

    def is_sure(place: Zone) -> bool:
        share = coverage.framing(coverage.area_mask([place.polygon]), onto_reference).in_frame_share
        if not job_steps.place_in_frame(place.name, share, settings.policy.framing, ledger):
            return False
        return job_steps.place_returns(place.name, _round_trip_share(place, onto_reference @ onto_photo), ledger)

    return transform_zones(filter(is_sure, reference.places), tuple(onto_photo.ravel().tolist()))


def _round_trip_share(place: Zone, there_and_back: Floats) -> float:
    """How far the two alignments disagree at the place's corners, as a share of its shorter side."""
    corners = np.array(place.polygon, np.float64)
    returned = cv2.perspectiveTransform(corners[None], np.asarray(there_and_back, np.float64))[0]
    return round(float(np.linalg.norm(returned - corners, axis=1).max() / np.ptp(corners, axis=0).min()), 4)
