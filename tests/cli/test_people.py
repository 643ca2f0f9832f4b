import pytest
from typer.testing import CliRunner

from relook.cli import app
from tests.support.client import Client
from tests.support.installation import URL, Installation


def run(data, *arguments):
    return CliRunner().invoke(app, [*arguments, "--data", str(data)])


def test_an_invitation_works_on_a_running_server_until_it_is_revoked(tmp_path):
    with Installation(tmp_path).running() as relook:
        link = run(tmp_path, "invite", "Night shift", "--role", "review", "--site", "North").stdout.strip()
        assert link.startswith(f"{URL}/enter#")
        invited = Client(relook.http, link.split("#")[1])
        person = invited.get("/session")
        assert (person["name"], person["role"], person["site"]) == ("Night shift", "review", "North")
        assert run(tmp_path, "revoke", person["id"]).exit_code == 0
        assert invited.request("GET", "/api/session").status_code == 401
        assert "revoked  Night shift, North" in run(tmp_path, "people").stdout


def test_an_invitation_to_a_site_without_assets_warns(tmp_path):
    with Installation(tmp_path).running() as relook:
        relook.add_subject(site="North plant")
        assert "Did you mean North plant?" in run(tmp_path, "invite", "A", "--site", "North").stderr
        assert "No asset" not in run(tmp_path, "invite", "B", "--site", "North plant").stderr


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [(["invite", " "], "name"), (["invite", "A", "--days", "0"], "days"), (["revoke", "nobody"], "no such person")],
)
def test_bad_input_is_explained(tmp_path, arguments, complaint):
    with Installation(tmp_path).running():
        result = run(tmp_path, *arguments)
    assert (result.exit_code, complaint in result.stderr) == (2, True)


def test_a_crash_is_not_mistaken_for_a_fault_that_was_found(tmp_path, monkeypatch):
    monkeypatch.setattr("relook.cli.common.require_one_place", lambda *_: 1 / 0)
    result = run(tmp_path, "trace", "verify")
    assert (result.exit_code, "ZeroDivisionError" in result.stderr) == (2, True)


def test_a_mistyped_folder_is_not_created(tmp_path):
    result = run(tmp_path / "typo", "invite", "A")
    assert (result.exit_code, "not a relook data folder" in result.stderr, list(tmp_path.iterdir())) == (2, True, [])


def test_a_stack_that_is_left_set_does_not_take_a_command_that_names_a_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("RELOOK_STACK", "relook")
    monkeypatch.setattr("relook.cli.common.open_deployed", lambda _: pytest.fail("it went for the stack"))
    result = run(tmp_path, "people")
    assert (result.exit_code, "Both the folder" in result.output) == (2, True)
