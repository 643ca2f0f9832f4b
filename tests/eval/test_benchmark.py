import json
import shlex

import pytest

from eval import figures
from eval.accuracy import benchmark
from eval.accuracy.benchmark import Accuracy, PeerAccuracy
from eval.accuracy.published import METHODS
from eval.harness import run
from eval.split import OLDER_PARTS, held_out, load_cases
from relook.photos import encode_jpeg, open_photo
from relook.samples import SAMPLES, Visit

SCENE_BY_HELD_OUT = {held_out(f"scene-{number}"): f"scene-{number}" for number in range(20)}


@pytest.fixture
def folder(tmp_path):
    for shot in SAMPLES[1].shots:
        (tmp_path / f"{shot.slug}.jpg").write_bytes(shot.jpeg())
    case = {"suite": "close", "references": ["baseline.jpg"]}
    cases = [
        {**case, "scene": SCENE_BY_HELD_OUT[True], "label": "changed", "photo": "foreign-object.jpg"},
        {**case, "scene": SCENE_BY_HELD_OUT[False], "label": "retake", "photo": "retake.jpg", "second": "damage.jpg"},
    ]
    (tmp_path / "cases.json").write_text(json.dumps(cases))
    return tmp_path


def score(folder, options):
    arguments = ["--photos", str(folder), "--results", str(folder), "--save", *shlex.split(options)]
    with pytest.raises(SystemExit) as ended:
        run(benchmark.main, arguments=arguments)
    return ended.value.code


def test_the_sides_are_scored_apart_and_a_later_run_keeps_the_rest(folder):
    score(folder, "--suite close --methods relook --side fitting")
    assert [row.key for row in Accuracy.load(folder).rows] == [
        ("relook", "fitting", "close", "retake"),
        ("relook+second", "fitting", "close", "retake"),
    ]
    score(folder, "--suite close --methods relook --methods orb_homography --side held-out")
    assert [row.tally.right for row in Accuracy.load(folder).rows] == [1, 1, 1]
    assert [row.method for row in PeerAccuracy.load(folder).rows] == ["orb_homography"]

    page = figures.rendered("Top\n<!-- figures: headline -->\nstale\n<!-- /figures -->\nEnd\n", folder)
    assert "same spot (planted) | 1 of 1 right; missed: 0 |" in page
    assert "stale" not in page
    assert figures.rendered(page, folder) == page


def test_the_two_suites_of_parts_are_kept_apart_and_one_is_refreshed_alone(folder):
    score(folder, "--suite close --side held-out")
    (earlier,) = Accuracy.load(folder).rows
    part = {"suite": "parts", "scene": SCENE_BY_HELD_OUT[False], "label": "retake"}
    (folder / "cases.json").write_text(json.dumps([part | {"references": ["baseline.jpg"], "photo": "retake.jpg"}]))
    (folder / "field").mkdir()
    field = part | {"references": ["../baseline.jpg"], "photo": "../damage.jpg"}
    (folder / "field/cases.json").write_text(json.dumps([field]))

    assert [case.photo.name for case in load_cases(["parts"], photos=folder)] == ["damage.jpg"]
    assert score(folder, "--suite parts") == 2
    assert score(folder, f"--suite '{OLDER_PARTS}'") == 0
    kept, added = Accuracy.load(folder).rows
    assert (kept, added.tally.suite, added.tally.cases, added.tally.right) == (earlier, OLDER_PARTS, 1, 1)


@pytest.mark.parametrize("path", figures.documents(), ids=lambda path: path.name)
def test_the_published_figures_are_the_saved_results(path):
    text = path.read_text(encoding="utf-8")
    assert len(figures.BLOCK.findall(text)) == text.count("<!-- figures:")
    assert text == figures.rendered(text), "run `make figures`"


@pytest.mark.parametrize("name", METHODS)
def test_each_published_method_passes_a_copy_and_finds_a_plain_change(name):
    old = SAMPLES[1].shots[Visit.BASELINE].jpeg()
    image = open_photo(old).detail(1280).copy()
    image[400:500, 600:700] = 0
    assert METHODS[name](old, old).verdict == "same"
    assert METHODS[name](old, encode_jpeg(image)).boxes[0] == pytest.approx((0.47, 0.42, 0.55, 0.52), abs=0.03)
