"""Real parts by product: relook told that it sees parts, relook left to guess, and the DINOv2 peer."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from typing import Annotated

import typer
from pydantic import BaseModel

import relook
from eval.accuracy.benchmark import print_mistakes, require_known
from eval.accuracy.dinov2 import dinov2_part
from eval.harness import ListWrongOption, PhotosOption, Saved, SaveOption, run, table
from eval.split import OLDER_PARTS, PHOTOS, SIDES, Side, SideOption, load_cases, side_of
from relook.evaluation.cases import Case
from relook.evaluation.grading import Answer, Outcome, Tally, tallies

SUITES = ("parts", "one-part", OLDER_PARTS)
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
    NAME = "parts"
    rows: list[PartsRow]

    def updated(self, rows: Iterable[PartsRow]) -> "RealParts":
        return RealParts(rows=list({row.key: row for row in (*self.rows, *rows)}.values()))

    def markdown(self) -> str:
        return f"{self.by_product()}\n\n{self.totals()}"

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


def measure(method: str, cases: Sequence[Case], *, list_wrong: bool = False) -> list[PartsRow]:
    by_product: dict[tuple[Side, str], list[Outcome]] = defaultdict(list)
    for case in cases:
        outcome = Outcome(case, METHODS[method](case))
        by_product[side_of(case.scene), case.scene].append(outcome)
        if list_wrong:
            print_mistakes([outcome])
    return [
        PartsRow(method=method, side=side, product=product, tally=tally)
        for (side, product), outcomes in by_product.items()
        for tally in tallies(outcomes)
    ]


def main(
    methods: Annotated[list[str] | None, typer.Option(help="By default relook and relook-auto.")] = None,
    side: SideOption = None,
    photos: PhotosOption = PHOTOS,
    list_wrong: ListWrongOption = False,
    save: SaveOption = False,
) -> None:
    """Scores real parts by product."""
    require_known(methods, METHODS)
    cases, rows = load_cases(SUITES, side, photos), []
    for method in methods or ["relook", "relook-auto"]:
        print(method, flush=True)
        rows += measure(method, cases, list_wrong=list_wrong)
    print(RealParts(rows=rows).markdown())
    if save:
        RealParts.load().updated(rows).save()


if __name__ == "__main__":
    run(main)
