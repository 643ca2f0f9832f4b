"""Whatever is given to a parser of ours, it answers or raises our own error, and what we write reads back."""

import csv
import hashlib
import io
import json
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from importlib.resources import files
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image
from pydantic import ValidationError

import relook
from relook.assets.importing.grids import DELIMITERS
from relook.assets.importing.options import LONGEST_DAYS, Column, ReadOptions, Unit, UnreadableTable, days_in
from relook.assets.importing.tables import read_table
from relook.checks.photo_library import PhotoLibrary
from relook.checks.records.photos import StoredPhoto
from relook.jobs.records.templates import Template
from relook.photos import Photo, encode_jpeg, open_photo
from relook.photos.taken import taken
from relook.platform.backends.blobs import Blob, MissingBlob
from relook.platform.backends.store import Key
from relook.platform.errors import BadInput, Invalid
from relook.platform.folders import time_in
from relook.platform.paging import Window, paged_from, sort_key_in
from relook.platform.qr import label_text, subject_in
from relook.platform.spreadsheets import as_csv, as_xlsx
from relook.policy import read_zones
from relook.zones import ZONES

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=40)
NOISE = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
moments = st.datetimes(datetime(1990, 1, 1), datetime(2099, 1, 1)).map(lambda at: at.replace(microsecond=0))  # noqa: DTZ001
scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5)
json_values = scalars | st.lists(scalars, max_size=3) | st.dictionaries(st.text(max_size=5), scalars, max_size=2)


def strung(*pieces):
    return st.lists(st.sampled_from(pieces) | st.characters(codec="utf-8"), max_size=12).map("".join)


@st.composite
def damaged(draw, data, within=None):
    """With a few bytes overwritten, or cut off."""
    spoilt = bytearray(data)
    for at in draw(st.lists(st.integers(0, (within or len(data)) - 1), max_size=3)):
        spoilt[at] = draw(st.integers(0, 255))
    return bytes(spoilt[: draw(st.none() | st.integers(0, len(data)))])


@st.composite
def altered(draw, document):
    """A JSON document with any one of its values replaced."""
    if not (isinstance(document, dict | list) and document) or draw(st.integers(0, 5)) == 5:
        return draw(json_values)
    copy, at = (
        document.copy(),
        draw(st.sampled_from(list(document if isinstance(document, dict) else range(len(document))))),
    )
    copy[at] = draw(altered(document[at]))
    return copy


def table_of(data):
    return read_table(data, ReadOptions(), lambda _: None)


HEADINGS = st.lists(st.sampled_from(["Tag", "Name", "Site", "Views", "Interval", "Thermal", "Notes", ""]), unique=True)
CELLS = strung(*DELIMITERS, '"', "\n", "\r", "\0", "'", "=", "1", "E+", "#N/A", "Pump", "Total", " ", "weeks", "yes")
NAMES = st.from_regex(r"[A-Zñ=+@][a-z0-9,;|\"é=]{2,8}( [0-9]{1,3})?", fullmatch=True)
TAGS = st.from_regex(r"0{0,2}[1-9][0-9]{0,12}|[1-9]-[1-9]|-?[A-D]-[0-9]{1,3}", fullmatch=True)
ASSETS = st.lists(st.tuples(TAGS, NAMES, st.integers(1, LONGEST_DAYS)), min_size=1, max_size=3)


@seeded
@given(
    st.binary(max_size=30)
    | st.tuples(HEADINGS, st.lists(CELLS)).map(lambda t: f"{','.join(t[0])}\n{','.join(t[1])}".encode())
)
def test_any_file_is_a_table_of_named_rows_or_is_unclear(data):
    with suppress(UnreadableTable):
        table = table_of(data)
        assert all(row.name or row.tag for row in table.rows)
        assert not {row.number for row in table.rows} & {remark.row for remark in table.remarks}


@seeded
@given(damaged(as_xlsx([("Tag", "Name"), ("P-1", "Pump")], "Assets")))
def test_a_damaged_workbook_is_unclear_or_reads_as_before(data):
    with suppress(UnreadableTable):
        assert [(row.tag, row.name) for row in table_of(data).rows] == [("P-1", "Pump")]


@seeded
@given(ASSETS, st.sampled_from(DELIMITERS), st.permutations(range(3)), st.sampled_from([str, str.upper, " {} ".format]))
def test_headings_are_found_in_any_order_case_and_delimiter(assets, delimiter, order, spelt):
    rows = [
        ("Asset list",),
        *([row[at] for at in order] for row in [[*map(spelt, ("Tag", "Name", "Interval"))], *assets]),
    ]
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    table = table_of(text.getvalue().encode())
    assert set(table.header.columns) == {Column.TAG, Column.NAME, Column.INTERVAL}
    assert [(row.tag, row.interval_days) for row in table.rows] == [(tag, days) for tag, _, days in assets]


@seeded
@given(ASSETS, st.sampled_from([as_csv, lambda rows: as_xlsx(rows, "assets")]))
def test_an_export_imports_as_it_was(assets, write):
    rows = table_of(write([("tag", "name", "interval_days"), *assets])).rows
    assert [(row.tag, row.name, row.interval_days) for row in rows] == assets


@seeded
@given(strung(*"0123456789.,' +-", "e+0", "every ", "weeks", "m", "anual"), st.none() | st.sampled_from(Unit))
def test_any_interval_is_within_bounds_or_is_quoted_in_the_refusal(cell, unit):
    try:
        assert 1 <= days_in(cell, unit) <= LONGEST_DAYS
    except ValueError as refusal:
        assert str(refusal).startswith(f"“{cell}”")  # noqa: PT017


@seeded
@given(st.integers(1, 520), st.sampled_from(["{} weeks", "every {}w", "Cada {} semanas", "{}.0 WK", "{}"]))
def test_an_interval_reads_the_same_however_it_is_spelt(weeks, spelling):
    assert days_in(spelling.format(weeks), Unit.WEEKS) == 7 * weeks


@seeded
@given(
    moments, st.sampled_from(["IMG_%Y%m%d_%H%M%S", "%Y-%m-%d %H.%M.%S", "%Y/%m/%d_%H-%M-%S"]), strung(*"01239-_/", "20")
)
def test_the_date_nearest_to_a_files_name_is_read_whatever_comes_before(at, spelling, folder):
    assert time_in(f"{folder}/x/{at:{spelling}}.jpg") == at.replace(tzinfo=UTC)


@seeded
@given(strung(*"aZ0_- \n", "relook:"))
def test_a_label_names_its_subject_and_no_other_text_does(text):
    with suppress(ValueError):
        assert subject_in(label_text(text)) == text
    assert (named := subject_in(text)) is None or label_text(named) == text


@seeded
@given(st.integers(1, 48), st.integers(1, 64), st.data())
def test_a_working_copy_reads_back_and_a_damaged_one_is_unreadable(rows, columns, data):
    stored = open_photo(NOISE[:rows, :columns]).to_bytes()
    assert np.array_equal(Photo.restore(stored, bytes).working, NOISE[:rows, :columns])
    with suppress(relook.UnreadablePhoto):
        assert Photo.restore(data.draw(damaged(stored, within=32)), bytes).working.size == rows * columns * 3


class Kept:
    def __init__(self, blobs):
        self.blobs, self.put = blobs, blobs.__setitem__

    def get(self, key, _version=None):
        if key not in self.blobs:
            raise MissingBlob(key)
        return Blob(self.blobs[key], "1")


@seeded
@given(st.data())
def test_a_prepared_baseline_reads_back_and_a_damaged_one_is_made_again(data):
    upload = encode_jpeg(NOISE)
    stored = StoredPhoto(check_id="a", upload_version="1", sha256=hashlib.sha256(upload).hexdigest(), fingerprint=b"")
    blobs = {stored.original_key: upload}
    made = PhotoLibrary(Kept(blobs)).prepared((stored,)).to_bytes()
    (key,) = blobs.keys() - {stored.original_key}
    whole, blobs[key] = blobs[key], data.draw(damaged(blobs[key]))
    assert PhotoLibrary(Kept(blobs)).prepared((stored,)).to_bytes() == made
    assert blobs[key] == whole


def stamped(clock, zone):
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: clock, ExifTags.Base.OffsetTimeOriginal: zone}
    Image.new("RGB", (8, 8)).save(file := io.BytesIO(), "JPEG", exif=exif)
    return file.getvalue()


@seeded
@given(moments, st.integers(-48, 56))
def test_an_exif_time_reads_back_in_any_zone(clock, quarters):
    at = clock.replace(tzinfo=timezone(timedelta(minutes=15 * quarters)))
    found = taken(stamped(f"{at:%Y:%m:%d %H:%M:%S}", at.isoformat()[-6:]))
    assert found.at == found.latest == at


@seeded
@given(
    damaged(stamped("2024:02:29 10:00:00", "+01:00"), within=130)
    | st.builds(stamped, strung("9999:12:31 23:59:59"), strung("-12:00"))
)
def test_any_file_gives_a_time_or_none(data):
    assert (found := taken(data)) is None or found.at <= found.latest


@seeded
@given(strung("a#", "="), strung(*"YSM=_-"))
def test_a_cursor_leads_back_to_its_entry_and_any_other_is_within_the_list_or_invalid(sort, made_up):
    under, entry = Key("list", "a#"), SimpleNamespace(key=Key("list", f"a#{sort}"))
    assert sort_key_in(paged_from([entry, entry], Window(limit=1)).cursor, under) == entry.key.sort
    with suppress(Invalid):
        assert (sort_key_in(made_up, under) or "a#").startswith("a#")


@seeded
@given(altered(json.loads((files("relook.jobs") / "shipped_templates/ups-battery.json").read_bytes())))
def test_an_altered_template_is_refused_or_reads_back(document):
    try:
        template = Template.model_validate_json(json.dumps(document))
    except ValidationError:
        return
    assert Template.model_validate_json(template.model_dump_json()) == template


@pytest.fixture(scope="module")
def zones_file(tmp_path_factory):
    return tmp_path_factory.mktemp("zones") / "zones.json"


@seeded
@given(
    st.binary(max_size=9)
    | altered([{"role": "keep", "name": "A", "polygon": [[0, 0], [1, 0], [1, 1]]}]).map(
        lambda d: json.dumps(d).encode()
    )
)
def test_a_zones_file_reads_back_or_is_named_in_the_refusal(zones_file, data):
    zones_file.write_bytes(data)
    try:
        zones = read_zones(zones_file)
    except BadInput as refusal:
        assert str(refusal).startswith(str(zones_file))  # noqa: PT017
    else:
        assert ZONES.validate_json(ZONES.dump_json(zones)) == zones
