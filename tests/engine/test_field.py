"""Another day and other light. The real photos are of fitting scenes: they guard behaviour, and measure nothing."""

import itertools

import cv2
import numpy as np
import pytest

import relook
from relook.checks.geometry import WHOLE, corners
from tests.support.kept import flat
from tests.support.scenes import LEFT, RIGHT, picture, shot

DUST_BGR = np.array([150, 170, 185])


def read(path):
    return cv2.imread(str(path))


def greyed(image, share):
    return cv2.addWeighted(
        image, 1 - share, cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR), share, 0
    )


def test_dust_over_the_whole_frame_does_not_pass_as_light():
    dusty = [(0.65 * picture(seed) + 0.35 * DUST_BGR).astype(np.uint8) for seed in (2, 3)]
    result = relook.compare(picture(1), dusty[0], second=dusty[1])
    assert (result.verdict, result.reason) == ("unsure", "faded")


def test_fading_over_the_whole_frame_does_not_pass_as_light():
    result = relook.compare(picture(1), greyed(picture(2), 0.65))
    assert (result.verdict, result.reason) == ("unsure", "faded")


@pytest.mark.parametrize("tint", [(1, 1, 1), (1.08, 0.92, 1.05)], ids=["grey", "violet"])
def test_a_night_frame_needs_a_night_reference(tint):
    night = [(greyed(picture(seed), 1) * tint).astype(np.uint8) for seed in (2, 3)]
    result = relook.compare(picture(1), night[0])
    assert (result.verdict, result.reason) == ("retake", "colourless")
    assert relook.compare([picture(1), night[1]], night[0]).verdict == "same"


def test_taking_away_the_only_coloured_thing_is_a_change_and_no_night_frame():
    assert relook.compare(flat(1, LEFT), flat(2)).verdict == "changed"


@pytest.mark.parametrize("place", [2, 3, 4])
def test_another_wall_of_the_same_pattern_is_another_place(place):
    assert relook.compare(shot(1), shot(2, place=place)).verdict == "different"


def test_references_give_the_same_answer_in_any_order():
    references, photo = [shot(1), shot(2, LEFT), shot(3, aside=0.1)], shot(4, LEFT, RIGHT)
    results = [relook.compare(list(order), photo) for order in itertools.permutations(references)]
    assert {(each.verdict, each.compared_share, *(region.box for region in each.regions)) for each in results} == {
        ("changed", results[0].compared_share, results[0].regions[0].box)
    }


@pytest.mark.parametrize(
    "further", [{"place": 2}, {"aside": 0.45}, {"aside": 0}], ids=["another place", "far aside", "with a crate"]
)
def test_a_further_reference_spoils_no_verdict(further):
    for references in itertools.permutations([shot(1), shot(2, LEFT, **further)]):
        assert relook.compare(list(references), shot(3)).verdict == "same"
        assert relook.compare(list(references), shot(3, RIGHT)).verdict == "changed"


def test_a_reference_that_misses_the_place_of_a_change_does_not_pass_it():
    photo, other_light = picture(3, (0.88, 0.5)), (picture(1) * np.array([0.5, 0.6, 0.7])).astype(np.uint8)
    narrow = photo[:, :430]  # the very same pixels, so it is the likest
    assert relook.compare(narrow, photo).verdict == "same"
    assert relook.compare([other_light, narrow], photo).verdict == "changed"


@pytest.mark.parametrize(("other_logit", "verdict"), [(-1.2, "unsure"), (-4, "same")])
def test_another_reference_clears_a_change_only_by_showing_it_plainly_clean(monkeypatch, other_logit, verdict):
    logits = itertools.chain([4], itertools.repeat(other_logit))
    monkeypatch.setattr("relook.engine.verifier.RegionFeatures.logit", lambda *_: next(logits))
    assert relook.compare([shot(1), shot(2)], shot(3, LEFT)).verdict == verdict


def test_an_added_photo_from_aside_lets_the_next_from_there_pass():
    assert relook.compare(shot(1), shot(3, aside=0.4)).verdict != "same"
    assert relook.compare([shot(1), shot(2, aside=0.4)], shot(3, aside=0.4)).verdict == "same"


def test_a_threshold_of_an_earlier_release_is_still_accepted():
    assert relook.Policy.model_validate({"change": {"max_unmatched_share": 0.9}}) == relook.Policy()


class TestRealPhotos:
    @pytest.fixture
    def offices(self, photos):
        folder = photos / "field/amos/desert-offices"
        return read(folder / "20151101_182052.jpg"), read(folder / "20151101_142050.jpg")

    def test_the_sun_may_move(self, offices):
        assert relook.compare(*offices).verdict == "same"

    def test_a_bright_sky_is_no_glare_unless_a_zone_watches_it(self, offices):
        baseline = offices[0]
        down, across = np.indices(baseline.shape[:2])
        sun = 300 * np.exp(-(((across - 200) / 170) ** 2 + ((down - 40) / 90) ** 2))
        photo = (baseline + sun[..., None]).clip(0, 255).astype(np.uint8)
        assert relook.compare(baseline, photo).verdict == "same"
        assert relook.compare(baseline, photo, zones=[{"polygon": corners(WHOLE)}]).reason == "glare"

    @pytest.mark.parametrize("share", [0.3, 0.6])
    def test_a_large_change_is_changed_and_outlined(self, photos, share):
        scene = photos / "close/strecha/castle-entry"
        photo, cover = read(scene / "photo.jpg"), read(photos / "close/bundler/kermit/photo.jpg")
        left = round((1 - share) * photo.shape[1])
        photo[:, left:] = cv2.resize(cover, photo.shape[1::-1])[:, left:]
        result = relook.compare(scene / "baseline.jpg", photo)
        assert result.verdict == "changed"
        x0, y0, x1, y1 = result.regions[0].box
        assert x0 > 0.9 - share
        assert (x1 - x0) * (y1 - y0) > share / 2

    def test_a_smooth_surface_in_focus_will_do_as_a_baseline_and_out_of_focus_will_not(self, photos):
        screw = read(photos / "field/bsdata/585000_090/200829040302.jpg")
        assert relook.compare(screw, screw).verdict == "same"
        noise = np.random.default_rng(0).normal(0, 3, screw.shape[:2])[..., None]
        blurred = (cv2.GaussianBlur(screw, (0, 0), 5) + noise).clip(0, 255).astype(np.uint8)
        assert relook.compare(blurred, blurred).reason == "baseline_blurred"

    def test_an_easy_photo_never_reaches_the_large_network(self, offices, monkeypatch):
        monkeypatch.delattr("relook.vision.tokens.layered_tokens")
        assert relook.compare(offices[0], (offices[0][4:, 6:] * 0.9).astype(np.uint8)).verdict == "same"
