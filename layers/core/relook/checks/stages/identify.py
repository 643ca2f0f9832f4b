"""Identify: find the view that a photo is of, by its label or else by its picture."""

from dataclasses import replace

from relook.checks.lookup import baseline_of, policy_for, views_in_use
from relook.checks.photo_library import PhotoLibrary
from relook.checks.progress import advance
from relook.checks.records.checks import Check
from relook.checks.records.subjects import SiteEntry, Subject, SubjectList, View
from relook.checks.records.traces import Facts
from relook.checks.routes import Branch
from relook.checks.view_index import view_index_of
from relook.engine import Prepared
from relook.engine.identify import identify
from relook.platform.backends import Backend
from relook.platform.records import find, load, save, scan
from relook.policy.identity import Identity, ViewKey
from relook.policy.ledger import Refusal

UNKNOWN_LABEL = Refusal("unknown_label", "The label in the picture is of no subject here. Choose the subject.")
RETIRED = Refusal("retired", "This asset is retired. If another took its place, choose that one and replace the label.")
NO_VIEW = Refusal("unidentified", "It is not clear which view of this subject the photo shows. Choose the view.")


def identify_view(backend: Backend, check: Check) -> Branch:
    identity = _recognise(backend, check)
    if identity.refusal:
        cause = identity.decisions[-1] if identity.decisions else None
        check = check.but(refusal=replace(identity.refusal, cause=cause))
    else:
        check = _with_subject_and_view(backend, check, identity)
    branch = Branch.REFUSED if check.refusal else Branch.NAMED
    facts: Facts = {"subject": check.subject_id, "view": check.view_id, "by_label": identity.by_label}
    save(backend.store, advance(backend, check, branch, identity.decisions, facts))
    return branch


def _recognise(backend: Backend, check: Check) -> Identity:
    store, library = backend.store, PhotoLibrary.for_check(backend.blobs, check.id)

    def prepared(key: ViewKey) -> Prepared:
        view = load(store, View, View.at(key.subject_id, key.view_id))
        return library.prepared(baseline_of(store, view, view.baseline).references)

    among = None
    if check.site and not check.subject_id:
        among = frozenset(
            entry.id for entry in scan(store, SiteEntry, SiteEntry.of_site(SubjectList.ASSET, check.site))
        )
    assert check.photo
    photo, index = library.photo(check.photo), view_index_of(backend).index()
    identity = identify(photo, index, prepared, policy_for(store, check), check.subject_id or None, among=among)
    library.keep_warm(check.id)
    return identity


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
