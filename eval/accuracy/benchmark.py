"""Scores relook and its peers on the benchmark's photos. eval/README.md describes the suites."""

import argparse
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import cv2

from eval.accuracy import dinov2, published
from eval.figures import speed_table
from eval.saved import RESULTS, SIDES, Accuracy, Row, Side
from eval.speed.large_photos import measure_speed
from eval.split import PHOTOS, held_out
from relook.engine import Settings
from relook.evaluation.cases import Case, find_cases
from relook.evaluation.grading import Answer, Grade, Outcome, tallies
from relook.evaluation.report import Report, table_text
from relook.evaluation.running import Examiner
from relook.platform.errors import BadInput

FIELD_SUITES = ("light", "history", "extreme", "revisit", "wear", "repair")
SUITES = (*FIELD_SUITES, "close", "wide", "real", "rooms", "parts", "pcb", "fine", "refuse", "gate", "speed")
PEERS: dict[str, Callable[[bytes, bytes], published.Result]] = {**published.METHODS, "dinov2": dinov2.dinov2}
METHODS = ("relook", *PEERS)


def all_cases(photos: Path = PHOTOS) -> list[Case]:
    """The field set's scenes, where there is one, and then the older set."""
    field = find_cases(photos / "field") if (photos / "field").is_dir() else []
    return [case for case in field if case.suite in FIELD_SUITES] + find_cases(photos)


def side_of(case: Case) -> Side:
    return "held-out" if held_out(case.scene) else "fitting"


def score(method: str, chosen: Sequence[Case], report: Report | None) -> dict[str, list[Outcome]]:
    """relook is scored twice from one run: from one shot, and with the second shot when unsure."""
    if method in PEERS:
        return {method: [_by_peer(method, case) for case in chosen]}
    outcomes, examiner = defaultdict(list), Examiner(Settings())
    for case in chosen:
        examined = examiner.examine(case)
        outcomes["relook"].append(examined.one_shot)
        if case.second:
            outcomes["relook+second"].append(examined.outcome)
        if report:
            report.add(examined)
    return outcomes


def _by_peer(method: str, case: Case) -> Outcome:
    result = PEERS[method](case.references[0].read_bytes(), case.photo.read_bytes())
    return Outcome(case, Answer(result.verdict.replace("unaligned", "different"), boxes=tuple(result.boxes)))


def _grade(method: str, cases: list[Case], options: argparse.Namespace) -> None:
    rows: list[Row] = []
    report = Report(options.photos) if options.report and method == "relook" else None
    for side in options.side:
        chosen = [case for case in cases if side_of(case) == side and case.suite in {*options.suite} - {"speed"}]
        for name, outcomes in score(method, chosen, report).items():
            if outcomes:
                print(f"\n{name}, {side} scenes\n{table_text(tallies(outcomes))}", flush=True)
            rows += [Row(method=name, side=side, tally=tally) for tally in tallies(outcomes)]
            for outcome in outcomes:
                if options.list_wrong and outcome.grade is not Grade.RIGHT:
                    case = outcome.case
                    print(f"{outcome.grade}: {case.suite}, {case.photo} is {case.label}, got {outcome.cause}")
    if report:
        options.report.write_bytes(report.html().encode())
    if options.save and rows:
        file = "relook" if method == "relook" else "published"
        (Accuracy.load(file, options.results) or Accuracy()).updated(rows).save(file, options.results)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m eval.accuracy.benchmark", description=__doc__)
    parser.add_argument("--photos", type=Path, default=PHOTOS, help="the folder that holds cases.json")
    parser.add_argument("--side", nargs="+", choices=SIDES, default=SIDES, help="tune only on fitting")
    parser.add_argument("--suite", nargs="+", choices=SUITES, default=SUITES)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=["relook"], help="dinov2 needs PyTorch")
    parser.add_argument("--list-wrong", action="store_true", help="name each case that is not right")
    parser.add_argument("--report", type=Path, help="write an HTML report with a picture of each of relook's mistakes")
    parser.add_argument("--save", action="store_true", help="replace the saved figures for what was run")
    parser.add_argument("--results", type=Path, default=RESULTS, help="the folder to save in")
    return parser


def main(arguments: Sequence[str] | None = None) -> None:
    options = _parser().parse_args(arguments)
    try:
        cases = [case for case in all_cases(options.photos) if side_of(case) in options.side]
    except BadInput as error:
        raise SystemExit(str(error)) from error
    for method in options.methods:
        _grade(method, cases, options)
    if "speed" in options.suite and (timed := [case for case in cases if case.suite == "speed"]):
        speed = measure_speed(timed)
        print(f"\n{speed_table(speed)}")
        if options.save:
            speed.save("speed", options.results)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    main()
