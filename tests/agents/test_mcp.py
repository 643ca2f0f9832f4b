"""The official client drives the real server process."""

import base64
import io
import os
from contextlib import contextmanager
from functools import partial

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, MCPError, StdioServerParameters
from PIL import Image

from relook.photos import encode_jpeg
from tests.support.guided import FACE_AT, face_detail
from tests.support.installation import Installation
from tests.support.portrait import with_face
from tests.support.scenes import LEFT, dark, labelled, picture, shot
from tests.support.server import RELOOK


class Agent:
    def __init__(self, portal, client, folder):
        self.portal, self.client, self.folder = portal, client, folder

    def raw(self, tool, photo=None, **arguments):
        if isinstance(photo, bytes):
            (self.folder / "photo 1+é.jpg").write_bytes(photo)
            photo = "photo 1+é.jpg"
        return self.portal.call(partial(self.client.call_tool, tool, arguments | ({"photo": photo} if photo else {})))

    def call(self, tool, photo=None, **arguments):
        result = self.raw(tool, photo, **arguments)
        assert not result.is_error, result.content
        return result.structured_content

    def refusal(self, tool, photo=None, **arguments):
        result = self.raw(tool, photo, **arguments)
        assert result.is_error
        return result.content[0].text


@contextmanager
def connected(relook, folder, key):
    arguments = [*RELOOK[1:], "mcp", "--data", str(relook.root), "--photos", str(folder)]
    server = StdioServerParameters(command=RELOOK[0], args=arguments, env={**os.environ, "RELOOK_KEY": key})
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield Agent(portal, client, folder)


@pytest.fixture(scope="module")
def relook(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("mcp") / "data").running() as installation:
        installation.wall = installation.with_baseline(name="Wall", site="North")
        installation.far = installation.with_baseline(place=2, name="Far wall", site="South")
        installation.program = installation.post("/people", {"name": "Agent", "role": "review", "site": "North"})
        yield installation


@pytest.fixture(scope="module")
def agent(relook, tmp_path_factory):
    with connected(relook, tmp_path_factory.mktemp("photos"), relook.program["key"]) as agent:
        yield agent


def test_no_tool_takes_a_threshold_a_stage_or_a_decision(agent):
    tools = agent.portal.call(agent.client.list_tools).tools
    assert {tool.name for tool in tools if not tool.annotations.read_only_hint} == {"compare_with_memory"}
    assert {tool.name for tool in tools if tool.annotations.read_only_hint} == {
        *("identify", "assess_quality", "align", "look_closer", "classify_severity", "history", "list_subjects"),
        *("list_due", "list_reviews", "compare_files"),
    }
    assert {name for tool in tools for name in tool.input_schema["properties"]} == {
        *("photo", "subject_id", "view_id", "check_id", "region", "second_to", "request_id"),
        *("cursor", "limit", "name_contains", "site", "overdue", "within_days"),
        *("baseline", "mode", "thermal", "detail"),
    }
    for smuggled in ({"policy": {"change": {"changed_score": 1}}}, {"as_baseline": True}, {"closes": "abc"}):
        assert "Extra inputs are not permitted" in agent.refusal("compare_with_memory", shot(1), **smuggled)
    with pytest.raises(MCPError, match="no such tool"):
        agent.raw("approve")


def test_an_agent_inspects_a_changed_wall_and_a_person_is_asked(relook, agent):
    tagged, exif = io.BytesIO(), Image.Exif()
    exif[0x013B] = "The photographer's name"
    Image.open(io.BytesIO(shot(2, LEFT))).save(tagged, "JPEG", quality=95, exif=exif)
    photo, wall = tagged.getvalue(), {"subject_id": relook.wall["subject_id"]}

    assert agent.call("identify", photo)["found"]["subject"] == "Wall"
    assert agent.call("assess_quality", photo, **wall)["usable"]
    assert agent.call("align", photo, **wall)["in_frame_share"] > 0.9
    assert len(agent.call("history", **wall)["checks"]) == 1  # so far nothing was recorded

    check = agent.call("compare_with_memory", photo, request_id="round 1", **wall)
    assert (check["verdict"], check["status"]) == ("changed", "in_review")
    assert check["regions"][0]["box"][0] < LEFT[0] < check["regions"][0]["box"][2]
    assert relook.get(f"/reviews/{check['check_id']}")["question"] == "change"
    assert check["stages"] == relook.path_taken({"id": check["check_id"]})
    assert agent.call("compare_with_memory", photo, request_id="round 1", **wall) == check

    graded = agent.call("classify_severity", check_id=check["check_id"])
    assert graded["severity"] == relook.get(f"/checks/{check['check_id']}")["severity"]
    assert graded["decisions"][-1]["metric"] == "severity_rank"

    closer = agent.raw("look_closer", check_id=check["check_id"])
    pictures = [base64.b64decode(block.data) for block in closer.content if block.type == "image"]
    assert len(pictures) >= 2
    assert not any(b"photographer" in each or Image.open(io.BytesIO(each)).getexif() for each in pictures)
    assert "no region 9" in agent.refusal("look_closer", check_id=check["check_id"], region=9)

    assert agent.call("compare_with_memory", photo, **wall)["verdict"] == "retake"  # sent twice
    assert [past["verdict"] for past in agent.call("history", **wall)["checks"]] == ["retake", "changed", None]


def test_two_files_are_compared_in_brief_unless_more_is_asked_for(agent):
    (agent.folder / "before.jpg").write_bytes(shot(0))
    brief = agent.raw("compare_files", shot(2, LEFT), baseline="before.jpg")
    assert len(brief.content[0].text.encode()) <= 1024
    assert brief.structured_content["verdict"] == "changed"
    x0, _, x1, _ = brief.structured_content["regions"][0]["box"]
    assert x0 < LEFT[0] < x1
    crowded = shot(2, *((x, y) for x in (0.25, 0.5, 0.75) for y in (0.3, 0.7)))
    brief = agent.raw("compare_files", crowded, baseline="before.jpg")
    whole = agent.call("compare_files", crowded, baseline="before.jpg", detail=True)
    assert len(brief.content[0].text.encode()) <= 1024
    assert len(brief.structured_content["regions"]) < brief.structured_content["region_count"] == len(whole["regions"])
    assert whole["decisions"]
    (agent.folder / "notes.txt").write_text("private words")
    refusal = agent.refusal("compare_files", "before.jpg", baseline="notes.txt")
    assert refusal.startswith("The baseline cannot be read.")
    assert "private words" not in refusal


def test_a_bad_photo_gets_an_instruction(relook, agent):
    assert agent.call("assess_quality", dark(3))["reason"] == "dark"
    assert not agent.call("align", shot(3, place=3), subject_id=relook.wall["subject_id"])["aligned"]
    assert "empty" in agent.refusal("identify", b"")


def test_a_closer_look_shows_no_face(relook, agent):
    wall = relook.with_baseline(place=4, name="Wall", site="North")
    photo = with_face(picture(6, place=4), FACE_AT, 70)
    check = agent.call("compare_with_memory", encode_jpeg(photo, 98), subject_id=wall["subject_id"])
    *_, whole = agent.raw("look_closer", check_id=check["check_id"]).content
    assert face_detail(base64.b64decode(whole.data)) < 0.1 * face_detail(encode_jpeg(photo))


def test_it_sees_only_its_key_s_site(relook, agent):
    far = relook.far["subject_id"]
    assert {view["subject"] for view in agent.call("list_subjects")["views"]} == {"Wall"}
    assert agent.call("identify", shot(4, place=2))["found"] is None
    assert agent.call("identify", labelled(4, far, place=2))["found"] is None
    assert agent.refusal("history", subject_id=far) == "There is no such subject."
    assert agent.refusal("compare_with_memory", shot(4, place=2), subject_id=far) == "There is no such subject."


def test_it_reads_only_from_its_folders(agent, tmp_path):
    (tmp_path / "outside.jpg").write_bytes(shot(5))
    (agent.folder / "link.jpg").symlink_to(tmp_path / "outside.jpg")
    for name in (str(tmp_path / "outside.jpg"), f"../{tmp_path.name}/outside.jpg", "link.jpg"):
        assert "read only from" in agent.refusal("identify", name)
        assert "read only from" in agent.refusal("compare_files", shot(1), baseline=name)
        assert "read only from" in agent.refusal("compare_files", name, baseline="photo 1+é.jpg")
    assert agent.refusal("identify", "missing.jpg") == "There is no file missing.jpg."


def test_a_revoked_key_stops_at_once(relook, tmp_path):
    program = relook.post("/people", {"name": "Another agent", "role": "capture"})
    with connected(relook, tmp_path, program["key"]) as agent:
        assert len(agent.call("list_subjects", name_contains="FAR")["views"]) == 1
        relook.post(f"/people/{program['person']['id']}/revoke")
        assert "revoked" in agent.refusal("list_subjects")
