from functools import cache

import cv2
import numpy as np
import pytest

import relook
from relook.engine import Settings, parts
from relook.policy import Policy
from relook.results import Kind, Severity, Verdict
from relook.samples.cell import MM_PER_PX, SHAPES, Cell, Condition, Defect, Faults, Truth
from relook.vision.parts.figure import Figure
from relook.zones import Zone

PLATE, BRACKET, FLANGE, GEAR, LEVER = SHAPES
GOOD = Truth(Condition.GOOD)


@cache
def references(shape):
    return Cell(100, shape).references(5)


@cache
def model_of(shape):
    return parts.learn(references(shape), Settings(), MM_PER_PX)


def shown(shape, truth):
    """The references' own camera, over a part that is not among them."""
    cell = Cell(100, shape)
    cell.references(5)
    cell.present(truth)
    return cell.camera


def under(model, zones=(), **thresholds):
    return parts.PartModel(model.good, Settings(zones, Policy.model_validate({"parts": thresholds})), model.mm_per_px)


def spotted(picture, radius_px=5, gain=0.6):
    """With a spot where the material is widest. Also its place, in fractions."""
    x, y = cv2.minMaxLoc(cv2.distanceTransform(Figure.of(picture).solid, cv2.DIST_L2, 3))[3]
    spot = cv2.circle(np.zeros(picture.shape[:2], np.uint8), (x, y), radius_px, 1, cv2.FILLED) > 0
    return np.where(spot[..., None], picture * gain, picture).astype(np.uint8), (x / 640, y / 480)


@cache
def good_bracket():
    return shown(BRACKET, GOOD).capture()


def value(result, metric):
    return next(each.value for each in result.decisions if each.metric == metric)


@pytest.mark.parametrize(
    ("shape", "defect", "kind", "severity"),
    [
        (PLATE, Defect.SCRATCH, Kind.SCRATCH, Severity.MEDIUM),
        (BRACKET, Defect.FAINT_SPOT, Kind.SPOT, Severity.MEDIUM),
        (BRACKET, Defect.STAIN, Kind.STAIN, Severity.MEDIUM),
        (GEAR, Defect.MISSING_HOLE, Kind.MISSING_PART, Severity.CRITICAL),
        (GEAR, Defect.BROKEN_EDGE, Kind.MISSING_PART, Severity.CRITICAL),
    ],
)
def test_a_defect_is_found_and_named_at_any_angle(shape, defect, kind, severity):
    result = parts.inspect(model_of(shape), shown(shape, Truth(Condition.MINOR, defect)).capture())
    assert result.verdict is Verdict.CHANGED
    assert (result.regions[0].kind, result.regions[0].severity) == (kind, severity)


@pytest.mark.parametrize(
    ("truth", "verdict", "reason"),
    [
        (GOOD, Verdict.SAME, "unchanged"),
        (Truth(Condition.FLIPPED), Verdict.DIFFERENT, "mirrored"),
        (Truth(Condition.WRONG), Verdict.DIFFERENT, "no_match"),
        (Truth(Condition.GOOD, faults=Faults(-2, 1, glare=True)), Verdict.RETAKE, "too_dark"),
        (Truth(Condition.GOOD, faults=Faults(1)), Verdict.RETAKE, "too_bright"),
        (Truth(Condition.GOOD, faults=Faults(0, 1, glare=True)), Verdict.RETAKE, "glare"),
        (Truth(Condition.GOOD, faults=Faults(0, -1)), Verdict.RETAKE, "blurred"),
    ],
)
def test_only_a_good_picture_of_the_right_part_is_judged(truth, verdict, reason):
    result = parts.inspect(model_of(GEAR), shown(GEAR, truth).capture())
    assert (result.verdict, result.reason) == (verdict, reason)


def test_a_flange_is_not_a_damaged_gear():
    assert parts.inspect(model_of(GEAR), Cell(100, FLANGE).references(1)[0]).reason == "no_match"


@pytest.mark.parametrize(("level", "reason"), [(41, "absent"), (0, "too_dark"), (255, "absent")])
def test_an_empty_view_never_passes(level, reason):
    assert parts.inspect(model_of(GEAR), np.full((480, 640, 3), level, np.uint8)).reason == reason


def test_a_part_cut_by_the_frame_never_passes():
    picture = good_bracket()
    left = cv2.boundingRect(Figure.of(picture).silhouette)[0]
    moved = cv2.warpAffine(
        picture, np.float32([[1, 0, -left - 60], [0, 1, 0]]), (640, 480), borderMode=cv2.BORDER_REFLECT
    )
    assert parts.inspect(model_of(BRACKET), moved).verdict is not Verdict.SAME


@pytest.mark.parametrize("degrees", [0.3, 47, 200])
def test_registration_is_within_a_fifth_of_a_pixel(degrees):
    first = references(GEAR)[0]
    middle = Figure.of(first).middle_xy
    turning = cv2.getRotationMatrix2D(middle.tolist(), degrees, 1) + np.array([[0, 0, 3.4], [0, 0, -2.7]])
    result = parts.inspect(model_of(GEAR), cv2.warpAffine(first, turning, (640, 480), borderMode=cv2.BORDER_REPLICATE))
    rim = middle + np.array([[150, 0], [0, 150], [-150, 0]])
    in_photo = (cv2.transform(rim[None], turning) + 0.5) / (640, 480)
    back = cv2.perspectiveTransform(in_photo, np.reshape(result.photo_to_baseline, (3, 3)))[0] * (640, 480) - 0.5
    assert np.abs(back - rim).max() < 0.2


def test_a_mark_is_placed_and_sized_in_millimetres_and_allowed_by_size():
    picture, (x, y) = spotted(good_bracket(), radius_px=5)
    result = parts.inspect(model_of(BRACKET), picture)
    x0, y0, x1, y1 = result.regions[0].box
    assert x0 < x < x1 < x0 + 0.04
    assert y0 < y < y1
    assert value(result, "mark_length_mm") == pytest.approx(11 * MM_PER_PX, abs=0.4)
    assert parts.inspect(under(model_of(BRACKET), allowed_mark_mm=3), picture).verdict is Verdict.SAME
    assert parts.inspect(under(model_of(BRACKET), allowed_mark_mm=1.5), picture).verdict is Verdict.CHANGED


def test_no_size_allows_a_missing_hole():
    picture = shown(GEAR, Truth(Condition.CRITICAL, Defect.MISSING_HOLE)).capture()
    assert parts.inspect(under(model_of(GEAR), allowed_mark_mm=500), picture).verdict is Verdict.CHANGED


def test_zones_turn_with_the_part_and_a_critical_one_excuses_nothing():
    model, (picture, _) = model_of(BRACKET), spotted(good_bracket())
    x, y = np.mean(parts.inspect(model, picture).regions[0].baseline_outline, axis=0)
    there = [(x - 0.04, y - 0.05), (x + 0.04, y - 0.05), (x + 0.04, y + 0.05), (x - 0.04, y + 0.05)]

    def judged(role, polygon):
        return [
            each.severity for each in parts.inspect(under(model, (Zone(polygon=polygon, role=role),)), picture).regions
        ]

    assert judged("ignore", there) == []
    assert judged("critical", there) == [Severity.CRITICAL]
    assert judged("critical", [(0, 0), (0.05, 0), (0, 0.05)]) == [Severity.MEDIUM]


def test_something_beside_the_part_is_seen_and_dust_is_not():
    for side_px, kinds in ((4, []), (30, [Kind.FOREIGN_OBJECT])):
        picture = good_bracket().copy()
        picture[20 : 20 + side_px, 20 : 20 + side_px] = 200
        assert [each.kind for each in parts.inspect(model_of(BRACKET), picture).regions] == kinds


def test_a_close_up_settles_doubt_both_ways_and_one_of_elsewhere_does_not():
    model = under(model_of(BRACKET), defect_ratio=50)
    camera = shown(BRACKET, Truth(Condition.MINOR, Defect.SPOT))
    picture = camera.capture()
    first = parts.inspect(model, picture)
    box = parts.close_up_box(*first.regions)
    assert first.verdict is Verdict.UNSURE
    assert parts.inspect_close_up(model, picture, first, camera.close_up(box), box).verdict is Verdict.CHANGED
    assert (
        parts.inspect_close_up(model, picture, first, camera.close_up((0, 0, 0.1, 0.1)), box).verdict is Verdict.UNSURE
    )

    camera = shown(BRACKET, GOOD)
    picture, _ = spotted(camera.capture(), radius_px=3, gain=0.8)  # on the lens, so the close-up lacks it
    first = parts.inspect(model, picture)
    box = parts.close_up_box(*first.regions)
    assert parts.inspect_close_up(model, picture, first, camera.close_up(box), box).verdict is Verdict.SAME


def test_calibration_gives_a_rate_only_from_enough_parts_and_names_bad_references():
    assert 0 < model_of(BRACKET).calibration.false_reject_rate < 0.2
    mixed = [*references(BRACKET)[:3], spotted(good_bracket())[0], references(GEAR)[0]]
    calibration = parts.learn(mixed, Settings()).calibration
    assert (calibration.references, calibration.false_reject_rate) == (4, None)
    assert [(each.index, each.reason, each.used) for each in calibration.faults] == [
        (3, "outlier", True),
        (4, "no_match", False),
    ]


def test_copies_of_one_picture_count_once_and_a_blank_first_one_is_refused():
    calibration = parts.learn([good_bracket()] * 5, Settings()).calibration
    assert (calibration.references, calibration.false_reject_rate) == (1, None)
    assert [each.reason for each in calibration.faults] == ["copy"] * 4
    with pytest.raises(relook.UnreadablePhoto, match="blank or too dark"):
        parts.learn([good_bracket() // 100, *references(BRACKET)], Settings())


def test_a_part_that_fills_the_picture_is_inspected_too():
    rng = np.random.default_rng(1)
    board = cv2.resize(rng.integers(30, 220, (26, 34, 3), np.uint8), (510, 390), interpolation=cv2.INTER_NEAREST)

    def shot(left, top):
        return cv2.add(board[top : top + 360, left : left + 480], rng.integers(0, 4, (360, 480, 3), np.uint8))

    model, broken = parts.learn([shot(10, 10), shot(14, 7), shot(6, 13)], Settings()), shot(16, 15)
    assert parts.inspect(model, broken).verdict is Verdict.SAME
    cv2.circle(broken, (200, 200), 12, (0, 0, 0), cv2.FILLED)
    assert parts.inspect(model, broken).verdict is Verdict.CHANGED


@pytest.mark.parametrize("count", [1, 3])
def test_compare_takes_a_part_on_a_backdrop_for_a_part(count):
    prepared = relook.prepare(references(BRACKET)[:count])
    assert relook.compare(prepared, good_bracket()).verdict is Verdict.SAME
    assert relook.compare(prepared, spotted(good_bracket())[0]).verdict is Verdict.CHANGED
    assert relook.compare(prepared, cv2.GaussianBlur(good_bracket(), (0, 0), 2.5)).verdict is Verdict.RETAKE
    assert relook.compare(prepared, references(GEAR)[0]).verdict is not Verdict.SAME


def test_compare_allows_for_a_camera_that_came_nearer():
    first = references(PLATE)[0]
    nearer = cv2.getRotationMatrix2D(Figure.of(first).middle_xy.tolist(), 3, 1.1)
    photo = cv2.warpAffine(first, nearer, (640, 480), borderMode=cv2.BORDER_REPLICATE)
    assert relook.compare(first, photo).verdict is Verdict.SAME


def test_real_parts_with_a_limb_or_a_label_gone_are_changed(photos):
    for folder, names, good, bad in (
        ("aws-aliens", ("good_1", "good_10", "good_11"), "good_20", "bad_31"),
        ("mvtec-loco/orange", ("good_000", "good_001", "good_005"), "good_012", "bad_018"),
    ):
        prepared = relook.prepare([photos / "changed" / folder / f"{name}.jpg" for name in names])
        assert relook.compare(prepared, photos / "changed" / folder / f"{good}.jpg").verdict is Verdict.SAME
        assert relook.compare(prepared, photos / "changed" / folder / f"{bad}.jpg").regions[0].kind is Kind.MISSING_PART


@pytest.mark.parametrize("count", [1, 3])
def test_a_part_of_another_colour_never_passes_and_a_warmer_lamp_does(count):
    model, picture = parts.learn(references(BRACKET)[:count], Settings()), good_bracket()
    brass = np.where(Figure.of(picture).solid[..., None], picture * (0.65, 1, 1.25), picture).astype(np.uint8)
    assert parts.inspect(model, brass).verdict is Verdict.CHANGED
    assert parts.inspect(model, (picture * (0.95, 1, 1.05)).astype(np.uint8)).verdict is Verdict.SAME
