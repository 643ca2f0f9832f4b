import sqlite3
from contextlib import closing

import pytest

from relook.parts.records.results import Report
from relook.parts.station.journal import FORGET_AFTER_DAYS, FORMAT, Journal
from relook.platform.errors import BadInput
from tests.support.parts import GOOD, result_of

MB = 1_000_000


def add(journal, *numbers):
    return [journal.add("Plate", Report(**result_of(GOOD, number)), {"frame": bytes(MB)}) for number in numbers]


def test_with_no_server_the_oldest_results_make_way_but_never_one_that_a_server_awaits(tmp_path):
    with closing(Journal(tmp_path)) as journal:
        add(journal, 1)
    for numbers in (range(2, 12), [12]):
        with closing(Journal(tmp_path, keep_bytes=int(2.5 * MB))) as journal:
            assert add(journal, *numbers) == list(numbers)
            kept = [report.serial for report in journal.unsent(50).reports]
            assert (kept, journal.waiting) == (["SN1", f"SN{numbers[-1] - 1}", f"SN{numbers[-1]}"], 3)
    assert (tmp_path / "journal.sqlite").stat().st_size < 4 * MB


def test_a_file_is_forgotten_only_after_it_was_missed_on_many_days(tmp_path, monkeypatch):
    with closing(sqlite3.connect(tmp_path / "journal.sqlite")) as db, db:  # as format 1 kept them
        db.execute("CREATE TABLE seen (mark TEXT PRIMARY KEY)")
        db.executemany("INSERT INTO seen VALUES (?)", [["file:///in/box/kept.png 5 7"], ["file:///in/gone.png 5 7"]])
    with closing(Journal(tmp_path)) as journal:
        for day in range(FORGET_AFTER_DAYS + 1):
            assert journal.has_seen("gone.png 5 7")
            monkeypatch.setattr("relook.parts.station.journal._today", lambda day=day: f"day {day}")
            for _ in range(2):
                journal.forget_absent_files({"kept.png 5 7"})
        assert (journal.has_seen("kept.png 5 7"), journal.has_seen("gone.png 5 7")) == (True, False)


def test_a_newer_journal_is_refused_untouched(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "journal.sqlite")) as db:
        db.execute(f"PRAGMA user_version = {FORMAT + 1}")
    before = path.read_bytes()
    with pytest.raises(BadInput, match="A newer relook"):
        Journal(tmp_path)
    assert path.read_bytes() == before


def test_a_full_disk_is_named_and_keeps_nothing_of_the_result(tmp_path):
    with closing(Journal(tmp_path)) as journal:
        journal._db.execute("PRAGMA max_page_count = 50")
        with pytest.raises(BadInput, match="disk is full"):
            add(journal, 1)
        assert (journal.waiting, journal.unsent(1)) == (0, None)
