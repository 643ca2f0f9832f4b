"""Every route of the product, and who may use it. A name in braces is an object of the site North: see `world`."""

import json
import re
from dataclasses import dataclass
from urllib.parse import quote

from fastapi.routing import iter_route_contexts
from starlette.routing import Mount

from relook.parts.station.recipe import sha256_of
from tests.support.jobs import CRATES, KEEP_BOX, WORK_BOX, zone
from tests.support.scenes import shot

ANYONE = "anyone"
CAPTURE, REVIEW, ADMIN = "capture", "review", "admin"
EVERY_SITE = "an administrator of every site"
SIGNED = "whoever holds the signed address"


@dataclass(frozen=True)
class Row:
    route: str
    needs: str
    body: object = None
    mailed: bool = False  # the link in the mail about the review that it names opens it too
    lists: bool = False  # shows North's rows to North
    own: int = 0  # it is of one person, who has the role that it needs, and all others get this
    stopped: int = 0  # what those who may use it get, where the object's state allows no success
    demo: bool = False  # a change that a demo's visitor may make

    @property
    def method(self):
        return self.route.split()[0]

    @property
    def address(self):
        return self.route.split()[1]

    @property
    def shape(self):
        return shape(self.method, self.address)


def shape(method, path):
    return method, re.sub(r"\{[\w:]+\}", "{}", path.partition("?")[0])


def shapes_of(app):
    found = set()
    for route in iter_route_contexts(app.routes):
        if isinstance(route.original_route, Mount):
            found.add(shape("GET", route.path + "/{file}"))
        else:
            found |= {shape(method, route.path) for method in route.methods - {"HEAD"}}
    return found


COMMON = {"file": "base.css", "language": "es", "first": 1, "shot": "baseline", "template": "crates"}
COMMON["unknown_photo"] = "0" * 32
COMMON["sha256"] = sha256_of(shot(0))


def send(http, row, names, key):
    def filled(text, escape):
        return re.sub(r"\{(\w+)\}", lambda name: escape(str((COMMON | names)[name[1]])), text)

    body = shot(0) if row.body == "jpeg" else filled(json.dumps(row.body), lambda text: json.dumps(text)[1:-1])
    headers = {"Content-Type": "image/jpeg" if row.body == "jpeg" else "application/json", "Accept": "text/html"}
    headers |= {"Authorization": f"Bearer {key}"} if key else {}
    content = None if row.body is None else body
    return http.request(
        row.method, filled(row.address, quote), content=content, headers=headers, follow_redirects=False
    )


WHY = {"reason": "Seen on site"}
NAMED = {"name": "New"}
INSPECTION_ROUTE = NAMED | {
    "site": "{site}",
    "owner_id": "{person}",
    "schedule": {"first_day": "2031-03-03"},
    "stops": [],
}
STEP = {"step": 1}
VIEW = "/subjects/{asset}/views/{view}"
PLACES = [zone("Left", WORK_BOX), zone("Right", KEEP_BOX)]

ROWS = [
    # The service, and signing in
    Row("GET /healthz", ANYONE),
    Row("GET /docs", ANYONE),
    Row("GET /openapi.json", ANYONE),
    Row("GET /static/{file}", ANYONE),
    Row("GET /words/{language}.json", ANYONE),
    Row("GET /round-worker.js", ANYONE),
    Row("GET /phone", ANYONE),
    Row("GET /relook.crt", ANYONE),
    Row("GET /enter", ANYONE),
    Row("GET /enter/{waiting}", ANYONE),
    Row("GET /preferences", ANYONE),
    Row("PUT /api/session/preferences", ANYONE, {"theme": "dark"}, demo=True),
    Row("PATCH /api/session/preferences", ANYONE, {"theme": "dark"}, demo=True),
    Row("POST /api/session", ANYONE, {"key": "not a key"}, stopped=401, demo=True),
    Row("DELETE /api/session", ANYONE, demo=True),
    Row("GET /api/session", CAPTURE),
    Row("POST /uploads", SIGNED, demo=True),
    Row("GET /blobs/{picture}", SIGNED),
    # Condition reports
    Row("GET /conditions", REVIEW, lists=True),
    Row("GET /conditions/{condition}", REVIEW, lists=True),
    Row("GET /api/condition-reports", REVIEW, lists=True),
    Row("POST /api/condition-reports", REVIEW, {"before": [{"name": "a.jpg"}], "after": [{"name": "b.jpg"}]}),
    Row("GET /api/condition-reports/{condition}", REVIEW, lists=True),
    Row("GET /api/condition-reports/{condition}/uploads", REVIEW),
    Row("POST /api/condition-reports/{condition}/start", REVIEW),
    Row("POST /api/condition-reports/{condition}/decisions", REVIEW, {"changes": {}}),
    Row("POST /api/condition-reports/{condition}/file", REVIEW, {}),
    Row("DELETE /api/condition-reports/{condition}", ADMIN),
    # People
    Row("GET /people", ADMIN, lists=True),
    Row("GET /api/people", ADMIN, lists=True),
    Row("POST /api/people", ADMIN, NAMED),
    Row("PATCH /api/people/{person}", ADMIN, NAMED),
    Row("POST /api/people/{person}/link", ADMIN),
    Row("POST /api/people/{person}/revoke", ADMIN),
    Row("POST /api/people/{person}/reset", ADMIN, stopped=422),
    Row("GET /enter/company/start", ANYONE, stopped=401),
    Row("GET /enter/company/return", ANYONE, stopped=401),
    Row("GET /people/company-sign-in", EVERY_SITE),
    Row("GET /api/company-sign-in", EVERY_SITE),
    Row("PUT /api/company-sign-in", EVERY_SITE, {"label": "A", "issuer": "{receiver}", "client_id": "a"}, stopped=422),
    Row("DELETE /api/company-sign-in", EVERY_SITE),
    Row("POST /api/company-sign-in/groups", EVERY_SITE, {"group": "techs"}, stopped=409),
    Row("DELETE /api/company-sign-in/groups/{first}", EVERY_SITE, stopped=409),
    Row("GET /outbox", EVERY_SITE, lists=True),
    Row("GET /api/outbox", EVERY_SITE, lists=True),
    # Assets
    Row("GET /", CAPTURE, lists=True),
    Row("GET /due", CAPTURE, lists=True),
    Row("GET /sites", CAPTURE, lists=True),
    Row("GET /round", CAPTURE),
    Row("GET /labels?subject_id={asset}", CAPTURE),
    Row("GET /import", ADMIN),
    Row("GET /load", ADMIN),
    Row("GET /subjects/new", ADMIN),
    Row("GET /subjects/{asset}", CAPTURE),
    Row("GET /subjects/{asset}/settings", ADMIN),
    Row("GET /subjects/{asset}/guide", CAPTURE),
    Row(f"GET {VIEW}", CAPTURE),
    Row(f"GET {VIEW}/baselines", CAPTURE),
    Row(f"GET {VIEW}/settings", ADMIN),
    Row(f"GET {VIEW}/questions", ADMIN),
    Row(f"GET /api{VIEW}/questions", CAPTURE),
    Row(f"PUT /api{VIEW}/questions", ADMIN, {"questions": [{"text": "Pressure"}]}),
    Row(f"GET /api{VIEW}/readings", CAPTURE),
    Row(f"GET {VIEW}/zones", ADMIN),
    Row("GET /api/subjects", CAPTURE, lists=True),
    Row("GET /api/subjects?q=wall", CAPTURE, lists=True),
    Row("GET /api/subjects?shelf=retired", CAPTURE, lists=True),
    Row("GET /api/subjects?site={site}", CAPTURE),
    Row("GET /api/due", CAPTURE, lists=True),
    Row("GET /api/due?site={site}", CAPTURE),
    Row("GET /api/round", CAPTURE, lists=True),
    Row("GET /api/round?site={site}", CAPTURE),
    Row("GET /api/round/{asset}", CAPTURE),
    Row("GET /api/stops", CAPTURE, lists=True),
    Row("GET /api/tagged?tag=W-1", CAPTURE, lists=True),
    Row("GET /api/sites", CAPTURE, lists=True),
    Row("POST /api/sites", EVERY_SITE, NAMED, demo=True),
    Row("PATCH /api/sites/{site_id}", EVERY_SITE, {}, demo=True),
    Row("POST /api/sites/{site_id}/merge", EVERY_SITE, {"into": "{site_id}"}, stopped=422, demo=True),
    Row("GET /api/provisional", REVIEW, lists=True),
    Row("GET /api/thresholds", CAPTURE),
    Row("POST /api/subjects", ADMIN, NAMED, demo=True),
    Row("GET /api/subjects/{asset}", CAPTURE),
    Row("PATCH /api/subjects/{asset}", ADMIN, NAMED, demo=True),
    Row("DELETE /api/subjects/{asset}", ADMIN),
    Row("POST /api/subjects/{asset}/retire", ADMIN),
    Row("POST /api/subjects/{retired}/restore", ADMIN),
    Row("POST /api/subjects/{asset}/replace", ADMIN, {}),
    Row("POST /api/subjects/{asset}/views", ADMIN, NAMED, demo=True),
    Row("GET /api/subjects/{asset}/guide", CAPTURE),
    Row("POST /api/subjects/{asset}/guide", CAPTURE, {"question": "What is this?"}),
    Row("GET /api/subjects/{sample}/walk", CAPTURE),
    Row("POST /api/subjects/{sample}/walk", CAPTURE, demo=True),
    Row("POST /api/subjects/{sample}/walk/{shot}", CAPTURE, demo=True),
    Row(f"GET /api{VIEW}", CAPTURE),
    Row(f"PATCH /api{VIEW}", ADMIN, NAMED, demo=True),
    Row(f"POST /api{VIEW}/retire", ADMIN),
    Row(f"POST /api{VIEW}/restore", ADMIN),
    Row(f"GET /api{VIEW}/checks", CAPTURE),
    Row(f"GET /api{VIEW}/wear", CAPTURE),
    Row(f"GET /api{VIEW}/baselines", CAPTURE),
    Row(f"POST /api{VIEW}/baselines/{{first}}/restore", REVIEW, WHY | {"on_baseline": 2}, demo=True),
    Row("POST /api/subjects/{tank}/views/{tank_view}/baselines/{first}/accept", REVIEW, demo=True),
    Row("POST /api/imports", ADMIN, {}),
    Row("POST /api/labels", CAPTURE, {}, demo=True),
    Row("POST /api/photo-loads", ADMIN, {"files": [{"path": "W-1/a.jpg"}]}, lists=True),
    Row("GET /api/photo-loads/{load}/uploads", ADMIN, own=404),
    Row("POST /api/photo-loads/{load}/start", ADMIN, {"purpose": "baselines"}),
    Row("GET /api/tasks/{task}", CAPTURE, own=404),
    Row("POST /api/tasks/{task}/uploaded", CAPTURE, own=404),
    # Checks, reviews and findings
    Row("GET /upload?subject_id={asset}", CAPTURE),
    Row("GET /checks/{waiting}", CAPTURE),
    Row("GET /checks/{waiting}/verdict", CAPTURE),
    Row("GET /checks/{waiting}/replay", CAPTURE),
    Row("POST /api/checks", CAPTURE, {"subject_id": "{asset}"}, demo=True),
    Row("POST /api/checks", REVIEW, {"subject_id": "{asset}", "view_id": "{view}", "as_baseline": True}, demo=True),
    Row("POST /api/checks", CAPTURE, {"second_to": "{doubtful}"}, demo=True),
    Row("POST /api/checks/{begun}/upload", CAPTURE, own=403, demo=True),
    Row("GET /api/checks/{waiting}", CAPTURE),
    Row("GET /api/checks/{finding}/trace", CAPTURE),
    Row("GET /api/checks/{waiting}/replay", CAPTURE),
    Row("GET /api/checks/{waiting}/state", CAPTURE),
    Row(
        "POST /api/checks/{failed}/view",
        CAPTURE,
        {"subject_id": "{tank}", "view_id": "{tank_view}"},
        stopped=422,
        demo=True,
    ),
    Row("POST /api/checks/{failed}/retry", CAPTURE, demo=True),
    Row("POST /api/checks/{doubtful}/skip-second-shot", CAPTURE, demo=True),
    Row("POST /api/checks/{waiting}/notes", CAPTURE, {"text": "It drips"}, demo=True),
    Row("DELETE /api/checks/{waiting}/photo", ADMIN, stopped=409),
    Row("POST /api/checks/{waiting}/unblurred", REVIEW, demo=True),
    Row("GET /api/trace-key", CAPTURE),
    Row("GET /api/log/{today}", REVIEW, lists=True),
    Row("GET /reviews", REVIEW, lists=True),
    Row("GET /reviews/{waiting}", REVIEW, mailed=True),
    Row("GET /reviews/{waiting}/replay", REVIEW, mailed=True),
    Row("GET /api/reviews", REVIEW, lists=True),
    Row("GET /api/reviews/{waiting}", REVIEW, mailed=True),
    Row("GET /api/reviews/{waiting}/replay", REVIEW, mailed=True),
    Row("POST /api/reviews/{waiting}/decision", REVIEW, WHY | {"confirmed": True}, mailed=True, demo=True),
    Row(
        "POST /api/checks/{waiting}/findings",
        CAPTURE,
        {"box": [0, 0, 1, 1], "kind": "rust", "severity": "low"},
        demo=True,
    ),
    Row("GET /checks/{waiting}/report", CAPTURE),
    Row("GET /subjects/{asset}/views/{view}/report", CAPTURE, stopped=303),
    Row("GET /first-photos", REVIEW, lists=True),
    Row("GET /api/first-photos", REVIEW, lists=True),
    Row("GET /findings", CAPTURE, lists=True),
    Row("GET /findings/{finding}", CAPTURE),
    Row("GET /api/findings", CAPTURE, lists=True),
    Row("GET /api/findings/{finding}", CAPTURE),
    Row("GET /api/findings/{finding}/picture", CAPTURE),
    Row("PATCH /api/findings/{finding}", REVIEW, {"status": "planned"}, demo=True),
    # Inspection routes, and the overview
    Row("GET /routes", CAPTURE, lists=True),
    Row("GET /routes/new", ADMIN),
    Row("GET /routes/{route}", CAPTURE),
    Row("GET /routes/{route}/edit", ADMIN),
    Row("GET /overview", REVIEW, lists=True),
    Row("GET /api/overview", REVIEW, lists=True),
    Row("GET /api/overview?site={site}", REVIEW),
    Row("GET /api/round?route_id={route}", CAPTURE),
    Row("GET /api/inspection-routes", CAPTURE, lists=True),
    Row("GET /api/inspection-routes/{route}", CAPTURE),
    Row("POST /api/inspection-routes", ADMIN, INSPECTION_ROUTE),
    Row("PATCH /api/inspection-routes/{route}", ADMIN, NAMED),
    Row("DELETE /api/inspection-routes/{route}", ADMIN),
    # Reports
    Row("GET /reports?day={today}", REVIEW, lists=True),
    Row("POST /api/reports", REVIEW, {"site": "{site}"}, demo=True),
    Row("POST /api/reports", REVIEW, {"subject_id": "{asset}"}, demo=True),
    Row("POST /api/exports", REVIEW, {"table": "checks", "site": "{site}"}, demo=True),
    Row("GET /api/digest?day={today}", REVIEW, lists=True),
    Row("GET /api/digest/mail", REVIEW),
    Row("PUT /api/digest/mail", REVIEW, {"wanted": False}),
    # Jobs
    Row("GET /jobs", CAPTURE, lists=True),
    Row("GET /jobs/new", CAPTURE),
    Row("GET /jobs/{job}", CAPTURE),
    Row("GET /jobs/templates", CAPTURE),
    Row("GET /jobs/templates/new", CAPTURE),
    Row("GET /jobs/templates/{template}", CAPTURE),
    Row("GET /reviews/{question}/job", CAPTURE, mailed=True),
    Row("GET /manuals/{manual}", CAPTURE),
    Row("GET /api/job-templates", CAPTURE),
    Row("POST /api/job-templates", EVERY_SITE, {"id": "another", "plans": {"en": CRATES}}),
    Row("GET /api/job-templates/{template}", CAPTURE),
    Row("GET /api/job-templates/{template}/versions", CAPTURE),
    Row("PATCH /api/job-templates/{template}", EVERY_SITE, {"retired": True}),
    Row("POST /api/job-templates/photos", EVERY_SITE),
    Row("GET /api/job-templates/photos/{unknown_photo}", CAPTURE, stopped=404),
    Row("GET /api/subjects/{asset}/jobs", CAPTURE),
    Row("GET /api/repairs", CAPTURE, lists=True),
    Row("GET /api/jobs", CAPTURE, lists=True),
    Row("POST /api/jobs", CAPTURE, {"template_id": "crates"}, demo=True),
    Row("GET /api/jobs/{job}", CAPTURE),
    Row("GET /api/jobs/{job}/progress", CAPTURE),
    Row("POST /api/jobs/{job}/plan", CAPTURE, {"template_id": "crates"}, demo=True),
    Row("DELETE /api/jobs/{job}/planning", CAPTURE),
    Row("PUT /api/jobs/{job}/zones", CAPTURE, STEP | {"zones": PLACES}, demo=True),
    Row("POST /api/jobs/{job}/attest", CAPTURE, STEP, stopped=422, demo=True),
    Row("POST /api/jobs/{job}/advance", CAPTURE, STEP, stopped=409, demo=True),
    Row("POST /api/jobs/{job}/back", CAPTURE, STEP, stopped=422, demo=True),
    Row("POST /api/jobs/{job}/alarm", CAPTURE, {"what": "Smoke"}, demo=True),
    Row("POST /api/jobs/{job}/abandon", CAPTURE, WHY, demo=True),
    Row("POST /api/jobs/{abandoned}/closeout", CAPTURE, demo=True),
    Row("GET /api/reviews/{question}/job", CAPTURE, mailed=True),
    Row("POST /api/reviews/{question}/job", CAPTURE, WHY | {"confirmed": False}, mailed=True, demo=True),
    Row("POST /api/manuals", CAPTURE, {"file_name": "a.pdf"}),
    Row("GET /api/manuals/{manual}", CAPTURE),
    # Parts
    Row("GET /parts", CAPTURE, lists=True),
    Row("GET /parts/new", ADMIN),
    Row("GET /parts/{part}", CAPTURE),
    Row("GET /parts/{part}/zones", ADMIN),
    Row("GET /parts/{part}/thresholds", REVIEW),
    Row("GET /lots/{lot}", CAPTURE),
    Row("GET /reviews/{result}/part", CAPTURE, mailed=True),
    Row("GET /api/parts", CAPTURE, lists=True),
    Row("POST /api/parts", ADMIN, NAMED),
    Row("GET /api/parts/{part}", CAPTURE),
    Row("PATCH /api/parts/{part}", ADMIN, {"view_width_mm": 90}),
    Row("POST /api/parts/{part}/references", ADMIN),
    Row("GET /api/parts/{part}/state", CAPTURE),
    Row("POST /api/parts/{part}/defects", REVIEW),
    Row("POST /api/parts/{part}/samples", REVIEW, {"good": False}),
    Row("DELETE /api/parts/{part}/samples", REVIEW),
    Row("POST /api/parts/{part}/qualification", REVIEW),
    Row("GET /api/parts/{part}/qualification", CAPTURE),
    Row("POST /api/parts/{part}/pictures/{sha256}", CAPTURE),
    Row("POST /api/parts/{part}/calibration", REVIEW),
    Row("POST /api/parts/{part}/replay", REVIEW, {"policy": {}}),
    Row("PUT /api/parts/{part}/pictures/{sha256}", CAPTURE, "jpeg"),
    Row("POST /api/parts/{part}/results", CAPTURE, {"results": []}),
    Row("GET /api/parts/{part}/lots", CAPTURE),
    Row("GET /api/lots/{lot}", CAPTURE),
    Row("GET /api/lots/{lot}/results", CAPTURE),
    Row("GET /api/lots/{lot}/trace", CAPTURE),
    Row("POST /api/lots/{lot}/hold", REVIEW, WHY),
    Row("POST /api/lots/{held_lot}/release", REVIEW, WHY),
    Row("POST /api/lots/{lot}/export", CAPTURE),
    Row("POST /api/lots/{lot}/report", CAPTURE),
    Row("GET /api/reviews/{result}/part", CAPTURE, mailed=True),
    Row("POST /api/reviews/{result}/part", REVIEW, WHY | {"defective": True}, mailed=True),
    Row("POST /api/reviews/{result}/part/variant", REVIEW),
    Row("POST /api/reviews/{result}/part/variant/withdrawal", REVIEW, WHY, stopped=409),
    Row("POST /api/reviews/{result}/part/opinion", REVIEW),
    Row("GET /api/reviews/{result}/part/trace", CAPTURE, mailed=True),
    # Webhooks
    Row("GET /webhooks", ADMIN, lists=True),
    Row("GET /webhooks/{webhook}", ADMIN),
    Row("GET /api/webhooks", ADMIN, lists=True),
    Row("POST /api/webhooks", ADMIN, {"url": "{receiver}"}, stopped=422),
    Row("POST /api/webhooks", EVERY_SITE, {"url": "{receiver}", "allow_private": True}),
    Row("GET /api/webhooks/{webhook}", ADMIN),
    Row("DELETE /api/webhooks/{webhook}", ADMIN),
    Row("POST /api/webhooks/{webhook}/secret", ADMIN),
    Row("POST /api/webhooks/{webhook}/test", ADMIN),
    Row("GET /api/webhooks/{webhook}/deliveries", ADMIN),
    Row("GET /api/webhooks/{webhook}/deliveries/{delivery}", ADMIN),
    Row("POST /api/webhooks/{webhook}/deliveries/{delivery}/resend", ADMIN),
]

DEMO_ROWS = [Row("GET /demo", ANYONE), Row("POST /api/demo", ANYONE, demo=True)]

KEY = "whoever holds the station's key"
STATION_ROWS = [
    Row("GET /", ANYONE),
    Row("GET /openapi.json", ANYONE),
    Row("GET /static/{file}", ANYONE),
    Row("GET /words/{language}.json", ANYONE),
    Row("GET /api/state", KEY),
    Row("PUT /api/labels", KEY, {"lot": "L2"}),
    Row("POST /api/trigger", KEY, {}),
    Row("POST /api/continue", KEY, stopped=409),
    Row("GET /api/results/{result}/picture", KEY),
    Row("GET /api/view", KEY),
]
