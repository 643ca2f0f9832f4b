"""Compare and LookCloser: the use's rules judge the photo, and these stages save what they found."""

import hashlib
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import relook
from relook.checks.geometry import IDENTITY, compose
from relook.checks.judging import CheckInputs, Judgement
from relook.checks.lookup import baseline_of, subject_of, view_of
from relook.checks.photo_library import PhotoLibrary
from relook.checks.progress import advance
from relook.checks.records.checks import Basis, Check, CheckEntry, FileEntry, Status, without_decisions
from relook.checks.records.photos import StoredPhoto
from relook.checks.records.subjects import Snapshot, View
from relook.checks.records.traces import Facts
from relook.checks.routes import Branch
from relook.checks.rules import rules_for
from relook.checks.view_index import describe_photo
from relook.engine.resend import shortlist
from relook.model.errors import NoAnswer
from relook.model.pictures import save_pictures
from relook.model.records import Opinion
from relook.model.settings import has_model
from relook.photos import encode_jpeg
from relook.photos.faces import blur_faces
from relook.photos.marks import draw_panels
from relook.platform.backends import Backend
from relook.platform.backends.store import Conflict, Store
from relook.platform.records import Record, load, save, scan
from relook.policy import Policy
from relook.policy.ledger import Refusal
from relook.results import Comparison
from relook.vision.networks import weights_name

REMEMBERED_CHECKS = 200  # of a view, to find resent photos: years of weekly rounds, for a few reads
_TO_BE_CONTINUED = (Branch.CLOSER, Branch.UNSURE)  # a closer look or a second shot needs the whole comparison
_SETTLED = (Branch.SAME, Branch.MINOR, Branch.REVIEW)


def compare(backend: Backend, check: Check) -> Branch:
    """Compares the photo's working copy with the baseline that the use's rules name."""
    store, view = backend.store, view_of(backend.store, check)
    rules = rules_for(view)
    admission = rules.admit(backend, check, view)
    if isinstance(admission, Refusal):
        save(store, advance(backend, check.but(refusal=admission), Branch.SENT_BACK))
        return Branch.SENT_BACK
    check, view = admission.check, admission.view
    subject = subject_of(store, check)
    snapshot = Snapshot.of(subject, view)
    if store.get(snapshot.key) is None:
        with suppress(Conflict):  # another check has just saved the same
            save(store, snapshot)
    library = PhotoLibrary.for_check(backend.blobs, check.second_to or check.id)
    sources = _possible_sources(store, library, check, view, snapshot.policy)
    basis = Basis(
        baseline=view.baseline,
        anchor=view.anchor,
        snapshot=snapshot.digest,
        earlier=tuple(each.but(fingerprint=b"") for each in sources),  # not needed again, and writes cost by size
        other_views=0 if subject.sample else _other_views(store, check, view),  # a sample's shots are replayed
        first_shot=_first_shot(store, check, view),
    )
    inputs = CheckInputs.of(store, library, check.but(basis=basis), snapshot)
    return _conclude(backend, inputs, rules.judge(inputs), *admission.records)


def look_closer(backend: Backend, check: Check) -> Branch:
    """Verifies the regions that the first look left in doubt."""
    assert check.comparison
    inputs = CheckInputs.of(backend.store, PhotoLibrary.for_check(backend.blobs, check.id), check)
    return _conclude(backend, inputs, rules_for(view_of(backend.store, check)).judge(inputs, check.comparison))


def _possible_sources(
    store: Store, library: PhotoLibrary, check: Check, view: View, policy: Policy
) -> tuple[StoredPhoto, ...]:
    """The view's earlier photos that this one may be a copy of."""
    assert check.photo
    history = islice(scan(store, CheckEntry, CheckEntry.all(view.subject_id, view.id), reverse=True), REMEMBERED_CHECKS)
    # A photo that left the inspection unfinished may come again uncut. A mere copy of it would finish nothing.
    unfinished = {area.captured_at for area in view.partial_inspection.areas} if view.partial_inspection else set()
    kept = (entry for entry in history if not (entry.photos_expired or entry.captured_at in unfinished))
    photos = [entry.photo for entry in kept if entry.photo and entry.usable and entry.id != check.id]
    references = baseline_of(store, view, view.baseline).references if view.baseline else ()
    photos = list(dict.fromkeys((*photos, *references)))
    if copies := [photo for photo in photos if (photo.sha256, photo.shot) == (check.photo.sha256, check.photo.shot)]:
        return (copies[0],)
    alike = (photos[at] for at in shortlist(check.photo.fingerprint, [photo.fingerprint for photo in photos]))
    return tuple(each for each in alike if each in references or library.may_be_copy_of(check.photo, each, policy))


def _other_views(store: Store, check: Check, view: View) -> int:
    """How many other views have had the check's very file. One wide photo may be the baseline of several."""
    assert check.photo
    if not view.baseline or (check.as_baseline and not check.closes) or check.signed_off:
        return 0
    entries = scan(store, FileEntry, FileEntry.all(check.photo.sha256, check.photo.shot))
    return len({(entry.subject_id, entry.view_id) for entry in entries} - {(view.subject_id, view.id)})


def _first_shot(store: Store, check: Check, view: View) -> StoredPhoto | None:
    """The photo whose doubt this second shot settles. If there is none, the shot is judged like any photo."""
    if not check.second_to:
        return None
    first = load(store, Check, Check.at(check.second_to))
    still_open = first.status is Status.AWAITING_SHOT or first.second_shot == check.id
    return first.photo if still_open and first.basis and first.basis.baseline == view.baseline else None


def _conclude(backend: Backend, inputs: CheckInputs, judgement: Judgement, *records: Record) -> Branch:
    """Saves the judgement, `records`, and its effect on a waiting first shot, in one write."""
    check, view = inputs.check, view_of(backend.store, inputs.check)
    rules, facts = rules_for(view), _facts(inputs, judgement)
    if rules.baseline_can_move and view.baseline != inputs.basis.baseline:
        save(backend.store, advance(backend, check, Branch.SUPERSEDED, judgement.decisions, facts))
        return Branch.SUPERSEDED
    check = _with_model_crops(backend, inputs, judgement, _with_judgement(backend, inputs, judgement, view))
    branch = Branch.CONSULT if check.exhibits_key else judgement.branch
    others = list(records)
    may_be_refused = branch in (Branch.REFUSED, Branch.CLOSER) or (branch is Branch.CONSULT and rules.model_can_refuse)
    if view.refusals and not may_be_refused:
        others.append(view.but(refusals=0))
    first = _waiting_first_shot(backend, check) if judgement.branch in _SETTLED else None
    if first:
        others.append(_followed_up(backend, first, inputs))
    save(backend.store, advance(backend, check, branch, judgement.decisions, facts), *others)
    if first:
        backend.runner.start(first.id)
    if branch in _TO_BE_CONTINUED:
        inputs.library.keep_warm(check.id)
    return branch


def _waiting_first_shot(backend: Backend, check: Check) -> Check | None:
    first = load(backend.store, Check, Check.at(check.second_to)) if check.second_to else None
    return first if first and first.status is Status.AWAITING_SHOT else None


def _followed_up(backend: Backend, first: Check, second: CheckInputs) -> Check:
    """The first shot's check after its second shot: answered, or sent to review if the two were not compared."""
    if second.basis.first_shot is None:
        return advance(backend, first, Branch.REVIEW, facts={"why": "its second shot could not be held against it"})
    answered = first.but(second_shot=second.check.id)
    return advance(backend, answered, Branch.ANSWERED, facts={"second_shot": second.check.id})


def _with_judgement(backend: Backend, inputs: CheckInputs, judgement: Judgement, view: View) -> Check:
    """The check with the comparison, its marked picture, and a description if the photo may become a baseline."""
    comparison, branch, marked_key = judgement.comparison, judgement.branch, ""
    if comparison and comparison.regions and branch is not Branch.CLOSER:
        marked_key = _store_marked(backend, inputs, comparison, against_anchor=judgement.against_anchor)
    may_become_baseline = branch in (Branch.BASELINE, Branch.REVIEW) and view.on_rounds
    return inputs.check.but(
        comparison=without_decisions(comparison) if comparison and branch not in _TO_BE_CONTINUED else comparison,
        refusal=judgement.refusal,
        second_shot_to_baseline=judgement.second_shot_to_baseline,
        proof=judgement.proof,
        opinion=None,
        marked_key=marked_key,
        description=describe_photo(inputs.evidence) if may_become_baseline else None,
    )


def _with_model_crops(backend: Backend, inputs: CheckInputs, judgement: Judgement, check: Check) -> Check:
    """The check with the crops that a model is to see. They are cut here, since AskModel has no OpenCV."""
    if not (judgement.branch is Branch.REVIEW and judgement.model_crops and has_model(backend)):
        return check
    try:
        crops = judgement.model_crops()
    except NoAnswer as unblurred:
        return check.but(opinion=Opinion(reason=str(unblurred)))
    key = f"exhibits/{inputs.stored.name}"
    save_pictures(backend.blobs, key, crops)
    return check.but(exhibits_key=key)


def _store_marked(backend: Backend, inputs: CheckInputs, comparison: Comparison, *, against_anchor: bool) -> str:
    """Draws and stores the marked picture, and returns its key."""
    before, zones = inputs.baseline, inputs.settings.zones
    if against_anchor:
        to_anchor = compose(comparison.photo_to_baseline or IDENTITY, inputs.baseline.to_anchor)
        comparison = replace(comparison, photo_to_baseline=to_anchor)
        before, zones = inputs.anchor, inputs.anchor_settings.zones
    pair = blur_faces(inputs.library.photo(before.references[0]).working), blur_faces(inputs.evidence.working)
    jpeg = encode_jpeg(draw_panels(*pair, comparison, zones))
    key = f"pictures/{inputs.check.id}-marked-{hashlib.sha256(jpeg).hexdigest()[:12]}.jpg"
    backend.blobs.put(key, jpeg)
    return key


def _facts(inputs: CheckInputs, judgement: Judgement) -> Facts:
    basis = inputs.basis
    first_shot = {"first_shot": basis.first_shot.check_id} if basis.first_shot else {}
    return {
        "version": relook.__version__,
        "weights": weights_name(),
        "baseline": basis.baseline,
        "settings": basis.snapshot,
        **first_shot,
        **judgement.facts,
    }
