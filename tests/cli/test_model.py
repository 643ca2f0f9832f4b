from contextlib import closing

from typer.testing import CliRunner

from relook.cli.model import app
from relook.model.calls import Advisor
from relook.platform.backends.local.folder import DataFolder
from relook.platform.backends.local.store import SqliteStore
from tests.support.model import Fault, hazard
from tests.support.portrait import PORTRAIT


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def test_trying_a_model_shows_its_answer_and_exactly_what_it_was_sent(model, tmp_path):
    model.say(hazard("swelling"))
    result = run("try", PORTRAIT, "--save", tmp_path / "sent.jpg")
    assert "Hazards: swelling" in result.stdout
    assert f"{model.requests[0].tokens} tokens in" in result.stdout
    assert model.requests[0].images == [(tmp_path / "sent.jpg").read_bytes()]


def test_a_failure_gives_the_providers_own_words(model):
    model.say(Fault(403, "You don't have access to the model."))
    result = run("try", PORTRAIT)
    assert result.exit_code == 2
    assert "have access to the model" in result.stderr


def test_with_no_model_it_says_what_to_set(monkeypatch):
    monkeypatch.delenv("RELOOK_MODEL", raising=False)
    result = run("try")
    assert result.exit_code == 2
    assert "Set RELOOK_MODEL" in result.stderr


def test_usage_lists_what_calls_cost(model, tmp_path, monkeypatch):
    monkeypatch.setenv("RELOOK_MODEL_USD_OUT", "10000")
    folder = DataFolder(tmp_path / "data")
    folder.create()
    model.say("Yes")
    with closing(SqliteStore(folder.root / "records.sqlite")) as store:
        Advisor.counting_in(store).run("turns", "Guide.", ["Hello."])
    day, total = run("usage", "--data", folder.root).stdout.splitlines()
    assert "turns" in day
    assert total.endswith("1 out, $0.0100")
