"""Error rates, the suggested limit and known defects: on the command line, by the API and on the page."""

import json
from dataclasses import replace
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from relook.cli import app
from relook.engine import Settings
from relook.parts.records import part_types as records
from relook.parts.records.part_types import PartSource, ScoredPart, with_limit
from relook.parts.station.calibration import LabelledPart, Scorer, best_limit, own_parts, qualification_of
from relook.parts.station.recipe import full_size_jpeg
from relook.photos import open_photo
from relook.policy import Policy
from tests.support.browsing import launched, listening, serious_faults, visiting
from tests.support.parts import (
    GOOD,
    HOLE_MISSING,
    STAINED,
    add_part_type,
    folder_of,
    frame_of,
    png,
    recipe,
    report,
    upload,
)


def test_calibrate_gives_both_rates_a_plot_and_a_picture_of_each_mistake(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("relook.cli.calibration.MAX_GOOD_PARTS", 4)  # the fifth is only tested
    folder_of(tmp_path / "good", **{f"g{at}": each.working for at, each in enumerate(recipe().references)})
    folder_of(tmp_path / "bad", stain=frame_of(STAINED), twin=frame_of(STAINED), unseen=frame_of(GOOD))
    (out := tmp_path / "relook-calibration").mkdir()
    (out / "bad-passed-007-earlier.jpg").touch()
    ran = CliRunner().invoke(app, ["calibrate", "good", "--bad", "bad"])
    assert "good parts that did not pass: 0 of 5, 0.0% (95% interval 0.0% to 43.5%)" in ran.stdout, ran.output
    assert "bad parts that passed:        1 of 2, 50.0%" in ran.stdout
    assert "unseen.png: bad, but passed" in ran.stdout
    assert {path.name for path in out.iterdir()} == {"bad-passed-001-unseen.jpg", "scores.csv", "scores.svg"}
    strict = json.loads(CliRunner().invoke(app, ["calibrate", "good", "--limit", "0.05", "--json"]).stdout)
    assert (strict["limit"], strict["present"]["false_reject"]["count"], strict["suggested"]) == (0.05, 5, None)


def test_no_part_is_judged_by_a_model_or_a_limit_that_it_helped_to_make():
    stained = open_photo(frame_of(STAINED))
    lax = replace(recipe(), policy=with_limit({}, 500), known_defects=(stained,))
    scorer, references = Scorer(lax), own_parts(lax)[:-1]
    known, _ = scorer.score(own_parts(lax)[-1])
    assert (known.score > lax.model.limit, known.passed) == (True, True)  # it is rejected only thanks to itself
    copy_called_bad, _ = scorer.score(LabelledPart("copy", PartSource.SAMPLE, False, references[1].open))
    assert copy_called_bad.score == pytest.approx(scorer.score(references[1])[0].score, abs=0.001)
    assert copy_called_bad.score > 0.2  # against itself it would score next to nothing


def test_the_rates_at_a_suggested_limit_hold_each_part_to_the_limit_of_the_others():
    def qualified(limit, good, bad):
        policy = Policy.model_validate(with_limit({}, limit))
        stand_in = SimpleNamespace(
            settings=Settings((), policy), model=SimpleNamespace(limit=limit, policy=policy.parts)
        )
        parts = [
            ScoredPart(
                name="",
                origin="sample",
                good=is_good,
                score=score,
                passed=score <= limit,
                reason="",
                fingerprint=str(score),
            )
            for is_good, scores in ((True, good), (False, bad))
            for score in scores
        ]
        return qualification_of(stand_in, parts)

    good, bad = (0.3, 0.35, 0.4, 0.45), (0.6, 2, 3)
    suggested = qualified(0.92, good, bad).suggested
    assert (0.45 < suggested.limit < 0.6, suggested.false_accept.count) == (True, 1)  # only 0.6 itself lowered it
    assert qualified(suggested.limit, good, bad).present.false_accept.count == 1
    assert best_limit(good, [20, 30], 2) == 0.92  # gross defects are no reason to pass more
    assert best_limit(good, [0.1], 2) == 0.92  # nor is one that cannot be seen a reason to reject all


def test_the_fullest_qualification_fits_one_record():
    count = records.MAX_GOOD_PARTS + records.MAX_KNOWN_DEFECTS + 2 * records.MAX_SAMPLES
    longest = {
        "name": "n" * records.MAX_SAMPLE_NAME_BYTES,
        "fingerprint": "f" * 16,
        "sha256": "a" * 64,
        "marked": "b" * 64,
    }
    part = ScoredPart(
        origin="known_defect", good=False, score=123.4567, passed=False, reason="doubtful_part", **longest
    )
    assert count * len(json.dumps(part.stored_json())) < 380_000  # as text within a task's record


def test_a_known_defect_lowers_the_limit_unless_it_looks_like_a_good_part(relook):
    path = f"/parts/{add_part_type(relook, references=5)['id']}"
    relook.call("PATCH", path, {"limit": 500})
    lowered = upload(relook, f"{path}/defects", png(frame_of(STAINED)))["result"]
    assert lowered["limit"] < lowered["known_defects"][0]["score"] < 500
    noisy_copy = png(recipe().references[1].working + 1)
    unmoved = upload(relook, f"{path}/defects", noisy_copy)["result"]
    assert (unmoved["limit"], [each["passes"] for each in unmoved["known_defects"]]) == (
        lowered["limit"],
        [False, True],
    )
    assert "Known defect 2 still passes" in relook.browser(relook.key).get(path).text
    assert "both a good part and" in upload(relook, f"{path}/defects", full_size_jpeg(recipe().references[1]))["error"]


def test_an_engineer_qualifies_a_part_type_and_a_reviewer_teaches_it(relook, tmp_path):
    part = add_part_type(relook, references=4)
    escaped, broken = report(relook, part, GOOD, HOLE_MISSING)
    relook.call("PATCH", f"/parts/{part['id']}", {"limit": 500})
    folder_of(tmp_path / "bad", **{f"stain-{number}": frame_of(STAINED, number) for number in (1, 2)})
    files = sorted((tmp_path / "bad").iterdir())
    with launched() as browser, listening(relook.app) as origin, visiting(browser, origin, relook.key) as page:
        page.goto(f"/parts/{part['id']}")
        page.get_by_label("Add bad parts to test").first.set_input_files(files)
        expect(page.get_by_text("Test parts: 0 good, 2 bad.")).to_be_visible()
        page.get_by_role("button", name="Measure the error rates").click()
        expect(page.get_by_role("row", name="Present limit")).to_contain_text("100.0% · 2 of 2")
        expect(page.get_by_role("img", name="The scores of good and bad parts")).to_be_visible()
        expect(page.get_by_alt_text("stain-1.png")).to_be_visible()
        assert serious_faults(page) == []
        page.get_by_role("button", name="Use the suggested limit").click()
        expect(page.get_by_label("Highest score that passes")).not_to_have_value("500")
        expect(page.get_by_text("have changed since these were measured")).to_be_visible()

        page.goto(f"/reviews/{broken}/part")
        page.get_by_label("Reason").fill("The hole is optional")
        page.get_by_text("A good variant?").click()
        expect(page.get_by_text("Every station will then pass parts with this")).to_contain_text("Missing feature")
        page.get_by_role("button", name="Accept it as a good variant").click()
        expect(page.get_by_text("“The hole is optional”")).to_be_visible()
        page.get_by_label("Reason").fill("It is not")
        page.get_by_role("button", name="Take the variant back").click()
        expect(page.get_by_text("Fetch it from the good parts")).to_be_visible()

        page.goto(f"/reviews/{escaped}/part")
        page.get_by_label("Reason").fill("Returned by the customer")
        page.get_by_role("button", name="Reject this part only").click()
        page.get_by_label("A picture of this part").first.set_input_files(files[0])
        expect(page.get_by_text("It is a known defect.")).to_be_visible()
        expect(page.get_by_text("Does not pass")).to_be_visible()
