import base64
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

from relook.cli import app
from relook.engine.scene import SceneComparer
from relook.photos import open_photo
from relook.results import Verdict
from relook.samples import SAMPLES
from tests.support.model import Fault

SHOTS = {shot.slug: shot for shot in SAMPLES[0].shots}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def put(files):
    for name, content in files.items():
        path = Path("set", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(SHOTS[content].jpeg() if content in SHOTS else content.encode())


def evaluate(*arguments):
    return CliRunner().invoke(app, ["eval", "set", *arguments])


def test_a_folder_of_scenes_is_counted_and_each_mistake_is_pictured():
    put(
        {
            "wall/baseline.jpg": "baseline",
            "wall/notes.txt": "not a photo",
            "wall/same/a.jpg": "unchanged",
            "wall/same/a.second.jpg": "unchanged",
            "wall/same/<b> & c.JPG": "foreign-object",
            "wall/changed/a.jpg": "foreign-object",
            "wall/changed/broken.jpg": "",
            "wall/retake/a.jpg": "retake",
        }
    )
    result = evaluate()
    assert result.exit_code == 0
    assert re.search(r"same +2 +1 \(50%, 9-91\) +1 \(50%, 9-91\) +0 +0 +1 changed", result.stdout)
    assert re.search(r"changed +2 +1 \(50%, 9-91\) +0 \(0%, 0-66\) +0 +1 +1 unreadable", result.stdout)
    html = Path("relook-eval.html").read_text()
    [source] = re.findall(r'(?:src|href)="([^"]*)"', html)
    assert open_photo(base64.b64decode(source.removeprefix("data:image/jpeg;base64,"))).size[0] == 1400
    assert html.index("&lt;b&gt; &amp; c.JPG") < html.index("broken.jpg")


def test_a_listing_can_say_where_the_change_is():
    case = {"label": "changed", "references": ["a.jpg"], "photo": "b.jpg"}
    listing = [{**case, "truth": [[0.45, 0.78, 0.68, 0.98]]}, {**case, "truth": [[0, 0, 0.05, 0.05]]}]
    put({"a.jpg": "damage", "b.jpg": "foreign-object", "cases.json": json.dumps(listing)})
    [tally] = json.loads(evaluate("--json").stdout)
    assert (tally["right"], tally["elsewhere"]) == (1, 1)


def test_one_scene_may_be_given_alone_and_its_zones_apply():
    zones = [{"role": "ignore", "polygon": [[0.3, 0.33], [0.72, 0.33], [0.72, 1], [0.3, 1]]}]
    put({"baseline.jpg": "baseline", "same/a.jpg": "foreign-object", "zones.json": json.dumps(zones)})
    assert json.loads(evaluate("--json").stdout)[0]["right"] == 1


def test_whatever_is_skipped_is_named():
    put({"a.jfif": "baseline", "same/b.jpg": "unchanged", "same/c.cr2": "", "same/more/d.jpg": "", "same/.hidden": ""})
    result = evaluate("--json")
    assert json.loads(result.stdout)[0]["cases"] == 1
    assert [Path(line.split(": ")[0]).name for line in result.stderr.splitlines()] == ["c.cr2", "more"]


CHANGED = '[{"label": "changed", "references": ["a"], "photo": "a", '


@pytest.mark.parametrize(
    ("files", "told"),
    [
        ({}, "not a folder"),
        ({"a.jpg": ""}, "holds no cases"),
        ({"wall/same/a.jpg": ""}, "has no baseline"),
        ({"wall/a.jpg": "", "wall/unchanged/a.jpg": ""}, "must be named same, changed"),
        ({"wall/a.jpg": "", "wall/same/b.second.jpg": ""}, "no photo named b"),
        ({"cases.json": '[{"label": "fine", "references": ["a"], "photo": "a"}]'}, "case 1, label"),
        ({"cases.json": '[{"label": "same", "references": ["a"], "photo": "a"}]'}, "case 1: there is no file"),
        ({"cases.json": CHANGED + '"Truth": [[0, 0, 1, 1]]}]'}, "case 1, Truth"),
        ({"cases.json": CHANGED + '"truth": [[120, 80, 300, 200]]}]'}, "not pixels"),
        ({"cases.json": CHANGED + '"truth": [[0.1, 0.1, NaN, 0.5]]}]'}, "case 1, truth[0]"),
        ({"cases.json": CHANGED + '"truth": [[0.6, 0.6, 0.2, 0.2]]}]'}, "left, top, right and bottom"),
    ],
)
def test_a_folder_that_is_laid_out_wrongly_is_explained(files, told):
    put(files)
    result = evaluate()
    assert result.exit_code == 2
    assert told in result.stderr
    assert not Path("relook-eval.html").exists()


def opinion(verdict):
    return {"reason": "Scripted.", "hazards": [], "verdict": verdict}


def test_four_set_ups_are_scored_on_the_same_cases(model, monkeypatch):
    def doubting(looks, first_look=SceneComparer.from_one_shot):
        result = first_look(looks)
        return replace(result, verdict=Verdict.UNSURE) if result.regions else result

    monkeypatch.setattr(SceneComparer, "from_one_shot", doubting)
    monkeypatch.setenv("RELOOK_MODEL_USD_IN", "1")
    put({"a.jpg": "baseline", "same/a.jpg": "unchanged", "changed/a.jpg": "foreign-object", "retake/a.jpg": "retake"})
    model.always(lambda request: opinion({1: "same", 2: "changed", 3: "changed"}[len(request.images)]))
    setups = json.loads(evaluate("--model", "--json").stdout)["setups"]
    columns = ("setup", "cases", "right", "false_alarms", "missed", "deferred", "calls")
    assert [tuple(row[column] for column in columns) for row in setups] == [
        ("model on one photo", 2, 1, 0, 1, 0, 2),
        ("model on two", 2, 1, 1, 0, 0, 2),
        ("OpenCV alone", 2, 1, 0, 0, 1, 0),
        ("OpenCV then model", 2, 2, 0, 0, 0, 1),
    ]
    assert setups[3]["usd_per_100"] == pytest.approx(100 * model.requests[-1].tokens / 1e6 / 2, abs=1e-4)
    assert "Model scripted, on 2 of the 2 cases" in Path("relook-eval.html").read_text()


def test_the_cap_on_calls_limits_the_cases_of_all_four(model):
    put({"a.jpg": "baseline", "same/a.jpg": "unchanged", "same/b.jpg": "unchanged"})
    model.always(opinion("same"))
    assert "on 1 of the 2 cases" in evaluate("--model", "--max-calls", "3").stdout
    assert len(model.requests) == 2


def test_a_model_out_of_reach_ends_the_set_ups_but_not_the_report(model):
    put({"a.jpg": "baseline", **{f"same/{n}.jpg": "baseline" for n in range(4)}})
    model.always(Fault(403, "no access"))
    result = evaluate("--model")
    assert (result.exit_code, len(model.requests)) == (2, 6)
    assert "no access" in result.stderr
    assert "Right on 4 of 4" in Path("relook-eval.html").read_text()


def test_no_model_is_asked_unless_the_option_says_so(model):
    put({"a.jpg": "baseline", "same/a.jpg": "baseline"})
    assert (evaluate().exit_code, model.requests) == (0, [])
