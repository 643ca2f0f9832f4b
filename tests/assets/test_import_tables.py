import io
import zipfile
from datetime import date

import pytest
from openpyxl import Workbook

from relook.assets.importing import tables, workbooks
from relook.assets.importing.options import ReadOptions, Unit, UnreadableTable, days_in
from relook.assets.importing.tables import read_table
from relook.platform.spreadsheets import as_csv, as_xlsx

PLAIN = "Tag,Name,Site,Interval (days)\n007,Válvula 1,North,30\nT-4,Tank 4,South,7\n"
ASSETS = [("007", "Válvula 1", "North", 30), ("T-4", "Tank 4", "South", 7)]


def table(content, **reading):
    return read_table(
        content if isinstance(content, bytes) else content.encode(), ReadOptions(**reading), lambda _: None
    )


def assets(content, **reading):
    read = table(content, **reading)
    assert [remark for remark in read.remarks if remark.is_error] == []
    return [(row.tag, row.name, row.site, row.interval_days) for row in read.rows]


def workbook(edit=lambda _: None, **sheets):
    book, out = Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, lines in sheets.items():
        sheet = book.create_sheet(title)
        for line in lines:
            sheet.append(line)
    edit(book)
    book.save(out)
    return out.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        "sep=;\n" + PLAIN.replace(",", ";"),
        PLAIN.replace(",", "\t"),
        PLAIN.replace(",", " , ").replace("Tank 4", "Tank\u00a04\u200b"),
        PLAIN.replace("á", "a\u0301"),
        "Asset register, 2026,,\nSite,all,,\n,,,\n" + PLAIN + ",,,\nTotal,,,37\n\nPrinted by the office\n",
        PLAIN.replace("\n", ",,\n").replace("T-4", "Tag,Name,Site,Interval (days)\nT-4"),
        PLAIN.replace("007", '"=""007"""'),
        "```\n" + PLAIN.replace("007", "---,---,,-\n007").replace("30", "3.0E+01") + "```\n",
        PLAIN.replace("T-4", "SOUTH PLANT,,,\nT-4") + "Exported on 1 March\n",
        PLAIN.replace("007", "'007").replace("30", "30.0"),
        "Código;Descripción;Ubicación;Frecuencia\n007;Válvula 1;North;mensual\nT-4;Tank 4;South;1 semana\n",
        "#,Location,Description,ASSET_ID,site,assetName,Every\n1,x,y,007,North,Válvula 1,30d\n2,,,T-4,South,Tank 4,1w",
        "Equipment,Description,Plant,Interval\n007,Válvula 1,North,30\nT-4,Tank 4,South,7\n",
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(content):
    assert assets(content) == ASSETS


def test_in_a_list_of_bare_names_a_gap_makes_no_note():
    assert [row[1] for row in assets("Name,Site\nPump,\n\nTank,\n")] == ["Pump", "Tank"]


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16"])
def test_another_encoding_is_asked_for_and_never_guessed(encoding):
    with pytest.raises(UnreadableTable, match=f"CSV UTF-8.*{encoding}") as refusal:
        table(PLAIN.encode(encoding))
    assert refusal.value.choice == "encoding"
    assert assets(PLAIN.encode(encoding), encoding=encoding) == ASSETS


def test_unknown_headings_are_offered_for_choice():
    content = "Nr,Bezeichnung\n1,Pumpe\n"
    with pytest.raises(UnreadableTable) as refusal:
        table(content)
    assert (refusal.value.choice, refusal.value.among) == ("columns", ("Nr", "Bezeichnung"))
    assert assets(content, columns={"name": "bezeichnung", "tag": "Nr"}, site="Süd") == [("1", "Pumpe", "Süd", None)]
    assert assets(PLAIN, columns={"site": ""})[0] == ("007", "Válvula 1", "", 30)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"Name\n", "nothing below the headings"),
        (b"Name,Name\na,b\n", "Two columns"),
        (b'Name,Site\nPump,North\n"Tank,South\nWall,East\n', "Row 3 has a quotation mark"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "old xls"),
        (b"PK\x03\x04 and no more", "damaged"),
        (b"\xff\xd8\xff\xe0", "not utf-8"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(content, cause):
    with pytest.raises(UnreadableTable, match=cause):
        table(content)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (",,North,30 days,", "neither a name nor a tag"),
        ("1.23E+11,Pump,,,", "rounded the tag"),
        ("A,#N/A,,,", "formula has failed"),
        ("A,Pump, big,North,30 days,no", "more cells"),
        ("A,Pump,,4,", "no unit"),
        ("A,Pump,,biweekly,", "not an interval"),
        ("A,Pump,,0 days,", "from 1 to 3650"),
        ("A,Pump,,1.000 days,", "more than one number"),
        ("A,Pump,,,maybe", "yes or no"),
        ("A,Pu\x07mp,,,", "not text"),
        (f"A,{'x' * 121},,,", "longer than 120"),
    ],
)
def test_a_bad_row_is_named_by_its_number_and_spoils_no_other(line, cause):
    read = table(f'Tag,Name,Site,Frequency,Thermal\nB,"Two\nlines",,,sí\n\n{line}\nC,Wall\n')
    assert [(row.name, row.thermal) for row in read.rows] == [("Two lines", True), ("Wall", None)]
    assert [(remark.row, cause in remark.message) for remark in read.remarks] == [(4, True)]


@pytest.mark.parametrize(
    ("cell", "unit", "days"),
    [
        ("2", Unit.WEEKS, 14),
        ("2 days", Unit.WEEKS, 2),
        ("Every 6 months", None, 182),
        ("12 meses", None, 365),
        ("1,5 años", None, 547),
        ("1,095", Unit.DAYS, 1095),
        ("Semi-annual", None, 182),
        ("every week", None, 7),
    ],
)
def test_intervals_are_read_in_days(cell, unit, days):
    assert days_in(cell, unit) == days


def test_a_workbook_is_read_as_it_is_shown():
    def edit(book):
        sheet = book["Assets"]
        sheet["A3"].number_format, sheet["A4"].number_format = "000", '"T-"0'
        sheet.merge_cells("A1:D1")
        sheet.merge_cells("C3:C4")
        book["Old"].sheet_state = "hidden"

    lines = [["Register"], ["Tag", "Name", "Site", "Interval (weeks)"], [7, "Valve", "North", 2.0], [4, 101, None, 1]]
    content = workbook(edit, Notes=[["Read me first"]], Assets=lines, Old=[["Name"], ["Gone"]])
    assert assets(content) == [("007", "Valve", "North", 14), ("T-4", "101", "North", 7)]


def test_a_tag_that_became_a_date_is_an_error():
    (remark,) = table(workbook(Assets=[["Tag", "Bought"], [date(2026, 1, 2), None], ["A", date(2020, 1, 1)]])).remarks
    assert (remark.row, "made a date" in remark.message) == (2, True)


def test_of_two_sheets_of_assets_one_must_be_named():
    content = workbook(North=[["Name"], ["Pump"]], South=[["Name"], ["Tank"]])
    with pytest.raises(UnreadableTable) as refusal:
        table(content)
    assert refusal.value.among == ("North", "South")
    assert assets(content, sheet="south") == [("", "Tank", "", None)]


def test_what_was_exported_reads_back():
    given = [("007", "=1+1"), ("MAR-12", "a;-b"), ("1-2", "TRUE"), ("1-Mar-27", "Dec-10"), ("B", "'s-Hertogenbosch")]
    lines = [("tag", "name"), *given]
    for content in (as_csv(lines), as_xlsx(lines, "Assets")):
        assert [row[:2] for row in assets(content)] == given


@pytest.mark.parametrize(
    ("member", "closing_tag", "filling"),
    [
        ("xl/worksheets/sheet1.xml", b"</row>", b"<c/>" * 100_000),
        ("xl/styles.xml", b"</cellXfs>", b"<xf/>" * 300_000),
        ("xl/workbook.xml", b"</sheets>", b" " * 21_000_000),
    ],
    ids=["cells", "styles", "text"],
)
def test_a_small_workbook_that_would_fill_the_memory_is_refused(member, closing_tag, filling):
    packed = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook(Assets=[["Tag"], ["A"]]))) as plain,
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as out,
    ):
        for name in plain.namelist():
            out.writestr(
                name, plain.read(name).replace(closing_tag, filling + closing_tag if name == member else closing_tag, 1)
            )
    with pytest.raises(UnreadableTable, match="too large"):
        table(packed.getvalue())


def test_past_a_limit_a_file_is_refused(monkeypatch):
    monkeypatch.setattr(tables, "MAX_ROWS", 1)
    with pytest.raises(UnreadableTable, match="more than 1 rows"):
        table(PLAIN)
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 1000)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet", b" " * 2000)
    with pytest.raises(UnreadableTable, match="too large"):
        table(packed.getvalue())


@pytest.mark.parametrize(
    "content",
    [
        "Tag,Interval,Unit\nA,3,months\nB,2,Weeks\n",
        "Frequency Units,Tag,Frequency\nMONTHS,A,3\n,B,14 days\n",
        "Tag,Interval (wks),Unit\nA,13,Unit 2\nB,2E+00,Unit 3\n",
        "Tag,Unit,Interval\nA,Boiler,91\nB,Boiler,14\n",
    ],
)
def test_an_intervals_unit_is_read_wherever_it_stands(content):
    assert [row[3] for row in assets(content)] == [91, 14]


@pytest.mark.parametrize("unit", ["hours", ""])
def test_beside_a_column_of_units_no_number_is_taken_for_days(unit):
    assert [remark.is_error for remark in table(f"Tag,Interval,UOM\nA,500,{unit}\n").remarks] == [True]


def test_a_unit_that_only_the_cells_format_shows_is_read():
    def edit(book):
        book.active["B2"].number_format, book.active["B3"].number_format = r'0\ "months"', '0.0" years"'

    assert [row[3] for row in assets(workbook(edit, Assets=[["Tag", "Interval"], ["A", 3], ["B", 0.5]]))] == [91, 182]
