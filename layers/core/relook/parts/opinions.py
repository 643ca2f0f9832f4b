"""A model's second opinion on a part, when a reviewer asks for one. It is advice, and decides nothing."""

from contextlib import suppress

from relook.checks.records.subjects import Subject
from relook.model import verifier
from relook.model.calls import Advisor
from relook.model.errors import NoAnswer
from relook.model.pictures import load_pictures, save_pictures
from relook.model.records import Opinion
from relook.model.settings import configured
from relook.parts.part_types import with_setup
from relook.parts.records.part_types import picture_key
from relook.parts.records.results import PartOpinion, PartResult
from relook.parts.references import ensure_references
from relook.parts.results import get_part_records
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.backends.store import Conflict
from relook.platform.errors import Invalid
from relook.platform.i18n import current_language
from relook.platform.records import Value, find, load, save
from relook.platform.records.people import Access
from relook.platform.records.tasks import Task
from relook.platform.tasks import Needs, Work, start_task, task, vision_call


class _CropOrder(Value):
    result_id: str
    key: str


def opinion_on(backend: Backend, result: PartResult) -> Opinion | None:
    kept = find(backend.store, PartOpinion, PartOpinion.at(result.id))
    return kept.opinion if kept else None


def may_ask(backend: Backend, caller: Caller, result: PartResult) -> bool:
    return caller.has(Access.REVIEW) and result.has_undecided_defect and bool(configured()) and not backend.isolated


def start_opinion(backend: Backend, caller: Caller, result_id: str) -> Task:
    caller.require(Access.REVIEW)
    records = get_part_records(backend, caller, result_id)
    ensure_references(with_setup(backend, records.subject))
    if not may_ask(backend, caller, records.result):
        raise Invalid("A second opinion needs a model, and an undecided part with a marked place.")
    return start_task(backend, caller, second_opinion, result_id)


@task(Needs.MODEL, tries=1)
def second_opinion(work: Work, result_id: str) -> Opinion:
    backend, result = work.backend, get_part_records(work.backend, work.caller, result_id).result
    if kept := opinion_on(backend, result):
        return kept
    key = f"exhibits/{result_id}-{work.id}"
    try:
        advisor = Advisor.of(backend)
        cut_crops(backend, _CropOrder(result_id=result_id, key=key))
        answer = verifier.second_opinion(advisor, load_pictures(backend.blobs, key), current_language())
    except NoAnswer as failure:
        raise Invalid(str(failure)) from None
    finally:
        backend.blobs.delete(key)
    opinion = Opinion(**dict(answer.value), model=answer.usage.model)
    with suppress(Conflict):  # someone else asked at the same time
        save(backend.store, PartOpinion(result_id=result_id, opinion=opinion))
    return opinion


@vision_call
def cut_crops(backend: Backend, order: _CropOrder) -> None:
    """Stores the crops that the model is shown: the part's worst place, and the same place on a good part."""
    from relook.model.crops import doubt_pictures
    from relook.photos import DETAIL_PX, open_photo

    result = load(backend.store, PartResult, PartResult.at(order.result_id))
    setup = with_setup(backend, load(backend.store, Subject, Subject.at(result.subject_id))).setup
    names = (setup.references[0].sha256, result.report.pictures.frame)
    blobs = (backend.blobs.get(picture_key(result.subject_id, name)) for name in names)
    good, frame = (open_photo(blob.data).detail(DETAIL_PX) for blob in blobs)
    try:
        save_pictures(backend.blobs, order.key, doubt_pictures(good, frame, result.report.regions[0]))
    except NoAnswer as failure:
        raise Invalid(str(failure)) from None
