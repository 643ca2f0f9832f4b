"""What Intake makes of a person's report of damage: their box as the check's one region, and its marked picture."""

from relook.checks.geometry import IDENTITY, Homography, corners, transform_outline
from relook.checks.lookup import baseline_of
from relook.checks.records.checks import Basis, Check
from relook.checks.records.damage import REPORTED
from relook.messages import Message
from relook.photos import Photo, encode_jpeg
from relook.photos.faces import blur_faces
from relook.photos.marks import draw_outlined
from relook.platform.backends import Backend
from relook.platform.backends.store import Store
from relook.results import Comparison, Region, Verdict


def with_reported_region(backend: Backend, check: Check, source: Check, photo: Photo) -> Check:
    """The check with its report in the form of a comparison. `source` is the check that first took the photo in."""
    report = check.report
    assert report
    assert check.photo
    basis, placed = _placement(backend.store, source)
    outline = corners(report.box)
    on_baseline = transform_outline(outline, placed) if placed else ()
    region = Region(report.box, outline, 1.0, report.kind, report.severity, on_baseline)
    message = Message("{person} marked damage on this photo.", person=check.sender)
    if report.note:
        message = Message("{person} marked damage on this photo: “{note}”", person=check.sender, note=report.note)
    height, width = photo.working.shape[:2]
    comparison = Comparison(Verdict.CHANGED, REPORTED, message, (region,), (), 0.0, (width, height), placed)
    marked_key = f"pictures/{check.photo.name}-marked.jpg"
    backend.blobs.put(marked_key, encode_jpeg(draw_outlined(blur_faces(photo.working), [region])))
    return check.but(basis=basis, comparison=comparison, marked_key=marked_key)


def _placement(store: Store, source: Check) -> tuple[Basis, Homography | None]:
    """The baseline that the source's own photo lies on, and the homography onto it, if it was lined up with one."""
    basis = source.basis.but(earlier=(), first_shot=None) if source.basis else Basis(baseline=0, anchor=0, snapshot="")
    if source.new_baseline:
        written = baseline_of(store, source, source.new_baseline)
        if written.references[0] == source.photo:
            return basis.but(baseline=written.number, anchor=written.anchor), IDENTITY
    if not (basis.baseline and source.usable and source.comparison):
        return basis, None
    is_second_shot = source.evidence != source.photo
    return basis, source.second_shot_to_baseline if is_second_shot else source.comparison.photo_to_baseline
