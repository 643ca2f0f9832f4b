"""Loading the drawn samples. They are drawn here and stored, since the web app must not load OpenCV."""

import threading

from relook.admin.people import owner
from relook.assets import sample_walks
from relook.checks.records.checks import Check
from relook.checks.wording import message_of
from relook.cli.compare import plain_answer
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.backends.local import LocalBackend
from relook.platform.records import load
from relook.samples import SAMPLES, Sample, SampleShot, Visit


def first_check(backend: LocalBackend) -> str:
    """Send a sample's baseline and its damage through the workflow, the first time only, and say what came of it."""
    sample_walks.create_samples(backend)
    sample, caller = SAMPLES[0], Caller(owner(backend))
    view = sample_walks.start_up_view(backend, sample)
    for shot in (sample.shots[Visit.BASELINE], sample.shots[Visit.DAMAGE]):
        _draw(backend, sample, shot)
        sent = sample_walks.send_shot(backend, caller, sample, view, shot)
        backend.runner.wait_until_idle()
    check = load(backend.store, Check, sent.key)
    answer = (
        plain_answer(check.comparison) if check.comparison and check.verdict else f"no verdict: {message_of(check)}"
    )
    return f"{sample.name}, {shot.title.lower()}:\n{answer}\n"


def draw_the_rest(backend: Backend, stopping: threading.Event) -> None:
    """Every baseline first, since the first page shows them."""
    for visit in Visit:
        for sample in SAMPLES:
            if stopping.is_set():
                return
            _draw(backend, sample, sample.shots[visit])


def _draw(backend: Backend, sample: Sample, shot: SampleShot) -> None:
    if not backend.blobs.exists(key := sample_walks.shot_key(sample, shot)):
        backend.blobs.put(key, shot.jpeg())
