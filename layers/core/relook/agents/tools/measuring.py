"""The tools that measure a photo and keep nothing. They need OpenCV."""

from relook import engine
from relook.agents.tools import shapes
from relook.agents.tools.memory import ToolContext, place_of, spots_of
from relook.checks.judging import settings_of
from relook.checks.lookup import baseline_of, get_subject
from relook.checks.photo_library import PhotoLibrary
from relook.checks.records.subjects import SiteEntry, Snapshot, SubjectList, View, policy_of
from relook.checks.stages.identify import UNKNOWN_LABEL
from relook.checks.view_index import view_index_of
from relook.engine import Prepared, Settings
from relook.engine import identify as recognition
from relook.engine.align import Aligner, Alignment
from relook.engine.baseline_match import match_baseline
from relook.engine.thermal import is_thermal, match_thermal
from relook.messages import Message
from relook.photos import Photo, open_photo
from relook.platform.errors import Invalid, NotFound, UnreadablePhoto
from relook.platform.records import load, scan
from relook.platform.records.people import Access
from relook.policy import Policy
from relook.policy import alignment as alignment_rules
from relook.policy import quality as quality_rules
from relook.policy.identity import ViewKey
from relook.policy.ledger import Ledger, Refusal
from relook.vision import coverage
from relook.vision.frame import Frame
from relook.vision.quality import measure

REGIONS_IN_BRIEF = 3


def identify(context: ToolContext, asked: shapes.OfPhoto) -> shapes.Identified:
    backend, site, photo = context.backend, context.caller.person.site, _photo(context, asked)
    policy = policy_of(get_subject(backend, context.caller, asked.subject_id).policy) if asked.subject_id else Policy()
    among = (
        {each.id for each in scan(backend.store, SiteEntry, SiteEntry.of_site(SubjectList.ASSET, site))}
        if site
        else None
    )

    def prepared(key: ViewKey) -> Prepared:
        return _prepared(context, load(backend.store, View, View.at(key.subject_id, key.view_id)))

    def place(key: ViewKey) -> shapes.Place:
        return place_of(*context.view(key.subject_id, key.view_id))

    identity = recognition.identify(photo, view_index_of(backend).index(), prepared, policy, asked.subject_id, among)
    try:
        subject = get_subject(backend, context.caller, identity.subject_id) if identity.subject_id else None
    except NotFound:  # the label is of another site's subject, or of nobody's
        return shapes.Identified(found=None, message=UNKNOWN_LABEL.instruction)
    if identity.refusal or subject is None:
        message, candidates = (identity.refusal or UNKNOWN_LABEL).instruction, tuple(map(place, identity.candidates))
        return shapes.Identified(found=None, message=message, candidates=candidates, decisions=identity.decisions)
    return shapes.Identified(
        found=place(identity.view) if identity.view else place_of(subject, None),
        by_label=identity.by_label,
        message=Message("Found by its label.") if identity.by_label else Message("Found by its picture."),
        decisions=identity.decisions,
    )


def assess_quality(context: ToolContext, asked: shapes.OfPhotoAndView) -> shapes.Assessed:
    photo, ledger = _photo(context, asked), Ledger()
    if asked.subject_id:
        prepared, settings = _baseline_and_settings(context, asked.subject_id, asked.view_id)
        matching = match_thermal if is_thermal(prepared, photo, settings) else match_baseline
        matched = matching(prepared, photo, settings, ledger)
        refusal = matched if isinstance(matched, Refusal) else None
    elif asked.view_id:
        raise Invalid("A view needs its subject_id.")
    else:
        refusal = _why_unusable(photo, ledger)
    return shapes.Assessed(
        usable=refusal is None,
        reason=refusal.reason if refusal else "usable",
        message=refusal.instruction if refusal else Message("The photo is usable. This says nothing about change."),
        decisions=tuple(ledger.decisions),
    )


def align(context: ToolContext, asked: shapes.ToAlign) -> shapes.Aligned:
    frame, ledger = Frame.of(_photo(context, asked).working), Ledger()
    prepared, settings = _baseline_and_settings(context, asked.subject_id, asked.view_id)
    refusal = alignment_rules.NO_MATCH
    for reference in (each for each in prepared.references if each.to_first.any()):
        found = Aligner(frame, reference.frame, settings.policy.alignment, ledger).align()
        if isinstance(found, Alignment):
            to_first = reference.to_first @ found.photo_to_baseline
            return shapes.Aligned(
                aligned=True,
                message=Message("The photo lines up with the baseline. This says nothing about change."),
                inliers=found.inliers,
                in_frame_share=round(coverage.framing(coverage.WHOLE, to_first).in_frame_share, 4),
                photo_to_baseline=tuple(to_first.ravel().tolist()),
                decisions=tuple(ledger.decisions),
            )
        refusal = found
    return shapes.Aligned(aligned=False, message=refusal.instruction, decisions=tuple(ledger.decisions))


def compare_files(context: ToolContext, asked: shapes.OfFiles) -> shapes.Compared:
    context.caller.require(Access.CAPTURE)
    # The engine gets bytes. Given a name, it would read any file.
    before, after = context.read_photo(asked.baseline), context.read_photo(asked.photo)
    try:
        prepared = engine.prepare(before)
    except UnreadablePhoto as error:
        raise Invalid(Message("The baseline cannot be read. {why}", why=Message.of(error))) from None
    comparison = engine.compare(prepared, after, thermal=asked.thermal, mode=asked.mode)
    spots = spots_of(comparison.regions if asked.detail else comparison.regions[:REGIONS_IN_BRIEF])
    return shapes.Compared(
        verdict=comparison.verdict,
        reason=comparison.reason,
        message=comparison.message,
        compared_share=round(comparison.compared_share, 3),
        temperatures=comparison.temperatures,
        region_count=len(comparison.regions),
        regions=tuple(
            spot.but(box=tuple(round(edge, 4) for edge in spot.box), score=round(spot.score, 3)) for spot in spots
        ),
        decisions=comparison.decisions if asked.detail else (),
    )


def _photo(context: ToolContext, asked: shapes.OfPhoto) -> Photo:
    context.caller.require(Access.CAPTURE)
    return open_photo(context.read_photo(asked.photo))


def _why_unusable(photo: Photo, ledger: Ledger) -> Refusal | None:
    """Why a photo with no baseline is unusable, by the rules for a baseline."""
    policy = Settings(thermal=photo.celsius is not None).quality_policy
    fault = quality_rules.judge_baseline(measure(photo.working), policy, ledger)
    return fault and quality_rules.AS_FAULT_OF_PHOTO[fault.reason]


def _baseline_and_settings(context: ToolContext, subject_id: str, view_id: str | None) -> tuple[Prepared, Settings]:
    """A view's baseline and its settings."""
    subject, view = context.view(subject_id, view_id)
    if not view.baseline:
        raise Invalid("This view has no baseline yet. Its first usable photo becomes a provisional one.")
    return _prepared(context, view), settings_of(Snapshot.of(subject, view))


def _prepared(context: ToolContext, view: View) -> Prepared:
    return PhotoLibrary(context.backend.blobs).prepared(
        baseline_of(context.backend.store, view, view.baseline).references
    )
