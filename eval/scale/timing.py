"""The lists and histories, and how long a real server takes over each."""

import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

from eval.scale.saved import Timed, Timing
from eval.speed.seeding import Landmarks, site_of


def pages(marks: Landmarks) -> dict[str, str]:
    subject = f"/subjects/{marks.subject_id}"
    view = f"{subject}/views/{marks.view_id}"
    return {
        "Assets": "/",
        "Assets of one site": f"/?site={site_of(0)}",
        "Search that fills a page": "/?q=valvula",
        "Search for one tag": "/?q=a-00025",
        "Search that finds nothing": "/?q=nothing",
        "Sites": "/sites",
        "Due": "/due",
        "Overdue": "/due?overdue=true",
        "Due within a week": "/due?within_days=7",
        "Round": "/round",
        "Review queue": "/reviews",
        "Open findings": "/findings",
        "Ended findings": "/findings?ended=true",
        "The busiest asset": subject,
        "Its history": view,
        "Its baselines": f"{view}/baselines",
        "Reports and digest": "/reports",
        "Jobs": "/jobs",
        "Part types": "/parts",
        "A part type's lots": f"/parts/{marks.part_id}",
        "A lot's results": f"/lots/{marks.lot_id}",
        "People": "/people",
    }


def routes(marks: Landmarks) -> dict[str, str]:
    """None of these may be empty, since an empty list is quick for no merit."""
    view = f"/subjects/{marks.subject_id}/views/{marks.view_id}"
    names = ("subjects", "subjects?q=a-00025", "sites", "due", "round", "provisional", "reviews", "findings")
    paths = {name: f"/{name}" for name in (*names, "findings?ended=true", "jobs", "parts", "people")} | {
        "log": f"/log/{marks.day}",
        "checks": f"{view}/checks",
        "baselines": f"{view}/baselines",
        "lots": f"/parts/{marks.part_id}/lots",
        "results": f"/lots/{marks.lot_id}/results",
    }
    return {name: f"/api{path}" for name, path in paths.items()}


@contextmanager
def serving(data: Path) -> Iterator[httpx.Client]:
    command = [sys.executable, "-c", "from relook.cli import main; main()", "serve", "--data", str(data), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            origin = next(found[1] for line in process.stdout if (found := re.search(r"(http://\S+)/enter#", line)))
            with httpx.Client(base_url=origin, timeout=120, trust_env=False) as http:
                http.get("/healthz").raise_for_status()
                yield http
        finally:
            process.terminate()


def timed(http: httpx.Client, name: str, path: str, keys: tuple[str, str], requests: int) -> Timed:
    administrator, one_site = (_timing(http, path, key, requests) for key in keys)
    return Timed(name=name, administrator=administrator, one_site=one_site)


def _timing(http: httpx.Client, path: str, key: str, requests: int) -> Timing:
    times_ms = []
    for _ in range(requests):
        began = time.perf_counter()
        response = http.get(path, headers={"Authorization": f"Bearer {key}"}).raise_for_status()
        times_ms.append(round(1000 * (time.perf_counter() - began), 1))
    if path.startswith("/api/") and not (answer["items"] if "items" in (answer := response.json()) else answer):
        raise RuntimeError(f"{path} is empty")
    return Timing(first_ms=times_ms[0], median_ms=statistics.median(times_ms), slowest_ms=max(times_ms[1:]))
