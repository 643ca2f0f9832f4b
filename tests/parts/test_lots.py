import csv
import io
import json

import pytest
from pypdf import PdfReader

from relook.admin.audit import audit
from relook.checks.records.traces import Trace, trace_fault
from relook.parts.records.results import PartResult
from relook.platform.backends.store import Delete, Item, Put
from tests.support.parts import (
    FLIPPED,
    GOOD,
    HOLE_MISSING,
    STAINED,
    add_part_type,
    lot_of,
    put_picture,
    report,
    result_of,
)

WHY = {"reason": "Looked at it"}


def faults_in(relook):
    return [each.fault for each in audit(relook.backend, relook.backend.signer.public_key()) if each.fault]


def decide(client, result_id, defective, **more):
    return client.request("POST", f"/api/reviews/{result_id}/part", {"defective": defective, **WHY, **more})


def test_a_batch_counts_once_however_often_it_is_sent(relook):
    part, station = add_part_type(relook), relook.invite("Line 1", "capture")
    parts = [GOOD] * 20 + [STAINED] * 3 + [HOLE_MISSING, FLIPPED]
    report(station, part, *parts[:22])
    for _ in range(2):
        assert len(report(station, part, *parts, lot="l1")) == 25
    lot = lot_of(relook, part)
    assert (lot["name"], lot["counts"]) == ("L1", {"pass": 20, "reject": 3, "hold": 1, "review": 0, "refused": 1})
    assert [(row["kind"], row["cumulative_share"]) for row in lot["pareto"]] == [("stain", 0.75), ("missing part", 1)]
    results = relook.items(f"/lots/{lot['id']}/results")
    assert [each["fate"] != "pass" for each in results] == [bool(each["marked_url"]) for each in results]
    assert len(relook.items(f"/lots/{lot['id']}/results?flagged=true")) == 5
    assert (len(relook.mail()), faults_in(relook)) == (1, [])


def test_a_full_batch_of_held_parts_fits_the_store(relook):
    part = add_part_type(relook)
    report(relook, part, *[HOLE_MISSING] * 20)
    assert len(relook.items("/reviews")) == 20


def test_a_critical_defect_asks_a_person_who_must_be_signed_in(relook):
    part = add_part_type(relook)
    (held,) = report(relook, part, HOLE_MISSING)
    assert [(each["check_id"], each["question"]) for each in relook.items("/reviews")] == [(held, "lot")]
    assert "Put the lot on hold?" in relook.mail()[0].text
    mailed = relook.browser(relook.mailed_link())
    assert "signed in" in mailed.get(f"/reviews/{held}").text
    assert mailed.post(f"/api/reviews/{held}/part", json={"defective": False, **WHY}).status_code == 403
    assert decide(relook.invite("Line 1", "capture"), held, False).status_code == 403
    relook.later(days=4)
    assert (lot_of(relook, part)["held"], lot_of(relook, part)["counts"]["hold"]) == (False, 1)

    assert decide(relook, held, True, hold_lot=True).json()["fate"] == "reject"
    assert decide(relook, held, False).status_code == 409
    assert (relook.get(f"/parts/{part['id']}")["held_lots"], relook.items("/reviews")) == (["L1"], [])
    trace = Trace.model_validate(relook.get(f"/reviews/{held}/part/trace"))
    assert (trace_fault(trace, relook.backend.signer.public_key()), trace.seal.final) == (None, True)
    assert faults_in(relook) == []


def test_a_mailed_link_settles_a_doubtful_part_but_holds_no_lot(relook):
    part = add_part_type(relook)
    doubtful, other = report(relook, part, STAINED, outcome="review") + report(relook, part, STAINED, first=2)
    mailed, path = relook.browser(relook.mailed_link()), f"/api/reviews/{doubtful}/part"
    assert mailed.get(f"/api/reviews/{other}/part").status_code == 401
    assert mailed.post(path, json={"defective": True, "hold_lot": True, **WHY}).status_code == 403
    assert mailed.post(path, json={"defective": False, **WHY}).is_success
    assert lot_of(relook, part)["counts"] == {"pass": 1, "reject": 1, "hold": 0, "review": 0, "refused": 0}


def test_a_lot_is_released_only_once_its_critical_parts_are_decided(relook):
    part = add_part_type(relook)
    (held,) = report(relook, part, HOLE_MISSING)
    path = f"/api/lots/{lot_of(relook, part)['id']}"
    assert relook.invite("Line 1", "capture").request("POST", f"{path}/hold", WHY).status_code == 403
    assert [relook.request("POST", f"{path}/{verb}", WHY).status_code for verb in ("hold", "hold", "release")] == [
        200,
        409,
        409,
    ]
    decide(relook, held, True)
    assert [each["held"] for each in relook.request("POST", f"{path}/release", WHY).json()["holds"]] == [True, False]
    assert faults_in(relook) == []


def test_drift_warns_of_the_station_that_drifts_and_not_of_a_few_bad_pictures(relook):
    part = add_part_type(relook)
    report(relook, part, *[GOOD] * 12, light=1)
    report(relook, part, *[GOOD] * 4, first=20, light=0.3)
    assert lot_of(relook, part)["warnings"] == []
    report(relook, part, *[GOOD] * 15, first=30, station="Line 2", light=0.78, focus=0.82)
    report(relook, part, *[GOOD] * 8, first=50, station="Line 2", light=1, focus=0.82)
    warnings = [(each["station"], each["drift"], each["until"] is None) for each in lot_of(relook, part)["warnings"]]
    assert warnings == [("Line 2", "darker", False), ("Line 2", "softer", True)]


@pytest.mark.parametrize(
    ("truth", "changes", "complaint"),
    [
        (STAINED, {"outcome": "pass"}, "a pass needs a defect check"),
        (HOLE_MISSING, {"outcome": "reject"}, "only a person"),
        (STAINED, {}, "has not arrived"),
        (GOOD, {"pictures": {"marked": "../../keys/traces"}}, "SHA-256"),
        (GOOD, {"lot": "A\nBcc: b@example.com"}, "one line"),
        (GOOD, {"id": "0123456789abcdef"}, "pattern"),
    ],
)
def test_a_result_that_cannot_be_right_is_refused_with_its_batch(relook, truth, changes, complaint):
    part = add_part_type(relook)
    results = [result_of(GOOD, 1), result_of(truth, 2) | changes]
    response = relook.request("POST", f"/api/parts/{part['id']}/results", {"results": results})
    assert (response.status_code, complaint in response.text) == (422, True)
    assert relook.items(f"/parts/{part['id']}/lots") == []
    assert put_picture(relook, part, b"<html>").status_code == 422


def test_another_site_sees_nothing(relook):
    part = add_part_type(relook, site="North")
    (result_id,) = report(relook, part, STAINED)
    south = relook.invite("South", "admin", site="South")
    paths = [f"/parts/{part['id']}", f"/lots/{lot_of(relook, part)['id']}", f"/reviews/{result_id}/part"]
    assert [south.request("GET", f"/api{path}").status_code for path in paths] == [404] * 3
    assert south.items("/parts") == []
    assert relook.request("POST", "/api/parts", {"name": "PLATE", "site": "North"}).status_code == 409


def test_the_audit_finds_an_edited_and_a_removed_result(relook):
    first, second, _ = report(relook, add_part_type(relook), GOOD, STAINED, GOOD)
    store = relook.backend.store
    body = json.loads(store.get(PartResult.at(second)).body)
    body["report"]["serial"] = "another"
    store.transact([Put(Item(PartResult.at(second), json.dumps(body))), Delete(PartResult.at(first))])
    assert faults_in(relook) == ["its record differs from its trace in: report_sha256", "its record was removed"]


def test_the_report_holds_the_tallies_the_hold_and_the_pictures(relook):
    part = add_part_type(relook)
    report(relook, part, GOOD, STAINED, HOLE_MISSING, lot="<b>Año</b>")
    path = f"/lots/{lot_of(relook, part)['id']}"
    relook.post(f"{path}/hold", WHY)
    pages = PdfReader(io.BytesIO(relook.file_of(relook.post(f"{path}/report")))).pages
    text = "".join(page.extract_text() for page in pages)
    assert all(each in text for each in ("Lot <b>Año</b>", "33.3%", "Missing feature", "SN2", "Looked at it"))
    assert sum(len(page.images) for page in pages) == 2


def test_a_part_rejected_after_it_passed_is_listed_first_everywhere_and_each_row_has_its_score(relook):
    part = add_part_type(relook)
    passed, _, _ = report(relook, part, GOOD, STAINED, GOOD)
    decide(relook, passed, True)
    path = f"/lots/{lot_of(relook, part)['id']}"
    rows = relook.items(f"{path}/results?flagged=true")
    assert [(each["serial"], each["score"] > each["limit"]) for each in rows] == [("SN1", False), ("SN2", True)]
    pdf = PdfReader(io.BytesIO(relook.file_of(relook.post(f"{path}/report")))).pages[0].extract_text()
    for text in (pdf, relook.browser(relook.key).get(path).text):
        assert text.index("SN1") < text.index("Rejected after it had") < text.index("SN2")
    exported = csv.DictReader(io.StringIO(relook.file_of(relook.post(f"{path}/export")).decode("utf-8-sig")))
    assert {each["Serial"]: (each["Outcome"], float(each["Score"]), each["Limit"]) for each in exported} == {
        "SN1": ("Rejected", rows[0]["score"], "0.92"),
        "SN2": ("Rejected", rows[1]["score"], "0.92"),
        "SN3": ("Passed", rows[0]["score"], "0.92"),
    }
    assert faults_in(relook) == []


def test_deleting_a_part_type_leaves_nothing_of_it(relook):
    part = add_part_type(relook)
    (held,) = report(relook, part, HOLE_MISSING)
    lot = lot_of(relook, part)
    assert relook.finished(relook.call("DELETE", f"/subjects/{part['id']}"))["status"] == "done"
    assert [
        relook.request("GET", path).status_code for path in (f"/api/lots/{lot['id']}", f"/api/reviews/{held}/part")
    ] == [404] * 2
    assert (relook.items("/reviews"), list(relook.root.rglob("*.jpg"))) == ([], [])
