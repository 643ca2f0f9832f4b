"""The canary: known pairs and a known face, to catch a build or a machine on which relook answers wrongly."""

import logging
from functools import cache

from relook import engine
from relook.checks.records.health import HEALTH, Health
from relook.photos.faces import NoDetector, detector
from relook.platform.backends import Backend
from relook.platform.records import find, retrying, save
from relook.samples import SAMPLES, Visit

log = logging.getLogger(__name__)

# One that must pass and one that must not, so that no constant answer is right. The change is the most blatant.
_VISITS = (Visit.UNCHANGED, Visit.FOREIGN_OBJECT)
_SAMPLE = SAMPLES[0]


def run_canary(backend: Backend) -> Health:
    """Runs the self-test, and stores and returns its result."""
    try:
        fault = misjudged() or face_fault()
    except Exception as error:
        log.exception("The canary crashed")
        fault = f"the comparison raised {type(error).__name__}"

    def attempt() -> Health:
        fresh = Health(fault=fault, tested_at=backend.now())
        health = (find(backend.store, Health, HEALTH) or fresh).but(fault=fault, tested_at=fresh.tested_at)
        save(backend.store, health)
        return health

    return retrying(attempt)


def misjudged() -> str:
    """A sentence about the first known pair that gets a wrong verdict. Empty if all are right."""
    baseline = engine.prepare(_drawn(Visit.BASELINE))
    for visit in _VISITS:
        shot, verdict = _SAMPLE.shots[visit], engine.compare(baseline, _drawn(visit)).verdict
        if verdict is not shot.expected:
            return f"{shot.title!r} came out as {verdict}, and is {shot.expected}"
    return ""


def face_fault() -> str:
    """Why faces cannot be blurred. Empty if they can."""
    try:
        detector()
    except NoDetector as error:
        return str(error)
    return ""


@cache
def _drawn(visit: Visit) -> bytes:
    return _SAMPLE.shots[visit].jpeg()
