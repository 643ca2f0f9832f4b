from functools import cache

import cv2
import numpy as np
import pytest

from eval.accuracy.identification import Site, with_label
from relook import Policy
from relook.engine.identify import Index, check_labels, identify, labels_in
from relook.photos import Photo, encode_jpeg, open_photo
from relook.platform.qr import label_text
from relook.policy.identity import ViewKey, Vote, contenders, judge_contenders
from relook.policy.ledger import Ledger
from relook.samples import SAMPLES, Visit

WALL, TANK, SHED = (sample.slug for sample in SAMPLES[:3])
SHOTS = {sample.slug: sample.shots for sample in SAMPLES}


@cache
def shot(slug, visit=Visit.UNCHANGED):
    return open_photo(SHOTS[slug][visit].jpeg())


def site_of(views):
    site = Site()
    for key, photo in views.items():
        site.add(ViewKey(*key.split("/")), lambda photo=photo: photo)
    return site


def baseline(slug):
    return shot(slug, Visit.BASELINE)


@cache
def all_samples():
    return site_of({f"{slug}/front": baseline(slug) for slug in SHOTS})


def ask(site, photo, **named):
    return identify(photo, site.index, site.load, Policy(), **named)


def labelled(photo, *texts):
    """Each label in a strip of its own."""
    strips = np.array_split(photo.working, len(texts), axis=1)
    rng = np.random.default_rng(0)
    return open_photo(np.hstack([with_label(strip, text, 90, rng) for strip, text in zip(strips, texts, strict=True)]))


@pytest.mark.parametrize("slug", SHOTS)
def test_a_damaged_subject_is_known_by_its_picture(slug):
    found = ask(all_samples(), shot(slug, Visit.FOREIGN_OBJECT))
    assert (found.view, found.by_label, found.refusal) == (ViewKey(slug, "front"), False, None)
    assert found.decisions[-1].branch == "identified"


@pytest.mark.parametrize("slug", SHOTS)
def test_an_unknown_place_is_unidentified_though_it_has_a_like_sign(slug):
    found = ask(all_samples(), shot(slug), among=SHOTS.keys() - {slug})
    assert (found.subject_id, found.refusal.reason) == (None, "unidentified")


def test_one_shared_poster_does_not_make_two_places_one():
    photo = shot(SHED).working.copy()
    photo[40:340, 60:460] = baseline(WALL).working[40:340, 60:460]
    assert ask(site_of({"wall/front": baseline(WALL)}), open_photo(photo)).refusal.reason == "unidentified"


@pytest.mark.parametrize("level", [0, 128])
def test_a_blank_photo_is_unidentified(level):
    assert ask(all_samples(), open_photo(np.full((480, 640, 3), level, np.uint8))).refusal.reason == "unidentified"


def test_nothing_is_identified_among_no_views():
    assert ask(Site(), shot(WALL)).refusal.reason == "unidentified"


def test_look_alikes_are_not_guessed_between_even_when_one_is_the_very_photo():
    found = ask(site_of({"a/front": shot(WALL), "b/front": shot(WALL, Visit.DAMAGE)}), shot(WALL))
    assert (found.subject_id, found.refusal.reason) == (None, "look_alike")
    assert {view.subject_id for view in found.candidates} == {"a", "b"}


def test_a_twin_is_found_behind_many_like_views_of_one_subject():
    site = site_of({**{f"a/{number}": shot(WALL) for number in range(5)}, "b/front": baseline(WALL)})
    assert ViewKey("b", "front") in ask(site, shot(WALL)).candidates


def test_a_label_tells_look_alikes_apart():
    site = site_of({"a/front": baseline(WALL), "b/front": baseline(WALL)})
    found = ask(site, labelled(shot(WALL), label_text("b")))
    assert (found.view, found.by_label) == (ViewKey("b", "front"), True)


def test_a_labelled_subjects_only_view_is_taken_though_it_no_longer_matches():
    assert ask(all_samples(), labelled(shot(WALL), label_text(TANK))).view == ViewKey(TANK, "front")


def test_a_label_of_a_subject_with_no_view_does_not_fall_back_on_the_picture():
    found = ask(all_samples(), labelled(shot(WALL), label_text("new")))
    assert (found.subject_id, found.view, found.refusal) == ("new", None, None)


def test_the_view_of_a_given_subject_is_chosen_by_picture():
    close_up = open_photo(cv2.resize(baseline(WALL).working[130:640, 170:850], (1024, 768)))
    site = site_of({"a/wall": baseline(WALL), "a/near": close_up, "a/tank": baseline(TANK), "b/wall": baseline(WALL)})
    assert ask(site, shot(WALL), subject_id="a").view == ViewKey("a", "wall")


def test_like_views_of_one_subject_are_not_guessed_between():
    found = ask(site_of({"a/north": baseline(WALL), "a/south": shot(WALL, Visit.DAMAGE)}), shot(WALL))
    assert (found.view, found.refusal.reason) == (None, "look_alike")


@pytest.mark.parametrize(
    ("texts", "reason", "by_label"),
    [
        (["https://example.com"], None, False),
        (["relook:a", "WIFI:S:yard;;"], None, True),
        (["relook:a", "relook:a"], None, True),
        (["relook:b"], "wrong_label", False),
        (["relook:a", "relook:b"], "wrong_label", True),
    ],
)
def test_another_subjects_label_always_stops_the_check(texts, reason, by_label):
    photo = labelled(shot(WALL), *texts)
    found = check_labels(photo, "a", Policy())
    assert (found.refusal and found.refusal.reason, found.by_label) == (reason, by_label)
    assert ask(Site(), photo, subject_id="a").refusal == found.refusal


def test_two_subjects_labels_name_neither():
    assert ask(all_samples(), labelled(shot(WALL), "relook:a", "relook:b")).refusal.reason == "several_labels"


def test_a_label_too_small_for_the_working_copy_is_read_from_the_original():
    large = cv2.resize(shot(WALL).working, (4032, 3024))
    photo = open_photo(encode_jpeg(with_label(large, label_text("0123456789abcdef"), 90, np.random.default_rng(1))))
    assert labels_in(open_photo(photo.working)) == ()
    assert labels_in(photo) == ("0123456789abcdef",)


def test_the_original_is_not_fetched_when_nothing_looks_like_a_label():
    assert labels_in(Photo(shot(SHED).working, (4032, 3024), lambda: pytest.fail("fetched the original"))) == ()


def test_the_index_follows_replacement_and_removal():
    site, view = site_of({"a/front": baseline(TANK)}), ViewKey("a", "front")
    assert ask(site, shot(WALL)).view is None
    site.add(view, lambda: baseline(WALL))
    assert (len(site.index), ask(site, shot(WALL)).view) == (1, view)
    site.index.remove(view)
    assert (view in site.index, ask(site, shot(WALL)).view) == (False, None)


def test_a_descriptor_of_another_length_is_refused():
    with pytest.raises(ValueError, match="not 3"):
        Index([(ViewKey("a", "front"), b"old")])


@pytest.mark.parametrize(
    ("votes", "reason"),
    [
        ([(0, 0.95)], "unidentified"),
        ([(12, 0.6)], "unidentified"),
        ([(12, 0.8)], None),
        ([(300, 0.6)], None),
        ([(300, float("nan"))], "unidentified"),
        ([(300, 0.9), (12, 0.5)], "look_alike"),
        ([(100, 0.7), (60, 0.2)], "look_alike"),
        ([(300, 0.9), (40, 0.2)], None),
    ],
)
def test_a_thin_or_split_vote_names_nobody(votes, reason):
    cast = [
        Vote(ViewKey(str(number), "front"), inliers, 0.9, 0.9, agreed) for number, (inliers, agreed) in enumerate(votes)
    ]
    policy, ledger = Policy().identity, Ledger()
    refusal = judge_contenders(contenders(cast, policy, ledger), policy, ledger)
    assert (refusal and refusal.reason) == reason


def test_a_twin_shot_from_aside_is_found_through_the_leaders_baseline(photos):
    scene = photos / "close/3dv-tutorial/relief"
    views = {name + "/front": open_photo(scene / file) for name, file in (("a", "baseline.jpg"), ("b", "second.jpg"))}
    site, photo = site_of(views), open_photo(scene / "photo.jpg")
    whole = site.index.shortlist
    site.index.shortlist = lambda asked, *rest: whole(asked, 2, {"a"}) if asked is photo else whole(asked, *rest)
    assert ask(site, photo).refusal.reason == "look_alike"
