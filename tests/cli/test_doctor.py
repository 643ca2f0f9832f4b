"""`relook doctor` on one machine: each thing that is wrong is named with its mend, and sets the exit code."""

import json
from collections import namedtuple
from datetime import timedelta

import pytest
from aiosmtpd.controller import Controller
from typer.testing import CliRunner

from relook.admin.records import ClockReading
from relook.cli import app
from relook.platform import face_model, pretrained
from relook.platform.backends import utc_now
from relook.platform.records import save
from tests.support.model import Fault
from tests.support.server import reserved_port

Usage = namedtuple("Usage", "total used free")


class MailServer:
    async def handle_MAIL(self, server, session, envelope, address, options):  # noqa: N802 (aiosmtpd's name)
        return "250 OK" if address == "relook@example.com" else "550 Not your address"


@pytest.fixture
def smtp(monkeypatch):
    with reserved_port() as port:
        controller = Controller(MailServer(), hostname="127.0.0.1", port=port)
        controller.start()
        monkeypatch.setenv("RELOOK_SMTP_URL", f"smtp+plain://127.0.0.1:{port}")
        monkeypatch.setenv("RELOOK_MAIL_FROM", "Relook <relook@example.com>")
        yield
        controller.stop()


def doctor(data, exit_code):
    result = CliRunner().invoke(app, ["doctor", "--data", str(data), "--json"], catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    results = {each["name"]: each for each in json.loads(result.stdout)}
    assert all(bool(each["mend"]) == (each["level"] != "ok") for each in results.values())
    return results


def not_ok(results):
    return {name: each["level"] for name, each in results.items() if each["level"] != "ok"}


def test_a_sound_installation_passes_with_one_call_to_the_model(relook, model, smtp, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: Usage(10**12, 0, 10**11))
    save(relook.backend.store, ClockReading(at=utc_now()))
    model.say({"total": 5})
    results = doctor(relook.backend.folder.root, 0)
    assert list(results) == ["weights", "engine", "face detector", "data folder", "disk", "clock", "mail", "model"]
    assert (not_ok(results), len(model.requests)) == ({}, 1)


def test_every_fault_is_reported_and_none_hides_another(relook, model, smtp, monkeypatch, tmp_path):
    monkeypatch.setenv("RELOOK_MODELS", str(tmp_path))
    monkeypatch.setenv("RELOOK_FACES_DIR", str(tmp_path))
    for name in (pretrained.FILE, face_model.FILE):
        (tmp_path / name).write_text("cut short")
    save(relook.backend.store, ClockReading(at=utc_now() + timedelta(days=400)))
    monkeypatch.setattr("shutil.disk_usage", lambda _: Usage(10**12, 0, 10**6))
    monkeypatch.setenv("RELOOK_MAIL_FROM", "other@example.com")
    model.say(Fault(401, "Wrong key."))
    results = doctor(relook.backend.folder.root, 1)
    faults = dict.fromkeys(("weights", "face detector", "disk", "clock", "mail", "model"), "fault")
    assert not_ok(results) == faults | {"engine": "unchecked"}
    assert ("damaged" in results["weights"]["found"], results["weights"]["mend"]) == (True, "Run `relook model fetch`.")
    assert "Not your address" in results["mail"]["found"]
    assert "Wrong key." in results["model"]["found"]


def test_warnings_alone_exit_0_and_a_folder_of_other_files_is_a_fault(monkeypatch, tmp_path):
    monkeypatch.setattr("relook.checks.canary.misjudged", str)  # which is slow, and ran above
    for name in ("RELOOK_MODEL", "RELOOK_SMTP_URL"):
        monkeypatch.delenv(name, raising=False)
    said = CliRunner().invoke(app, ["doctor", "--data", str(tmp_path / "new")])
    assert (said.exit_code, (tmp_path / "new").exists()) == (0, False)
    assert "-> `relook serve` makes it" in said.stdout
    assert doctor(tmp_path, 1)["data folder"]["level"] == "fault"
