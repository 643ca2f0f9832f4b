"""An asset with a finding on the drawn wall, and the jobs that repair it."""

import io

import cv2
from pypdf import PdfReader

from relook.admin.audit import audit
from relook.checks.records.checks import Check
from relook.checks.replay import replay
from relook.photos import encode_jpeg
from relook.platform.records import load
from tests.support.jobs import Doing
from tests.support.scenes import LEFT, picture, shot


def patched(seed):
    """The wall with a plate where the crate on the left was, so that it looks neither damaged nor as it did."""
    image = picture(seed)
    cv2.rectangle(image, (118, 170), (186, 250), (200, 120, 30), -1)
    return encode_jpeg(image)


def text_of(pdf):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(io.BytesIO(pdf)).pages).split())


def assert_traces_verify(relook):
    backend = relook.backend
    assert {each.fault for each in audit(backend, backend.signer.public_key())} == {None}


def replays(relook, check_id):
    """Whether the check's decisions come out the same again."""
    stages = replay(relook.backend, load(relook.backend.store, Check, Check.at(check_id)))
    return stages and all(stage.agrees for stage in stages)


class Damaged:
    """A wall whose finding is a crate on the left."""

    def __init__(self, relook):
        self.relook, self.view = relook, relook.with_baseline()
        self.asset_id, self.worker = self.view["subject_id"], relook.invite("Worker", "capture")
        self.id = relook.decide(relook.check(shot(1, LEFT), self.view), True)["finding_id"]

    @property
    def status(self):
        self.relook.later()
        return self.relook.get(f"/findings/{self.id}")["status"]

    @property
    def baseline(self):
        return self.relook.view(self.view)["baseline"]

    def job(self):
        return Doing(self.relook, self.worker, simple=True, finding_id=self.id)

    def repaired(self, after, before=None):
        """A simple job that waits for its sign-off."""
        job = self.job()
        job.photo(before or shot(2, LEFT))
        job.photo(after)
        return job
