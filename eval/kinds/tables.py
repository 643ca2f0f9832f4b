"""The tables of docs/internals/figures.md, as headings and rows."""

from collections.abc import Collection, Sequence

from eval.kinds.scores import FEWEST_SOURCES, Confusion, Kinds, KindTally
from relook.evaluation.grading import share_text
from relook.results import Kind

Table = tuple[Sequence[str], list[Sequence[object]]]

SETS = {
    "injected": "Injected, by the generator that training uses",
    "planted": "Injected, by the benchmark's generator",
    "real": "Real",
}


def summary(kinds: Kinds) -> Table:
    headings = ("Defects", "Count", "Found", "Named rightly", "Macro F1", "Macro F1, with those not found")
    rows: list[Sequence[object]] = []
    for name, title in SETS.items():
        scored: Confusion = getattr(kinds, name)
        tallies = scored.by_kind.values()
        found = sum(each.found for each in tallies)
        right = sum(tally.named.get(kind, 0) for kind, tally in scored.by_kind.items())
        wrongly_low = sum(tally.low for kind, tally in scored.by_kind.items() if kind is not Kind.SOILING)
        counts = (found + sum(each.not_found for each in tallies), found, share_text(right, found))
        scores = (f"{scored.macro_f1(counting_not_found=counting):.2f}" for counting in (False, True))
        rows.append((title, *counts, *scores, _iou(tallies), wrongly_low))
    return (*headings, "Outline IoU (count)", "Wrongly `low`"), rows


def confusion(scored: Confusion) -> Table:
    rows: list[Sequence[object]] = [
        (
            f"**{kind}**",
            tally.sources,
            *(tally.named.get(named, "") for named in Kind),
            tally.not_found or "",
            f"{scored.f1(kind):.2f}",
            _iou([tally]),
        )
        for kind, tally in scored.by_kind.items()
    ]
    return ("Is \\ called", "Photos", *Kind, "Not found", "F1", "IoU"), rows


def too_few(scored: Confusion) -> str:
    return f"Too few real examples to measure (under {FEWEST_SOURCES} photos): {', '.join(scored.too_few) or 'none'}."


def _iou(tallies: Collection[KindTally]) -> str:
    count = sum(each.outlined for each in tallies)
    return f"{sum(each.iou_sum for each in tallies) / count:.2f} ({count})" if count else ""
