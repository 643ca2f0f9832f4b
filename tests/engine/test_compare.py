import cv2
import numpy as np
import pytest

import relook
from relook import engine
from relook.photos import open_photo
from relook.results import Kind
from tests.support import rack
from tests.support.scenes import LEFT, RIGHT, picture, shot


def holds(region, spot):
    x0, y0, x1, y1 = region.box
    return x0 < spot[0] < x1 and y0 < spot[1] < y1


def scratched(image):
    points = np.array([(240, 120), (262, 141), (270, 170), (301, 188), (318, 222)])
    return cv2.polylines(image.copy(), [points], False, (25, 25, 25), 2, cv2.LINE_AA)


def lit(image, gains):
    return (image * gains).clip(0, 255).astype(np.uint8)


def soft_shadow(image):
    band = np.zeros(image.shape[:2], np.float32)
    band[:, 180:340] = 0.35
    return lit(image, 1 - cv2.GaussianBlur(band, (0, 0), 16)[..., None])


LIGHTS = {
    "brighter": lambda image: lit(image, 1.3),
    "darker": lambda image: lit(image, 0.7),
    "warm": lambda image: lit(image, np.array([0.85, 1, 1.15])),
    "shadow": soft_shadow,
}


def test_a_baseline_needs_a_photo():
    with pytest.raises(relook.UnreadablePhoto, match="no photo"):
        relook.compare([], shot(1))


def test_a_photo_is_the_same_as_itself():
    result = relook.compare(shot(1), shot(1))
    assert (result.verdict, result.regions, result.photo_size) == ("same", (), (560, 420))
    assert result.compared_share > 0.95


def test_a_new_thing_is_found_where_it_is_in_both_pictures():
    result = relook.compare(shot(1), shot(2, RIGHT, aside=0.1))
    assert result.verdict == "changed"
    (region,) = result.regions
    assert holds(region, (0.63, 0.5))
    assert np.mean(region.baseline_outline, axis=0) == pytest.approx(RIGHT, abs=0.06)


def test_a_thing_that_is_gone_is_a_change():
    result = relook.compare(shot(1, LEFT), shot(2))
    assert result.verdict == "changed"
    assert holds(result.regions[0], LEFT)


@pytest.mark.parametrize("light", LIGHTS)
def test_light_alone_is_no_change_and_hides_no_scratch(light):
    assert relook.compare(picture(1), LIGHTS[light](picture(2))).verdict == "same"
    result = relook.compare(picture(1), LIGHTS[light](scratched(picture(2))))
    assert result.verdict == "changed"
    assert holds(result.regions[0], (0.5, 0.41))


def test_something_that_hides_half_the_view_is_not_passed():
    covered = picture(2)
    covered[:, 250:] = picture(2, place=2)[:, 250:]
    result = relook.compare(picture(1), covered)
    assert result.verdict in ("changed", "unsure")
    assert any(region.box[0] > 0.4 for region in result.regions)


def test_even_dust_is_not_corrected_away_as_light():
    dusty = picture(2)
    dusty[50:370, 70:490] = dusty[50:370, 70:490] * 0.5 + np.array([140, 160, 175]) * 0.5
    result = relook.compare(picture(1), dusty)
    assert result.verdict == "changed"
    assert any(each.metric == "contrast_shift" and each.branch == "changed" for each in result.decisions)
    assert (result.regions[0].cause.metric, result.regions[0].cause.branch) == ("contrast_shift", "changed")


def test_in_a_thermal_view_a_warm_patch_is_a_change():
    warmth = cv2.GaussianBlur(cv2.circle(np.zeros((420, 560), np.float32), (280, 210), 110, 1, -1), (0, 0), 30)
    warm = lit(picture(2), 1 + 0.35 * warmth[..., None])
    assert relook.compare(picture(1), warm).verdict == "same"
    assert relook.compare(picture(1), picture(2), thermal=True).verdict == "same"
    result = relook.compare(picture(1), warm, thermal=True)
    assert result.verdict == "changed"
    assert holds(result.regions[0], (0.5, 0.5))
    assert result.regions[0].cause.metric == "heat_levels"


def test_what_any_reference_shows_is_no_change():
    baseline = relook.prepare([shot(1), shot(2, LEFT)])
    assert [relook.compare(baseline, photo).verdict for photo in (shot(3), shot(3, LEFT))] == ["same", "same"]
    (region,) = relook.compare(baseline, shot(3, LEFT, RIGHT)).regions
    assert holds(region, RIGHT)


def test_a_stored_baseline_and_separate_steps_give_the_very_same_answer():
    policy = relook.Policy.model_validate({"change": {"obvious_score": 1 - 1e-9}})
    sources, settings, photo = [shot(1), shot(2)], engine.Settings(policy=policy), open_photo(shot(3, LEFT))
    restored = engine.Prepared.restore(relook.prepare(sources).to_bytes(), [lambda: shot(1), lambda: shot(2)])
    first = engine.comparer_for(restored, photo, settings).first()
    assert engine.wants_closer_look(first)
    in_steps = engine.comparer_for(restored, photo, settings).closer(first)
    assert in_steps.to_dict() == relook.compare(sources, photo, policy=policy).to_dict()


class TestSecondShot:
    # One shot is never enough under this policy.
    policy = relook.Policy.model_validate({"change": {"changed_score": 1 - 1e-9, "fixed_camera_resting_share": 2}})

    def verdict(self, second):
        return relook.compare(shot(1), shot(2, LEFT), second=second, policy=self.policy)

    def test_without_one_the_doubt_stands(self):
        result = self.verdict(None)
        assert (result.verdict, result.reason) == ("unsure", "doubtful_region")
        assert holds(result.regions[0], LEFT)

    def test_what_shows_in_both_is_kept(self):
        assert self.verdict(shot(3, LEFT, aside=0.05)).verdict == "changed"

    def test_what_shows_in_one_is_not_reported_as_a_change(self):
        assert self.verdict(shot(3, aside=0.05)).verdict == "same"

    def test_a_faint_sight_of_it_clears_nothing(self, monkeypatch):
        """Their mean would pass."""
        logits = iter((-0.3, -0.7))
        monkeypatch.setattr("relook.engine.verifier.RegionFeatures.logit", lambda *_: next(logits))
        assert self.verdict(shot(3, LEFT, aside=0.05)).reason == "doubtful_in_both"

    def test_two_that_each_show_too_little_may_show_enough_together(self):
        left, right = picture(2)[:, :370], picture(3)[:, 190:]
        assert relook.compare(picture(1), left, second=picture(3)[:, :370]).reason == "partly_hidden"
        result = relook.compare(picture(1), left, second=right)
        assert (result.verdict, result.compared_share > 0.85) == ("same", True)

    def test_one_of_another_place_settles_nothing(self):
        result = self.verdict(shot(3, place=2))
        assert (result.verdict, result.reason) == ("unsure", "second_unusable")

    def test_one_that_misses_the_place_settles_nothing(self):
        assert self.verdict(picture(3)[:, 230:]).verdict == "unsure"


def test_a_scorer_that_gives_no_number_passes_nothing(monkeypatch):
    monkeypatch.setattr(
        "relook.engine.reference_match.change_logits", lambda planes: planes[0, ::4, ::4] * np.float32("nan")
    )
    assert relook.compare(shot(1), shot(2)).verdict == "unsure"


@pytest.mark.parametrize(("resting_share", "bar"), [(0.9, 0.68), (2, 0.8)])
def test_a_fixed_camera_needs_less_evidence(resting_share, bar):
    policy = {"change": {"obvious_score": 1 - 1e-9, "fixed_camera_resting_share": resting_share}}
    spotted = cv2.circle(picture(1), (280, 210), 6, (25, 25, 25), -1, cv2.LINE_AA)
    decisions = relook.compare(picture(1), spotted, policy=policy).decisions
    assert {each.threshold for each in decisions if (each.metric, each.branch) == ("closer_score", "changed")} == {bar}


def test_a_misspelt_threshold_is_an_error():
    with pytest.raises(ValueError, match="chnaged_score"):
        relook.compare(shot(1), shot(2), policy={"change": {"chnaged_score": 0.5}})


def test_a_clip_is_judged_by_a_frame_that_shows_the_place():
    shots = [open_photo(each) for each in (shot(2, place=2), picture(3)[:, 200:], shot(4))]
    assert engine.choose_shot(relook.prepare(shot(1)), shots, engine.Settings()) is shots[2]


def test_a_large_change_is_found_by_its_tokens_even_if_the_scorer_sees_nothing(monkeypatch):
    monkeypatch.setattr(
        "relook.engine.reference_match.change_logits", lambda planes: np.full(planes[0, ::4, ::4].shape, -9, "f4")
    )
    result = relook.compare(shot(1), shot(2, LEFT))
    assert result.verdict != "same"
    assert holds(result.regions[0], LEFT)


def test_one_of_several_like_things_taken_away_never_passes():
    assert relook.compare(rack.shot(0), rack.shot(7, pulled=True)).verdict != "same"


@pytest.mark.parametrize(("aside", "severity"), [(0, "low"), (0.4, "medium")])
def test_a_slight_change_is_not_slight_where_the_rest_of_the_view_was_not_seen(aside, severity):
    slight = {kind.name.lower(): ["low"] * 3 for kind in Kind} | {"min_low_confidence": 1e-9}
    (region,) = relook.compare(shot(1), shot(2, RIGHT, aside=aside), policy={"severity": slight}).regions
    assert region.severity == severity


def in_12_bits(image):
    return cv2.imencode(".tif", cv2.cvtColor(image, cv2.COLOR_BGR2GRAY).astype(np.uint16) * 16)[1].tobytes()


def test_a_12_bit_photo_is_read_on_its_baselines_scale():
    baseline = in_12_bits(picture(0))
    assert relook.compare(baseline, in_12_bits(picture(1))).verdict == "same"
    # Alone, this one would be taken for a well-lit photo of 8 bits.
    assert relook.compare(baseline, in_12_bits(picture(1) // 16)).reason == "dark"
