import json
import subprocess
from contextlib import closing

import cv2
import pytest
from typer.testing import CliRunner

import relook
from relook.cli import app
from relook.parts.records.results import PartOutcome
from relook.parts.station import simulation
from relook.parts.station.desk import Desk
from relook.parts.station.feeds import teach
from relook.parts.station.journal import Journal
from relook.parts.station.simulation import Scores, Trial
from relook.samples.cell import Condition, Faults, Truth
from tests.support.parts import FLIPPED, GOOD, HOLE_MISSING, STAINED, camera_over, folder_of, frame_of, recipe
from tests.support.server import RELOOK


def test_a_folder_of_good_parts_is_all_that_a_new_user_needs(tmp_path, receiver):
    (desk := Desk()).order()
    teach(camera_over(), tmp_path / "Plate", 1, desk)
    inbox = folder_of(tmp_path / "inbox", SN1=frame_of(GOOD), SN2=frame_of(HOLE_MISSING))
    command = [*RELOOK, "station", "Plate", "--folder", inbox, "--once", "--port", "0", "--webhook", receiver.url]
    ran = subprocess.run(command, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300)
    lines = [json.loads(line) for line in ran.stdout.splitlines()]
    assert [(each["part"], each["serial"], each["outcome"]) for each in lines] == [
        ("Plate", "SN1", "pass"),
        ("Plate", "SN2", "hold"),
    ], ran.stderr
    assert (ran.returncode, "http://127.0.0.1:" in ran.stderr) == (0, True)
    secret = (tmp_path / "relook-station/webhook-secret").read_text()
    assert {each.verified(secret)["id"] for each in receiver.received} == {each["id"] for each in lines}


def test_a_station_scores_files_exactly_as_compare_does(tmp_path, monkeypatch):
    def write_large_jpegs(folder, frames):
        folder.mkdir()
        for number, frame in enumerate(frames):
            cv2.imwrite(str(folder / f"{number}.jpg"), cv2.resize(frame, (2200, 1650), interpolation=cv2.INTER_CUBIC))
        return sorted(folder.iterdir())

    good = write_large_jpegs(tmp_path / "good", [each.working for each in recipe().references[:3]])
    parts = write_large_jpegs(tmp_path / "inbox", [frame_of(GOOD), frame_of(STAINED)])
    monkeypatch.setattr("relook.cli.station_process._start_page_and_keys", lambda *_: None)
    monkeypatch.chdir(tmp_path)
    ran = CliRunner().invoke(app, ["station", "good", "--folder", "inbox", "--once"])
    lines, prepared = [json.loads(line) for line in ran.stdout.splitlines()], relook.prepare(good)
    compared = [relook.compare(prepared, part, mode="part") for part in parts]
    assert [(each["passed"], each["score"], each["limit"]) for each in lines] == [
        (each.verdict == "same", each.score, each.limit) for each in compared
    ]
    assert [each["passed"] for each in lines] == [True, False]


def test_a_typed_lot_outlives_a_restart_until_the_command_names_one(tmp_path, monkeypatch):
    monkeypatch.setattr(simulation, "recipe_of", lambda *_: recipe())

    def lot_of_a_run(*options, typed=""):
        monkeypatch.setattr(
            "relook.cli.station_process._start_page_and_keys", lambda _, __, desk, *___: desk.label(typed)
        )
        ran = CliRunner().invoke(app, ["station", "--cell", "--count", "1", "--data", str(tmp_path), *options])
        return json.loads(ran.stdout)["lot"]

    assert [lot_of_a_run(typed="L7"), lot_of_a_run(), lot_of_a_run("--lot", "L8")] == ["L7", "L7", "L8"]


def test_simulated_parts_stay_out_of_the_journal_of_real_ones(tmp_path, monkeypatch):
    monkeypatch.setattr(simulation, "recipe_of", lambda *_: recipe())
    monkeypatch.setattr("relook.cli.station_process._start_page_and_keys", lambda *_: None)
    ran = CliRunner().invoke(app, ["station", "--cell", "--count", "1", "--data", str(tmp_path)])
    with closing(Journal(tmp_path)) as journal:
        assert (ran.exit_code, len(ran.stdout.splitlines()), journal.waiting) == (0, 1, 0), ran.stderr


def test_calibrate_names_a_reference_that_is_at_fault(tmp_path):
    folder = folder_of(tmp_path / "good", a=recipe().references[0].working, b=frame_of(FLIPPED))
    ran = CliRunner().invoke(app, ["calibrate", folder, "--json"])
    found = json.loads(ran.stdout)
    assert (ran.exit_code, found["references"], found["false_reject_rate"]) == (1, 1, None)
    assert "b.png is left out" in found["message"]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("station .", "where the parts come from"),
        ("station --folder .", "pictures of good parts"),
        ("station . --folder . --data data", "holds 0"),
        ("station . --folder gone", "no folder gone"),
        ("station --cell --server http://127.0.0.1", "RELOOK_KEY"),
        ("station --cell --webhook gate", "must start with"),
        ("station --simulate 1 --planner model", "model"),
        ("station --cell --modbus plc", "--modbus is a port"),
        ("station --cell --mqtt mqtt://127.0.0.1", "mqtt://HOST[:PORT]/TOPIC"),
        ("station --cell --mqtt mqtt://a:b@127.0.0.1/line", "RELOOK_MQTT_PASSWORD"),
        ("calibrate gone", "Cannot read the folder"),
    ],
)
def test_bad_input_names_its_cause(arguments, complaint, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ran = CliRunner().invoke(app, arguments.split(), env={"RELOOK_KEY": None, "RELOOK_MODEL": None})
    assert (ran.exit_code, complaint in ran.stderr, "Traceback" in ran.stderr) == (2, True, False), ran.stderr


def test_simulate_prints_the_four_fractions_with_and_without_the_camera_in_the_loop(monkeypatch):
    monkeypatch.setattr(simulation, "SHAPES", simulation.SHAPES[:1])
    scored = json.loads(CliRunner().invoke(app, ["station", "--simulate", "6", "--seed", "0", "--json"]).stdout)
    four = ("accuracy", "false_accept", "false_reject", "policy_match")
    assert [scored[name] for name in four] == [1, 0, 0, 1]
    assert set(four) < set(scored["one_shot"])
    assert scored["one_shot"]["accuracy"] < 1


def test_a_review_is_never_right_and_the_policy_wants_the_very_outcome_and_remedies():
    def trial(truth, outcome, *remedied):
        return Trial("plate", truth, outcome, "", 1, frozenset(remedied))

    trials = [
        trial(GOOD, PartOutcome.REVIEW),
        trial(Truth(Condition.GOOD, faults=Faults(glare=True)), PartOutcome.PASS, "polarizer"),
        trial(GOOD, PartOutcome.PASS, "focus"),
        trial(GOOD, PartOutcome.PASS),
        trial(STAINED, PartOutcome.REVIEW),
        trial(STAINED, PartOutcome.PASS),
        trial(HOLE_MISSING, PartOutcome.REJECT),
        trial(FLIPPED, PartOutcome.REFUSED),
    ]
    assert [value for _, value in Scores.of(trials)][:4] == [5 / 8, 1 / 4, 1 / 4, 3 / 8]
