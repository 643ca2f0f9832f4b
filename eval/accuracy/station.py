"""The station on the simulated cell: its scores over several seeds, and its speed with the records written."""

import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer
from pydantic import BaseModel

from eval.harness import Saved, SaveOption, machine, run, table
from relook.admin.people import owner
from relook.parts.ingest import Batch, ingest
from relook.parts.part_types import NewPartType, create_part_type, keep_picture
from relook.parts.station import simulation
from relook.parts.station.desk import Order
from relook.parts.station.executor import inspect_part
from relook.parts.station.journal import Journal
from relook.parts.station.line import Station
from relook.parts.station.link import BATCH
from relook.parts.station.simulation import Scores, Simulated, Trial
from relook.photos.cameras import Camera, Control
from relook.platform.access import Caller
from relook.platform.backends.local import open_local
from relook.platform.backends.local.folder import DataFolder
from relook.results import Box
from relook.samples.cell import SHAPES, Cell
from relook.vision.arrays import Image

FIRST_SEED = 5000  # the inspector was designed on lower seeds
TIMED_PER_SHAPE = 40
_WORST = {"accuracy": min, "false_accept": max, "false_reject": max, "policy_match": min, "sent_to_review": max}


class Pace(BaseModel):
    parts: int
    captures_per_part: float
    not_passed_share: float  # these are the slow ones, since their pictures are drawn and written
    cpu_parts_per_s: float
    wall_parts_per_s: float
    server_cpu_parts_per_s: float


class StationResults(Saved):
    NAME = "station"
    machine: str
    references: int
    runs: list[Simulated]
    mistakes: dict[str, int]  # parts that did not match the policy, by what they were and what became of them
    pace: Pace

    def markdown(self) -> str:
        def row(title: str, scores: Sequence[Scores], *, worst: bool = False) -> list[str]:
            figures = (
                (worst_of if worst else fmean)(getattr(each, name) for each in scores)
                for name, worst_of in _WORST.items()
            )
            return [title, *(f"{figure:.2%}" for figure in figures)]

        runs, pace = self.runs, self.pace
        mistakes = "; ".join(f"{what} ({count})" for what, count in sorted(self.mistakes.items()))
        headings = ("Accuracy", "False accepts", "False rejects", "Policy match", "Sent to review")
        rows = [
            row(f"Mean of {len(runs)} seeds", runs),
            row("The worst in each column", runs, worst=True),
            row("One uncorrected photo, mean", [run.one_shot for run in runs]),
        ]
        lines = [
            table((f"{runs[0].parts} parts, {self.references} references a shape", *headings), rows),
            "",
            f"The target is an accuracy above 97%. The mistakes: {mistakes or 'none'}.",
            "",
            f"At 640 by 480 on one core, with the records written: {pace.cpu_parts_per_s:g} parts a second of CPU "
            f"time, and {pace.wall_parts_per_s:g} by the clock. That is over {pace.parts} parts with "
            f"{pace.captures_per_part:g} captures each, of which {pace.not_passed_share:.0%} did not pass and so had "
            "their pictures drawn and stored. The camera's own time is left out. A local server stores and signs "
            f"{pace.server_cpu_parts_per_s:g} of them a second of CPU time. {self.machine}.",
        ]
        return "\n".join(lines)


@dataclass
class _RecordedCamera:
    """Takes a camera's pictures once and then plays them back, so that drawing them is not timed."""

    camera: Camera
    pictures: list[Image] = field(default_factory=list)
    playing: Iterator[Image] | None = None
    controls: frozenset[Control] = frozenset(Control)

    def capture(self) -> Image:
        return next(self.playing) if self.playing else self._record(self.camera.capture())

    def close_up(self, box: Box) -> Image:
        return next(self.playing) if self.playing else self._record(self.camera.close_up(box))

    def adjust(self, control: Control, direction: int) -> None:
        self.camera.adjust(control, direction)

    def reset(self) -> None:
        self.camera.reset()

    def _record(self, picture: Image) -> Image:
        self.pictures.append(picture)
        return picture


def measure_pace(per_shape: int = TIMED_PER_SHAPE, seed: int = FIRST_SEED) -> Pace:
    """Times a part from its first picture to its result on disk and its JSON line, remedies and close-ups included."""
    cpu_s = wall_s = 0.0
    results = []
    with tempfile.TemporaryDirectory() as folder, closing(Journal(Path(folder, "station"))) as journal:
        for shape in SHAPES:
            cell = Cell(seed, shape)
            recipe = simulation.recipe_of(cell)
            station = Station("bench", "part", recipe, journal)
            for _ in range(per_shape):
                cell.next_part()
                inspect_part(recipe.model, tape := _RecordedCamera(cell.camera), recipe.settings.policy.station)
                tape.playing = iter(tape.pictures)
                began_cpu_s, began_wall_s = time.process_time(), time.perf_counter()
                results.append(station.record(*station.inspect(tape), Order("lot", "")))
                results[-1].model_dump_json()
                cpu_s += time.process_time() - began_cpu_s
                wall_s += time.perf_counter() - began_wall_s
        if any(each.reason == "error" for each in results):
            raise SystemExit("An inspection failed. Only finished ones are timed.")
        server_s = _ingest_cpu_s(journal, DataFolder(Path(folder, "server")))
    return Pace(
        parts=len(results),
        captures_per_part=round(sum(each.captures for each in results) / len(results), 2),
        not_passed_share=round(sum(not each.passed for each in results) / len(results), 2),
        cpu_parts_per_s=round(len(results) / cpu_s, 1),
        wall_parts_per_s=round(len(results) / wall_s, 1),
        server_cpu_parts_per_s=round(len(results) / server_s),
    )


def _ingest_cpu_s(journal: Journal, folder: DataFolder) -> float:
    """The CPU time that a local server takes to store, sign and mail about the journal's results, without HTTP."""
    folder.create()
    with open_local(folder, lambda *_: None) as backend:
        caller = Caller(owner(backend))
        part_id = create_part_type(backend, caller, NewPartType(name="part")).subject.id
        began_s = time.process_time()
        while unsent := journal.unsent(BATCH):
            for report in unsent.reports:
                for sha256, data in journal.pictures(report.id).items():
                    keep_picture(backend, caller, part_id, sha256, data)
            ingest(
                backend, caller, part_id, Batch.model_validate({"results": [e.model_dump() for e in unsent.reports]})
            )
            journal.confirm(report.id for report in unsent.reports)
        return time.process_time() - began_s


def measure(seeds: range, parts: int) -> StationResults:
    runs, mistakes = [], Counter[str]()
    for seed in seeds:
        pairs = list(simulation.trials(parts, seed))
        runs.append(simulation.summed_up(pairs, seed))
        mistakes.update(_describe_mistake(trial) for trial, _ in pairs if not trial.matches_policy)
    return StationResults(
        machine=machine(), references=simulation.REFERENCES, runs=runs, mistakes=mistakes, pace=measure_pace()
    )


def _describe_mistake(trial: Trial) -> str:
    truth, due = trial.truth, trial.outcome is simulation.DEMANDED[trial.truth.condition]
    became = f"{trial.outcome}, with the remedies {sorted(trial.remedied)} for {truth.faults}" if due else trial.outcome
    return f"{trial.shape}, {truth.defect or truth.condition}: {became}"


def main(
    seeds: Annotated[int, typer.Option(help=f"How many seeds to run, from {FIRST_SEED} on.")] = 3,
    parts: Annotated[int, typer.Option(help="For each seed.")] = 200,
    save: SaveOption = False,
) -> None:
    """Scores and times the station on the simulated cell."""
    measure(range(FIRST_SEED, FIRST_SEED + seeds), parts).publish(save=save)


if __name__ == "__main__":
    run(main)
