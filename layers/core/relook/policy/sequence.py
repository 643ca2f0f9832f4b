"""When a sequence of photos reports what one photo leaves in doubt, and how much light it remembers."""

from pydantic import Field

from relook.policy.ledger import Thresholds


class SequencePolicy(Thresholds):
    # A doubt, or a change that only the first photo shows, is reported once this many photos in a row have it. Light
    # moves on from one photo to the next, and damage stays.
    photos_in_a_row: int = Field(default=2, ge=1)
    # How many photos in other light are remembered beside the first. Each may cost one more comparison.
    remembered_photos: int = Field(default=4, ge=0, le=9)
    # A reported change has grown once its region is this many times as large. Outlines of one thing differ by less.
    grown_ratio: float = Field(default=2, gt=1)
