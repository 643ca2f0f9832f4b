"""The drawn samples as subjects. A walk sends a sample's shots one by one, in a view of its own."""

from dataclasses import dataclass

from relook.assets.records import CreatedSamples
from relook.assets.register import NewView, new_view, records_to_retire
from relook.checks.lookup import get_subject, views_of
from relook.checks.records.checks import Check
from relook.checks.records.subjects import Overrides, Subject, View
from relook.checks.starting import NewCheck, draft_check, submit
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.backends.blobs import MissingBlob
from relook.platform.errors import NotFound, TooLate
from relook.platform.records import Record, derived_id, find, load, retrying, save
from relook.samples import SAMPLES, Sample, SampleShot

WALK_PREFIX = "walk-"
START_UP_VIEW = "start-up"
# A walk is there to show a review, so no change is too small for one.
_POLICY: Overrides = {"review": {"review_severity": "low"}}


@dataclass(frozen=True)
class Step:
    """One shot of a walk, and its check."""

    shot: SampleShot
    check: Check | None  # None until it is sent


def shot_key(sample: Sample, shot: SampleShot) -> str:
    return f"samples/{sample.slug}/{shot.slug}.jpg"


def subject_id_of(sample: Sample) -> str:
    return f"sample-{sample.slug}"


def create_samples(backend: Backend) -> None:
    """Creates each sample's subject, once ever. Drawing the shots needs OpenCV, and is the caller's job."""
    store = backend.store
    created = find(store, CreatedSamples, CreatedSamples().key) or CreatedSamples()
    new = [sample for sample in SAMPLES if sample.slug not in created.slugs]
    records: list[Record] = []
    for sample in new:
        # Format 1 kept no list. There, a drawn shot shows that the sample once existed.
        if not (find_subject(backend, sample) or backend.blobs.exists(shot_key(sample, sample.shots[0]))):
            subject = Subject(
                id=subject_id_of(sample), name=sample.name, sample=sample.slug, policy=_POLICY, created_at=backend.now()
            )
            records += [subject, _walk_view(backend, subject, 1)]
    if new:
        save(store, *records, created.but(slugs=(*created.slugs, *(sample.slug for sample in new))))


def find_subject(backend: Backend, sample: Sample) -> Subject | None:
    return find(backend.store, Subject, Subject.at(subject_id_of(sample)))


def start_up_view(backend: Backend, sample: Sample) -> View:
    """A view apart from the walks, for the check that shows at start-up that all works."""
    subject_id = subject_id_of(sample)
    view = find(backend.store, View, View.at(subject_id, START_UP_VIEW))
    if view is None:
        subject = load(backend.store, Subject, Subject.at(subject_id))
        view = new_view(backend, subject, NewView(name="Start-up check", thermal=sample.thermal), START_UP_VIEW)
        save(backend.store, view)
    return view


def sample_of(subject: Subject) -> Sample:
    for sample in SAMPLES:
        if sample.slug == subject.sample:
            return sample
    raise NotFound("This subject is not a sample.")


def present_walk(backend: Backend, subject: Subject) -> View:
    """The view of the sample's current walk."""
    sample_of(subject)
    return next(view for view in views_of(backend, subject) if view.id.startswith(WALK_PREFIX) and not view.retired)


def steps_of(backend: Backend, subject: Subject, view: View) -> list[Step]:
    shots = sample_of(subject).shots
    return [Step(shot, find(backend.store, Check, Check.at(_check_id(view, shot)))) for shot in shots]


def send_next(backend: Backend, caller: Caller, subject_id: str, slug: str) -> Check:
    subject = get_subject(backend, caller, subject_id)
    sample, view = sample_of(subject), present_walk(backend, subject)
    shot = next((shot for shot in sample.shots if shot.slug == slug), None)
    if shot is None:
        raise NotFound("This sample has no such shot.")
    if not view.baseline and shot != sample.shots[0]:
        raise TooLate("Send the baseline first.")
    return send_shot(backend, caller, sample, view, shot)


def send_shot(backend: Backend, caller: Caller, sample: Sample, view: View, shot: SampleShot) -> Check:
    """Checks a drawn shot like any photo. Sending it to the same view again returns the same check."""
    try:
        jpeg = backend.blobs.get(shot_key(sample, shot)).data
    except MissingBlob:
        raise TooLate("This shot is not drawn yet. `relook serve --samples` does so in its first seconds.") from None
    new = NewCheck(subject_id=view.subject_id, view_id=view.id)
    return submit(backend, draft_check(backend, caller, new, _check_id(view, shot)), jpeg)


def start_again(backend: Backend, caller: Caller, subject_id: str) -> View:
    """Starts a walk in a new view, where the same shots are not resends. The old walk's history stays."""

    def attempt() -> View:
        subject = get_subject(backend, caller, subject_id)
        old = present_walk(backend, subject)
        view = _walk_view(backend, subject, int(old.id.removeprefix(WALK_PREFIX)) + 1)
        save(backend.store, view, *records_to_retire(backend, old))
        return view

    return retrying(attempt)


def _walk_view(backend: Backend, subject: Subject, number: int) -> View:
    new = NewView(name=f"Walk {number}", thermal=sample_of(subject).thermal)
    return new_view(backend, subject, new, f"{WALK_PREFIX}{number}")


def _check_id(view: View, shot: SampleShot) -> str:
    return derived_id("sample", view.subject_id, view.id, shot.slug)
