"""The product as its users run it: a server process, spoken to over HTTP."""

import json
import socket
import subprocess
import time
from datetime import timedelta

import cv2
import pytest
from typer.testing import CliRunner

from eval.split import held_out
from relook.admin.observed_time import note_time
from relook.cli import app
from relook.photos import encode_jpeg
from tests.support.client import path_of, until
from tests.support.installation import Installation
from tests.support.scenes import LEFT, shot
from tests.support.server import RELOOK, serving

SCENE = "close/deepvideomvs/cabinet"  # a small move and a large patch of rust: no close call for any scorer


def verify(data):
    result = CliRunner().invoke(app, ["trace", "verify", "--data", str(data)])
    assert result.exit_code == 0, result.output
    return result.output


def refusal(*options):
    result = subprocess.run([*RELOOK, "serve", *map(str, options)], capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1), result.stderr
    return result.stderr


def test_real_photos_through_baseline_retake_same_changed_approval_and_restart(photos, tmp_path):
    assert not held_out(SCENE)
    cases = [case for case in json.loads((photos / "cases.json").read_text()) if case["scene"] == SCENE]
    same, changed = (next(case for case in cases if case["label"] == label) for label in ("same", "changed"))
    shaken = encode_jpeg(cv2.GaussianBlur(cv2.imread(str(photos / same["photo"])), (0, 0), 8))

    with serving(tmp_path) as server:
        view = server.add_subject()
        assert server.check((photos / same["references"][0]).read_bytes(), view)["outcome"] == "baseline"
        retake = server.check(shaken, view)
        assert (retake["verdict"], retake["outcome"]) == ("retake", "sent_back")
        assert server.check((photos / same["second"]).read_bytes(), view)["verdict"] == "same"
        check = server.check((photos / changed["photo"]).read_bytes(), view)
        assert (check["verdict"], check["status"]) == ("changed", "in_review")
        assert server.http.get(check["marked_url"]).content.startswith(b"\xff\xd8")
        assert server.stop().strip() == ""  # no key, signed URL or warning in its log
        key = server.key

    with serving(tmp_path) as server:
        server.key = key
        assert [review["check_id"] for review in server.items("/reviews")] == [check["id"]]
        assert server.decide(check, confirmed=True)["new_baseline"] == 2
        assert server.check((photos / same["second"]).read_bytes(), view)["reason"] == "resent"
        outcomes = [entry["outcome"] for entry in server.items(path_of(view) + "/checks")]
        assert outcomes == ["sent_back", "confirmed", "unchanged", "sent_back", "baseline"]
        assert "5 of 5 traces are intact" in verify(tmp_path)


def test_kill_9_loses_no_acknowledged_upload_or_decision(tmp_path):
    with serving(tmp_path) as server:
        damaged, steady = server.add_subject(), server.add_subject()
        for view in (damaged, steady):
            server.check(shot(0), view)
        review = server.check(shot(1, LEFT), damaged)
        sent = [server.send(shot(seed), steady) for seed in (1, 2, 3)]
        assert server.answer(review, confirmed=True).is_success  # it queues behind those three

    with serving(tmp_path) as server:
        sent += [server.send(shot(seed), steady) for seed in (4, 5)]
        server.settled(sent[0])
        time.sleep(0.05)  # into the middle of some other stage

    with serving(tmp_path) as server:
        assert [server.settled(check_id)["outcome"] for check_id in sent] == ["unchanged"] * 5
        assert server.settled(review["id"])["outcome"] == "confirmed"
        assert (server.view(damaged)["baseline"], len(server.items("/findings"))) == (2, 1)
        assert "8 of 8 traces are intact" in verify(tmp_path)
        assert "Another relook server is using" in refusal("--data", tmp_path, "--port", 0)


def test_a_busy_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        assert f"Port {port} is in use" in refusal("--data", tmp_path, "--port", port)


@pytest.mark.parametrize("url", ["relook.example.com", "https://example.com/relook"])
def test_a_url_that_is_no_origin_is_refused_before_anything_is_made(tmp_path, url):
    result = CliRunner().invoke(app, ["serve", "--data", str(tmp_path / "new"), "--url", url])
    assert (result.exit_code, "--url must be" in result.output, (tmp_path / "new").exists()) == (2, True, False)


def test_a_server_deletes_old_routine_photos_when_it_is_told_to(tmp_path):
    earlier = Installation(tmp_path)
    earlier.ahead = timedelta(days=-10)
    with earlier.running():
        check = earlier.check(b"no photo", earlier.add_subject())
        for _ in range(20):  # a photo ages only by the time that relook has seen pass
            earlier.ahead += timedelta(hours=12)
            note_time(earlier.backend)
    with serving(tmp_path, "--photo-days", "7") as server:
        until(lambda: not (tmp_path / "blobs/uploads" / check["id"]).exists())
        assert server.get(f"/checks/{check['id']}")["photos_expired"]
