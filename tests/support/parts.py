"""Simulated parts, and their results on an installation."""

import copy
from contextlib import closing, contextmanager
from functools import cache

import cv2

from relook.parts.station.desk import Order
from relook.parts.station.executor import inspect_part
from relook.parts.station.journal import Journal
from relook.parts.station.line import Station
from relook.parts.station.recipe import full_size_jpeg, sha256_of
from relook.parts.station.reports import report_of
from relook.parts.station.simulation import recipe_of
from relook.samples.cell import SHAPES, Cell, Condition, Defect, Faults, Truth

GOOD, FLIPPED = Truth(Condition.GOOD), Truth(Condition.FLIPPED)
STAINED, HOLE_MISSING = Truth(Condition.MINOR, Defect.STAIN), Truth(Condition.CRITICAL, Defect.MISSING_HOLE)


@cache
def _taught():
    cell = Cell(0, SHAPES[0])
    return cell, recipe_of(cell, references=5)


def recipe():
    return _taught()[1]


def camera_over(truth=GOOD, number=0, **faults):
    """The same part for the same truth and number, whichever tests ran before."""
    cell = copy.deepcopy(_taught()[0])
    for _ in range(number + 1):
        cell.present(Truth(truth.condition, truth.defect, Faults(**faults)))
    return cell.camera


@cache
def frame_of(truth=GOOD, number=0):
    return camera_over(truth, number).capture()


def png(frame):
    return cv2.imencode(".png", frame)[1].tobytes()


def folder_of(path, **frames):
    path.mkdir()
    for name, frame in frames.items():
        (path / f"{name}.png").write_bytes(png(frame))
    return str(path)


def upload(client, path, data, **body):
    """Starts a task that waits for a file, sends the file, and gives the ended task."""
    task = client.post(path, body)
    assert client.upload(task, data).is_success
    return client.finished(client.post(f"/tasks/{task['id']}/uploaded"))


@cache
def empty_belt():
    return Cell(0, SHAPES[0]).camera.capture()


@contextmanager
def station_in(folder):
    with closing(Journal(folder / "station")) as journal:
        yield Station("Line 1", "Plate", recipe(), journal)


def take(station, truth):
    """Inspects and records a part, which is another one each time."""
    return station.record(*station.inspect(camera_over(truth, station.taken)), Order("L1", ""))


@cache
def _inspected(truth):
    inspection = inspect_part(recipe().model, camera_over(truth), recipe().settings.policy.station)
    return report_of(inspection, recipe(), "Line 1", "L1", "")


def result_of(truth, number, **changes):
    """As a station sends it."""
    return _inspected(truth)[0].model_dump(mode="json") | {"id": f"p-{number:024x}", "serial": f"SN{number}"} | changes


def put_picture(client, part, jpeg):
    headers = {"Authorization": f"Bearer {client.key}", "Content-Type": "image/jpeg"}
    return client.http.put(f"/api/parts/{part['id']}/pictures/{sha256_of(jpeg)}", content=jpeg, headers=headers)


def add_part_type(relook, name="Plate", references=0, **more):
    part = relook.post("/parts", {"name": name, "view_width_mm": recipe().view_width_mm, **more})
    if pictures := [full_size_jpeg(each) for each in recipe().references[:references]]:
        assert all(put_picture(relook, part, jpeg).is_success for jpeg in pictures)
        task = relook.post(f"/parts/{part['id']}/references", {"pictures": list(map(sha256_of, pictures))})
        assert relook.finished(task)["status"] == "done"
    return relook.get(f"/parts/{part['id']}")


def report(client, part, *truths, first=1, **changes):
    """Gives the results' ids."""
    for truth in set(truths):
        assert all(put_picture(client, part, jpeg).is_success for jpeg in _inspected(truth)[1].values())
    results = [result_of(truth, number, **changes) for number, truth in enumerate(truths, first)]
    return client.post(f"/parts/{part['id']}/results", {"results": results})["received"]


def lot_of(client, part):
    return client.items(f"/parts/{part['id']}/lots")[0]


def fill_with_parts(relook):
    """A part type with a reference, and a lot with a pass, a reject and a held part in review."""
    part = add_part_type(relook, references=1)
    report(relook, part, GOOD, STAINED, HOLE_MISSING)
    return part
