"""Each feature at a usual size and at a large one, through each interface that offers it."""

import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from eval.interfaces.agent import agent_for
from eval.interfaces.api import api_of
from eval.interfaces.inputs import Inputs, Pair
from eval.interfaces.meter import as_command, in_library, metered
from eval.interfaces.saved import Cost, Growth
from eval.interfaces.stocked import stock
from eval.scale.specimen import Specimen, specimen
from eval.speed.seeding import part_report
from relook.parts.ingest import MAX_BATCH, Batch
from relook.platform.backends.local.folder import DataFolder

Spent = dict[str, float]
_STEP = {"title": "Work", "instruction": "Do it.", "claim": "It is done.", "must_show": "All of it."}
_PLAN = {"title": "Timed", "steps": [_STEP | {"work": [{"name": "Middle"}], "keep": [{"name": "Corner"}]}]}
_PLACES = {"Middle": (0.3, 0.3, 0.9, 0.9), "Corner": (0.08, 0.08, 0.28, 0.28)}


@dataclass(frozen=True)
class Feature:
    name: str
    sizes: tuple[int, int]
    unit: str
    given: Callable[[int], Any]  # the input of a size
    ways: Mapping[str, Callable[[Any], Spent]]

    def measured(self) -> Iterator[Growth]:
        (less, more), inputs = self.sizes, [self.given(size) for size in self.sizes]
        for through, way in self.ways.items():
            small, large = (Cost.model_validate({k: round(v, 3) for k, v in way(each).items()}) for each in inputs)
            name = f"{self.name}: {less:,}, {more:,} {self.unit}"
            yield Growth(feature=name, through=through, times=more / less, small=small, large=large)


@dataclass(frozen=True)
class Features:
    inputs: Inputs
    scratch: Path

    def all(self) -> list[Feature]:
        inputs, stocked = self.inputs, self._stocked
        local: dict[str, Callable[[Any], Spent]] = {"library": _by_library, "command": _by_command}
        every = local | {"HTTP": self._check, "MCP": self._by_agent}
        importing = {"command": self._import_by_command, "HTTP": self._import}
        tables = {
            kind: partial(self._task, "/exports", {"table": "checks", "format": kind}) for kind in ("csv", "xlsx")
        }
        return [
            Feature("JPEG", (5, 50), "MP", inputs.still, every),
            Feature("HEIC", (5, 50), "MP", partial(inputs.still, suffix="heic"), every),
            Feature("Clip", (3, 30), "s", inputs.clip, every),
            Feature("Scene", (1, 10), "references", inputs.scene, local),
            Feature("Part", (1, 10), "references", inputs.part, local),
            Feature("Job step", (5, 50), "MP", inputs.still, {"HTTP": self._step}),
            Feature("Station", (10, 100), "parts", partial(inputs.parts, seed=1), {"command": self._station}),
            Feature("Station's upload", (100, 1000), "results", int, {"HTTP": self._results}),
            Feature("Import", (5000, 50_000), "rows", inputs.asset_list, importing),
            Feature("Report", (50, 500), "assets", stocked, {"HTTP": partial(self._task, "/reports", {})}),
            Feature("Checks as CSV", (50, 500), "assets", stocked, {"HTTP": tables["csv"]}),
            Feature("Checks as xlsx", (50, 500), "assets", stocked, {"HTTP": tables["xlsx"]}),
            Feature("Backup", (50, 500), "assets", stocked, {"command": _backup}),
            Feature("Restore", (50, 500), "assets", stocked, {"command": self._restore}),
        ]

    def fresh(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch), "data")

    @cached_property
    def _specimen(self) -> Specimen:
        return specimen(self.fresh())

    def _stocked(self, assets: int) -> Path:
        data = self.scratch / f"assets-{assets}"
        return data if data.exists() else stock(data, self._specimen, assets, self.inputs.changed.photo)

    def _check(self, pair: Pair) -> Spent:
        with api_of(self.fresh()) as api:
            subject_id = api.asset_for(pair)
            with metered(api.pid) as spent:
                api.check(subject_id, pair.photo, pair.due)
        return spent

    def _by_agent(self, pair: Pair) -> Spent:
        with agent_for(pair, self.fresh()) as (call, (subject_id, _)):
            call("assess_quality", photo=pair.photo.name, subject_id=subject_id)  # loads OpenCV
            check, spent = call("compare_with_memory", photo=pair.photo.name, subject_id=subject_id)
        if check["verdict"] != pair.due:
            raise SystemExit(f"{pair.photo}: {check['verdict']}. Only right answers are timed.")
        return spent

    def _step(self, pair: Pair) -> Spent:
        zones = [
            {"name": name, "polygon": [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]}
            for name, (x0, y0, x1, y1) in _PLACES.items()
        ]
        with api_of(self.fresh()) as api:
            api.call("/job-templates", {"id": "timed", "plans": {"en": _PLAN}})
            job_id = api.call("/jobs", {"template_id": "timed"})["id"]
            api.settled(api.send(job_id, pair.references[0]))
            for question in api.get(f"/jobs/{job_id}")["questions"]:
                ticked, check_id = [item["key"] for item in question["checklist"]], question["check"]["id"]
                api.call(f"/reviews/{check_id}/job", {"confirmed": True, "ticked": ticked, "reason": "Seen"})
                api.settled(check_id)
            api.call(f"/jobs/{job_id}/zones", {"step": 1, "zones": zones}, "PUT")
            with metered(api.pid) as spent:
                api.check(job_id, pair.photo, pair.due)
        return spent

    def _station(self, pictures: Path) -> Spent:
        references = self.inputs.parts(10, 0)
        return as_command("station", references, "--folder", pictures, "--once", "--port", 0, "--data", self.fresh())

    def _results(self, count: int) -> Spent:
        reports = [part_report("Lot", datetime.now(UTC), good=number % 10 > 0) for number in range(count)]
        batches = [Batch(results=tuple(reports[at : at + MAX_BATCH])) for at in range(0, count, MAX_BATCH)]
        with api_of(self.fresh()) as api:
            part_id = api.call("/parts", {"name": "Timed"})["id"]
            with metered(api.pid) as spent:
                for batch in batches:
                    api.call(f"/parts/{part_id}/results", batch.model_dump(mode="json"))
        return spent

    def _import_by_command(self, file: Path) -> Spent:
        (data := DataFolder(self.fresh())).create()
        return as_command("assets", "import", file, "--data", data.root)

    def _import(self, file: Path) -> Spent:
        with api_of(self.fresh()) as api, metered(api.pid) as spent:
            if not api.task("/imports", {}, file)["written"]:
                raise SystemExit(f"{file} was not imported.")
        return spent

    def _task(self, path: str, order: object, data: Path) -> Spent:
        with api_of(data) as api, metered(api.pid) as spent:
            api.task(path, order)
        return spent

    def _restore(self, data: Path) -> Spent:
        if not data.with_suffix(".zip").exists():
            _backup(data)
        return as_command("import", data.with_suffix(".zip"), "--data", self.fresh())


def _by_library(pair: Pair) -> Spent:
    return in_library(pair.references, pair.photo, pair.due)


def _by_command(pair: Pair) -> Spent:
    more = (f"--reference={path}" for path in pair.references[1:])
    return as_command("compare", pair.references[0], pair.photo, *more, exits=int(pair.due == "changed"))


def _backup(data: Path) -> Spent:
    return as_command("export", data.with_suffix(".zip"), "--data", data)
