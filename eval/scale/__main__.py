"""Seeds a data folder, times its lists and histories, and saves the result. Exits 1 if a request is too slow."""

import argparse
import os
import tempfile
from pathlib import Path

from eval.saved import machine
from eval.scale import timing
from eval.scale.saved import LIMIT_MS, Scale, scale_table
from eval.scale.specimen import specimen
from eval.speed.seeding import SITES, Landmarks, seed_assets, seed_jobs_and_parts, site_of
from relook.admin.people import NewPerson, admit
from relook.checks.running import run_check
from relook.platform.access import Caller
from relook.platform.backends.local import open_local
from relook.platform.backends.local.folder import DataFolder
from relook.platform.records.people import Access

ASSETS, CHECKS, REQUESTS = 5000, 100_000, 9


def seeded(root: Path, assets: int, checks: int) -> tuple[Landmarks, tuple[str, str]]:
    """With the keys of an administrator, and of one who is limited to a site."""
    like, folder = specimen(root / "specimen"), DataFolder(root / "data")
    folder.create()
    with open_local(folder, run_check) as backend:
        first, limited = (admit(backend, NewPerson(name="Lead", role=Access.ADMIN, site=s)) for s in ("", site_of(0)))
        for number in range(2 * SITES):
            admit(backend, NewPerson(name=f"Technician {number}", site=site_of(number)))
        part_id, lot_id = seed_jobs_and_parts(backend, Caller(first.person), assets)
    view, day = seed_assets(folder.root / "records.sqlite", like, assets, checks)
    return Landmarks(view.subject_id, view.id, day, part_id, lot_id), (first.key, limited.key)


def measure(root: Path, assets: int, checks: int, requests: int) -> Scale:
    marks, keys = seeded(root, assets, checks)
    with timing.serving(root / "data") as http:
        pages, routes = (
            [timing.timed(http, name, path, keys, requests) for name, path in paths.items()]
            for paths in (timing.pages(marks), timing.routes(marks))
        )
    where = f"{machine()}, {os.cpu_count()} cores"
    return Scale(machine=where, assets=assets, checks=checks, requests=requests, pages=pages, routes=routes)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--assets", type=int, default=ASSETS, help="at least 100; only the default size is saved")
    parser.add_argument("--checks", type=int, default=CHECKS, help="at least 5 for each asset")
    given = parser.parse_args()
    if given.assets < 100 or given.checks < 5 * given.assets:
        parser.error("give at least 100 assets, and 5 checks for each")
    with tempfile.TemporaryDirectory() as root:
        scale = measure(Path(root), given.assets, given.checks, REQUESTS)
    print(scale_table(scale))
    if (given.assets, given.checks) == (ASSETS, CHECKS):
        scale.save("scale")
    return any(each.slowest_ms > LIMIT_MS for each in (*scale.pages, *scale.routes))


if __name__ == "__main__":
    raise SystemExit(main())
