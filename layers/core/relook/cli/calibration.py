"""The work behind `relook calibrate`: scoring folders of good and bad parts, and reporting on them."""

import json
import math
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import typer

from relook.cli.common import progress_bar, write_output
from relook.parts.qualification import score_bins, score_plot
from relook.parts.records.part_types import MAX_GOOD_PARTS, ErrorRates, PartSource, Qualification, ScoredPart
from relook.parts.station.calibration import LabelledPart, Scorer, calibration_of, own_parts, qualification_of
from relook.parts.station.recipe import Recipe, RecipeOptions, open_file, pictures_in, recipe_from, sha256_of
from relook.platform.errors import BadInput
from relook.platform.rates import Rate
from relook.platform.spreadsheets import Cell, as_csv

DEFAULT_FOLDER = Path("relook-calibration")
_MISTAKE_PREFIXES = {True: "good-not-passed-", False: "bad-passed-"}  # of the pictures' names, by whether it is good
_BAR_LETTERS = 24


def run(good: Path, bad: Path | None, out: Path | None, options: RecipeOptions, *, as_json: bool) -> int:
    """Prints the calibration and the error rates, writes the files, and returns the exit code."""
    good_files, bad_files = pictures_in(good), pictures_in(bad) if bad else []
    if out := out or (DEFAULT_FOLDER if bad else None):
        _make_folder(out, inputs=(good, bad, options.defects))
    recipe = recipe_from(good_files[:MAX_GOOD_PARTS], options)
    tested = [*_labelled(good_files[MAX_GOOD_PARTS:], good=True), *_labelled(bad_files, good=False)]
    scored, pictures = _score_all(recipe, [*own_parts(recipe), *tested])
    calibration, qualification = calibration_of(recipe), qualification_of(recipe, scored)
    if out:
        _write_files(out, qualification, pictures)
    if as_json:
        typer.echo(json.dumps(calibration.model_dump(mode="json") | qualification.model_dump(mode="json")))
    else:
        typer.echo("\n".join([calibration.message, *_report(qualification, out)]))
    return 1 if calibration.faults else 0


def _make_folder(out: Path, inputs: Sequence[Path | None]) -> None:
    out.mkdir(parents=True, exist_ok=True)
    if any(folder and folder.exists() and out.samefile(folder) for folder in inputs):
        raise BadInput(f"Will not write into {out}: its pictures would be taken for parts.")


def _labelled(files: Sequence[Path], *, good: bool) -> list[LabelledPart]:
    return [LabelledPart(path.name, PartSource.SAMPLE, good, partial(open_file, path)) for path in files]


def _score_all(recipe: Recipe, labelled: Sequence[LabelledPart]) -> tuple[list[ScoredPart], dict[str, bytes]]:
    """Each part's score, and the mistakes' marked pictures by their SHA-256."""
    scored, pictures = [], {}
    with progress_bar() as bar:
        bar.progress(0, 0, "Learning")
        scorer = Scorer(recipe)
        for done, part in enumerate(labelled):
            bar.progress(done, len(labelled), "Scoring")
            score, marked = scorer.score(part)
            if marked:
                score = score.but(marked=sha256_of(marked))
                pictures[score.marked] = marked
            scored.append(score)
    return scored, pictures


def _write_files(out: Path, qualification: Qualification, pictures: dict[str, bytes]) -> None:
    """Writes the plot, the scores and a picture of each mistake, in place of those of an earlier run."""
    for prefix in _MISTAKE_PREFIXES.values():
        for stale in out.glob(f"{prefix}*.jpg"):
            stale.unlink()
    write_output(out / "scores.svg", score_plot(qualification).encode())
    rows: list[list[Cell]] = [
        [each.name, each.good, each.score, each.passed, each.reason] for each in qualification.parts
    ]
    write_output(out / "scores.csv", as_csv([["file", "good", "score", "passed", "reason"], *rows]))
    for number, part in enumerate(qualification.mistakes, 1):
        if part.marked:
            name = f"{_MISTAKE_PREFIXES[part.good]}{number:03}-{Path(part.name).stem[:60]}.jpg"
            write_output(out / name, pictures[part.marked])


def _report(qualification: Qualification, out: Path | None) -> Iterator[str]:
    if not qualification.parts:
        return
    yield from ("", *_rate_lines("At the present limit", qualification.present))
    if suggested := qualification.suggested:
        yield from (
            "",
            *_rate_lines("At the suggested limit", suggested),
            f"  To use it, give --limit {suggested.limit:g}",
        )
    yield from ("", *_histogram(qualification))
    if mistakes := qualification.mistakes:
        yield from ("", "Mistakes at the present limit:")
    for part in mistakes:
        what = "good, but did not pass" if part.good else "bad, but passed"
        yield f"  {part.name}: {what} ({part.reason if part.score is None else f'score {part.score:.2f}'})"
    if out:
        yield f"\nThe plot, every score and a picture of each mistake are in {out}."
    elif mistakes:
        yield "\nWith --out DIR you get a picture of each."


def _rate_lines(title: str, rates: ErrorRates) -> list[str]:
    return [
        f"{title}, {rates.limit:g}:",
        f"  good parts that did not pass: {_rate_text(rates.false_reject)}",
        f"  bad parts that passed:        {_rate_text(rates.false_accept)}",
    ]


def _rate_text(rate: Rate | None) -> str:
    if rate is None:
        return "none was tested"
    return f"{rate.count} of {rate.total}, {rate.share:.1%} (95% interval {rate.low:.1%} to {rate.high:.1%})"


def _histogram(qualification: Qualification) -> Iterator[str]:
    """Both score distributions, side by side. It is ASCII, so that any terminal or log takes it."""
    bins = score_bins(qualification, about=12)
    most = max(1, *(max(each.good, each.bad) for each in bins))

    def bar(count: int) -> str:
        letters = "#" * math.ceil(_BAR_LETTERS * count / most)
        return f"{letters} {count or ''}".ljust(_BAR_LETTERS + 6)

    yield f"  Score up to  {'Good':<{_BAR_LETTERS + 6}}Bad"
    for each in bins:
        yield f"  {each.high:>11.2f}  {bar(each.good)}{bar(each.bad)}".rstrip()
        if each.high == qualification.present.limit:
            yield f"  {'limit':>11}  {'-' * 2 * (_BAR_LETTERS + 5)}"
