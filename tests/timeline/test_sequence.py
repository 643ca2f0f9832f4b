import cv2
import numpy as np

from relook import engine
from relook.photos import open_photo
from relook.timeline.events import Capture
from relook.timeline.light import LightMemory
from relook.timeline.sequence import Timeline
from tests.support.scenes import LEFT, RIGHT, dark, picture, shot


def watched(*sources):
    timeline = Timeline(engine.Settings())
    for number, source in enumerate(sources):
        timeline.add(Capture(str(number)), open_photo(source))
    return timeline


def told(timeline):
    return [(int(event.capture.name), event.kind, event.number) for event in timeline.events]


def test_each_change_is_reported_once_and_again_only_when_it_goes_or_comes_back():
    timeline = watched(
        shot(1), shot(2), shot(3, LEFT), shot(4, LEFT), shot(5, LEFT, RIGHT), shot(6, RIGHT), shot(7, LEFT, RIGHT)
    )
    assert told(timeline) == [(0, "start", None), (2, "change", 1), (4, "change", 2), (5, "gone", 1), (6, "back", 1)]
    assert timeline.summary == "2 changes in 7 photos: 1 first of its view, 4 changed, 2 nothing new."
    assert timeline.verdict == "changed"


def test_another_thing_in_the_place_of_a_reported_one_is_reported():
    swapped = picture(3, LEFT)
    cv2.circle(swapped, (150, 210), 45, (40, 220, 230), cv2.FILLED)
    assert told(watched(shot(1), shot(2, LEFT), swapped))[1:] == [(1, "change", 1), (2, "changed_again", 1)]


def test_a_stain_that_deepens_slowly_adds_up_against_the_first_photo():
    def stained(step):
        blot = cv2.GaussianBlur(cv2.circle(np.zeros((420, 560)), (280, 210), 38, 1, cv2.FILLED), (0, 0), 2)
        return (picture(1 + step % 2) * (1 - blot[..., None] * step * np.array([0.12, 0.09, 0.04]))).astype(np.uint8)

    timeline = watched(*map(stained, range(8)))
    assert [kind for _, kind, number in told(timeline) if number] == ["change"]


def test_a_night_is_one_event_and_never_reads_as_same():
    timeline = watched(dark(1), shot(1), dark(2), dark(3), shot(2))
    assert told(timeline) == [(0, "not_compared", None), (1, "start", None), (2, "not_compared", None)]
    assert timeline.verdict == "unsure"
    assert watched(shot(1), shot(2)).verdict == "same"
    assert watched(shot(1)).verdict == "unsure"


def test_a_camera_that_was_turned_away_starts_another_view_and_the_first_is_kept():
    timeline = watched(shot(1), shot(1, place=2), shot(2, LEFT, place=2), shot(3, LEFT))
    assert told(timeline)[1:] == [(1, "new_view", None), (2, "change", 1), (3, "change", 2)]


def test_the_memory_keeps_the_first_photo_and_the_most_different_light():
    first, dim, also_dim, bright, like_first = (open_photo(picture(1) / 255 * gain) for gain in (1, 0.6, 0.62, 1.2, 1))
    memory = LightMemory(engine.prepare(first).references[0], most=2)
    for photo in (dim, also_dim, bright, like_first):
        memory.learn(photo)
    assert memory.prepared.photos == (first, dim, bright)
