"""Input past each stated limit, sent to a real server that may take only a little more memory than it idles in."""

import io
import json
import re
import struct
import sys
import zipfile
import zlib
from pathlib import Path

import pytest
from openpyxl import Workbook

from relook.assets.importing.options import MAX_FILE_BYTES, MAX_ROWS
from relook.jobs.records.manuals import MAX_MANUAL_BYTES
from relook.platform.limits import MAX_BYTES
from tests.support import manuals
from tests.support.client import until
from tests.support.jobs import CRATES
from tests.support.model import OpenAI
from tests.support.model import serving as model_serving
from tests.support.parts import GOOD, result_of
from tests.support.scenes import shot
from tests.support.server import serving

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="caps another process's memory, as only Linux can")

ROOM_BYTES = 300_000_000  # less than any of the bombs below would take, were it unpacked
MB = 1_000_000


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    import resource

    with pytest.MonkeyPatch.context() as patch, model_serving(OpenAI(), patch):
        patch.setenv("MALLOC_ARENA_MAX", "1")  # else each thread reserves 64 MB of addresses that it never uses
        with serving(tmp_path_factory.mktemp("data")) as server:
            server.view = server.add_subject()
            server.part = server.post("/parts", {"name": "Plate"})
            status = Path(f"/proc/{server.process.pid}/status").read_text()
            cap = 1024 * int(re.search(r"VmSize:\s+(\d+)", status)[1]) + ROOM_BYTES
            resource.prlimit(server.process.pid, resource.RLIMIT_AS, (cap, cap))
            yield server


def photo(server, data):
    started = server.begin(server.view)
    answer = server.upload(started, data)
    return server.settled(started["id"])["message"] if answer.is_success else answer.text


def task_file(server, path, body, data):
    task = server.post(path, body)
    if not (answer := server.upload(task, data)).is_success:
        return answer.text
    server.post(f"/tasks/{task['id']}/uploaded")
    task = until(lambda: (now := server.get(f"/tasks/{task['id']}"))["status"] in ("done", "failed") and now)
    return task["error"] or task["result"]["fault"]


def table(server, data):
    return task_file(server, "/imports", {}, data)


def manual(server, data):
    return task_file(server, "/manuals", {"file_name": "a.pdf"}, data)


def body_to(path):
    def send(server, body):
        headers = {"Authorization": f"Bearer {server.key}", "Content-Type": "application/json"}
        content = body if isinstance(body, bytes) else json.dumps(body, separators=(",", ":"))
        answer = server.http.post(path.format(part=server.part["id"]), content=content, headers=headers)
        assert answer.is_client_error
        return answer.text

    return send


def squeezed(unit, megabytes):
    """A zlib stream of that much, made in a moment: after a full flush, each megabyte packs to the same bytes."""
    packer, block = zlib.compressobj(9), unit * MB
    first, more = (packer.compress(block) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return first + more * (megabytes - 1) + packer.flush()


def png_of(side):
    def chunk(name, data):
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", squeezed(b"\0", side * side // MB + 1)) + chunk(b"IEND", b"")


def jpeg_claiming(side):
    at = shot(0).index(b"\xff\xc0") + 5
    return shot(0)[:at] + struct.pack(">HH", side, side) + shot(0)[at + 4 :]


def workbook_unpacking_to(megabytes):
    file = io.BytesIO()
    Workbook().save(file)
    with (
        zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/sharedStrings.xml", "w") as strings,
    ):
        for _ in range(megabytes):
            strings.write(b" " * MB)
    return file.getvalue()


def pdf_unpacking_to(megabytes):
    from pypdf import PdfWriter
    from pypdf.generic import NameObject, StreamObject

    writer, stream, file = PdfWriter(io.BytesIO(manuals.pdf())), StreamObject(), io.BytesIO()
    stream.set_data(squeezed(b" ", megabytes))
    stream[NameObject("/Filter")] = NameObject("/FlateDecode")
    for page in writer.pages:
        page[NameObject("/Contents")] = writer._add_object(stream)
    writer.write(file)
    return file.getvalue()


def template_of(steps):
    return {"id": "long", "plans": {"en": CRATES | {"steps": steps}}}


results = body_to("/api/parts/{part}/results")
CASES = {
    "photo: bytes": (photo, lambda: bytes(MAX_BYTES + 20_000), "larger than 100 MB"),
    "photo: PNG bomb": (photo, lambda: png_of(20_000), "250 megapixels"),
    "photo: JPEG's header": (photo, lambda: jpeg_claiming(60_000), "250 megapixels"),
    "JSON: bytes": (body_to("/api/subjects"), lambda: b" " * (MB + 1), "larger than 1 MB"),
    "JSON: depth": (body_to("/api/subjects"), lambda: b"[" * 900_000, "parsing the body"),
    "JSON: items": (body_to("/api/subjects"), lambda: {"name": "A", "views": [{}] * 300_000}, "too many values"),
    "JSON: faults": (body_to("/api/subjects"), lambda: {f"{each:x}": 0 for each in range(59_000)}, "not permitted"),
    "table: bytes": (table, lambda: bytes(MAX_FILE_BYTES + 1), "larger than 20 MB"),
    "table: rows": (table, lambda: b"name\n" + b"a\n" * (90 * MAX_ROWS), "100,000 rows"),
    "table: one line": (table, lambda: b"name\n" + b"ab," * 6 * MB, "columns"),
    "workbook: bomb": (table, lambda: workbook_unpacking_to(320), "too large"),
    "PDF: bytes": (manual, lambda: bytes(MAX_MANUAL_BYTES + 1), "larger than 40 MB"),
    "PDF: pages": (manual, lambda: manuals.pdf([["A page"]] * 401), "400 pages"),
    "PDF: bomb": (manual, lambda: pdf_unpacking_to(2000), "no text"),
    "template: steps": (body_to("/api/job-templates"), lambda: template_of(CRATES["steps"] * 1000), "at most 25"),
    "template: faults": (body_to("/api/job-templates"), lambda: template_of([{}] * 300_000), "too many values"),
    "station: batch": (results, lambda: {"results": [result_of(GOOD, each) for each in range(101)]}, "at most 100"),
    "station: faults": (results, lambda: {"results": [{}] * 7990 + [0] * 52_000}, "Field required"),
}


@pytest.mark.parametrize("case", CASES)
def test_it_is_refused_with_its_cause(server, case):
    send, make, cause = CASES[case]
    assert cause in send(server, make())


def test_the_server_still_checks_a_photo_and_has_printed_no_secret(server):
    check = server.check(shot(0), server.add_subject("Another"))
    assert server.http.get(check["photo_url"]).is_success
    invited = server.post("/people", {"name": "New"})["key"]
    cookie = server.http.post("/api/session", json={"key": invited}).cookies.values()
    assert server.http.get("/api/subjects/none").status_code == 404
    secrets = (server.key, invited, *cookie, check["photo_url"].rpartition("=")[2], "MemoryError")
    printed = server.stop()
    assert [each for each in secrets if each in printed] == []
