"""`relook trace` on a station's results."""

from typer.testing import CliRunner

from relook.cli import app
from tests.support.parts import GOOD, HOLE_MISSING, STAINED, add_part_type, lot_of, report


def trace(relook, *arguments):
    return CliRunner().invoke(app, ["trace", *map(str, arguments), "--data", str(relook.root)])


def test_the_traces_of_a_result_and_of_a_held_lot_are_exported_and_verify(relook, tmp_path):
    part = add_part_type(relook)
    (result_id,) = report(relook, part, STAINED)
    lot_id = lot_of(relook, part)["id"]
    assert "never put on hold" in trace(relook, "export", lot_id).stderr
    relook.post(f"/lots/{lot_id}/hold", {"reason": "Wrong alloy"})
    for each in (result_id, lot_id):
        (file := tmp_path / "trace.json").write_text(trace(relook, "export", each).stdout)
        assert f"{each} is intact" in trace(relook, "verify", file).stdout


def test_a_result_is_replayed_from_its_picture_under_the_setup_that_it_was_held_against(relook):
    part = add_part_type(relook, references=2)
    held, passed = report(relook, part, HOLE_MISSING, GOOD, setup=part["setup"])
    (misreported,) = report(relook, part, STAINED, first=3, setup=part["setup"], outcome="refused")
    (own,) = report(relook, part, STAINED, first=4)
    relook.call("PATCH", f"/parts/{part['id']}", {"without_reference": part["references"][0]["sha256"]})
    for result_id, code, said in (
        (held, 0, "part_score"),
        (misreported, 1, "was refused, and now is reject"),
        (passed, 2, "no picture"),
        (own, 2, "the station's own"),
        ("p-0", 2, "no result"),
    ):
        ran = trace(relook, "replay", result_id)
        assert (ran.exit_code, said in ran.output) == (code, True), ran.output
