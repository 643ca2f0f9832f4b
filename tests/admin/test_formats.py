"""Every set under tests/kept was written by an earlier relook, or by this one. Never write one again to pass these."""

import json
import zipfile
from contextlib import closing, suppress
from pathlib import Path

import pytest
from pydantic import ValidationError

from relook.checks.records.checks import Check
from relook.checks.running import load_stages
from relook.platform.backends.local.store import SqliteStore
from relook.platform.backends.store import Item, Put
from relook.platform.records import FORMAT, Stored
from relook.platform.records.data_format import TABLE_STATE
from tests.support.browsing import crawl
from tests.support.kept import SETS, finish, flat, reopened, run, unpacked
from tests.support.scenes import LEFT, RIGHT

NAMES = sorted(path.name.removesuffix(".tar.xz") for path in SETS.iterdir())


def is_readable(item, kind=Stored):
    """Whether some kind of record takes all its fields, and would store it under the same key."""
    with suppress(ValidationError, NotImplementedError):
        if kind.model_validate_json(item.body).key == item.key:
            return True
    return any(is_readable(item, narrower) for narrower in kind.__subclasses__())


def versions_in(root):
    with closing(SqliteStore(root / "records.sqlite")) as store:
        exported = (item for item in store.everything() if "changes#" not in item.key.partition)
        return {item.key: item.version for item in exported if item.key.partition != TABLE_STATE.partition}


def test_there_is_a_set_for_every_format():
    assert [f"format-{number}" for number in range(1, FORMAT + 1)] == NAMES


@pytest.mark.parametrize("name", NAMES)
def test_a_kept_folder_opens_whole_and_its_work_can_be_finished(tmp_path, receiver, name):
    kept, data = unpacked(tmp_path, name), tmp_path / "data"
    assert "8 of 8 traces are intact" in run("trace", "verify", "--data", data)
    with reopened(data, kept) as relook:
        load_stages()  # and with them every kind of record
        assert [item.key for item in relook.backend.store.everything() if not is_readable(item)] == []
        pages = crawl(relook.browser(relook.key))
        assert {f"/checks/{kept['found']}", f"/jobs/{kept['job']}", f"/parts/{kept['part']}"} <= pages.keys()
        assert relook.browser(kept["mailed_link"]).get(f"/api/reviews/{kept['waiting']}").is_success
        finish(relook, kept, receiver)
        assert relook.check(flat(6, LEFT, RIGHT), kept["view"])["verdict"] == "same"
    assert "11 of 11 traces are intact" in run("trace", "verify", "--data", data)


@pytest.mark.parametrize("name", NAMES)
def test_a_kept_archive_imports(tmp_path, name):
    unpacked(tmp_path, name)
    run("import", tmp_path / "archive.zip", "--data", tmp_path / "restored")
    assert "8 of 8 traces are intact" in run("trace", "verify", "--data", tmp_path / "restored")
    run("people", "--data", tmp_path / "data")  # which migrates it
    assert versions_in(tmp_path / "restored") == versions_in(tmp_path / "data")


def test_a_newer_folder_is_refused(kept):
    Path("data/format").write_text("relook-data 99\n")
    for command in (["people"], ["export", "new.zip"], ["serve", "--port", "0"]):
        assert "upgrade" in run(*command, "--data", "data", exit_code=2)


@pytest.mark.parametrize("whole_table", [True, False], ids=["table", "record"])
def test_newer_records_are_refused(kept, whole_table):
    with reopened(Path("data"), kept) as relook:
        key = TABLE_STATE if whole_table else Check.at(kept["found"])
        relook.backend.store.transact([Put(Item(key, json.dumps({"format": FORMAT + 1, "novel": True})))])
    refusal = run("trace", "export", kept["waiting" if whole_table else "found"], "--data", "data", exit_code=2)
    assert f"format {FORMAT + 1}" in refusal
    assert "upgrade" in refusal


def test_a_newer_archive_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "new.zip", "w") as zipped:
        header = {"format": 99, "version": "9.0", "made_at": "2040-01-01T00:00:00Z", "novel": True}
        zipped.writestr("relook-archive.json", json.dumps(header))
    assert "relook 9.0 wrote it: upgrade" in run("import", tmp_path / "new.zip", "--check", exit_code=2)
