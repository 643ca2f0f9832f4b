"""Pairing two sets, from Python and from the command line."""

import csv
import hashlib
import io
import json
import re
import shlex
from pathlib import Path

import cv2
import numpy as np
import pytest
from pypdf import PdfReader
from typer.testing import CliRunner

import relook
from relook.cli import app
from relook.conditions.results import Pair, PhotoFile, SetComparison
from relook.photos import encode_jpeg
from relook.policy.pairing import best_explained
from relook.results import Comparison, Kind, Region, Severity, Verdict
from tests.support.client import NO_DOUBT
from tests.support.scenes import LEFT, RIGHT, dark, picture, shot

GUIDE = Path(__file__).parents[2] / "docs/guide/make-a-condition-report.md"
MIDDLE = (0.5, 0.3)


def compare(before, after):
    return relook.compare_sets(before, after, policy=NO_DOUBT)


def pairs_of(result):
    return {pair.after: (pair.before, *pair.also_before, pair.comparison.verdict) for pair in result.pairs}


def fill(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def test_the_guides_commands_pair_two_folders_and_write_the_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = {"IMG_0101.jpg": shot(0), "IMG_0102.jpg": shot(0, place=2), "IMG_0103.jpg": shot(0, place=3)}
    after = {"IMG_0871.jpg": shot(1, place=2), "IMG_0872.jpg": shot(1, LEFT), "IMG_0873.jpg": shot(1, place=4)}
    fill(Path("move-in"), before | {"notes.txt": b"Keys: 2", "._IMG_0101.jpg": b"left by a Mac"})
    fill(Path("move-out"), after | {"IMG_0874.jpg": shot(2)[:900]})
    guide = GUIDE.read_text(encoding="utf-8")
    command, shown = re.search(r"```console\n\$ relook (.*?)\n(.*?)```", guide, re.DOTALL).groups()

    answer = CliRunner().invoke(app, shlex.split(command))
    assert answer.exit_code == 1
    assert [line[:42] for line in answer.stdout.splitlines()] == [line[:42] for line in shown.splitlines()]
    rows = list(csv.DictReader(io.StringIO(Path("flat.csv").read_text("utf-8-sig"))))
    assert [row["status"] for row in rows] == ["changed", "only_before", "only_after", "unreadable", "same"]
    text = "".join(page.extract_text() for page in PdfReader("flat.pdf").pages)
    in_order = ["Flat 12", "no person has accepted", "IMG_0101.jpg → IMG_0872.jpg", "Not shot again", "Received by"]
    assert sorted(in_order, key=text.index) == in_order
    assert all(hashlib.sha256(data).hexdigest() in text for data in (before | after).values())

    names = {}
    exec(re.search(r"```python\n(.*?)```", guide, re.DOTALL)[1], names)
    answer = names["result"].to_dict()
    assert (answer["only_before"], answer["only_after"]) == (["IMG_0103.jpg"], ["IMG_0873.jpg"])
    assert answer["pairs"][0].keys() >= {"before", "after", "verdict", "regions", "decisions", "compared_share"}


def test_two_shots_of_one_place_are_both_used_and_an_unchanged_set_exits_0(tmp_path):
    fill(tmp_path, {"a.jpg": shot(0), "hall/no ending": shot(2), "later/x.jpg": shot(1)})
    answer = CliRunner().invoke(app, ["compare", str(tmp_path), str(tmp_path / "later"), "--json"])
    (pair,) = json.loads(answer.stdout)["pairs"]
    assert ({pair["before"], *pair["also_before"]}, answer.exit_code) == ({"a.jpg", "hall/no ending"}, 0)


def test_a_change_is_judged_against_overlapping_before_photos_and_one_shot_in_part_is_listed():
    before = {"wall": shot(0), "again": shot(2), "corner": encode_jpeg(picture(3, aside=-0.4))}
    result = compare(before, {"x": shot(1, RIGHT)})
    *used, verdict = pairs_of(result)["x"]
    assert (set(used) >= {"wall", "again"}, verdict, result.only_before) == (True, "changed", ("corner",))


def test_look_alikes_are_told_apart_by_what_differs_and_otherwise_left_unpaired():
    result = compare({"left": shot(0, LEFT), "right": shot(1, RIGHT)}, {"x": shot(1, LEFT, MIDDLE), "y": shot(2)})
    assert pairs_of(result) == {"x": ("left", "changed")}
    assert [(each.after, set(each.before)) for each in result.look_alikes] == [("y", {"left", "right"})]
    assert (result.only_before, result.only_after) == (("right",), ("y",))


def test_a_neighbouring_view_does_not_win_by_not_showing_the_damage():
    damage = Region((0.05, 0.4, 0.15, 0.6), (), 1, Kind.CRACK, Severity.HIGH, ())

    def against(aside, *regions):
        return Comparison(Verdict.SAME, "", "", regions, (), 1, (4, 3), (1, 0, -aside, 0, 1, 0, 0, 0, 1))

    assert best_explained({"wall": against(0, damage), "neighbour": against(0.25)}) == ["wall"]
    assert best_explained({"wall": against(0, damage), "twin": against(0.02)}) == ["twin"]


def test_a_look_alike_of_a_thing_that_was_shot_unchanged_is_not_its_change():
    result = compare({"door": shot(0)}, {"door": shot(1), "other": shot(2, LEFT)})
    assert (pairs_of(result), result.only_after, result.verdict) == ({"door": ("door", "same")}, ("other",), "unsure")


def test_places_that_share_only_a_poster_and_photos_that_show_nothing_are_not_paired(tmp_path):
    here, there = picture(0), picture(1, place=2)
    there[110:310, 150:410] = here[110:310, 150:410]
    speck = cv2.imencode(".png", np.zeros((1, 1), np.uint8))[1].tobytes()
    before, after = {"here": encode_jpeg(here), "speck": speck}, {"x": encode_jpeg(there), "y": dark(1), "z": speck}
    result = relook.compare_sets(before, after, pdf=tmp_path / "report.pdf")
    assert not [pair for pair in result.pairs if pair.after == "x"]
    assert result.verdict == "unsure"


def test_a_set_with_no_readable_photo_pairs_nothing(tmp_path):
    result = relook.compare_sets([tmp_path / "absent.jpg"], {"x": shot(1)}, pdf=tmp_path / "report.pdf")
    assert ([file.side for file in result.unreadable], result.only_after) == (["before"], ("x",))
    assert "Unreadable" in PdfReader(tmp_path / "report.pdf").pages[0].extract_text()


def pair_that_is(verdict):
    return Pair(before="a", after="b", also_before=(), comparison=Comparison(verdict, "", "", (), (), 1, (4, 3)))


@pytest.mark.parametrize(
    "gap",
    [
        {"pairs": ()},
        {"pairs": (pair_that_is(Verdict.SAME), pair_that_is(Verdict.RETAKE))},
        {"pairs": (pair_that_is(Verdict.SAME), pair_that_is(Verdict.UNSURE))},
        {"only_before": ("c",)},
        {"only_after": ("c",)},
        {"files": (PhotoFile(side="after", name="c", fault="The file is empty."),)},
    ],
)
def test_whatever_was_not_compared_keeps_the_sets_from_being_the_same(gap):
    whole = SetComparison(pairs=(pair_that_is(Verdict.SAME),), only_before=(), only_after=(), look_alikes=(), files=())
    assert (whole.verdict, whole.but(**gap).verdict) == ("same", "unsure")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("full empty", "no photos in empty"),
        ("full full/a.jpg", "two photos or two folders"),
        ("full full --out a.jpg", ".pdf or .csv"),
        ("full full --second full/a.jpg", "not for two folders"),
    ],
)
def test_bad_input_exits_2_and_names_the_cause(arguments, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fill(tmp_path, {"full/a.jpg": shot(0), "empty/notes.txt": b""})
    answer = CliRunner().invoke(app, ["compare", *arguments.split()])
    assert (answer.exit_code, cause in answer.stderr) == (2, True)
