"""Identify: find the view that a photo is of, by its label or else by its picture, which a barcode can help."""

from dataclasses import replace
from functools import partial

from relook.checks.lookup import baseline_of, policy_for, views_in_use
from relook.checks.photo_library import PhotoLibrary
from relook.checks.progress import advance
from relook.checks.records.checks import Check
from relook.checks.records.subjects import SiteEntry, Subject, SubjectList, View
from relook.checks.records.traces import Facts
from relook.checks.routes import Branch
from relook.checks.tags import MAX_CODES, assets_tagged
from relook.checks.view_index import view_index_of
from relook.engine import Prepared
from relook.engine.barcodes import barcodes_in
from relook.engine.identify import identify
from relook.photos import Photo
from relook.platform.backends import Backend
from relook.platform.records import find, load, save, scan
from relook.policy import Policy
from relook.policy.identity import LOOK_ALIKE, UNIDENTIFIED, Identity, ViewKey
from relook.policy.ledger import Refusal

UNKNOWN_LABEL = Refusal("unknown_label", "The label in the picture is of no subject here. Choose the subject.")
RETIRED = Refusal("retired", "This asset is retired. If another took its place, choose that one and replace the label.")
NO_VIEW = Refusal("unidentified", "It is not clear which view of this subject the photo shows. Choose the view.")


def identify_view(backend: Backend, check: Check) -> Branch:
    identity, by_tag = _recognise(backend, check)
    if identity.refusal:
        cause = identity.decisions[-1] if identity.decisions else None
        check = check.but(refusal=replace(identity.refusal, cause=cause))
    else:
        check = _with_subject_and_view(backend, check, identity)
    branch = Branch.REFUSED if check.refusal else Branch.NAMED
    facts: Facts = {"subject": check.subject_id, "view": check.view_id, "by_label": identity.by_label}
    if by_tag:
        facts = {**facts, "by_tag": True}
    save(backend.store, advance(backend, check, branch, identity.decisions, facts))
    return branch


def look_alike_of(backend: Backend, check: Check, photo: Photo, policy: Policy) -> str:
    """The id of another asset at the check's site whose baseline the photo matches. Empty if there is none."""
    others = _assets_at(backend, check.site) - {check.subject_id}
    if not others:
        return ""
    identity = identify(photo, view_index_of(backend).index(), partial(_baseline, backend), policy, among=others)
    match = identity.view or next(iter(identity.candidates), None)
    return match.subject_id if match and match.subject_id in others else ""


def _recognise(backend: Backend, check: Check) -> tuple[Identity, bool]:
    """What the photo shows, and whether it took a barcode to tell."""
    assert check.photo
    among = _assets_at(backend, check.site) if check.site and not check.subject_id else None
    library = PhotoLibrary.for_check(backend.blobs, check.id)
    photo, index = library.photo(check.photo), view_index_of(backend).index()
    policy = policy_for(backend.store, check)
    search = partial(identify, photo, index, partial(_baseline, backend), policy)
    identity, by_tag = search(check.subject_id or None, among=among), False
    if identity.subject_id is None and identity.refusal in (LOOK_ALIKE, UNIDENTIFIED):
        # A maker's code may happen to be a tag. So a code only says which asset to try, and the picture must match it.
        tagged_id = _only_tagged_asset(backend, photo, check.site)
        if tagged_id and not (narrowed := search(among={tagged_id})).refusal:
            identity, by_tag = narrowed, True
    library.keep_warm(check.id)
    return identity, by_tag


def _only_tagged_asset(backend: Backend, photo: Photo, site: str) -> str:
    """The id of the asset whose tag is in a barcode in the picture. Empty unless exactly one asset's is."""
    codes = barcodes_in(photo)
    tagged = assets_tagged(backend.store, codes, site) if len(codes) <= MAX_CODES else []
    return tagged[0].subject_id if len(tagged) == 1 else ""


def _assets_at(backend: Backend, site: str) -> set[str]:
    return {entry.id for entry in scan(backend.store, SiteEntry, SiteEntry.of_site(SubjectList.ASSET, site))}


def _baseline(backend: Backend, key: ViewKey) -> Prepared:
    view = load(backend.store, View, View.at(key.subject_id, key.view_id))
    return PhotoLibrary(backend.blobs).prepared(baseline_of(backend.store, view, view.baseline).references)


def _with_subject_and_view(backend: Backend, check: Check, identity: Identity) -> Check:
    """The check with its subject and view filled in, or with a refusal if the photo cannot be of them."""
    subject = find(backend.store, Subject, Subject.at(identity.subject_id or ""))
    if subject is None or check.site not in ("", subject.site):
        return check.but(refusal=UNKNOWN_LABEL)
    if subject.shelf is not SubjectList.ASSET:
        return check.but(refusal=RETIRED if subject.retired_at else UNKNOWN_LABEL)
    check = check.but(subject_id=subject.id, site=subject.site, scanned=check.scanned or identity.by_label)
    if identity.view:
        return check.but(view_id=identity.view.view_id)
    views = views_in_use(backend.store, subject.id)  # none has a baseline yet
    return check.but(view_id=views[0].id) if len(views) == 1 else check.but(refusal=NO_VIEW)
