import json
import subprocess
import sys
from pathlib import Path

import cv2
import pytest
from typer.testing import CliRunner

from relook import engine
from relook.cli import app
from relook.policy import read_zones
from relook.samples import SAMPLES

SQUARE = [[0.1, 0.1], [0.9, 0.1], [0.9, 0.9], [0.1, 0.9]]
PICTURES = {"tank": SAMPLES[1].shots[0].jpeg, **{shot.slug: shot.jpeg for shot in SAMPLES[0].shots}}


@pytest.fixture(scope="module")
def pictures():
    return {f"{name}.jpg": draw() for name, draw in PICTURES.items()}


@pytest.fixture(autouse=True)
def in_a_folder_of_pictures(pictures, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, data in pictures.items():
        Path(name).write_bytes(data)


def compare(*arguments):
    return CliRunner().invoke(app, ["compare", "baseline.jpg", *arguments])


@pytest.mark.parametrize(
    ("photo", "verdict", "code"),
    [("unchanged", "same", 0), ("foreign-object", "changed", 1), ("retake", "retake", 3), ("tank", "different", 3)],
)
def test_the_verdict_comes_first_and_sets_the_exit_code(photo, verdict, code):
    result = compare(f"{photo}.jpg")
    assert (result.stdout.split(":")[0], result.exit_code) == (verdict, code)


def test_json_holds_the_public_fields_and_the_picture_is_drawn():
    answer = json.loads(compare("foreign-object.jpg", "--json", "--out", "marked.jpg").stdout)
    assert answer.keys() >= {"verdict", "reason", "message", "regions", "decisions", "compared_share", "photo_size"}
    assert answer["photo_size"] == [1280, 960]
    assert answer["regions"][0].keys() >= {"box", "outline", "score", "kind", "severity"}
    assert answer["decisions"][0].keys() == {"metric", "value", "threshold", "branch"}
    assert cv2.imread("marked.jpg").shape[1] > 2048


def test_a_change_in_an_ignored_zone_is_no_change():
    zone = {"role": "ignore", "polygon": [[0.3, 0.33], [0.72, 0.33], [0.72, 1], [0.3, 1]]}
    Path("zones.json").write_text(json.dumps([zone]))
    assert compare("foreign-object.jpg", "--zones", "zones.json").exit_code == 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_json_from_notepad_is_read(encoding):
    zone = {"name": "Depósito", "polygon": [[0, 0], [1, 0], [1, 1]]}
    Path("zones.json").write_text(json.dumps([zone], ensure_ascii=False), encoding)
    assert read_zones(Path("zones.json"))[0].name == "Depósito"


def test_what_another_reference_shows_is_no_change():
    assert compare("foreign-object.jpg", "--reference", "foreign-object.jpg").exit_code == 0


def test_the_options_reach_the_engine_and_each_picture_is_opened_once(monkeypatch):
    calls, real = [], engine.compare
    monkeypatch.setattr(engine, "compare", lambda *args, **named: calls.append((args, named)) or real(*args, **named))
    Path("policy.json").write_text('{"identity": {"min_inliers": 77}}')
    compare("unchanged.jpg", "--second", "damage.jpg", "--thermal", "--policy", "policy.json")
    [(args, named)] = calls
    assert [type(each).__name__ for each in args[:3]] == ["Prepared", "Photo", "Photo"]
    assert (named["thermal"], named["policy"].identity.min_inliers) == (True, 77)


@pytest.mark.parametrize(
    ("option", "content", "told"),
    [
        ("--zones", "[{", "Invalid JSON"),
        ("--zones", {"polygon": SQUARE}, "valid array"),
        ("--zones", [{"polygon": SQUARE}, {"role": "skip", "polygon": SQUARE}], "zone 2, role: Input should be"),
        ("--zones", [{"polygon": [[0, 0], [640, 0], [0, 1]]}], "zone 1, polygon[1][0]: Input should be less"),
        ("--zones", [{"polygon": [[0, 0], [1, 1], [0.5, 0.5]]}], "zone 1: Value error, the polygon encloses"),
        ("--policy", {"identity": {"min_inlier": 3}}, "identity.min_inlier: Extra inputs"),
    ],
)
def test_a_bad_settings_file_is_told_in_one_line(option, content, told):
    Path("file.json").write_text(content if isinstance(content, str) else json.dumps(content))
    result = compare("unchanged.jpg", option, "file.json")
    assert (result.exit_code, result.stdout) == (2, "")
    [line] = result.stderr.splitlines()
    assert line.startswith("file.json: ")
    assert told in line


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["absent.jpg"], "absent.jpg"),
        (["empty.jpg"], "empty.jpg"),
        (["unchanged.jpg", "--second", "empty.jpg"], "empty.jpg"),
        (["unchanged.jpg", "--reference", "empty.jpg"], "empty.jpg"),
        (["unchanged.jpg", "--zones", "absent.json"], "absent.json"),
        (["unchanged.jpg", "--out", "absent/marked.jpg"], "no folder absent"),
        (["unchanged.jpg", "--out", "marked.txt"], ".png"),
    ],
)
def test_bad_input_exits_2_and_names_the_file(arguments, named):
    Path("empty.jpg").touch()
    result = compare(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert named in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize("out", ["baseline.jpg", "./unchanged.jpg", "damage.jpg", "link.jpg"])
def test_out_never_overwrites_an_input(out, pictures):
    Path("link.jpg").hardlink_to("baseline.jpg")
    assert compare("unchanged.jpg", "--reference", "damage.jpg", "--out", out).exit_code == 2
    assert {name: Path(name).read_bytes() for name in pictures} == pictures


def test_a_crash_is_not_mistaken_for_a_verdict(monkeypatch):
    monkeypatch.setattr(engine, "compare", lambda *_, **__: 1 / 0)
    result = compare("unchanged.jpg")
    assert result.exit_code == 2
    assert "ZeroDivisionError" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "absent"),
    [(["baseline.jpg", "unchanged.jpg"], {"boto3", "fastapi"}), (["--help"], {"boto3", "fastapi", "cv2", "numpy"})],
)
def test_only_what_is_needed_is_imported(arguments, absent):
    command = [sys.executable, "-X", "importtime", "-c", "from relook.cli import main; main()", "compare", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & absent
