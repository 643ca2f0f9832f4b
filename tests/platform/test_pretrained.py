"""Getting the pretrained weights. The hub is a server on loopback, and its file is made up and small."""

import hashlib
import os
import subprocess
import sys

import numpy as np
import pytest
import safetensors.numpy
from typer.testing import CliRunner

import relook
from relook.cli import app
from relook.platform import pretrained
from tests.support.scenes import shot

TENSORS = {"weight": np.arange(6, dtype=np.float32)}
HUB_FILE = safetensors.numpy.save(TENSORS)


@pytest.fixture
def hub(receiver, monkeypatch, tmp_path):
    monkeypatch.setenv("HF_ENDPOINT", receiver.url)
    monkeypatch.setenv("RELOOK_MODELS", str(tmp_path / "models"))
    monkeypatch.setattr(pretrained, "HUB_SHA256", hashlib.sha256(HUB_FILE).hexdigest())
    monkeypatch.setattr(pretrained, "ARRAYS_SHA256", pretrained.checksum(TENSORS))
    monkeypatch.setattr(pretrained, "compact", dict)
    receiver.answer = lambda request: request.reply(200, HUB_FILE)
    return receiver


def test_the_command_downloads_a_fixed_revision_once_and_shows_its_progress(hub, tmp_path):
    first, second = (CliRunner().invoke(app, ["model", "fetch"]) for _ in range(2))
    assert first.stdout == second.stdout == f"{tmp_path / 'models' / pretrained.FILE}\n"
    assert ("Downloading" in first.stderr, second.stderr) == (True, "")
    assert [each.path for each in hub.received] == [
        f"/facebook/dinov2-small/resolve/{pretrained.REVISION}/model.safetensors"
    ]


@pytest.mark.parametrize("damage", [b"", b"PK\x03\x04 cut off", None], ids=["empty", "cut off", "other numbers"])
def test_a_damaged_file_is_fetched_again(hub, damage):
    path = pretrained.fetch()
    np.savez(path, weight=np.zeros(6, np.float32)) if damage is None else path.write_bytes(damage)
    assert pretrained.load()["weight"].tolist() == TENSORS["weight"].tolist()
    assert len(hub.received) == 2


@pytest.mark.parametrize(("status", "told"), [(200, "checksum differs"), (403, "403")])
def test_a_wrong_or_refused_download_is_one_clear_error_and_leaves_no_file(hub, tmp_path, status, told):
    hub.answer = lambda request: request.reply(status, b"other weights")
    with pytest.raises(relook.MissingWeights, match=f"{told}.*relook model fetch.*RELOOK_MODELS"):
        relook.compare(shot(1), shot(1))  # however easy the photo
    assert not list(tmp_path.rglob("*.npz"))


@pytest.mark.parametrize("command", [["compare", "a.jpg", "a.jpg"], ["serve", "--port", "0"]], ids=lambda each: each[0])
def test_a_command_without_the_weights_says_so_and_gives_no_verdict(hub, tmp_path, monkeypatch, command):
    hub.answer = 404
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.jpg").write_bytes(shot(1))
    done = subprocess.run([sys.executable, "-c", "from relook.cli import main; main()", *command], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr.count(b"\n")) == (2, b"", 1)
    assert b"relook model fetch" in done.stderr


def test_the_hubs_own_file_in_the_folder_needs_no_network(hub):
    pretrained.folder().mkdir()
    (pretrained.folder() / "model.safetensors").write_bytes(HUB_FILE)
    assert pretrained.fetch().is_file()
    assert hub.received == []


def test_the_runtime_is_told_not_to_report_before_it_is_imported():
    script = """
import os, sys, relook.samples
class Watch:
    def find_spec(name, path, target=None):
        if name == "onnxruntime":
            sys.exit(os.environ.get("ORT_DISABLE_TELEMETRY", "unset"))
sys.meta_path.insert(0, Watch)
photo = relook.samples.SAMPLES[0].shots[0].jpeg()
relook.compare(photo, photo)
"""
    unset = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    assert subprocess.run([sys.executable, "-c", script], env=unset, capture_output=True).stderr == b"1\n"
