import json

import pytest
from typer.testing import CliRunner

from relook.cli import app
from tests.support.assets import names
from tests.support.scenes import shot


@pytest.fixture
def run(relook):
    return lambda *arguments: CliRunner().invoke(app, ["assets", *map(str, arguments), "--data", str(relook.root)])


def test_a_register_is_imported_photographed_and_labelled(relook, run, tmp_path):
    (sheet := tmp_path / "assets.csv").write_text("Nr;Bezeichnung\nW-1;Süd\n", "cp1252")
    refused = run("import", sheet)
    assert (refused.exit_code, "--encoding" in refused.stderr) == (2, True)
    options = (sheet, "--encoding", "windows-1252", "--column", "tag=Nr", "--column", "name=Bezeichnung")
    assert "add: W-1 | Süd | Main" in run("import", *options, "--dry-run").stdout
    assert names(relook) == []
    assert json.loads(run("import", *options, "--json").stdout)["added"] == 1

    (folder := tmp_path / "W-1").mkdir()
    (folder / "IMG_1.JPG").write_bytes(shot(0))
    assert "W-1/IMG_1.JPG -> Süd, Main" in run("load", folder, "--dry-run").stdout
    assert [run("load", folder).stdout.splitlines()[-1] for _ in range(2)] == [
        "1 became baselines, 1 dated only by the file (no inspection).",
        "1 loaded before.",
    ]

    assert run("labels", tmp_path / "labels.pdf").exit_code == 0
    assert (tmp_path / "labels.pdf").read_bytes().startswith(b"%PDF")


def test_bad_rows_exit_1_and_bad_input_2(run, tmp_path):
    (sheet := tmp_path / "assets.csv").write_text("name,interval\nPump,soon\n")
    result = run("import", sheet)
    assert (result.exit_code, "Row 2: " in result.stdout) == (1, True)
    for arguments in (
        ("import", tmp_path / "absent.csv"),
        ("import", sheet, "--encoding", "rot13"),
        ("import", sheet, "--column", "colour=Name"),
        ("load", tmp_path / "absent"),
        ("labels", sheet),
    ):
        assert run(*arguments).exit_code == 2


def test_the_files_that_a_load_skips_are_named(run, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    for name in ("b.cr2", ".hidden"):
        (folder / name).touch()
    assert [line for line in run("load", folder).stderr.splitlines() if "Skipped" in line] == [
        "Skipped b.cr2: relook reads no file with this ending."
    ]
