from functools import cache

import cv2
import numpy as np
import pytest

import relook
from relook.engine import Settings, parts
from relook.engine.modes import guess_mode
from relook.parts.station.executor import inspect_part
from relook.parts.station.recipe import RecipeOptions, recipe_from
from relook.photos import open_photo
from relook.photos.cameras import StillCamera
from relook.policy import Policy
from relook.policy.ledger import Ledger
from relook.results import Kind, Mode, Severity, Verdict
from relook.samples.cell import MM_PER_PX, SHAPES, Cell, Condition, Defect, Faults, Truth
from relook.vision.parts import memory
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
        (GEAR, Defect.SCRATCH, Kind.SCRATCH, Severity.MEDIUM),
        (BRACKET, Defect.SPOT, Kind.SPOT, Severity.MEDIUM),
        (BRACKET, Defect.FAINT_SPOT, Kind.OTHER, Severity.MEDIUM),  # too faint to outline, and so to name
        (BRACKET, Defect.STAIN, Kind.STAIN, Severity.MEDIUM),
        (GEAR, Defect.MISSING_HOLE, Kind.MISSING_PART, Severity.CRITICAL),
        (GEAR, Defect.BROKEN_EDGE, Kind.MISSING_PART, Severity.CRITICAL),
    ],
)
def test_a_defect_is_found_and_named_at_any_angle(shape, defect, kind, severity):
    result = parts.inspect(model_of(shape), shown(shape, Truth(Condition.MINOR, defect)).capture())
    assert result.verdict is Verdict.CHANGED
    assert (result.regions[0].kind, result.regions[0].severity) == (kind, severity)
    assert (result.regions[0].cause.metric, result.regions[0].cause in result.decisions) == ("part_score", True)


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
    assert result.cause == (None if verdict is Verdict.SAME else result.decisions[-1])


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
    model = under(model_of(BRACKET), defect_ratio=5000)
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
    picture, _ = spotted(camera.capture())  # on the lens, so the close-up lacks it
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
    assert relook.compare(prepared, shown(BRACKET, Truth(Condition.MINOR, Defect.SPOT)).capture()).verdict == "changed"
    assert relook.compare(prepared, cv2.GaussianBlur(good_bracket(), (0, 0), 2.5)).verdict is Verdict.RETAKE
    assert relook.compare(prepared, references(GEAR)[0]).verdict is not Verdict.SAME


def test_compare_allows_for_a_camera_that_came_nearer():
    first = references(PLATE)[0]
    nearer = cv2.getRotationMatrix2D(Figure.of(first).middle_xy.tolist(), 3, 1.1)
    photo = cv2.warpAffine(first, nearer, (640, 480), borderMode=cv2.BORDER_REPLICATE)
    assert relook.compare(first, photo).verdict is Verdict.SAME


def test_real_parts_with_a_limb_or_a_label_gone_are_changed(photos):
    for folder, names, good, bad in (
        ("aws-aliens", ("good_1", "good_10", "good_11"), "good_20", "bad_1"),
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


def test_a_result_carries_its_score_and_limit_and_a_refusal_has_none():
    good, bad = (parts.inspect(model_of(BRACKET), each) for each in (good_bracket(), spotted(good_bracket())[0]))
    assert good.score < good.limit == bad.limit == model_of(BRACKET).limit < bad.score
    assert parts.inspect(model_of(BRACKET), good_bracket() // 4).score is None


def test_a_known_defect_that_passed_is_rejected_from_then_on():
    lenient = under(model_of(BRACKET), clear_ratio=500, defect_ratio=600)
    picture, _ = spotted(good_bracket())
    assert parts.inspect(lenient, picture).verdict is Verdict.SAME
    taught = lenient.with_defects([picture, picture // 4])
    assert taught.defect_scores == (parts.inspect(lenient, picture).score, None)
    assert parts.inspect(taught, picture).verdict is Verdict.CHANGED
    assert parts.inspect(taught, good_bracket()).verdict is Verdict.SAME


def test_a_known_defect_that_looks_like_a_good_part_does_not_reject_them_all():
    model = model_of(BRACKET)
    taught = model.with_defects([references(BRACKET)[1]])
    assert taught.defect_scores[0] < taught.limit == model.limit


def test_more_good_parts_than_the_memory_holds_each_get_a_score(monkeypatch):
    monkeypatch.setattr(memory, "SLOTS", 4)
    good = Cell(100, BRACKET).references(7)
    model = parts.learn([*good[:6], spotted(good[6])[0]], Settings())
    assert len(model.good.memory.owners) == 4
    assert sorted(model.good_scores) == list(range(7))
    assert max(model.good_scores, key=model.good_scores.get) == 6
    assert parts.inspect(model, good[6]).verdict is Verdict.SAME


def surface(seed, size=(640, 400)):
    """Cast metal that fills the frame. No two share their grain."""
    rng = np.random.default_rng(seed)
    grain = sum(cv2.resize(rng.normal(0, 4, (size[1] // px, size[0] // px)), size) for px in (2, 5, 40))
    return cv2.cvtColor((130 + grain).clip(0, 255).astype(np.uint8), cv2.COLOR_GRAY2BGR)


def test_a_bare_surface_is_guessed_to_be_a_part_and_its_crack_is_boxed():
    prepared, cracked = relook.prepare([surface(seed) for seed in range(6)]), surface(8)
    assert relook.compare(prepared, cracked).verdict is Verdict.SAME
    cv2.polylines(cracked, [np.array([(300, 150), (330, 170), (350, 210), (390, 230)])], False, (70, 70, 70), 2)
    result = relook.compare(prepared, cracked)
    assert result.verdict is Verdict.CHANGED
    assert np.multiply(result.regions[0].box, (640, 400) * 2) == pytest.approx((300, 150, 390, 230), abs=40)
    assert relook.compare(prepared, np.full_like(cracked, 130)).verdict is not Verdict.SAME
    assert relook.compare(prepared, cracked, mode="scene").score is None


def test_a_speck_on_a_large_picture_is_found_by_compare_and_by_the_station_alike(tmp_path):
    for seed in range(3):
        cv2.imwrite(str(tmp_path / f"{seed}.tif"), surface(seed, (3000, 2000)))
    specked = surface(9, (3000, 2000))
    cv2.circle(specked, (2100, 700), 2, (60, 60, 60), cv2.FILLED)
    result = relook.compare(sorted(tmp_path.iterdir()), specked, mode="part")
    assert result.verdict is Verdict.CHANGED
    assert result.regions[0].box == pytest.approx((0.7, 0.35) * 2, abs=0.03)
    recipe = recipe_from(sorted(tmp_path.iterdir()), RecipeOptions())
    at_station = inspect_part(recipe.model, StillCamera(open_photo(specked)), Policy().station).found
    assert at_station.to_dict() == result.to_dict()


@pytest.mark.parametrize(
    ("pieces", "verdict"),
    [("ABC", Verdict.SAME), ("BAC", Verdict.CHANGED), ("AB ", Verdict.CHANGED)],
    ids=["whole", "swapped", "missing"],
)
def test_pieces_must_all_be_there_and_in_their_places(pieces, verdict):
    assert parts.inspect(model_of_boards(), board(9, pieces)).verdict is verdict


def board(seed, pieces="ABC"):
    picture = surface(seed)
    cv2.rectangle(picture, (40, 40), (600, 360), (40, 110, 40), 12)
    for at, piece in enumerate(pieces):
        cv2.putText(picture, piece, (110 + 160 * at, 240), cv2.FONT_HERSHEY_SIMPLEX, 3, (30, 30, 30), 8)
    return picture


@cache
def model_of_boards():
    return parts.learn([board(seed) for seed in range(3)], Settings())


def test_a_low_fill_is_a_defect_but_not_a_critical_missing_part(photos):
    folder = photos / "changed/mvtec-loco/orange"
    good = [folder / f"good_{number}.jpg" for number in ("000", "001", "005")]
    region = relook.compare(good, folder / "bad_108.jpg", mode=Mode.PART).regions[0]
    assert (region.kind, region.severity, region.doubtful) == (Kind.OTHER, Severity.MEDIUM, False)


def test_thermal_views_and_work_zones_are_never_guessed_to_be_parts():
    prepared, work = relook.prepare(references(BRACKET)[0]), Zone(polygon=((0, 0), (1, 0), (1, 1)), role="work")
    guesses = [guess_mode(prepared, each, Ledger()) for each in (Settings(), Settings(thermal=True), Settings((work,)))]
    assert guesses == [Mode.PART, Mode.SCENE, Mode.SCENE]


def test_thresholds_of_the_first_release_still_load():
    stored = {"rigid": {"line": {"times_usual": 2.1, "least": 4.5}}, "hole_share": 0.006, "clear_ratio": 0.8}
    assert Policy.model_validate({"parts": stored}).parts == Policy().parts.model_copy(update={"clear_ratio": 0.8})


def test_a_station_reads_a_12_bit_frame_on_the_good_parts_scale():
    def in_12_bits(image, gain):
        return cv2.imencode(".tif", cv2.cvtColor(image, cv2.COLOR_BGR2GRAY).astype(np.uint16) * gain)[1].tobytes()

    model = parts.learn([in_12_bits(each, 16) for each in references(PLATE)], Settings())
    frame = shown(PLATE, GOOD).capture()
    assert parts.inspect(model, in_12_bits(frame, 16)) == parts.inspect(model, cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY))
    # Alone, this one would be taken for a well-lit picture of 8 bits.
    assert parts.inspect(model, in_12_bits(frame, 1)).verdict in (Verdict.RETAKE, Verdict.DIFFERENT)
