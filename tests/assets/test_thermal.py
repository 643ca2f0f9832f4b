"""Radiometric photos on their way through checks, in a view that nobody marked as thermal."""

import csv
import io
import json
import re

import pytest
from pypdf import PdfReader

from relook.checks.audit import audit_checks
from relook.checks.records.checks import Check
from relook.checks.replay import replay
from relook.platform.records import load
from tests.support.client import path_of
from tests.support.thermal import radiometric


@pytest.fixture
def view(relook):
    view = relook.add_subject()
    first = relook.check(radiometric(), view)
    assert (first["outcome"], round(first["temperatures"]["min_c"])) == ("baseline", 16)
    return view


def rows_of(relook, table):
    return list(
        csv.DictReader(io.StringIO(relook.file_of(relook.post("/exports", {"table": table})).decode("utf-8-sig")))
    )


def test_a_hot_spots_degrees_reach_the_review_the_finding_the_report_and_the_event(relook, view, receiver):
    assert relook.check(radiometric(1, all_over_k=6), view)["outcome"] == "unchanged"
    relook.post("/webhooks", {"url": receiver.url, "allow_private": True, "topics": ["check.finished"]})
    check = relook.check(radiometric(2, 20), view)
    heat = check["regions"][0]["heat"]
    assert (check["severity"], check["heat"], round(heat["over_baseline_k"])) == ("high", heat, 20)
    peak = f"{heat['peak_c']:g}\xa0°C"
    assert peak in relook.request("GET", f"/reviews/{check['id']}").text

    relook.decide(check, True)
    assert relook.items("/findings")[0]["heat"] == heat
    assert "The hottest point of each photo" in relook.request("GET", path_of(view)).text
    assert peak in rows_of(relook, "findings")[0]["heat_text"]
    assert float(rows_of(relook, "checks")[-1]["over_baseline_k"]) == heat["over_baseline_k"]
    report = PdfReader(io.BytesIO(relook.file_of(relook.post("/reports", {"subject_id": view["subject_id"]}))))
    assert len(re.findall(peak.replace("\xa0", r"\s"), " ".join(page.extract_text() for page in report.pages))) == 2
    relook.later()
    event = json.loads(receiver.received[-1].body)["data"]
    assert (event["max_c"], event["peak_c"]) == (check["temperatures"]["max_c"], heat["peak_c"])

    backend = relook.backend
    assert [each.fault for each in audit_checks(backend, backend.signer.public_key()) if each.fault] == []
    assert [each.agrees for each in replay(backend, load(backend.store, Check, Check.at(check["id"])))] == [True]

    relook.decide(relook.check(radiometric(3, 50), view), True)
    (finding,) = relook.items("/findings")
    assert (finding["severity"], finding["heat"]["peak_c"] - heat["peak_c"]) == ("critical", pytest.approx(30, abs=1))
    repaired = relook.check(radiometric(4), view, closes=finding["id"])
    assert (repaired["outcome"], relook.get(f"/findings/{finding['id']}")["status"]) == ("baseline", "closed")


def test_a_fixed_cameras_hotter_view_is_no_resend_and_its_review_hides_no_later_hot_spot(relook, view):
    assert relook.check(radiometric() + b"a copy", view)["reason"] == "resent"
    assert relook.check(radiometric(all_over_k=25), view)["reason"] == "warmer_all_over"
    assert relook.check(radiometric(1, 10), view)["status"] == "in_review"
