"""From a folder to the stack on moto and back, with work that is finished partly on the way and partly afterwards."""

from itertools import count
from pathlib import Path

import pytest

from relook.admin import sites
from relook.admin.backup import into_stack
from relook.checks.records.photos import upload_key
from relook.checks.records.subjects import Subject
from relook.platform.backends import aws as stacks
from relook.platform.backends.store import Delete, Item, Key, Put
from relook.platform.records import FORMAT, save, scan
from relook.platform.records.data_format import TABLE_STATE, require_readable
from relook.platform.records.sites import SITES, Site
from tests.support.client import Client
from tests.support.kept import ahead_for, finish, flat, reopened, run, unpacked
from tests.support.scenes import LEFT, RIGHT

STACK = ("--stack", "relook")
SECRET = {"RELOOK_PASSPHRASE": "a long one"}


@pytest.fixture
def kept(cloud, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(stacks, "open_stack", lambda *_: cloud.stack.backend)
    kept = unpacked(tmp_path, "format-1")
    cloud.stack.ahead = ahead_for(kept)
    return kept


def cut_off(*_):
    raise ConnectionResetError("cut off")


def test_an_installation_moves_to_aws_and_back(cloud, kept, receiver, monkeypatch):
    key, reviewer = run("trace", "key", "--data", "data"), Client(cloud.http, kept["reviewer_key"])
    with monkeypatch.context() as broken:
        broken.setattr(into_stack, "put_blobs", cut_off)
        run("import", "archive.zip", *STACK, exit_code=2)
    assert "has not ended" in run("export", "half.zip", *STACK, exit_code=2)
    assert [each.request("GET", "/api/session").status_code for each in (cloud, reviewer)] == [401, 401]

    run("import", "archive.zip", *STACK)
    assert cloud.get("/session")["name"] == "Admin"
    cloud.later(minutes=2)
    assert "overwrites nothing" in run("import", "archive.zip", *STACK, exit_code=2)
    assert cloud.request("GET", "/api/trace-key").text == key
    assert "8 of 8 traces are intact" in run("trace", "verify", *STACK)
    picture = reviewer.get(f"/checks/{kept['waiting']}")["marked_url"]
    assert cloud.http.get(picture).content.startswith(b"\xff\xd8")

    # The archive was in format 1. Its site is a record now, which the functions' own roles can rename.
    (north,) = cloud.get("/sites")
    with monkeypatch.context() as hurried:
        hurried.setattr(sites, "REQUEST_S", -1)
        cloud.call("PATCH", f"/sites/{north['id']}", {"name": "North plant"})
        cloud.later(minutes=1)
    assert [review["check_id"] for review in cloud.invite("North", "review", site="north").items("/reviews")] == [
        kept["waiting"]
    ]

    # On the stack: a check against a moved baseline. Its review holds a task token, and its upload is replaced.
    asked = cloud.check(flat(7, RIGHT), kept["view"])
    assert (asked["verdict"], asked["status"]) == ("changed", "in_review")
    cloud.stack.clients.s3.put_object(Bucket=cloud.stack.settings.bucket, Key=upload_key(asked["id"]), Body=b"other")

    run("export", "back.zip", *STACK, env=SECRET)
    run("import", "back.zip", "--data", "back", env=SECRET)
    Path("key.pem").write_text(key)
    assert "decisions agree" in run("trace", "replay", asked["id"], "--data", "back")
    with reopened(Path("back"), kept) as relook:
        assert not [item for item in relook.backend.store.everything() if item.key.partition.startswith("walk#")]
        assert relook.decide(asked, confirmed=False)["outcome"] == "dismissed"
        assert relook.browser(kept["mailed_link"]).get(f"/api/reviews/{kept['waiting']}").is_success
        assert relook.http.get(relook.get(f"/checks/{asked['id']}")["marked_url"]).content.startswith(b"\xff\xd8")
        finish(relook, kept, receiver)
        assert relook.check(flat(6, LEFT, RIGHT), kept["view"])["verdict"] == "same"
    assert "12 of 12 traces are intact" in run("trace", "verify", "--data", "back", "--key", "key.pem")

    # The stack has gone its own way meanwhile, and can finish the review that it took over.
    assert reviewer.answer({"id": kept["waiting"]}, confirmed=True).is_success
    assert cloud.settled(kept["waiting"])["outcome"] == "confirmed"


@pytest.mark.parametrize("by_sweep", [True, False], ids=["sweep", "api"])
def test_a_table_in_format_1_is_migrated_by_the_functions_themselves(cloud, by_sweep):
    backend = cloud.stack.backend
    backend.store.transact([Delete(TABLE_STATE)])
    save(
        backend.store,
        *(
            Subject(id=str(at), name="Wall", site=site, created_at=backend.now())
            for at, site in enumerate(("North", "north"))
        ),
    )
    if by_sweep:
        cloud.later(minutes=1)
    else:
        assert len(cloud.items("/subjects?site=north")) == 1
    assert [site.name for site in scan(backend.store, Site, SITES)] == ["North", "north"]
    assert require_readable(backend.store).migrated_to == FORMAT


def test_a_stack_keeps_its_own_key_for_a_backup_without_one_and_verifies_the_old_traces(cloud, kept):
    own_key = run("trace", "key", *STACK)
    run("export", "plain.zip", "--data", "data")
    run("import", "plain.zip", *STACK)
    assert run("trace", "key", *STACK) == own_key
    assert "8 of 8 traces are intact" in run("trace", "verify", *STACK)


def test_a_stack_that_never_holds_still_is_not_exported(cloud, kept, monkeypatch):
    store, everything, versions = cloud.stack.backend.store, cloud.stack.backend.store.everything, count(1)

    def written_to_meanwhile():
        store.transact([Put(Item(Key("busy", "item"), "{}", next(versions)))])
        return everything()

    monkeypatch.setattr(store, "everything", written_to_meanwhile)
    assert "kept changing" in run("export", "backup.zip", *STACK, exit_code=2)
    assert not list(Path().glob("backup*"))
