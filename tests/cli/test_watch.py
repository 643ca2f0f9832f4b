import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from relook.cli import app
from tests.support.scenes import LEFT, shot

GUIDE = (Path(__file__).parents[2] / "docs/guide/watch-a-sequence.md").read_text()


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("photos").mkdir()


def test_the_guides_example_prints_what_it_shows():
    exec(re.search(r"```python\n(.*?)```", GUIDE, re.DOTALL)[1], {})
    command, printed = re.search(r"\$ relook (.*?)\n(.*?)```", GUIDE, re.DOTALL).groups()
    result = CliRunner().invoke(app, shlex.split(command))
    assert (result.exit_code, result.stdout) == (1, printed)
    assert Path("timeline.html").read_text().count("data:image/jpeg") == 2


def test_an_unreadable_file_is_listed_as_text_and_stops_nothing():
    for name, data in {"1.jpg": shot(1), "2<b>.jpg": b"no photo", "3.jpg": shot(2), "notes.txt": b""}.items():
        Path("photos", name).write_bytes(data)
    result = CliRunner().invoke(app, ["watch", "photos", "--json", "--order", "name"])
    events = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(each["event"], each["photo"]) for each in events] == [("start", "1.jpg"), ("not_compared", "2<b>.jpg")]
    assert result.exit_code == 3
    assert "notes.txt" in result.stderr
    assert "2&lt;b&gt;.jpg" in Path("relook-timeline.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [("photos", "no photos in photos"), ("absent", "Cannot read the folder"), ("photos --out a.jpg", "end in .html")],
)
def test_bad_input_names_its_cause(arguments, cause):
    result = CliRunner().invoke(app, ["watch", *arguments.split()])
    assert result.exit_code == 2
    assert cause in result.stderr


def test_following_reports_a_new_photo_and_a_stop_leaves_the_timeline():
    Path("photos/1.jpg").write_bytes(shot(1))
    command = [sys.executable, "-c", "from relook.cli import main; main()", "watch", "photos", "--follow"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert "first photo" in process.stdout.readline()
            Path("photos/2.jpg").write_bytes(shot(2, LEFT))
            assert "2.jpg  #1 new" in process.stdout.readline()
        finally:
            process.terminate()
        assert process.wait() == 1
    assert "#1 new" in Path("relook-timeline.html").read_text()
