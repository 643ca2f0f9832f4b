import hashlib
import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from typer.testing import CliRunner

from relook.checks.records.traces import key_id
from relook.cli import app
from tests.support.client import path_of
from tests.support.installation import Installation, engine_altered
from tests.support.scenes import LEFT, RIGHT, dark, shot

FORGER = Ed25519PrivateKey.from_private_bytes(bytes(32))


def run(*arguments):
    return CliRunner().invoke(app, ["trace", *map(str, arguments)])


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    root = tmp_path_factory.mktemp("history")
    with Installation(root / "data").running() as relook:
        view = relook.add_subject()
        checks = {"baseline": relook.check(shot(0), view), "same": relook.check(shot(1), view)}
        checks |= {"resent": relook.check(shot(1), view), "dark": relook.check(dark(1), view)}
        checks["confirmed"] = relook.decide(relook.check(shot(2, LEFT), view), confirmed=True)
        checks["anchored"] = relook.check(shot(3, LEFT), view)
        checks["waiting"] = relook.check(shot(4, LEFT, RIGHT), view)
        checks["unreadable"] = relook.check(b"")
        later = {
            "zones": [{"polygon": [(0, 0), (0.2, 0), (0, 0.2)]}],
            "policy": {"review": {"review_severity": "critical"}},
        }
        relook.call("PATCH", path_of(view), later)
    (root / "key.pem").write_text(run("key", "--data", root / "data").stdout)
    return SimpleNamespace(data=root / "data", key=root / "key.pem", ids={name: c["id"] for name, c in checks.items()})


@pytest.fixture
def trace(history):
    return json.loads(run("export", history.ids["confirmed"], "--data", history.data).stdout)


@pytest.fixture
def data(history, tmp_path):
    return shutil.copytree(history.data, tmp_path / "data")


# These follow docs/reference/files.md and use none of relook's own code, so they also hold that page to the truth.
def canonical(value, without):
    return json.dumps({k: v for k, v in value.items() if k != without}, sort_keys=True, separators=(",", ":")).encode()


def signed_bytes(trace):
    return f"relook-trace 1\n{trace['check_id']}\n".encode() + canonical(trace["seal"], "signature")


def rechain(trace):
    head = trace["check_id"]
    for event in trace["events"]:
        event["hash"] = head = hashlib.sha256(head.encode() + canonical(event, "hash")).hexdigest()


def edit(trace):
    trace["events"][1]["decisions"][0]["threshold"] += 1


def rewrite(trace):
    edit(trace)
    rechain(trace)


def rewrite_with_seal(trace):
    rewrite(trace)
    trace["seal"]["head"] = trace["events"][-1]["hash"]


def sign_under_the_trusted_name(trace):
    rewrite_with_seal(trace)
    trace["seal"]["signature"] = FORGER.sign(signed_bytes(trace)).hex()


def sign_with_another_key(trace):
    trace["seal"]["key_id"] = key_id(FORGER.public_key())
    sign_under_the_trusted_name(trace)


def cut_off_with_seal(trace):
    trace["events"].pop()
    trace["seal"] |= {"events": len(trace["events"]), "head": trace["events"][-1]["hash"]}


TAMPERINGS = [
    (edit, "event 2 (Compare) was edited"),
    (lambda trace: trace["events"].pop(1), "an event before it was removed"),
    (lambda trace: trace["events"].pop(), "its end is cut off"),
    (cut_off_with_seal, "signature"),
    (lambda trace: trace.update(seal=None), "not signed"),
    (rewrite, "chain was rewritten"),
    (rewrite_with_seal, "signature"),
    (sign_under_the_trusted_name, "signature"),
    (sign_with_another_key, "another key"),
]


def sql(data, statement, *values):
    with closing(sqlite3.connect(data / "records.sqlite")) as db, db:
        return db.execute(statement, values).fetchall()


def test_an_exported_trace_verifies_offline_and_by_the_documented_recipe(history, trace, tmp_path):
    hashes = [event["hash"] for event in trace["events"]]
    rechain(trace)
    assert [event["hash"] for event in trace["events"]] == hashes
    load_pem_public_key(history.key.read_bytes()).verify(bytes.fromhex(trace["seal"]["signature"]), signed_bytes(trace))
    (file := tmp_path / "trace.json").write_text(json.dumps(trace))
    assert run("verify", file, "--key", history.key, "--data", tmp_path / "none").exit_code == 0
    assert run("verify", file, "--data", tmp_path / "none").exit_code == 2
    assert run("verify", file, "--key", file).exit_code == 2
    file.write_text(file.read_text()[:-40])
    assert run("verify", file, "--key", history.key).exit_code == 1


@pytest.mark.parametrize(("tamper", "complaint"), TAMPERINGS)
def test_tampering_is_caught_in_a_file_and_in_the_folder(history, trace, data, tmp_path, tamper, complaint):
    tamper(trace)
    (file := tmp_path / "trace.json").write_text(json.dumps(trace))
    update = (
        "UPDATE items SET body = json_set(body, '$.events', json(?), '$.seal', json(?)) WHERE part = ? AND sort = ?"
    )
    sql(data, update, json.dumps(trace["events"]), json.dumps(trace["seal"]), f"check#{trace['check_id']}", "check")
    for result in (run("verify", file, "--key", history.key), run("verify", "--data", data)):
        assert (result.exit_code, complaint in result.stdout) == (1, True), result.output


def test_an_untouched_folder_verifies_but_not_with_a_swapped_key(history, data):
    result = run("verify", "--data", data, "--key", history.key)
    assert (result.exit_code, "8 of 8 traces are intact" in result.stdout) == (0, True)
    (data / "keys/traces").write_bytes(bytes(32))
    assert run("verify", "--data", data).exit_code == 1


@pytest.mark.parametrize(
    ("name", "statement", "complaint"),
    [
        ("same", "DELETE FROM items WHERE part LIKE ?1 OR sort LIKE ?1", "its record was removed"),
        ("unreadable", "DELETE FROM items WHERE part LIKE ?1", "its record was removed"),
        ("dark", "DELETE FROM items WHERE part LIKE 'subject#%' AND sort LIKE ?1", "entry in a history"),
        ("dark", "UPDATE items SET body = json_set(body, '$.outcome', 'unchanged') WHERE part LIKE ?1", "in: outcome"),
        ("dark", "UPDATE items SET body = '{}' WHERE part LIKE ?1", "cannot be read"),
        (
            "confirmed",
            "UPDATE items SET body = replace(body, 'Seen', 'Not') WHERE part LIKE ?1 AND sort = 'review'",
            "review",
        ),
        (
            "anchored",
            "UPDATE items SET body = json_set(body, '$.last_trace', '') WHERE sort LIKE 'view#%' AND body LIKE ?1",
            "chain",
        ),
    ],
)
def test_a_changed_or_missing_record_is_caught(history, data, name, statement, complaint):
    sql(data, statement, f"%{history.ids[name]}%")
    result = run("verify", "--data", data)
    assert result.exit_code == 1
    assert [line for line in result.stdout.splitlines() if history.ids[name] in line and complaint in line], (
        result.stdout
    )


def test_a_replaced_photo_is_caught(history, data):
    (data / "blobs/uploads" / history.ids["baseline"]).write_bytes(shot(9))
    assert "its photo was replaced" in run("verify", "--data", data).stdout
    assert run("replay", history.ids["same"], "--data", data).exit_code == 2


@pytest.mark.parametrize("name", ["baseline", "resent", "dark", "confirmed", "anchored"])
def test_replay_agrees_from_the_uploads_alone_though_the_settings_changed(history, data, name):
    for derived in ("pictures", "prepared"):
        shutil.rmtree(data / "blobs" / derived)
    result = run("replay", history.ids[name], "--data", data)
    assert (result.exit_code, "decisions agree" in result.stdout) == (0, True), result.output


def test_replay_shows_a_decision_that_no_longer_comes_out_the_same(history):
    with engine_altered(
        lambda found: replace(found, decisions=(replace(found.decisions[0], value=-1), *found.decisions[1:]))
    ):
        result = run("replay", history.ids["same"], "--data", history.data)
    assert (result.exit_code, "\n  + " in result.stdout) == (1, True)


def test_there_is_nothing_to_replay_for_an_unreadable_file_or_an_unknown_check(history):
    assert [run("replay", each, "--data", history.data).exit_code for each in (history.ids["unreadable"], "x")] == [
        2,
        2,
    ]
