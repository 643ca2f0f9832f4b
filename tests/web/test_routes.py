"""Every route of `tests.support.routes`, asked by everyone, about real objects."""

import io
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import pytest
from openpyxl import load_workbook
from pypdf import PdfReader

from relook.cli.certificates import own_certificate
from relook.platform.backends.local.folder import DataFolder
from relook.platform.records import load, save
from relook.platform.records.people import Person, mint
from relook.web.local import offer_authority
from tests.support import world
from tests.support.client import Client
from tests.support.installation import Installation
from tests.support.model import OpenAI, serving
from tests.support.receiver import receiving
from tests.support.routes import ADMIN, ANYONE, CAPTURE, EVERY_SITE, REVIEW, ROWS, SIGNED, send, shape, shapes_of
from tests.support.world import MARK, SITE, written

RANKS = [CAPTURE, REVIEW, ADMIN, EVERY_SITE]
SHUT_OUT = ["nobody", "unknown key", "revoked", "expired", "replaced", "expired mail", "demoted mail"]
VISITORS = [*SHUT_OUT, "mail", "other mail", "other site", *RANKS]


class Stage:
    """Nothing runs behind a request, and the records are put back after each, so that all meet the same objects."""

    def __init__(self, relook, receiver):
        self.relook = relook
        people = {role: self._invite(role, site=SITE) for role in RANKS[:-1]}
        people["other site"] = relook.post("/people", {"name": "South", "role": ADMIN, "site": "South"})
        people |= {"revoked": self._invite(ADMIN), "replaced": self._invite(ADMIN), "demoted": self._invite(REVIEW)}
        people["expired"] = self._invite(ADMIN, days=1)
        self.keys = {name: each["key"] for name, each in people.items()} | {EVERY_SITE: relook.key, "unknown key": "x"}
        self.people = {name: each["person"]["id"] for name, each in people.items()}
        relook.post(f"/people/{self.people['revoked']}/revoke")
        relook.post(f"/people/{self.people['replaced']}/link")
        relook.call("PATCH", f"/people/{self.people['demoted']}", {"role": CAPTURE})
        relook.ahead += timedelta(days=2)
        self.ids = world.fill(relook, *(Client(relook.http, self.keys[role]) for role in (CAPTURE, ADMIN)), receiver)
        self.names = {"today": relook.backend.now().date(), "receiver": receiver.url}
        self._links = {review: self._links_to(self.ids[review]) for review in ("waiting", "question", "result")}

    def _invite(self, role, **more):
        return self.relook.post("/people", {"name": written(role), "role": role, "email": "a@example.com", **more})

    def _links_to(self, review_id):
        backend = self.relook.backend
        now = backend.now()
        reviewer, demoted = (load(backend.store, Person, Person.at(self.people[each])) for each in (REVIEW, "demoted"))
        links = {
            "mail": mint(reviewer, now, None, review_id),
            "other mail": mint(reviewer, now, None, self.ids["failed"]),
            "expired mail": mint(reviewer, now, timedelta(0), review_id),
            "demoted mail": mint(demoted, now, None, review_id),
        }
        save(backend.store, *(credential for _, credential in links.values()))
        return {name: secret for name, (secret, _) in links.items()}

    def ask(self, row, visitor):
        review = next((name for name in self._links if f"{{{name}}}" in row.address), "waiting")
        key = (self.keys | self._links[review]).get(visitor)
        self.relook.http.cookies.clear()
        return send(self.relook.http, row, self.names | self.ids, key)


def expected(row, visitor, ids):
    """None for a success."""
    if row.needs == ANYONE:
        return row.stopped or None
    if visitor in SHUT_OUT:
        return 401
    if visitor in ("mail", "other mail"):
        return None if row.mailed and visitor == "mail" else 403
    if RANKS.index(ADMIN if visitor == "other site" else visitor) < RANKS.index(row.needs):
        return 403
    if visitor == "other site" and any(f"{{{name}}}" in f"{row.address}{row.body}" for name in ids.keys() - {"load"}):
        return 404
    if row.own and visitor != row.needs:
        return row.own
    return row.stopped or None


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("data")).running() as relook, receiving() as receiver:
        offer_authority(relook.app, own_certificate(DataFolder(relook.root), "127.0.0.1").authority)
        stage = Stage(relook, receiver)
        with (
            pytest.MonkeyPatch.context() as patch,
            serving(OpenAI(), patch),  # only now, so that it is asked nothing
            closing(sqlite3.connect(relook.root / "records.sqlite")) as stage.records,
            closing(sqlite3.connect(":memory:")) as stage.kept,
        ):
            stage.ids |= world.add_manual(relook, Client(relook.http, stage.keys[CAPTURE]))
            relook.held = True
            stage.start_work = relook.backend.workers.start
            patch.setattr(relook.backend.workers, "start", lambda *_: None)
            patch.setattr("relook.platform.access.SHARED_EVERY", 10**9)
            stage.records.backup(stage.kept)
            yield stage


def version_of(records):
    """Differs once another connection has written."""
    return records.execute("PRAGMA data_version").fetchone()


def test_every_route_has_a_row(stage):
    assert shapes_of(stage.relook.app) == {row.shape for row in ROWS}


def test_the_schema_gives_each_route_the_lowest_role_that_its_rows_prove(stage):
    lowest_first = {ANYONE: "anyone", SIGNED: "signed_form", CAPTURE: "capture", REVIEW: "review", ADMIN: "admin"}
    lowest_first[EVERY_SITE] = "admin_of_all_sites"
    for path, operations in stage.relook.app.openapi()["paths"].items():
        for method, operation in operations.items():
            rows = [row for row in ROWS if row.shape == shape(method.upper(), path)]
            lowest = min((row.needs for row in rows), key=list(lowest_first).index)
            proved = lowest_first[lowest], any(row.mailed for row in rows)
            assert (operation["x-role"], operation.get("x-mailed-link", False)) == proved, f"{method} {path}"


@pytest.mark.parametrize("row", [row for row in ROWS if row.needs != SIGNED], ids=lambda row: row.route)
def test_a_route_serves_those_whom_its_row_names_and_no_other(stage, row):
    wrong = []
    for visitor in VISITORS:
        before, status = version_of(stage.records), expected(row, visitor, stage.ids)
        response = stage.ask(row, visitor)
        if changed := version_of(stage.records) != before:
            stage.relook.backend.runner.wait_until_idle()
            stage.kept.backup(stage.records)
        shown = MARK in response.text or any(stage.ids[name] in response.text for name in ("asset", "job", "part"))
        is_stranger = visitor in ("nobody", "unknown key", "revoked", "expired", "replaced", "other site")
        faults = {
            f"got {response.status_code}: {response.text[-120:]!r}": response.status_code != status
            if status
            else not response.is_success,
            "changed something": changed and bool(status or row.method == "GET"),
            "saw the site's rows": shown and is_stranger,
            "saw none of the site's rows": row.lists and visitor in RANKS and not status and not shown,
            "was sent markup": "<b id" in response.text and "html" in response.headers["content-type"],
            "has no content policy": "default-src 'none'" not in response.headers["content-security-policy"],
        }
        wrong += [f"{visitor} {fault}" for fault, found in faults.items() if found]
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize(
    "value", ["..%2F..%2Fkeys%2Fsigning", "%00", "%ED%A0%80", "-1", "9" * 2000], ids=lambda v: v[:9]
)
def test_nonsense_in_an_address_is_refused_and_breaks_nothing(stage, value):
    for row in (row for row in ROWS if "{" in row.address and row.needs not in (ANYONE, SIGNED)):
        before, _, after = row.address.rpartition("{")
        odd = replace(row, route=f"{row.method} {before}{value}{after.partition('}')[2]}")
        status = stage.ask(odd, EVERY_SITE).status_code
        assert status in (404, 409, 422) or row.address.endswith(("={site}", "/start")), row.route


def test_a_signed_address_opens_its_own_picture_and_no_path_leads_out_of_a_folder(stage):
    http, check = stage.relook.http, stage.relook.get(f"/checks/{stage.ids['waiting']}")
    path, signature = check["photo_url"].split("?")
    assert http.get(check["photo_url"]).status_code == 200
    for other in (f"/blobs/uploads/{check['id']}", "/blobs/..%2Frecords.sqlite", f"{path}%2F..%2F..%2F..%2Fkeys"):
        assert http.get(f"{other}?{signature}").status_code == 403
    assert http.get(check["photo_url"].replace("expires=", "expires=1")).status_code == 403
    assert stage.relook.request("GET", path).status_code == 422  # no key stands in for the signature
    for outside in ("..%2Fapp.py", "%2E%2E/%2E%2E/limits.py", "..%5Capp.py", "%00"):
        assert http.get(f"/static/{outside}").status_code == 404


def text_in(file):
    if file.startswith(b"%PDF"):
        return " ".join(" ".join(page.extract_text() for page in PdfReader(io.BytesIO(file)).pages).split())
    return (
        str([list(sheet.values) for sheet in load_workbook(io.BytesIO(file))]) if file[:2] == b"PK" else file.decode()
    )


@pytest.mark.parametrize(
    ("path", "order"),
    [
        ("/reports", {}),
        ("/labels", {}),
        ("/exports", {"table": "checks", "format": "csv"}),
        ("/exports", {"table": "findings", "format": "xlsx"}),
        ("/exports", {"table": "assets", "format": "xlsx"}),
    ],
    ids=str,
)
def test_a_file_holds_only_the_site_of_whoever_asked_for_it(stage, path, order, monkeypatch):
    relook = stage.relook
    monkeypatch.setattr(relook.backend.workers, "start", stage.start_work)
    north, south = (Client(relook.http, stage.keys[name]) for name in (ADMIN, "other site"))
    south.add_subject("Southern wall")
    texts = [text_in(relook.file_of(client.post(path, order), client)) for client in (north, south)]
    stage.kept.backup(stage.records)
    assert [MARK in text for text in texts] == [True, False]
    assert "<b id=" in texts[0]  # neither taken for markup nor escaped twice
