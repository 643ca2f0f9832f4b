"""Real parts by product: relook told that it sees parts, relook left to guess, and the DINOv2 peer."""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from pathlib import Path

import cv2
from pydantic import BaseModel

import relook
from eval.accuracy.dinov2 import dinov2_part
from eval.saved import SIDES, Saved, Side, table
from eval.split import PHOTOS, held_out
from relook.evaluation.cases import Case, find_cases
from relook.evaluation.grading import Answer, Grade, Outcome, Tally, tallies

OLDER_SUITE = "older parts"  # both sets have a suite named `parts`
SUITES = ("parts", "one-part", OLDER_SUITE)
LABELS = {"same": "good", "changed": "defective"}
TITLES = {"relook": "relook", "dinov2": "`dinov2` peer", "relook-auto": "relook, left to guess"}

_prepared = lru_cache(maxsize=2)(relook.prepare)


class PartsRow(BaseModel):
    method: str
    side: Side
    product: str
    tally: Tally

    @property
    def key(self) -> tuple[str, str, str, str]:
        return self.method, self.product, self.tally.suite, self.tally.label


class RealParts(Saved):
    rows: list[PartsRow]

    def updated(self, rows: Iterable[PartsRow]) -> "RealParts":
        return RealParts(rows=list({row.key: row for row in (*self.rows, *rows)}.values()))

    def totals(self) -> str:
        return self._table(("Suite", "Side"), lambda row: (f"`{row.tally.suite}`", row.side))

    def by_product(self) -> str:
        return self._table(("Suite", "Side", "Product"), lambda row: (f"`{row.tally.suite}`", row.side, row.product))

    def _table(self, headings: Sequence[str], group_of: Callable[[PartsRow], tuple[str, ...]]) -> str:
        """Right / wrong for each method, of the cases in each group."""
        groups: dict[tuple[str, ...], dict[str, list[Tally]]] = defaultdict(lambda: defaultdict(list))
        for row in sorted(self.rows, key=_order):
            groups[*group_of(row), LABELS[row.tally.label]][row.method].append(row.tally)
        lines = []
        for group, by_method in groups.items():
            cases = max(sum(each.cases for each in counted) for counted in by_method.values())
            lines.append((*group, cases, *(_right_and_wrong(by_method[method]) for method in TITLES)))
        return table((*headings, "Parts", "Cases", *TITLES.values()), lines)


def _order(row: PartsRow) -> tuple[int, int, str, bool]:
    return SUITES.index(row.tally.suite), SIDES.index(row.side), row.product, row.tally.label != "same"


def _right_and_wrong(counted: Sequence[Tally]) -> str:
    return f"{sum(each.right for each in counted)} / {sum(each.wrong for each in counted)}" if counted else ""


def part_cases(photos: Path = PHOTOS) -> list[Case]:
    field = find_cases(photos / "field") if (photos / "field").is_dir() else []
    older = [case.model_copy(update={"suite": OLDER_SUITE}) for case in find_cases(photos) if case.suite == "parts"]
    return [case for case in field if case.suite in SUITES] + older


def _by_relook(case: Case, mode: str) -> Answer:
    return Answer.of(relook.compare(_prepared(case.references), case.photo, mode=mode))


def _by_peer(case: Case) -> Answer:
    result = dinov2_part([each.read_bytes() for each in case.references], case.photo.read_bytes())
    return Answer(result.verdict, boxes=tuple(result.boxes))


METHODS: dict[str, Callable[[Case], Answer]] = {
    "relook": partial(_by_relook, mode="part"),
    "dinov2": _by_peer,
    "relook-auto": partial(_by_relook, mode="auto"),
}


def side_of(case: Case) -> Side:
    return "held-out" if held_out(case.scene) else "fitting"


def measure(method: str, cases: Sequence[Case], *, list_wrong: bool = False) -> list[PartsRow]:
    by_product: dict[tuple[Side, str], list[Outcome]] = defaultdict(list)
    for case in cases:
        outcome = Outcome(case, METHODS[method](case))
        by_product[side_of(case), case.scene].append(outcome)
        if list_wrong and outcome.grade is not Grade.RIGHT:
            print(f"{method}, {outcome.grade}: {case.suite}, {case.photo} is {case.label}, got {outcome.cause}")
    return [
        PartsRow(method=method, side=side, product=product, tally=tally)
        for (side, product), outcomes in by_product.items()
        for tally in tallies(outcomes)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m eval.accuracy.parts", description=__doc__)
    parser.add_argument("--photos", type=Path, default=PHOTOS, help="the folder that holds cases.json")
    parser.add_argument("--side", nargs="+", choices=SIDES, default=SIDES, help="tune only on fitting")
    parser.add_argument(
        "--methods", nargs="+", choices=METHODS, default=["relook", "relook-auto"], help="dinov2 needs PyTorch"
    )
    parser.add_argument("--list-wrong", action="store_true", help="name each case that is not right")
    parser.add_argument("--save", action="store_true", help="replace the saved figures for what was run")
    options = parser.parse_args()
    cases = [case for case in part_cases(options.photos) if side_of(case) in options.side]
    rows = [row for method in options.methods for row in measure(method, cases, list_wrong=options.list_wrong)]
    measured = RealParts(rows=rows)
    print(measured.by_product(), measured.totals(), sep="\n\n")
    if options.save:
        (RealParts.load("parts") or measured).updated(rows).save("parts")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    main()
