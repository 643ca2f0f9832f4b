import io
from datetime import timedelta

import pytest
from PIL import ExifTags, Image

from tests.support.assets import everything_in, imported, loaded
from tests.support.client import path_of
from tests.support.scenes import LEFT, dark, shot

REGISTER = """tag,name,site,view
P-10,Feed pump,North,
P-10,Drain pump,South,
T-4,Tank 4,North,Roof; Roof hatch; South
V-1,Válvula,North,
"""


def dated(jpeg, clock):
    exif, out = Image.Exif(), io.BytesIO()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = clock
    Image.open(io.BytesIO(jpeg)).save(out, "JPEG", quality="keep", exif=exif)
    return out.getvalue()


def told(report):
    return {name: count for name, count in report.items() if count and name not in ("began_at", "views", "problems")}


def test_a_path_names_its_asset_and_view_or_is_refused(relook):
    imported(relook, REGISTER)
    expected = {
        "Photos/v-1/IMG_1.JPG": "Válvula Main",
        "Photos/valvula (2).heic": "Válvula Main",
        "2026-03-01 V-1.jpg": "Válvula Main",
        "V-1 2026-03-01.jpg": "Válvula Main",
        "South/P-10_0001.jpg": "Drain pump Main",
        "Feed pump/a.jpg": "Feed pump Main",
        "T-4/Roof/a.jpg": "Tank 4 Roof",
        "Tank 4 roof hatch.jpg": "Tank 4 Roof hatch",
        "T-4/South/a.jpg": "Tank 4 South",
        "North/T-4/South/a.jpg": "Tank 4 South",
        "P-10/a.jpg": "Its path fits several",
        "V-1/Tank 4_a.jpg": "Its path fits several",
        "T-4/a.jpg": "Tank 4 has several",
        "V-1-A.jpg": "No asset's",
        "V-12.jpg": "No asset's",
    }
    files = [{"path": path} for path in (*expected, "V-1/Thumbs.db", "V-1/._a.jpg")]
    staged = relook.post("/photo-loads", {"files": files})
    found = {each["path"]: f"{each['subject_name']} {each['view_name']}" for each in staged["photos"]}
    found |= {each["path"]: each["message"][: len(expected[each["path"]])] for each in staged["problems"]}
    assert (found, staged["other_files"]) == (expected, 2)


def test_history_goes_in_by_capture_time_and_only_its_end_asks_anyone(relook):
    relook.invite("Reviewer", "review", email="review@example.com")
    view = relook.add_subject()
    files = {
        "Wall/a 2020-01-01.jpg": dated(shot(4, LEFT), "2024:05:01 09:00:00"),
        "Wall/b.jpg": dated(shot(3, LEFT), "2024:04:01 09:00:00"),
        "Wall/c 2024-03-01.jpg": shot(2),
        "Wall/copy of c 2024-03-01.jpg": shot(2),
        "Wall/d_20240201_101500.jpg": shot(0),
        "Wall/e 2024-01-01.jpg": b"no photo",
    }
    report = loaded(relook, files, "history")
    assert told(report) == dict.fromkeys(
        ("baselines", "unchanged", "logged", "in_review", "loaded_before", "failed"), 1
    )
    assert "could not be read" in report["problems"][0]["message"]
    history = relook.items(path_of(view) + "/checks")
    assert [(each["captured_at"][:7], each["outcome"]) for each in history] == [
        *(("2024-05", None), ("2024-04", "logged"), ("2024-03", "unchanged"), ("2024-02", "baseline")),
        ("2024-01", "sent_back"),
    ]

    assert told(loaded(relook, files, "history")) == {"loaded_before": 6}
    assert len(relook.items(path_of(view) + "/checks")) == len(history)
    assert [key for key in everything_in(relook) if key.startswith("blobs/staging/")] == []
    relook.later(days=4)
    assert (len(relook.items("/reviews")), relook.mail()) == (1, [])


def test_a_view_takes_its_newest_usable_photo_as_its_baseline_and_keeps_it(relook):
    view = relook.add_subject()
    files = {"Wall_2024-01-01.jpg": shot(1), "Wall_2024-02-01.jpg": shot(0), "Wall_2024-03-01.jpg": dark(1)}
    assert told(loaded(relook, files, "baselines")) == {"baselines": 1, "failed": 1, "not_needed": 1}
    now = relook.view(view)
    assert (now["baseline"], now["provisional"], now["inspected_at"][:10]) == (1, False, "2024-02-01")
    assert told(loaded(relook, {"Wall.jpg": shot(2)}, "baselines")) == {"not_needed": 1}


def test_a_photo_older_than_the_last_inspection_opens_no_review(relook):
    relook.add_subject()
    loaded(relook, {"Wall_2023-01-01.jpg": shot(0), "Wall_2025-01-01.jpg": shot(1)}, "history")
    assert told(loaded(relook, {"Wall_2024-01-01.jpg": shot(3, LEFT)}, "history")) == {"logged": 1}


def test_a_photo_whose_upload_never_came_is_reported(relook):
    relook.add_subject()
    staged = relook.post("/photo-loads", {"files": [{"path": "Wall.jpg"}]})
    task = relook.finished(relook.post(f"/photo-loads/{staged['id']}/start", {"purpose": "history"}))
    assert task["result"]["problems"] == [{"path": "Wall.jpg", "message": "Its upload did not arrive."}]


@pytest.mark.parametrize(("role", "status"), [("admin", 404), ("review", 403)])
def test_a_load_is_only_its_own_administrators(relook, role, status):
    relook.add_subject(site="South")
    staged = relook.post("/photo-loads", {"files": [{"path": "Wall.jpg"}]})
    other = relook.invite("Other", role, site="North")
    assert other.request("GET", f"/api/photo-loads/{staged['id']}/uploads").status_code == status
    if role == "admin":
        assert other.post("/photo-loads", {"files": [{"path": "Wall.jpg"}]})["photos"] == []


def test_the_newest_usable_photo_of_a_history_opens_the_review(relook):
    view = relook.add_subject()
    files = {"Wall_2024-01-01.jpg": shot(0), "Wall_2024-02-01.jpg": shot(1, LEFT), "Wall_2024-03-01.jpg": dark(1)}
    assert told(loaded(relook, files, "history")) == {"baselines": 1, "in_review": 1, "failed": 1}
    assert relook.view(view)["inspected_at"][:10] == "2024-01-01"


def test_a_history_is_not_compared_backwards_with_a_later_baseline(relook):
    view = relook.add_subject()
    files = {"Wall_2024-01-01.jpg": shot(0), "Wall_2024-02-01.jpg": shot(1, LEFT)}
    loaded(relook, files, "baselines")
    report = loaded(relook, files, "history")
    assert told(report) == {"loaded_before": 1, "failed": 1}
    assert "older than the view's baseline of 2024-02-01" in report["problems"][0]["message"]
    assert [each["taken_at"][:10] for each in relook.items(path_of(view) + "/baselines")] == ["2024-02-01"]
    assert 'datetime="2024-02-01' in relook.browser(relook.key).get(path_of(view) + "/baselines").text


def test_a_photo_with_only_its_files_time_is_a_provisional_baseline_and_no_inspection(relook):
    view = relook.add_subject(interval_days=30)
    report = loaded(relook, {"Wall/a.jpg": shot(0), "Wall/b.jpg": shot(1, LEFT)}, "baselines")
    assert told(report) == {"baselines": 1, "undated": 1, "not_needed": 1}
    assert told(loaded(relook, {"Wall/c.jpg": shot(2, LEFT)}, "history")) == {"unchanged": 1, "undated": 1}
    now = relook.view(view)
    assert (now["provisional"], now["inspected_at"], now["due"]) == (True, None, True)


@pytest.mark.parametrize("how", ["replace", "retire"])
def test_the_earlier_units_photos_are_not_loaded_into_the_one_that_took_its_place(relook, how):
    old = relook.add_subject()
    tomorrow = f"{relook.backend.now() + timedelta(days=1):%Y-%m-%d}"
    files = {f"Wall/{tomorrow}.jpg": shot(0), "Wall/2024-01-01.jpg": shot(1), "Wall/undated.jpg": shot(2)}
    loaded(relook, files, "baselines")
    relook.post(f"/subjects/{old['subject_id']}/{how}", {})
    if how == "retire":
        relook.add_subject()
    report = loaded(relook, files, "baselines")
    assert [problem["message"][:28] for problem in report["problems"]] == ["It may show the earlier unit"] * 3
    assert told(loaded(relook, {f"Wall/{tomorrow}.jpg": shot(3)}, "baselines")) == {"baselines": 1}


def test_another_sites_folder_is_not_taken_for_ones_own(relook):
    imported(relook, REGISTER)
    north = relook.invite("North lead", "admin", site="North")
    staged = north.post("/photo-loads", {"files": [{"path": f"{site}/P-10/a.jpg"} for site in ("north", "south")]})
    assert [each["path"] for each in staged["photos"]] == ["north/P-10/a.jpg"]
    assert "another site" in staged["problems"][0]["message"]
