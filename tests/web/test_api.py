import io
from datetime import timedelta

import pytest
from PIL import Image

from relook.checks.records.subjects import Subject
from relook.platform.records import save
from tests.support.client import path_of
from tests.support.scenes import shot

TRIANGLE = [(0.1, 0.1), (0.9, 0.1), (0.5, 0.9)]


@pytest.mark.parametrize(
    ("path", "body", "complaint"),
    [
        ("/subjects", {}, "name: Field required"),
        ("/subjects", {"name": "a\r\nBcc: b@example.com"}, "one line"),
        ("/subjects", {"name": "A", "policy": {"review": {"refusal": 1}}}, "review.refusal"),
        ("/subjects", {"name": "A", "views": [{"zones": [{"polygon": TRIANGLE[:2]}]}]}, "views.0.zones.0.polygon"),
        ("/people", {"name": "A", "email": "a@example.com, b@example.com"}, "email"),
        ("/people", {"name": "A", "stand_in": True}, "stand-in needs"),
        ("/checks", {"subject_id": "../keys"}, "subject_id"),
        ("/checks", {"view_id": "abc"}, "needs its subject_id"),
        ("/checks", {"captured_at": "2026-01-01T10:00:00"}, "timezone"),
        ("/checks", {"as_baseline": True}, "Name the view"),
    ],
)
def test_bad_input_is_explained(relook, path, body, complaint):
    response = relook.request("POST", f"/api{path}", body)
    assert response.status_code == 422
    assert complaint in response.json()["detail"]


def test_zones_too_large_for_a_record_are_refused(relook):
    polygon = [*TRIANGLE, *[(0.123456789012345, 0.123456789012345)] * 250]
    response = relook.request("POST", "/api/subjects", {"name": "A", "views": [{"zones": [{"polygon": polygon}] * 60}]})
    assert (response.status_code, relook.items("/subjects")) == (413, [])


def test_a_change_leaves_the_rest_of_a_view_alone(relook):
    view = relook.add_subject(thermal=True, interval_days=3, zones=[{"polygon": TRIANGLE}])
    assert len(relook.items("/due")) == 1
    changed = relook.call("PATCH", path_of(view), {"name": "North", "interval_days": None})
    assert changed == view | {"name": "North", "interval_days": None, "due_at": None, "due": False}
    assert relook.items("/due") == []
    assert relook.request("PATCH", f"/api{path_of(view)}", {"zones": [], "on_baseline": 4}).status_code == 409


def test_a_filtered_list_reads_past_pages_that_hold_nothing_for_the_caller(relook):
    for number in range(130):
        site = "South" if number >= 125 else "North"
        save(
            relook.backend.store,
            Subject(id=str(number), name=f"Ö{number:03}", site=site, created_at=relook.backend.now()),
        )
    south, names, cursor = relook.invite("S", "capture", site="South"), [], ""
    while cursor is not None:
        page = south.get(f"/subjects?limit=2&cursor={cursor}")
        names.append([subject["name"] for subject in page["items"]])
        cursor = page["cursor"]
    assert names == [["Ö125", "Ö126"], ["Ö127", "Ö128"], ["Ö129"]]
    assert relook.request("GET", "/api/subjects?cursor=%ff").status_code == 422


def test_history_is_in_order_of_capture(relook):
    view, now = relook.add_subject(), relook.backend.now()
    ids = [relook.check(b"", view, captured_at=(now - timedelta(days)).isoformat())["id"] for days in (2, 1, 3, -9)]
    assert [entry["id"] for entry in relook.items(path_of(view) + "/checks")] == [ids[3], ids[1], ids[0], ids[2]]


def test_the_pictures_on_pages_are_upright_and_carry_no_metadata(relook):
    exif, turned = Image.Exif(), io.BytesIO()
    exif[0x0112], exif[0x010F] = 6, "A phone maker"
    exif.get_ifd(0x8825)[2] = (51.0, 30.0, 0.0)
    Image.open(io.BytesIO(shot(0))).save(turned, "JPEG", exif=exif, quality=92)
    shown = Image.open(
        io.BytesIO(relook.http.get(relook.check(turned.getvalue(), relook.add_subject())["photo_url"]).content)
    )
    assert (shown.size, dict(shown.getexif())) == ((420, 560), {})
