from fastapi import APIRouter
from pydantic import BaseModel

from relook.assets import sample_walks
from relook.checks import lookup
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.web.context import BackendDep, CallerDep, PathId
from relook.web.shapes import picture_url
from relook.web.shapes.checks import CheckOut, CheckSummaryOut
from relook.web.shapes.subjects import SubjectOut

router = APIRouter(prefix="/subjects/{subject_id}/walk", tags=["samples"])


class StepOut(BaseModel):
    slug: str
    title: str
    picture_url: str | None
    check: CheckSummaryOut | None


class WalkOut(BaseModel):
    subject_id: str
    view_id: str
    steps: list[StepOut]


@router.get("")
def get_walk(backend: BackendDep, caller: CallerDep, subject_id: PathId) -> WalkOut:
    """A drawn sample's shots in walking order, each with its check once it is sent."""
    subject = lookup.get_subject(backend, caller, subject_id)
    sample, view = sample_walks.sample_of(subject), sample_walks.present_walk(backend, subject)
    steps = []
    for step in sample_walks.steps_of(backend, subject, view):
        key = sample_walks.shot_key(sample, step.shot)
        url = picture_url(backend, key) if backend.blobs.exists(key) else None
        check = CheckSummaryOut.like(step.check, photo_url=url) if step.check else None
        steps.append(StepOut(slug=step.shot.slug, title=step.shot.title, picture_url=url, check=check))
    return WalkOut(subject_id=subject.id, view_id=view.id, steps=steps)


@router.post("", status_code=201)
def start_again(backend: BackendDep, caller: CallerDep, subject_id: PathId) -> WalkOut:
    """Begin a new walk, in a new view."""
    sample_walks.start_again(backend, caller, subject_id)
    return get_walk(backend, caller, subject_id)


@router.post("/{slug}", status_code=201)
def send_shot(backend: BackendDep, caller: CallerDep, subject_id: PathId, slug: PathId) -> CheckOut:
    return CheckOut.of(backend, sample_walks.send_next(backend, caller, subject_id, slug))


def walk_of(backend: Backend, caller: Caller, subject: SubjectOut | None) -> WalkOut | None:
    return get_walk(backend, caller, subject.id) if subject and subject.sample else None
