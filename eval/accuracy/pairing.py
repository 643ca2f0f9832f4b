"""Measures `compare_sets`: how it pairs shuffled scenes, and how long it takes. See docs/internals/figures.md."""

import os
import random
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import typer
from pydantic import BaseModel

import relook
from eval.accuracy.identification import cached_photo, distractor, distractor_pool
from eval.harness import ListWrongOption, Saved, SaveOption, machine, memory_mb, run, table
from eval.split import Side, load_cases, require_held_out
from relook.evaluation.cases import Case
from relook.evaluation.grading import share_text
from relook.photos import encode_jpeg

# The suites that the timed sets are drawn from, in this order. Each scene is used once.
TIMED_SUITES = ("close", "wide", "light", "real", "revisit", "repair")
GROWTH_SIZES, GROWTH_SCENES = (100, 1000), 10

Shot = tuple[str, Path]  # what it shows, and its file


@dataclass
class Trial:
    """Two sets. A pair is right if both photos show the same thing."""

    before: list[Shot] = field(default_factory=list)
    after: list[Shot] = field(default_factory=list)


class Tally(BaseModel):
    name: str
    photos: int = 0  # after-photos
    with_partner: int = 0
    right: int = 0
    wrong: int = 0
    look_alike: int = 0


class Pairing(Saved):
    NAME = "pairing"
    scenes: int
    tallies: list[Tally]

    def markdown(self) -> str:
        headings = ("Sets", "After-photos", "With a partner", "Paired rightly", "Paired wrongly", "Called look-alike")
        rows = [
            (
                each.name,
                each.photos,
                each.with_partner,
                share_text(each.right, each.with_partner),
                share_text(each.wrong, each.photos),
                each.look_alike,
            )
            for each in self.tallies
        ]
        return f"{table(headings, rows)}\n\nOn {self.scenes} scenes."


class PairingSpeed(Saved):
    NAME = "pairing-speed"
    machine: str
    photos: int
    pairs: int
    wrong: int
    cpu_s: float
    clock_s: float
    load_average: float
    peak_mb: float

    def markdown(self) -> str:
        return (
            f"{self.photos} photos against {self.photos} take {self.cpu_s:.0f} s of CPU time, and "
            f"{self.peak_mb:.0f} MB at the peak. By the clock they took {self.clock_s:.0f} s, with a load average of "
            f"{self.load_average:.1f} as the run began. "
            f"They made {self.pairs} pairs, {self.wrong} of them across scenes. {self.machine}."
        )


class Growth(BaseModel):
    before: int
    reading_cpu_ms: int  # for each before-photo
    pairing_cpu_ms: int  # for each after-photo
    right: int
    peak_mb: int


class PairingGrowth(Saved):
    NAME = "pairing-growth"
    after: int
    runs: list[Growth]

    def markdown(self) -> str:
        headings = ("Before-photos", "CPU ms to read one", "CPU ms to pair and compare one", f"Right, of {self.after}")
        return table((*headings, "Peak MB"), ([*each.model_dump().values()] for each in self.runs))


def _named(shots: Sequence[Shot], rng: random.Random) -> dict[str, Shot]:
    """The shots under names that say nothing, in a random order."""
    return {f"{rng.getrandbits(40):010x}.jpg": shot for shot in shots}


def score(name: str, trials: Sequence[Trial], list_wrong: bool) -> Tally:
    tally, rng = Tally(name=name), random.Random(0)
    for trial in trials:
        before, after = _named(trial.before, rng), _named(trial.after, rng)
        result = relook.compare_sets(*({name: path for name, (_, path) in each.items()} for each in (before, after)))
        partners = {pair.after: {before[each][0] for each in (pair.before, *pair.also_before)} for pair in result.pairs}
        present = {thing for thing, _ in trial.before}
        tally.look_alike += len(result.look_alikes)
        for after_name, (thing, path) in after.items():
            paired = partners.get(after_name)
            tally.photos += 1
            tally.with_partner += thing in present
            tally.right += paired == {thing}
            tally.wrong += paired not in (None, {thing})
            if list_wrong and paired != ({thing} if thing in present else None):
                print(f"{name}: {thing} {path.name} went to {paired}")
    return tally


def _trials(cases: Sequence[Case]) -> Iterator[tuple[str, list[Trial]]]:
    scenes: defaultdict[str, list[Case]] = defaultdict(list)
    for case in cases:
        scenes[case.scene].append(case)
    baselines = [(scene, own[0].references[0]) for scene, own in scenes.items()]
    turns = range(max(map(len, scenes.values())))
    yield (
        "Shuffled",
        [Trial(baselines, [(scene, own[n].photo) for scene, own in scenes.items() if n < len(own)]) for n in turns],
    )
    last_shots = [(scene, own[-1].photo) for scene, own in scenes.items()]
    yield "Half the partners absent", [Trial(baselines[half::2], last_shots) for half in (0, 1)]

    doubled, twins_before, twins_after = Trial(list(baselines)), Trial(list(baselines)), Trial(baselines)
    for scene, own in scenes.items():
        plain, planted = own[0], next((case for case in own if case.label == "changed"), None)
        if planted and plain.second and planted.second:
            twin = f"{scene}, look-alike"
            doubled.before.append((scene, plain.second))
            doubled.after.append((scene, planted.photo))
            # Each after-photo was shot from the same spot as the other thing's before-photo, or nearer to it.
            twins_before.before.append((twin, planted.photo))
            twins_before.after += [(scene, plain.photo), (twin, planted.second)]
            twins_after.after += [(scene, plain.photo), (twin, planted.second)]
    yield "Two before-photos of each place", [doubled]
    yield "A look-alike in both sets", [twins_before]
    yield "A look-alike only after", [twins_after]


def accuracy(side: Side = "held-out", list_wrong: ListWrongOption = False, save: SaveOption = False) -> None:
    """Pairs the `close` scenes: shuffled, with partners absent, shot twice, and beside look-alikes."""
    require_held_out(side, save)
    cases = load_cases(["close"], side)
    tallies = [score(name, trials, list_wrong) for name, trials in _trials(cases)]
    Pairing(scenes=len({case.scene for case in cases}), tallies=tallies).publish(save=save)


def speed(photos: int = 100, save: SaveOption = False) -> None:
    """Times two folders of real scenes, of which every other one is changed where its suite has such a photo."""
    chosen: dict[str, Case] = {}
    for suite in TIMED_SUITES:
        cases = load_cases([suite])
        for scene in dict.fromkeys(case.scene for case in cases):
            own = [case for case in cases if case.scene == scene]
            wanted = "changed" if len(chosen) % 2 else "same"
            chosen.setdefault(scene.removeprefix("close/"), next((c for c in own if c.label == wanted), own[0]))
    if len(chosen) < photos:
        raise typer.BadParameter(f"there are only {len(chosen)} scenes.")
    with tempfile.TemporaryDirectory() as root:
        before, after = Path(root, "before"), Path(root, "after")
        for folder in (before, after):
            folder.mkdir()
        for number, case in enumerate(list(chosen.values())[:photos]):
            (before / f"{number}.jpg").symlink_to(case.references[0])
            (after / f"{number}.jpg").symlink_to(case.photo)
        load, began_s, cpu_s = os.getloadavg()[0], time.monotonic(), time.process_time()
        result = relook.compare_sets(before, after)
    PairingSpeed(
        machine=machine(with_cores=True),
        photos=photos,
        pairs=len(result.pairs),
        wrong=sum(pair.before != pair.after for pair in result.pairs),
        cpu_s=round(time.process_time() - cpu_s, 1),
        clock_s=round(time.monotonic() - began_s, 1),
        load_average=round(load, 1),
        peak_mb=round(memory_mb(os.getpid(), peak=True)),
    ).publish(save=save)


def growth(save: SaveOption = False) -> None:
    """Pairs a few after-photos with their partners among 100 and then 1,000 before-photos."""
    cases = list({case.scene: case for case in load_cases(["close"], "fitting")}.values())[:GROWTH_SCENES]
    pool, after = distractor_pool(cases), {case.scene: case.photo for case in cases}
    with tempfile.TemporaryDirectory() as root:
        others = {f"other-{number}": Path(root, f"{number}.jpg") for number in range(max(GROWTH_SIZES) - len(cases))}
        for number, path in enumerate(others.values()):
            path.write_bytes(encode_jpeg(distractor(pool, number).working))
            cached_photo.cache_clear()  # or the pool would count in the peak
        before = [*((case.scene, case.references[0]) for case in cases), *others.items()]
        relook.compare(cases[0].references[0], cases[1].photo)  # loads the networks
        runs = [_timed_steps(dict(before[:size]), after) for size in GROWTH_SIZES]
    PairingGrowth(after=len(after), runs=runs).publish(save=save)


def _timed_steps(before: dict[str, Path], after: dict[str, Path]) -> Growth:
    began_s, ended_s = time.process_time(), dict[str, float]()
    result = relook.compare_sets(before, after, progress=lambda *told: ended_s.update({told[2]: time.process_time()}))
    read_s, *_, paired_s = ended_s.values()
    return Growth(
        before=len(before),
        reading_cpu_ms=round(1000 * (read_s - began_s) / len(before)),
        pairing_cpu_ms=round(1000 * (paired_s - read_s) / len(after)),
        right=sum(pair.before == pair.after for pair in result.pairs),
        peak_mb=round(memory_mb(os.getpid(), peak=True)),
    )


if __name__ == "__main__":
    run(accuracy, speed, growth)
