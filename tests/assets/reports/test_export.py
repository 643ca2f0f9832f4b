import csv
import io
from datetime import datetime, timedelta

import pytest
from openpyxl import load_workbook

from relook.assets.reports import export
from relook.platform.spreadsheets import as_csv
from tests.assets.reports.planted import plant_check, plant_finding

MANGLED = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "007", "1E5", "3-4", "1/2", "1.10", "MAR-1", "TRUE", "'a"]
MANGLED += ["1234567890123456"]
SAFE = ["Pump 2", "1001", "P-101", "Año, «1» 屋", 'two\nlines, "quoted"', "a=b", "Marina 1", ""]


def rows_of(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def exported(relook, table, **more):
    return relook.file_of(relook.post("/exports", {"table": table, **more}))


def test_only_text_that_a_spreadsheet_would_change_gets_an_apostrophe():
    data = as_csv([["text", "number"], *([text, -1] for text in [*MANGLED, *SAFE, "a;=1"])])
    assert data.startswith(b"\xef\xbb\xbf")
    assert [row["text"] for row in rows_of(data)] == [*(f"'{text}" for text in MANGLED), *SAFE, "a;'=1"]
    assert {row["number"] for row in rows_of(data)} == {"-1"}


def test_xlsx_holds_text_as_it_is_and_times_as_times(relook):
    plant_finding(relook.backend, relook.add_subject("=1+1", site="007"), note="#N/A")
    head, row = load_workbook(io.BytesIO(exported(relook, "findings", format="xlsx"))).active.rows
    cells = {name.value: cell for name, cell in zip(head, row, strict=True)}
    shown = [(cells[name].value, cells[name].data_type) for name in ("name", "site", "note", "severity")]
    assert shown == [("=1+1", "s"), ("007", "s"), ("#N/A", "s"), ("high", "s")]
    assert isinstance(cells["opened_at"].value, datetime)


def test_an_export_is_limited_to_its_site_and_days(relook):
    north, south = relook.add_subject("=Tank", site="North", interval_days=7), relook.add_subject(site="South")
    plant_check(relook.backend, north, "baseline")
    relook.ahead = timedelta(days=3)
    check = plant_check(relook.backend, north, sender="Ñ")
    plant_check(relook.backend, south)

    assert len(rows_of(exported(relook, "checks"))) == 3
    [row] = rows_of(exported(relook, "checks", site="North", since=str(check.captured_at.date())))
    assert (row["name"], row["view"], row["sender"], row["outcome"]) == ("'=Tank", "Main", "Ñ", "unchanged")
    assert row["url"].endswith(f"/checks/{check.id}")
    [row] = rows_of(exported(relook, "assets", subject_id=north["subject_id"]))
    assert (row["interval_days"], row["due_at"][:10]) == ("7", str((check.captured_at + timedelta(7)).date()))


@pytest.mark.parametrize("form", ["csv", "xlsx"])
def test_too_many_rows_are_refused_with_what_to_do(relook, monkeypatch, form):
    monkeypatch.setattr(export, "MAX_ROWS", 1)
    for name in "ab":
        relook.add_subject(name)
    assert "fewer days" in relook.finished(relook.post("/exports", {"table": "assets", "format": form}))["error"]
