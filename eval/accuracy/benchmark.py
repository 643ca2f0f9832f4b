"""Scores relook and its peers on the benchmark's photos. eval/README.md describes the suites."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Annotated

import typer
from pydantic import BaseModel

from eval.accuracy import dinov2, published
from eval.harness import RESULTS, ListWrongOption, PhotosOption, Saved, SaveOption, run, table
from eval.split import OLDER_PARTS, PHOTOS, SIDES, Side, SideOption, load_cases, side_of
from relook.engine import Settings
from relook.evaluation.cases import Case
from relook.evaluation.grading import Answer, Grade, Outcome, Tally, tallies
from relook.evaluation.report import HEADINGS, Report, cells, table_text
from relook.evaluation.running import Examiner

FIELD_SUITES = ("light", "history", "extreme", "revisit", "wear", "repair")
SUITES = (*FIELD_SUITES, "close", "wide", "real", "rooms", OLDER_PARTS, "pcb", "fine", "refuse", "gate")
PEERS: dict[str, Callable[[bytes, bytes], published.Result]] = {**published.METHODS, "dinov2": dinov2.dinov2}
METHODS = ("relook", *PEERS)
WITH_SECOND_SHOT = "relook+second"
HEADLINE_SUITES = {
    "close": "Hand-held, from nearly the same spot (planted)",
    "wide": "Hand-held, after a large move (planted)",
    "light": "On another day, or under another lamp (planted)",
    "revisit": "Vehicles and objects that came or went",
    "wear": "Pitting on a ball screw",
    "repair": "Before and after a repair",
    "rooms": "Rooms, after a large move",
}


class Row(BaseModel):
    """How one method did on the cases of one suite, label and side."""

    method: str
    side: Side
    tally: Tally

    @property
    def key(self) -> tuple[str, str, str, str]:
        return self.method, self.side, self.tally.suite, self.tally.label


class Accuracy(Saved):
    NAME = "relook"
    rows: list[Row]

    @classmethod
    def update(cls, rows: Sequence[Row], folder: Path) -> None:
        """Saves the rows in place of those with the same key, and keeps the rest."""
        earlier = cls.load(folder).rows if cls.path(folder).exists() else []
        cls(rows=list({row.key: row for row in (*earlier, *rows)}.values())).save(folder)


class PeerAccuracy(Accuracy):
    NAME = "published"


def full_table(side: Side, results: Path) -> str:
    """relook's grades in every suite, with their causes."""
    lines = []
    for row in Accuracy.load(results).rows:
        if row.side == side:
            suite, label, *grades = cells(row.tally)
            lines.append((suite, label, "two when unsure" if row.method == WITH_SECOND_SHOT else "one", *grades))
    suites = [suite for suite, *_ in lines]
    lines.sort(key=lambda line: (suites.index(line[0]), line[1] != "same", line[1:3]))
    return table((*HEADINGS[:2], "Shots", *HEADINGS[2:]), lines)


def methods_table(side: Side, results: Path) -> str:
    """relook beside each of its peers."""

    def cell(tally: Tally | None) -> str:
        return f"{tally.right / tally.cases:.0%} / {tally.wrong / tally.cases:.0%}" if tally else ""

    groups = _tallies_by_method(side, results)
    methods = list(dict.fromkeys(method for group in groups.values() for method in group))
    rows = [(*key, group["relook"].cases, *map(cell, map(group.get, methods))) for key, group in groups.items()]
    return (
        f"{table(('Suite', 'Label', 'Cases', *methods), rows)}\n\n"
        "Each cell is the share right / the share wrong. Most of the rest went to a person, or back for a retake."
    )


def headline_table(results: Path) -> str:
    """The README's summary of the held-out scenes, in plain words."""
    groups = _tallies_by_method("held-out", results)

    def cell(suite: str, label: str, mistake: str) -> str:
        tally = groups.get((suite, label), {}).get("relook")
        return f"{tally.right} of {tally.cases} right; {mistake}: {tally.wrong}" if tally else ""

    rows = [
        (situation, cell(suite, "changed", "missed"), cell(suite, "same", "false alarms"))
        for suite, situation in HEADLINE_SUITES.items()
    ]
    return table(("Photos", "When something had changed", "When nothing had"), rows)


def _tallies_by_method(side: Side, results: Path) -> dict[tuple[str, str], dict[str, Tally]]:
    """For each suite and label, each method's tally. relook's is with the second shot, where the suite has one."""
    groups: dict[tuple[str, str], dict[str, Tally]] = defaultdict(dict)
    own = sorted(Accuracy.load(results).rows, key=lambda row: row.method == WITH_SECOND_SHOT)
    for row in (*own, *PeerAccuracy.load(results).rows):
        if row.side == side:
            method = "relook" if row.method == WITH_SECOND_SHOT else row.method
            groups[row.tally.suite, row.tally.label][method] = row.tally
    suites = [suite for suite, _ in groups]
    return {key: groups[key] for key in sorted(groups, key=lambda key: (suites.index(key[0]), key[1] != "same"))}


def score(method: str, cases: Sequence[Case], report: Report | None) -> dict[str, list[Outcome]]:
    """The outcomes, by the name of their rows. One run scores relook twice: on one shot, and with the second."""
    outcomes, examiner = defaultdict(list), Examiner(Settings())
    for case in cases:
        if method in PEERS:
            result = PEERS[method](case.references[0].read_bytes(), case.photo.read_bytes())
            answer = Answer(result.verdict.replace("unaligned", "different"), boxes=tuple(result.boxes))
            outcomes[method].append(Outcome(case, answer))
            continue
        examined = examiner.examine(case)
        outcomes[method].append(examined.one_shot)
        if case.second:
            outcomes[WITH_SECOND_SHOT].append(examined.outcome)
        if report:
            report.add(examined)
    return outcomes


def print_mistakes(outcomes: Sequence[Outcome]) -> None:
    for outcome in outcomes:
        if outcome.grade is not Grade.RIGHT:
            case = outcome.case
            print(f"{outcome.grade}: {case.suite}, {case.photo} is {case.label}, got {outcome.cause}")


def require_known(names: list[str] | None, known: Collection[str]) -> None:
    if unknown := sorted(set(names or ()) - set(known)):
        raise typer.BadParameter(f"{', '.join(unknown)}: choose from {', '.join(known)}.")


def main(
    methods: Annotated[list[str] | None, typer.Option(help="relook by default. Repeat it for several.")] = None,
    suite: Annotated[list[str] | None, typer.Option(help="All by default. Repeat it for several.")] = None,
    side: SideOption = None,
    photos: PhotosOption = PHOTOS,
    list_wrong: ListWrongOption = False,
    report: Annotated[Path | None, typer.Option(help="An HTML file that pictures each of relook's mistakes.")] = None,
    save: SaveOption = False,
    results: Annotated[Path, typer.Option(help="The folder to save in.")] = RESULTS,
) -> None:
    """Scores relook or its peers on the benchmark's photos."""
    require_known(methods, METHODS)
    require_known(suite, SUITES)
    cases, mistakes = load_cases(suite or SUITES, side, photos), Report(photos) if report else None
    for method in methods or ["relook"]:
        rows = []
        for each_side in SIDES:
            chosen = [case for case in cases if side_of(case.scene) == each_side]
            for name, outcomes in score(method, chosen, mistakes).items():
                print(f"\n{name}, {each_side} scenes\n{table_text(tallies(outcomes))}", flush=True)
                rows += [Row(method=name, side=each_side, tally=tally) for tally in tallies(outcomes)]
                if list_wrong:
                    print_mistakes(outcomes)
        if save:
            (PeerAccuracy if method in PEERS else Accuracy).update(rows, results)
    if report and mistakes:
        report.write_bytes(mistakes.html().encode())


if __name__ == "__main__":
    run(main)
