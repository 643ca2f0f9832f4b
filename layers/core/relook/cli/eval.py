"""`relook eval`: how well relook does on your own labelled photos."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from relook.cli import common
from relook.cli.common import stop
from relook.cli.model import required_settings


def evaluate(
    folder: Annotated[
        Path,
        typer.Argument(
            help="A folder for each scene, with its baseline photos and any of same/, changed/, retake/ and "
            "different/ inside. Or a folder with a cases.json."
        ),
    ],
    out: Annotated[Path, typer.Option(help="Where to write the report.", metavar="FILE")] = Path("relook-eval.html"),
    policy: common.PolicyOption = None,
    thermal: common.ThermalOption = False,
    with_model: Annotated[
        bool, typer.Option("--model", help="Also compare four set-ups with the model that RELOOK_MODEL names.")
    ] = False,
    max_calls: Annotated[int, typer.Option(min=3, help="With --model: ask the model at most this often.")] = 90,
    as_json: common.JsonOption = False,
) -> None:
    """Score relook on your own labelled photos. The report has a picture of every mistake."""
    settings = required_settings() if with_model else None
    from rich.console import Console
    from rich.progress import track

    from relook.evaluation.cases import find_cases
    from relook.evaluation.grading import tallies
    from relook.evaluation.report import Report, setups_text, table_text
    from relook.evaluation.running import Examiner
    from relook.evaluation.setups import Trial

    common.check_output(out, (".html",), [policy])
    cases = find_cases(folder, lambda path: typer.echo(f"Skipped {path}: it is not a photo of any case.", err=True))
    report = Report(folder)
    trial = Trial(settings, cases, max_calls) if settings else None
    examiner, console = Examiner(common.settings_from(None, policy, thermal)), Console(stderr=True)
    for case in track(cases, "Comparing", console=console, transient=True, disable=not console.is_terminal):
        report.add(examined := examiner.examine(case))
        if trial:
            trial.add(examined)
    common.write_output(out, report.html(trial).encode())
    counts = tallies(report.outcomes)
    if as_json:
        listed = [asdict(tally) for tally in counts]
        setups = [asdict(score) for score in trial.scores()] if trial else []
        typer.echo(json.dumps({"tallies": listed, "setups": setups} if trial else listed))
    else:
        typer.echo(table_text(counts) + (f"\n\n{setups_text(trial)}" if trial else "") + f"\nReport: {out}")
    if trial and trial.gave_up:
        stop(trial.gave_up)
