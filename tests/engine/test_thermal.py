"""Comparing thermal pictures, by their temperatures and by their pattern."""

import re
from pathlib import Path

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

import relook
from eval.accuracy.thermal import PALETTES, as_screen
from relook.cli import app
from tests.support.thermal import SPOT, board, radiometric, tiff


@pytest.fixture(scope="module")
def baseline():
    return relook.prepare(radiometric())


def screen(*args, palette=cv2.COLORMAP_INFERNO, **more):
    return as_screen(board(*args, **more), palette, np.random.default_rng(args))


def lies_on(region, spot=SPOT):
    return region.box[0] < spot[0] < region.box[2] and region.box[1] < spot[1] < region.box[3]


def test_other_weather_is_no_change_and_the_answer_gives_the_degrees(baseline):
    celsius = board(1) * 1.2 + 8 + np.linspace(-2, 2, 160, dtype=np.float32)
    result = relook.compare(baseline, tiff(celsius))
    assert (result.verdict, result.reason) == ("same", "unchanged")
    assert "changed by +12." in result.message
    assert result.to_dict()["temperatures"] == pytest.approx({"min_c": celsius.min(), "max_c": celsius.max()}, abs=0.01)


@pytest.mark.parametrize(("spot_k", "severity"), [(8, "medium"), (20, "high"), (50, "critical")])
def test_a_hot_spot_is_graded_by_its_rise_over_the_weather(baseline, spot_k, severity):
    result = relook.compare(baseline, radiometric(1, spot_k, all_over_k=9))
    (region,) = result.regions
    assert (result.verdict, region.kind, region.severity, lies_on(region)) == ("changed", "hot spot", severity, True)
    assert region.heat.over_baseline_k == pytest.approx(spot_k + 9, abs=1)
    assert region.heat.over_surroundings_k == pytest.approx(spot_k, abs=8)


def test_the_policy_and_the_zones_decide(baseline):
    def answer(**more):
        result = relook.compare(baseline, radiometric(1, 8), **more)
        return result.verdict, [each.severity for each in result.regions]

    left = [(0, 0), (0.6, 0), (0.6, 1), (0, 1)]
    assert answer(policy={"thermal": {"major_rise_k": 5}}) == ("changed", ["high"])
    assert answer(policy={"thermal": {"doubtful_rise_k": 10, "changed_rise_k": 12}}) == ("same", [])
    assert answer(zones=[{"polygon": left, "role": "critical"}]) == ("changed", ["critical"])
    assert answer(zones=[{"polygon": left, "role": "ignore"}]) == ("same", [])


@pytest.mark.parametrize(("all_over_k", "reason"), [(25, "warmer_all_over"), (-25, "cooler_all_over")])
def test_a_view_that_is_far_hotter_or_colder_all_over_has_changed_but_has_no_hot_spot(baseline, all_over_k, reason):
    result = relook.compare(baseline, radiometric(1, all_over_k=all_over_k))
    (region,) = result.regions
    assert (result.verdict, result.reason, region.kind) == ("changed", reason, "other")
    assert region.heat.over_baseline_k == pytest.approx(all_over_k, abs=0.2)


def test_a_hot_spot_that_has_gone_is_a_change_but_no_hot_spot():
    (region,) = relook.compare(radiometric(1, 20), radiometric()).regions
    assert (region.kind, round(region.heat.over_baseline_k), lies_on(region)) == ("other", -20, True)


@pytest.mark.parametrize(("second_k", "verdict"), [(0, "same"), (3, "unsure"), (8, "changed")])
def test_a_second_shot_settles_a_slight_rise(baseline, second_k, verdict):
    assert relook.compare(baseline, radiometric(1, 3), radiometric(2, second_k)).verdict == verdict


def test_any_reference_may_explain_the_heat():
    both = relook.prepare([radiometric(), radiometric(1, 20)])
    assert [relook.compare(both, radiometric(2, spot_k)).verdict for spot_k in (0, 20, 40)] == [
        "same",
        "same",
        "changed",
    ]


def test_what_has_no_reading_is_not_passed_and_blur_is_sent_back(baseline):
    half_read = board(1)
    half_read[:, 75:] = np.nan
    assert relook.compare(baseline, tiff(half_read)).verdict != "same"
    assert relook.compare(baseline, tiff(cv2.GaussianBlur(board(1), (0, 0), 2.5))).reason == "blurred"


@pytest.mark.parametrize("palette", PALETTES)
def test_a_palette_is_compared_by_its_pattern_and_claims_no_temperatures(palette):
    baseline = relook.prepare(screen(0, palette=palette))
    hotter = relook.compare(baseline, screen(1, all_over_k=25, palette=palette), thermal=True)
    assert (hotter.verdict, hotter.reason, hotter.temperatures) == ("same", "same_pattern", None)
    assert "may be hotter or colder" in hotter.message
    (region,) = relook.compare(baseline, screen(1, 20, palette=palette), thermal=True).regions
    assert (region.kind, region.heat, lies_on(region)) == ("hot spot", None, True)


def test_when_only_one_of_the_two_holds_temperatures(baseline):
    lost = relook.compare(baseline, screen(1))
    assert (lost.verdict, lost.reason, lost.temperatures) == ("retake", "no_temperatures", None)
    gained = relook.compare(screen(0), radiometric(1, all_over_k=25))
    assert (gained.reason, gained.temperatures.min_c > 40) == ("same_pattern", True)
    assert relook.compare(screen(0), radiometric(1, 30)).regions[0].kind == "hot spot"


def test_wires_that_moved_over_warm_parts_in_a_real_reshot_are_no_sure_hot_spot(photos):
    result = relook.compare(*(photos / f"thermal/flir-infracam-wires-{each}.jpg" for each in "ab"))
    assert (result.verdict, result.temperatures.max_c) == ("unsure", pytest.approx(89.27, abs=0.05))


def test_the_guides_commands_print_what_it_shows(tmp_path, monkeypatch):
    guide = (Path(__file__).parents[2] / "docs/guide/compare-thermal-photos.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", guide, re.DOTALL)[1], {})
    command, shown = re.search(r"```console\n\$ relook (.*?)\n(.*?)```", guide, re.DOTALL).groups()
    run = CliRunner().invoke(app, command.split())
    assert (run.exit_code, run.output, Path("marked.jpg").exists()) == (1, shown, True)
