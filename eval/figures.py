"""Writes the saved results into the documents, between `<!-- figures: NAME -->` and `<!-- /figures -->`."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from eval.accuracy.faces import Faces, faces_table
from eval.accuracy.job_steps import Gate, gate_table
from eval.accuracy.parts import RealParts
from eval.accuracy.phone import Phone, phone_tables
from eval.accuracy.station import StationResults, station_table
from eval.aws import tables as aws_tables
from eval.aws.saved import AwsCost
from eval.interfaces.saved import Interfaces, growth_table, pace_table
from eval.kinds import tables as kind_tables
from eval.kinds.scores import Kinds
from eval.model_cost import ModelCost, cost_table
from eval.saved import RESULTS, Accuracy, FieldSpeed, Identification, Programme, Row, Saved, Side, Speed
from eval.saved import table as table
from eval.scale.saved import Scale, scale_table
from eval.speed.parts import PartSpeed
from eval.stress.saved import Stress, stress_table
from relook.checks.routes import FIRST, ROUTES
from relook.evaluation.grading import Tally, share_text
from relook.evaluation.report import HEADINGS, cells

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"(<!-- figures: ([\w-]+) -->\n).*?(<!-- /figures -->)", re.DOTALL)
HEADLINE_SUITES = {
    "close": "Hand-held, from nearly the same spot (planted)",
    "wide": "Hand-held, after a large move (planted)",
    "light": "On another day, or under another lamp (planted)",
    "revisit": "Vehicles and objects that came or went",
    "wear": "Pitting on a ball screw",
    "repair": "Before and after a repair",
    "rooms": "Rooms, after a large move",
}

_KEY = "Each cell is the share right / the share wrong. Most of the rest went to a person, or back for a retake."

Kept = TypeVar("Kept", bound=Saved)


def speed_table(speed: Speed) -> str:
    fastest_ms = min(speed.published_cpu_ms.values())
    times = {
        "relook, baseline prepared": speed.prepared_cpu_ms,
        "relook, nothing prepared": speed.unprepared_cpu_ms,
        **speed.published_cpu_ms,
    }
    rows = [(name, f"{ms:.0f}", f"{ms / fastest_ms:.2f}") for name, ms in times.items()]
    peaks = ", ".join(f"{mb:.0f} MB at {megapixels} MP" for megapixels, mb in speed.peak_mb_by_megapixels.items())
    return (
        f"{table(('One 12 MP comparison', 'CPU ms', 'Against the fastest published method'), rows)}\n\n"
        f"The mean of {speed.pairs} pairs, on one thread ({speed.machine}). Refusing a blurred 12 MP JPEG takes "
        f"{speed.refusal_cpu_ms:.0f} ms, where its reduced decode alone takes {speed.reduced_decode_cpu_ms:.0f} ms. "
        f"Peak memory is {peaks}."
    )


def identification_table(found: Identification) -> str:
    headings = (
        "Photos",
        "Count",
        "Named rightly",
        "Named wrongly",
        "Look-alike",
        "Unidentified",
        "CPU ms: median, longest",
    )
    rows = [
        (
            each.name,
            each.photos,
            *(share_text(count, each.photos) for count in (each.right, each.wrong)),
            each.look_alike,
            each.unidentified,
            f"{each.median_cpu_ms:.0f}, {each.longest_cpu_ms:.0f}",
        )
        for each in found.attempts
    ]
    return f"{table(headings, rows)}\n\nAmong {found.views:,} views, warm, on one thread ({found.machine})."


def label_table(found: Identification) -> str:
    read = found.labels_read_by_side_px
    rows = [(f"Read, of {found.labels_tried}", *read.values())]
    return (
        f"{table(('Side of the code in a 12 MP photo', *(f'{side_px} px' for side_px in read)), rows)}\n\n"
        f"On {found.unlabelled_photos} photos with no label, the search takes a median of "
        f"{found.unlabelled_median_cpu_ms:.0f} CPU ms, and {found.unlabelled_decoded_again} of them hold a speck "
        "that would have their original decoded."
    )


def _saved(shape: type[Kept], name: str, results: Path) -> Kept:
    if (kept := shape.load(name, results)) is None:
        raise SystemExit(f"There is no {results / name}.json. eval/README.md says what writes it.")
    return kept


def _from(shape: type[Kept], name: str, write: Callable[[Kept], str]) -> Callable[[Path], str]:
    return lambda results: write(_saved(shape, name, results))


def _rows(name: str, side: Side, results: Path) -> list[Row]:
    return [row for row in _saved(Accuracy, name, results).rows if row.side == side]


def _accuracy(side: Side, results: Path) -> str:
    lines = [
        (*cells(row.tally)[:2], "two when unsure" if row.method != "relook" else "one", *cells(row.tally)[2:])
        for row in _rows("relook", side, results)
    ]
    suites = list(dict.fromkeys(line[0] for line in lines))
    lines.sort(key=lambda line: (suites.index(line[0]), line[1] != "same", line[1:3]))
    return table((*HEADINGS[:2], "Shots", *HEADINGS[2:]), lines)


def _by_method(side: Side, results: Path) -> dict[tuple[str, str], dict[str, Tally]]:
    """For each suite and label. relook's is with the second shot, where the suite has one."""
    groups: dict[tuple[str, str], dict[str, Tally]] = defaultdict(dict)
    rows = sorted(_rows("relook", side, results), key=lambda row: row.method)
    for row in (*rows, *_rows("published", side, results)):
        groups[row.tally.suite, row.tally.label][row.method.removesuffix("+second")] = row.tally
    suites = list(dict.fromkeys(suite for suite, _ in groups))
    return dict(sorted(groups.items(), key=lambda each: (suites.index(each[0][0]), each[0][1] != "same")))


def _side_by_side(side: Side, results: Path) -> str:
    groups = _by_method(side, results)
    methods = list(dict.fromkeys(method for group in groups.values() for method in group))
    lines = [
        (*key, group["relook"].cases, *(_right_wrong(group.get(name)) for name in methods))
        for key, group in groups.items()
    ]
    return f"{table(('Suite', 'Label', 'Cases', *methods), lines)}\n\n{_KEY}"


def _headline(results: Path) -> str:
    """The README's summary of the held-out scenes, in plain words."""
    groups = _by_method("held-out", results)

    def cell(suite: str, label: str, mistake: str) -> str:
        tally = groups.get((suite, label), {}).get("relook")
        return f"{tally.right} of {tally.cases} right; {mistake}: {tally.wrong}" if tally else ""

    rows = [
        (situation, cell(suite, "changed", "missed"), cell(suite, "same", "false alarms"))
        for suite, situation in HEADLINE_SUITES.items()
    ]
    return table(("Photos", "When something had changed", "When nothing had"), rows)


def _right_wrong(tally: Tally | None) -> str:
    return f"{tally.right / tally.cases:.0%} / {tally.wrong / tally.cases:.0%}" if tally else ""


def _field_speed(speed: FieldSpeed) -> str:
    methods = list(next(iter(speed.cpu_ms.values())))
    rows = [
        (suite, speed.photos[suite], *(f"{each[name]:.0f}" for name in methods)) for suite, each in speed.cpu_ms.items()
    ]
    return f"{table(('Suite', 'Photos', *methods), rows)}\n\nMean CPU ms, on one thread ({speed.machine})."


def _programme(found: Programme) -> str:
    rows = [("Dismisses, and adds the photo", *found.adding), ("Only dismisses", *found.only_dismissing)]
    rounds = (f"Round {number}" if number == 1 else str(number) for number in range(1, len(found.adding) + 1))
    return f"{table(('The reviewer', *rounds), rows)}\n\nNeedless reviews and retakes among {found.views} views."


def _aws(write: Callable[[AwsCost], str | aws_tables.Table], results: Path) -> str:
    written = write(_saved(AwsCost, "aws-cost", results))
    return written if isinstance(written, str) else table(*written)


BLOCKS: dict[str, Callable[[Path], str]] = {
    **{f"aws-{name}": partial(_aws, write) for name, write in aws_tables.BLOCKS.items()},
    "headline": _headline,
    "held-out": partial(_accuracy, "held-out"),
    "field-speed": _from(FieldSpeed, "field-speed", _field_speed),
    "programme": _from(Programme, "programme", _programme),
    "methods-held-out": partial(_side_by_side, "held-out"),
    "methods-fitting": partial(_side_by_side, "fitting"),
    "workflow": lambda _: workflow_diagram(),
    "parts": _from(RealParts, "parts", RealParts.by_product),
    "parts-totals": _from(RealParts, "parts", RealParts.totals),
    "parts-speed": _from(PartSpeed, "parts-speed", PartSpeed.text),
    "speed": _from(Speed, "speed", speed_table),
    "scale": _from(Scale, "scale", scale_table),
    "pace": _from(Interfaces, "interfaces", pace_table),
    "growth": _from(Interfaces, "interfaces", growth_table),
    "stress": _from(Stress, "stress", stress_table),
    "station": _from(StationResults, "station", station_table),
    "gate": _from(Gate, "gate", gate_table),
    "phone": _from(Phone, "phone", phone_tables),
    "faces": _from(Faces, "faces", faces_table),
    "model-cost": _from(ModelCost, "model-cost", cost_table),
    "identification": _from(Identification, "identification", identification_table),
    "labels": _from(Identification, "identification", label_table),
    "kinds": _from(Kinds, "kinds", lambda kinds: table(*kind_tables.summary(kinds))),
    "kinds-real": _from(Kinds, "kinds", lambda kinds: table(*kind_tables.confusion(kinds.real))),
    "kinds-too-few": _from(Kinds, "kinds", lambda kinds: kind_tables.too_few(kinds.real)),
}


def documents() -> list[Path]:
    return [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def rendered(text: str, results: Path = RESULTS) -> str:
    return BLOCK.sub(lambda block: f"{block[1]}{BLOCKS[block[2]](results)}\n{block[3]}", text)


def rewrite(path: Path) -> None:
    text = path.read_text(encoding="utf-8")
    if (fresh := rendered(text)) != text:
        path.write_text(fresh, encoding="utf-8")
        print(f"Updated {path.relative_to(ROOT)}")


def main() -> None:
    for path in documents():
        rewrite(path)


def workflow_diagram() -> str:
    branches = defaultdict[tuple[str, str], list[str]](list)
    for stage, routes in ROUTES.items():
        for branch, following in routes.items():
            branches[stage, following or f"{stage}Stop([stop])"].append(branch)
    arrows = [f'    {stage} -- "{", ".join(names)}" --> {following}' for (stage, following), names in branches.items()]
    return "\n".join(("```mermaid", "flowchart TD", f"    Upload([upload]) --> {FIRST}", *arrows, "```"))


if __name__ == "__main__":
    main()
