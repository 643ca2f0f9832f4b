"""How quickly a real server answers each list and history of a large installation."""

import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2
import typer
from pydantic import BaseModel

from eval.harness import Saved, SaveOption, machine, run, table
from eval.server import serving
from eval.speed.seeding import Targets, seed_installation, site_of

LIMIT_MS = 200
REQUESTS = 9


class Timing(BaseModel):
    first_ms: float
    median_ms: float
    slowest_ms: float  # of those after the first


class Timed(BaseModel):
    name: str
    administrator: Timing
    one_site: Timing

    @property
    def slowest_ms(self) -> float:
        return max(max(each.first_ms, each.slowest_ms) for each in (self.administrator, self.one_site))


class Scale(Saved):
    NAME = "scale"
    machine: str
    assets: int
    checks: int
    requests: int  # of each page, by each person
    pages: list[Timed]
    routes: list[Timed]

    @property
    def late(self) -> int:
        """How many of the pages and routes had a request that was too slow."""
        return sum(each.slowest_ms > LIMIT_MS for each in (*self.pages, *self.routes))

    def markdown(self) -> str:
        def row(name: str, timed: Timed) -> tuple[str, ...]:
            times_ms = (timed.administrator.median_ms, timed.one_site.median_ms, timed.slowest_ms)
            return name, *(f"{ms:.0f}" for ms in times_ms)

        headings = ("Page", "Administrator, median ms", "One site, median ms", "Slowest request, ms")
        worst = max(self.routes, key=lambda route: route.slowest_ms)
        rows = [row(page.name, page) for page in self.pages]
        rows.append(row(f"The slowest of {len(self.routes)} API lists: {worst.name}", worst))
        late = self.late
        verdict = f"{late} had a request that took longer than" if late else "Every request was answered within"
        return (
            f"{table(headings, rows)}\n\n{self.assets:,} assets and {self.checks:,} checks. Wall time of "
            f"{self.requests} requests each to `relook serve` on loopback, the very first included ({self.machine}). "
            f"{verdict} {LIMIT_MS} ms."
        )


def pages(targets: Targets) -> dict[str, str]:
    subject = f"/subjects/{targets.subject_id}"
    view = f"{subject}/views/{targets.view_id}"
    return {
        "Home": "/",
        "Assets of one site": f"/?site={site_of(0)}",
        "Search that fills a page": "/?q=valvula",
        "Search for one tag": "/?q=a-00025",
        "Search for a field": "/?q=sn0000025",
        "Search that finds nothing": "/?q=nothing",
        "Sites": "/sites",
        "Due": "/due",
        "Overdue": "/due?overdue=true",
        "Due within a week": "/due?within_days=7",
        "Round": "/round",
        "Routes": "/routes",
        "A route": f"/routes/{targets.route_id}",
        "Overview": "/overview",
        "Review queue": "/reviews",
        "Open findings": "/findings",
        "Findings past their date": "/findings?overdue=true",
        "Ended findings": "/findings?ended=true",
        "The busiest asset": subject,
        "Its history": view,
        "Its baselines": f"{view}/baselines",
        "Reports and digest": "/reports",
        "Jobs": "/jobs",
        "Part types": "/parts",
        "A part type's lots": f"/parts/{targets.part_id}",
        "A lot's results": f"/lots/{targets.lot_id}",
        "Condition reports": "/conditions",
        "People": "/people",
    }


def routes(targets: Targets) -> dict[str, str]:
    """The API's lists. None may come back empty, since an empty list is quick for no merit."""
    view = f"/subjects/{targets.subject_id}/views/{targets.view_id}"
    names = ("subjects", "subjects?q=a-00025", "sites", "due", "round", "provisional", "reviews", "findings")
    paths = {name: f"/{name}" for name in (*names, "findings?ended=true", "jobs", "parts", "people")} | {
        "inspection-routes": "/inspection-routes",
        "round?route_id": f"/round?route_id={targets.route_id}",
        "round?limit=200": "/round?limit=200",
        "overview": "/overview",
        "tagged": "/tagged?tag=A-00025",
        "findings?overdue=true": "/findings?overdue=true",
        "findings?work_order": "/findings?work_order=WO-0",
        "repairs": "/repairs",
        "condition-reports": "/condition-reports",
        "readings": f"{view}/readings",
        "log": f"/log/{targets.day}",
        "checks": f"{view}/checks",
        "baselines": f"{view}/baselines",
        "lots": f"/parts/{targets.part_id}/lots",
        "results": f"/lots/{targets.lot_id}/results",
    }
    return {name: f"/api{path}" for name, path in paths.items()}


def _timing(http: httpx2.Client, path: str, key: str, requests: int) -> Timing:
    times_ms = []
    for _ in range(requests):
        began = time.perf_counter()
        response = http.get(path, headers={"Authorization": f"Bearer {key}"}).raise_for_status()
        times_ms.append(round(1000 * (time.perf_counter() - began), 1))
    if path.startswith("/api/"):
        answer = response.json()
        if not (answer.get("items", answer) if isinstance(answer, dict) else answer):
            raise RuntimeError(f"{path} is empty")
    return Timing(first_ms=times_ms[0], median_ms=statistics.median(times_ms), slowest_ms=max(times_ms[1:]))


def measure(root: Path, assets: int, checks: int, requests: int) -> Scale:
    targets, keys = seed_installation(root, assets, checks)
    with serving(root / "data") as api:

        def time_each(paths: dict[str, str]) -> list[Timed]:
            timed = []
            for name, path in paths.items():
                administrator, one_site = (_timing(api.http, path, key, requests) for key in keys)
                timed.append(Timed(name=name, administrator=administrator, one_site=one_site))
            return timed

        return Scale(
            machine=machine(with_cores=True),
            assets=assets,
            checks=checks,
            requests=requests,
            pages=time_each(pages(targets)),
            routes=time_each(routes(targets)),
        )


def main(assets: int = 5000, checks: int = 100_000, save: SaveOption = False) -> None:
    """Fills a data folder, and times its lists and histories. Exits 1 if a request is too slow."""
    if assets < 100 or checks < 5 * assets:
        raise typer.BadParameter("give at least 100 assets, and 5 checks for each.")
    with TemporaryDirectory() as root:
        scale = measure(Path(root), assets, checks, REQUESTS)
    scale.publish(save=save)
    raise typer.Exit(1 if scale.late else 0)


if __name__ == "__main__":
    run(main)
