"""The tools that measure a photo and keep nothing. They need OpenCV."""

from relook.engine import Prepared, Settings
from relook.engine import identify as recognition
from relook.engine.align import Aligner, Alignment
from relook.engine.baseline_match import match_baseline
from relook.operations.errors import Invalid
from relook.operations.subjects import get_subject
from relook.operations.tools import shapes
from relook.operations.tools.bench import Bench, place_of
from relook.photos import Photo, open_photo
from relook.policy import Policy
from relook.policy import alignment as alignment_rules
from relook.policy import quality as quality_rules
from relook.policy.identity import ViewKey
from relook.policy.ledger import Ledger, Refusal
from relook.records.base import NotFound, load, scan
from relook.records.people import Access
from relook.records.snapshots import Snapshot
from relook.records.subjects import Shelf, SiteEntry, View, policy_of
from relook.vision import coverage
from relook.vision.frame import Frame
from relook.vision.quality import measure
from relook.workflow.lookup import baseline_of
from relook.workflow.seeing.case import settings_of
from relook.workflow.seeing.catalogue import catalogue_of
from relook.workflow.seeing.library import Library
from relook.workflow.stages.identify import UNKNOWN_LABEL


def identify(bench: Bench, asked: shapes.OfPhoto) -> shapes.Identified:
    backend, site, photo = bench.backend, bench.caller.person.site, _photo(bench, asked)
    policy = policy_of(get_subject(backend, bench.caller, asked.subject_id).policy) if asked.subject_id else Policy()
    among = {each.id for each in scan(backend.store, SiteEntry, SiteEntry.of_site(Shelf.ASSET, site))} if site else None

    def prepared(key: ViewKey) -> Prepared:
        return _prepared(bench, load(backend.store, View, View.at(key.subject_id, key.view_id)))

    def place(key: ViewKey) -> shapes.Place:
        return place_of(*bench.view(key.subject_id, key.view_id))

    identity = recognition.identify(photo, catalogue_of(backend).index(), prepared, policy, asked.subject_id, among)
    try:
        subject = get_subject(backend, bench.caller, identity.subject_id) if identity.subject_id else None
    except NotFound:  # the label is of another site's subject, or of nobody's
        return shapes.Identified(found=None, message=UNKNOWN_LABEL.instruction)
    if identity.refusal or subject is None:
        message, candidates = (identity.refusal or UNKNOWN_LABEL).instruction, tuple(map(place, identity.candidates))
        return shapes.Identified(found=None, message=message, candidates=candidates, decisions=identity.decisions)
    return shapes.Identified(
        found=place(identity.view) if identity.view else place_of(subject, None),
        by_label=identity.by_label,
        message=f"Found by its {'label' if identity.by_label else 'picture'}.",
        decisions=identity.decisions,
    )


def assess_quality(bench: Bench, asked: shapes.OfPhotoAndView) -> shapes.Assessed:
    photo, ledger = _photo(bench, asked), Ledger()
    if asked.subject_id:
        prepared, settings = _remembered(bench, asked.subject_id, asked.view_id)
        matched = match_baseline(prepared, photo, settings, ledger)
        refusal = matched if isinstance(matched, Refusal) else None
    elif asked.view_id:
        raise Invalid("A view needs its subject_id.")
    else:
        refusal = _by_itself(photo, ledger)
    return shapes.Assessed(
        usable=refusal is None,
        reason=refusal.reason if refusal else "usable",
        message=refusal.instruction if refusal else "The photo is usable. This says nothing about change.",
        decisions=tuple(ledger.decisions),
    )


def align(bench: Bench, asked: shapes.ToAlign) -> shapes.Aligned:
    frame, ledger = Frame.of(_photo(bench, asked).working), Ledger()
    prepared, settings = _remembered(bench, asked.subject_id, asked.view_id)
    refusal = alignment_rules.NO_MATCH
    for reference in (each for each in prepared.references if each.to_first.any()):
        found = Aligner(frame, reference.frame, settings.policy.alignment, ledger).align()
        if isinstance(found, Alignment):
            to_first = reference.to_first @ found.photo_to_baseline
            return shapes.Aligned(
                aligned=True,
                message="The photo lines up with the baseline. This says nothing about change.",
                inliers=found.inliers,
                in_frame_share=round(coverage.framing(coverage.WHOLE, to_first).in_frame_share, 4),
                photo_to_baseline=tuple(to_first.ravel().tolist()),
                decisions=tuple(ledger.decisions),
            )
        refusal = found
    return shapes.Aligned(aligned=False, message=refusal.instruction, decisions=tuple(ledger.decisions))


def _photo(bench: Bench, asked: shapes.OfPhoto) -> Photo:
    bench.caller.require(Access.CAPTURE)
    return open_photo(bench.read_photo(asked.photo))


def _by_itself(photo: Photo, ledger: Ledger) -> Refusal | None:
    """With nothing to hold it against, a photo is judged as a baseline would be."""
    fault = quality_rules.judge_baseline(measure(photo.working), Policy().quality, ledger)
    return fault and Refusal(fault.reason.removeprefix("baseline_"), fault.instruction.replace(" baseline", "", 1))


def _remembered(bench: Bench, subject_id: str, view_id: str | None) -> tuple[Prepared, Settings]:
    subject, view = bench.view(subject_id, view_id)
    if not view.baseline:
        raise Invalid("This view has no baseline yet. Its first usable photo becomes a provisional one.")
    return _prepared(bench, view), settings_of(Snapshot.of(subject, view))


def _prepared(bench: Bench, view: View) -> Prepared:
    return Library(bench.backend.blobs).prepared(baseline_of(bench.backend.store, view, view.baseline).references)
