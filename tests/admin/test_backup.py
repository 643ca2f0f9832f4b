import errno
import gzip
import io
import quopri
import random
import stat
import zipfile
from pathlib import Path

import pytest
from typer.testing import CliRunner

from relook.admin.backup import importing
from relook.checks.records.photos import upload_key
from relook.checks.records.trace_keys import EARLIER_KEYS, EarlierKeys
from relook.cli import app
from relook.cli.certificates import own_certificate
from relook.platform.backends.local.blobs import FileBlobs
from relook.platform.backends.local.folder import DataFolder
from relook.platform.records import load, save
from tests.support.kept import finish, reopened, run

SECRET = {"RELOOK_PASSPHRASE": "a long one"}


def files_in(root):
    return {path.relative_to(root): path.read_bytes() for path in Path(root).rglob("*") if path.is_file()}


def members():
    with zipfile.ZipFile("archive.zip") as zipped:
        return {name: zipped.read(name) for name in zipped.namelist()}


def refusal_of(content, **more):
    Path("bad.zip").write_bytes(content)
    said = run("import", "bad.zip", "--data", "restored", exit_code=2, **more)
    assert not Path("restored").exists()
    return said


def zipped_again(contents):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as zipped:
        for name, data in contents.items():
            zipped.writestr(name, data)
    return file.getvalue()


def test_a_restored_folder_has_the_same_files_and_key_and_is_private(kept):
    with reopened(Path("data"), kept):
        run("export", "backup.zip", "--data", "data", env=SECRET)
    assert "The archive is whole" in run("import", "backup.zip", "--check", env=SECRET)
    assert not Path("relook-data").exists()
    run("import", "backup.zip", "--data", "restored", env=SECRET)
    for part in ("blobs", "outbox"):
        assert files_in(f"restored/{part}") == files_in(f"data/{part}") != {}
    for command in (["trace", "key"], ["people"]):
        assert run(*command, "--data", "restored") == run(*command, "--data", "data")
    assert [stat.S_IMODE(Path(each).stat().st_mode) for each in ("backup.zip", "restored")] == [0o600, 0o700]


def test_without_a_passphrase_an_export_holds_no_secret_and_its_traces_still_verify(kept, receiver):
    own_certificate(DataFolder(Path("data")), "localhost")
    assert "--encrypt includes them" in run("export", "backup.zip", "--data", "data")
    with zipfile.ZipFile("backup.zip") as zipped:
        plain = b"".join(
            gzip.decompress(zipped.read(name))
            if name.endswith(".gz")
            else quopri.decodestring(zipped.read(name)) + zipped.read(name)
            for name in zipped.namelist()
        )
    secrets = [
        kept["mailed_link"].split("#")[1].encode(),
        kept["webhook"]["secret"].encode(),
        *files_in("data/keys").values(),
    ]
    assert [secret for secret in secrets if secret in plain] == []

    Path("old.pem").write_text(run("trace", "key", "--data", "data"))
    Path("trace.json").write_text(run("trace", "export", kept["found"], "--data", "data"))
    assert "needs a new secret" in run("import", "backup.zip", "--data", "once")
    with reopened(Path("once"), kept) as relook:
        webhook = f"/webhooks/{kept['webhook']['id']}"
        unsent = relook.post(f"{webhook}/test")
        relook.later()
        assert "no secret" in relook.get(f"{webhook}/deliveries/{unsent['id']}")["tries"][0]["error"]
        assert "8 of 8" in run("trace", "verify", "--data", "once", "--key", "old.pem")
        kept["webhook"] = relook.post(f"{webhook}/secret")
        finish(relook, kept, receiver)
    run("export", "again.zip", "--data", "once")
    run("import", "again.zip", "--data", "twice")
    assert "10 of 10 traces are intact" in run("trace", "verify", "--data", "twice")
    assert "is intact" in run("trace", "verify", "trace.json", "--data", "twice")

    with reopened(Path("twice"), kept) as relook:  # nobody without the key can add to the keys that it vouches for
        listed = load(relook.backend.store, EarlierKeys, EARLIER_KEYS)
        save(relook.backend.store, listed.but(keys=(*listed.keys, "00" * 32)))
    assert "0 of 10" in run("trace", "verify", "--data", "twice", exit_code=1)


def test_an_export_can_be_piped_and_passes_over_a_file_managers_litter(kept):
    Path("data/blobs/pictures/.DS_Store").touch()
    Path("piped.zip").write_bytes(CliRunner().invoke(app, ["export", "-", "--data", "data"]).stdout_bytes)
    assert "The archive is whole" in run("import", "piped.zip", "--check")


def test_a_passphrase_hides_the_secrets_and_is_needed(kept):
    run("export", "locked.zip", "--data", "data", "--encrypt", input="a long one\na long one\n")
    locked = Path("locked.zip").read_bytes()
    assert Path("data/keys/traces").read_bytes() not in locked
    assert Path("data/blobs", upload_key(kept["found"])).read_bytes()[100:200] not in locked
    assert "RELOOK_PASSPHRASE" in refusal_of(locked)
    assert "passphrase is wrong" in refusal_of(locked, env={"RELOOK_PASSPHRASE": "another"})
    assert "is not encrypted" in refusal_of(Path("archive.zip").read_bytes(), env=SECRET)
    run("import", "locked.zip", "--data", "restored", env=SECRET)
    assert files_in("restored/blobs") == files_in("data/blobs")


def test_nothing_is_overwritten(kept):
    before = files_in(".")
    assert "overwrites nothing" in run("export", "archive.zip", "--data", "data", exit_code=2)
    assert "overwrites nothing" in run("import", "archive.zip", "--data", "data", exit_code=2)
    assert files_in(".") == before


@pytest.mark.parametrize("share", [0, 0.001, 0.5, 0.9999])
def test_an_archive_that_is_cut_off_is_refused(kept, share):
    whole = Path("archive.zip").read_bytes()
    assert "cut off" in refusal_of(whole[: int(share * len(whole))])


@pytest.mark.parametrize("edit", ["changed", "removed", "added", "unfinished"])
def test_an_archive_that_was_zipped_again_with_an_edit_is_refused(kept, edit):
    contents, photo = members(), f"blobs/{upload_key(kept['found'])}"
    if edit in ("removed", "unfinished"):
        del contents[photo if edit == "removed" else "end.json"]
    else:
        contents[photo if edit == "changed" else "blobs/uploads/another"] = b"other bytes"
    assert "incomplete or was altered" in refusal_of(zipped_again(contents))


def test_a_flipped_bit_is_refused_unless_it_changes_no_member(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with reopened(Path("data"), {"written_at": "2030-01-01T00:00:00Z"}):
        run("export", "archive.zip", "--data", "data")
    whole, original, refused = Path("archive.zip").read_bytes(), members(), 0
    for bit in random.Random(1).sample(range(8 * len(whole)), 90):
        flipped = bytearray(whole)
        flipped[bit // 8] ^= 1 << bit % 8
        Path("archive.zip").write_bytes(flipped)
        if "is whole" in run("import", "archive.zip", "--check", exit_code=(0, 2)):
            assert members() == original
        else:
            refused += 1
    assert refused > 50


def full_disk(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_a_failed_export_or_import_leaves_nothing_that_looks_whole(kept, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(zipfile.ZipFile, "writestr", full_disk)
        broken.setattr(importing, "put_items", full_disk)
        assert "No space left" in run("export", "backup.zip", "--data", "data", exit_code=2)
        assert "No space left" in run("import", "archive.zip", "--data", "restored", exit_code=2)
        assert (list(Path().glob("backup*")), list(Path("restored").iterdir())) == ([], [])

        broken.setattr(importing.shutil, "rmtree", lambda *_, **__: None)  # as if it were killed
        run("import", "archive.zip", "--data", "restored", exit_code=2)
    for command in (["people"], ["serve", "--port", "0"]):
        run(*command, "--data", "restored", exit_code=2)
    run("import", "archive.zip", "--data", "restored")
    assert files_in("restored/blobs") == files_in("data/blobs")


def test_an_asset_that_is_deleted_during_an_export_is_wholly_gone_from_it(kept, monkeypatch):
    read, pending = FileBlobs.get, [f"/subjects/{kept['view']['subject_id']}"]
    with reopened(Path("data"), kept) as relook, monkeypatch.context() as racing:

        def delete_first(blobs, key, version=None):
            if key == upload_key(kept["found"]) and pending:  # by now the asset's pictures are in the archive
                assert relook.finished(relook.call("DELETE", pending.pop()))["status"] == "done"
            return read(blobs, key, version)

        racing.setattr(FileBlobs, "get", delete_first)
        run("export", "backup.zip", "--data", "data")
    run("import", "backup.zip", "--data", "restored")
    assert not pending
    assert files_in("restored/blobs") == files_in("data/blobs")
    assert "5 of 5 traces are intact" in run("trace", "verify", "--data", "restored")
