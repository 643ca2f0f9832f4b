"""An asset's own fields: imported, edited, searched and exported."""

import pytest

from tests.assets.reports.test_export import exported, rows_of
from tests.support.assets import imported, names
from tests.support.installation import Installation

REGISTER = """Tag,Name,Site,View,Interval,Thermal,Serial no.,Installed,url,Room
P-1,Feed pump,North,Front,30 days,yes,007,2019-03-01,https://example.com/1,Almacén
P-1,Feed pump,North,Back,7 days,no,,,,Almacén
P-1,Drain pump,South,,,,=A1,,,N/A
"""


def fields_of(client, query=""):
    return {subject["name"]: subject["fields"] for subject in client.items(f"/subjects?{query}")}


def refusals(report):
    return [(each["column"], each["cells"], each["first_row"], each["message"][:22]) for each in report["not_kept"]]


def test_other_columns_become_fields_that_a_search_finds(relook):
    report = imported(relook, REGISTER, skip_columns=["URL"])
    assert (report["fields"], report["not_kept"]) == (["Serial no.", "Installed", "Room"], [])
    assert fields_of(relook) == {
        "Feed pump": {"Serial no.": "007", "Installed": "2019-03-01", "Room": "Almacén"},
        "Drain pump": {"Serial no.": "=A1"},
    }
    assert names(relook, "q=pump almacen") == ["Feed pump"]
    assert names(relook, "q=room") == names(relook.invite("South", "capture", site="South"), "q=007") == []

    assert imported(relook, "Tag,Site,ROOM,Serial no.\nP-1,North,Yard,\n")["updated"] == 1
    assert fields_of(relook, "q=yard")["Feed pump"] == {"Serial no.": "007", "Installed": "2019-03-01", "Room": "Yard"}
    assert names(relook, "q=almacen") == []


def test_a_cell_that_cannot_be_a_field_is_named_and_its_asset_is_still_imported(relook):
    rows = [
        f"Tag,View,Note,Note,,{'Long' * 16},Serial",
        f"A,Front,{'x' * 501},second,unheaded,y,1.23457E+15",
        "B,Front,kept,second,,,#REF!",
        "B,Back,differs,,,,7.5E+03",
    ]
    report = imported(relook, "\n".join(rows))
    assert refusals(report) == [
        ("Note", 1, 2, "A field holds at most "),
        ("Note", 2, 2, "An earlier column has "),
        ("", 1, 2, "The column has no head"),
        ("Long" * 16, 1, 2, "A field's name is plai"),
        ("Serial", 1, 2, "The spreadsheet has ro"),
        ("Serial", 1, 3, "A formula has failed, "),
        ("Note", 1, 4, "An earlier row gives t"),
    ]
    assert fields_of(relook) == {"A": {}, "B": {"Note": "kept", "Serial": "7.5E+03"}}
    wide = imported(relook, f"Tag,{','.join(f'c{n}' for n in range(31))}\nA{',1' * 31}\nB{',1' * 31}")
    assert [each[:3] for each in refusals(wide)] == [("c30", 2, 2), ("c28", 1, 3), ("c29", 1, 3)]  # B had two already
    assert wide["not_kept"][0]["message"] == "An asset has at most 30 fields."


def test_single_fields_are_set_and_removed_within_the_limits(relook):
    subject = relook.post("/subjects", {"name": "Pump", "fields": {"Room": " Yard  2 ", "Make": "<b>", "None": ""}})
    path = f"/subjects/{subject['id']}"
    assert relook.call("PATCH", path, {"name": "Pump 2"})["fields"] == {"Room": "Yard 2", "Make": "<b>"}
    assert "<dd>&lt;b&gt;</dd>" in relook.invite("Tech", "capture").request("GET", path).text
    for fields, why in (
        ({str(n): "x" for n in range(29)}, "at most 30 fields"),
        ({str(n): "x" * 500 for n in range(4)}, "at most 2000 characters"),
        ({"Room": "x" * 501}, "at most 500 characters"),
        ({"Room": "a\x00"}, "one line"),
    ):
        [fault] = relook.request("PATCH", f"/api{path}", {"fields": fields}).json()["fields"]
        assert why in fault["message"]
    changes = {**{str(n): "x" for n in range(29)}, "make": None, "room": "Hall"}
    fields = relook.call("PATCH", path, {"fields": changes})["fields"]
    assert (len(fields), fields["Room"], "Make" in fields) == (30, "Hall", False)


@pytest.mark.parametrize("form", ["csv", "xlsx"])
def test_an_export_imports_again_to_the_same_register(relook, tmp_path, form):
    def register(client):
        return [
            (
                each["name"],
                each["tag"],
                each["site"],
                each["fields"],
                view["name"],
                view["interval_days"],
                view["thermal"],
            )
            for each in client.items("/subjects")
            for view in each["views"]
        ]

    imported(relook, REGISTER)
    old, _ = relook.items("/subjects")
    new = relook.post(f"/subjects/{old['id']}/replace", {})
    awkward = {"Serial no.": "1234567890123456", "Name": "'a", "field: x": "3-4", "=Sum": "a;=1", "Thermal": "TRUE"}
    relook.call("PATCH", f"/subjects/{new['id']}", {"fields": awkward})
    file = exported(relook, "assets", format=form)
    if form == "csv":
        assert [row["Room"] for row in rows_of(file)] == ["", "Almacén", "Almacén", ""]

    again = imported(relook, file)
    assert (again["unchanged"], again["updated"], again["errors"], again["not_kept"]) == (2, 0, [], [])
    with Installation(tmp_path / "other").running() as other:
        imported(other, file)
        assert register(other) == register(relook)
