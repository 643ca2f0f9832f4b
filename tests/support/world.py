"""An installation with one of everything, all at one site, and all that people wrote in it marked."""

from relook.assets import sample_walks
from relook.checks.records.subjects import Subject
from relook.platform.records import load, save
from relook.samples import SAMPLES
from tests.support import manuals
from tests.support.conditions import with_nothing_paired
from tests.support.installation import crash, doubt, engine_altered
from tests.support.jobs import CRATES, Doing
from tests.support.parts import GOOD, STAINED, add_part_type, lot_of, report
from tests.support.scenes import LEFT, RIGHT, shot

MARK = "Nordzeit"
MARKUP = "<b id='x'>\"&"
SITE = f"{MARK} {MARKUP}"


def written(what):
    return f"{what} {MARK} {MARKUP}"


def fill(relook, technician, admin, receiver):
    """`technician` and `admin` are of the site. Gives each object's id by the name that the table of routes uses."""
    hook = relook.post("/webhooks", {"url": f"{receiver.url}/{MARK}", "site": SITE, "allow_private": True})
    ids = _assets(relook, technician) | _jobs(relook, technician) | _parts(relook) | _sample(relook)
    ids |= {
        "site": SITE,
        "site_id": relook.post("/sites", {"name": SITE})["id"],
        "person": admin.post("/people", {"name": written("Person")})["person"]["id"],
        "condition": with_nothing_paired(admin, written("Flat"))["id"],
        "webhook": hook["id"],
        "delivery": relook.post(f"/webhooks/{hook['id']}/test")["id"],
    }
    stops = [{"subject_id": ids["tank"]}]
    route = {"name": written("Route"), "site": SITE, "schedule": {"first_day": "2020-01-01", "unit": "day"}}
    ids["route"] = relook.post("/inspection-routes", route | {"owner_id": ids["person"], "stops": stops})["id"]
    relook.later()
    return ids | {"load": admin.post("/photo-loads", {"files": [{"path": "W-1/a.jpg"}]})["id"]}


def add_manual(relook, technician):
    """Needs a model. Also leaves a task whose file has come, and which is yet to be started."""
    manual = manuals.uploaded(relook, manuals.pdf([[written("Manual")] * 9]), technician)["result"]
    task = technician.post("/manuals", {"file_name": "a.pdf"})
    technician.upload(task, b"%PDF")
    return {"manual": manual["id"], "task": task["id"]}


def _assets(relook, technician):
    wall, tank, retired = (
        relook.add_subject(written(name), SITE, interval_days=1) for name in ("Wall", "Tank", "Old wall")
    )
    relook.call("PATCH", f"/subjects/{wall['subject_id']}", {"tag": "W-1"})
    relook.post(f"/subjects/{retired['subject_id']}/retire")
    relook.post(f"/subjects/{wall['subject_id']}/views", {"name": written("View"), "interval_days": 1})
    relook.check(shot(0), wall)
    relook.check(shot(0, place=2), tank)
    finding = relook.decide(relook.check(shot(1, LEFT), wall), confirmed=True, reason=written("Reason"))
    waiting = technician.check(shot(2, LEFT, RIGHT), wall)
    technician.post(f"/checks/{waiting['id']}/notes", {"text": written("Note")})
    with engine_altered(crash):
        failed = relook.check(shot(1, place=2), tank)
    with engine_altered(doubt):
        doubtful = technician.check(shot(2, place=2), tank)
    checks = {"finding": finding, "waiting": waiting, "failed": failed, "doubtful": doubtful}
    return {name: check["id"] for name, check in checks.items()} | {
        "asset": wall["subject_id"],
        "view": wall["id"],
        "tank": tank["subject_id"],
        "tank_view": tank["id"],
        "retired": retired["subject_id"],
        "begun": technician.begin(wall)["id"],
    }


def _jobs(relook, technician):
    relook.post("/job-templates", {"id": "crates", "plans": {"en": CRATES}})
    at_work, asking, abandoned = (Doing(relook, technician, template_id="crates", title=written("Job")) for _ in "123")
    at_work.begun()
    asking.begun().photo(shot(1, LEFT))
    abandoned.do("abandon", reason=written("Reason"))
    return {"job": at_work.id, "question": asking.question["check"]["id"], "abandoned": abandoned.id}


def _parts(relook):
    part = add_part_type(relook, written("Plate"), references=3, site=SITE)
    report(relook, part, GOOD, lot=written("Held"))
    held = lot_of(relook, part)
    relook.post(f"/lots/{held['id']}/hold", {"reason": written("Reason")})
    (result,) = report(relook, part, STAINED, first=2, outcome="review", lot=written("Lot"), serial=written("SN"))
    lot = next(lot for lot in relook.items(f"/parts/{part['id']}/lots") if lot["id"] != held["id"])
    return {"part": part["id"], "result": result, "lot": lot["id"], "held_lot": held["id"]}


def _sample(relook):
    backend, sample = relook.backend, SAMPLES[0]
    sample_walks.create_samples(backend)
    backend.blobs.put(sample_walks.shot_key(sample, sample.shots[0]), shot(0))  # drawing the real one takes long
    subject = load(backend.store, Subject, Subject.at(sample_walks.subject_id_of(sample)))
    save(backend.store, subject.but(site=SITE))
    return {"sample": subject.id}
