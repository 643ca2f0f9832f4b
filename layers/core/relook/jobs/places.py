"""A model's box as a place on the photo."""

import numpy as np

from relook.checks.geometry import corners
from relook.policy import job_steps
from relook.results import Box
from relook.vision.arrays import Image
from relook.vision.coverage import area_mask
from relook.vision.outlines import outline_near
from relook.zones import Zone


def place_of(image: Image, name: str, box: Box) -> Zone:
    """The outline of the thing at the box, or the box itself where that outline is not believable."""
    if len(outline := outline_near(image, box)) >= 3:
        boxed, cut = area_mask([corners(box)]), area_mask([outline])
        shared, joint = int(np.count_nonzero(boxed & cut)), int(np.count_nonzero(boxed | cut))
        if job_steps.outline_fits(shared / max(1, joint)):
            return Zone(name=name, polygon=outline)
    return Zone(name=name, polygon=corners(box))
