"""Records as checks leave them, written directly, since comparing photos is slow and not what is tested here."""

from io import BytesIO

from pypdf import PdfReader

from relook.assets.records import Finding
from relook.checks.progress import finish
from relook.checks.records.checks import Check
from relook.checks.records.photos import StoredPhoto
from relook.checks.records.subjects import View
from relook.platform.records import load, new_id, save


def plant_check(backend, view, outcome="unchanged", photo=None, sender="Technician"):
    """`view` is as the API gives it."""
    now, check_id = backend.now(), new_id()
    view = load(backend.store, View, View.at(view["subject_id"], view["id"]))
    stored = StoredPhoto(check_id=check_id, upload_version="1", sha256="0" * 64, fingerprint=b"") if photo else None
    if photo:
        backend.blobs.put(stored.picture_key, photo)
        view = view.but(picture_key=stored.picture_key, baseline=1)
    where = {"subject_id": view.subject_id, "view_id": view.id, "site": view.site}
    times = dict.fromkeys(("created_at", "captured_at", "upload_until", "wake_at"), now)
    check = Check(id=check_id, sender_id="x", sender=sender, outcome=outcome, photo=stored, **where, **times)
    check, view = finish(backend, check, view.but(inspected_at=now), {})
    save(backend.store, check, view)
    return check


def plant_finding(backend, view, note="Seen on site", severity="high", photo=None):
    check = plant_check(backend, view, "confirmed", photo)
    where = check.model_dump(include={"id", "subject_id", "view_id", "site"})
    opened = {"opened_by": "Reviewer", "opened_at": backend.now()}
    save(backend.store, Finding(kind="other", severity=severity, note=note, **opened, **where))
    return check


def pdf_text(data):
    return " ".join(" ".join(page.extract_text().split()) for page in PdfReader(BytesIO(data)).pages)
