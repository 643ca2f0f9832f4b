"""`relook assets import`, `relook assets load` and `relook assets labels`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from relook.cli.data import DEFAULT_FOLDER, DataOption, StackOption, opened, operator
from relook.cli.guard import JsonOption, check_output, stop

app = typer.Typer(help="Import assets, load their photos, and print their labels.", no_args_is_help=True)

SOME_FAILED = 1
DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Say what would happen, and change nothing.")]


@app.command("import")
def import_file(
    file: Annotated[Path, typer.Argument(help="A CSV or xlsx file with a Name or a Tag column.")],
    dry_run: DryRunOption = False,
    skip_errors: Annotated[bool, typer.Option("--skip-errors", help="Import the good rows regardless.")] = False,
    site: Annotated[str, typer.Option(help="For rows that name none.", metavar="NAME")] = "",
    column: Annotated[
        list[str] | None,
        typer.Option(help="Read tag, name, site, view, interval or thermal from this column.", metavar="WHAT=HEADING"),
    ] = None,
    sheet: Annotated[str, typer.Option(help="Of a workbook with several.", metavar="NAME")] = "",
    encoding: Annotated[str, typer.Option(help="Of a CSV file, such as windows-1252.", metavar="NAME")] = "utf-8",
    interval_unit: Annotated[
        Literal["days", "weeks", "months", "years"] | None, typer.Option(help="Of intervals that are bare numbers.")
    ] = None,
    elsewhere: Annotated[
        Literal["ask", "move", "add"], typer.Option(help="For a tag that is in use at another site.")
    ] = "ask",
    as_json: JsonOption = False,
    data: DataOption = DEFAULT_FOLDER,
    stack: StackOption = "",
) -> None:
    """Add and update assets from a spreadsheet. Exits 1 if a row has an error, and 2 if the file cannot be read."""
    from relook.assets.importing import ImportOptions, import_assets
    from relook.assets.importing.options import MAX_FILE_BYTES
    from relook.cli.asset_reports import import_lines
    from relook.cli.pace import progress_bar

    if any("=" not in each for each in column or ()):
        stop('Write --column like name="Equipment description".')
    given = {"columns": dict(each.split("=", 1) for each in column or ()), "site": site, "sheet": sheet}
    with opened(data, stack) as backend:
        options = ImportOptions.model_validate(
            given
            | {"encoding": encoding, "interval_unit": interval_unit, "elsewhere": elsewhere}
            | {"dry_run": dry_run, "skip_errors": skip_errors}
        )
        with file.open("rb") as opened_file, progress_bar() as pace:
            content = opened_file.read(MAX_FILE_BYTES + 1)
            report, remarks = import_assets(backend, operator(backend), content, options, pace)
    lines = [report.model_dump_json(indent=1)] if as_json else import_lines(report, remarks, dry_run=dry_run)
    typer.echo("\n".join(lines), err=bool(report.fault) and not as_json)
    raise typer.Exit(2 if report.fault else SOME_FAILED if report.error_count else 0)


@app.command()
def load(
    folder: Annotated[Path, typer.Argument(help="Photos in folders, or with names, that give their asset's tag.")],
    purpose: Annotated[
        Literal["baselines", "history"],
        typer.Option("--as", help="baselines: each view's newest photo. history: every photo, oldest first."),
    ] = "baselines",
    dry_run: DryRunOption = False,
    data: DataOption = DEFAULT_FOLDER,
    stack: StackOption = "",
) -> None:
    """Load existing photos into their assets. It is safe to stop, and to run again. Exits 1 if a photo failed."""
    from datetime import UTC, datetime

    from relook.assets.loading import Loader, Placed, Purpose
    from relook.assets.loading.paths import Places, is_photo
    from relook.cli.asset_reports import load_line
    from relook.cli.pace import progress_bar
    from relook.platform.limits import MAX_BYTES

    if not folder.is_dir():
        stop(f"There is no folder {folder}.")
    root = folder.resolve()
    found = sorted(path for path in root.rglob("*") if is_photo(path.relative_to(root).as_posix()) and path.is_file())
    files = {path.relative_to(root.parent).as_posix(): path for path in found}  # the folder's own name may be the tag
    if not files:
        stop(f"There are no photos in {folder}.")

    def read(photo: Placed) -> bytes:
        with files[photo.path].open("rb") as file:
            return file.read(MAX_BYTES + 1)

    with opened(data, stack) as backend:
        caller, photos = operator(backend), []
        places = Places(backend, caller)
        for name, path in files.items():
            try:
                subject, view = places.of(name)
            except ValueError as error:
                typer.echo(f"{name}: {error}")
                continue
            if dry_run:
                typer.echo(f"{name} -> {subject.name}, {view.name}")
            modified_at = datetime.fromtimestamp(path.stat().st_mtime, UTC)
            photos.append(Placed(path=name, subject_id=subject.id, view_id=view.id, modified_at=modified_at))
        failed = len(files) - len(photos)
        typer.echo(f"{len(photos):,} of {len(files):,} photos have a place.")
        if not dry_run:
            with progress_bar() as pace:
                report = Loader(backend, caller, Purpose(purpose), read).run(photos, pace)
            typer.echo("\n".join([*(f"{each.path}: {each.message}" for each in report.problems), load_line(report)]))
            failed += report.failed
    raise typer.Exit(SOME_FAILED if failed else 0)


@app.command()
def labels(
    out: Annotated[Path, typer.Argument(help="The PDF to write.")],
    site: Annotated[str | None, typer.Option(help="Only this site's assets.", metavar="NAME")] = None,
    search: Annotated[str, typer.Option(help="Only assets with these words.", metavar="WORDS")] = "",
    stock: Annotated[
        Literal["L7160", "L7163", "L7165", "5160", "5163"], typer.Option(help="Avery's number: L for A4, else Letter.")
    ] = "L7160",
    used: Annotated[int, typer.Option(help="Labels that are already gone from the first sheet.")] = 0,
    copies: Annotated[int, typer.Option(help="Of each label.")] = 1,
    data: DataOption = DEFAULT_FOLDER,
    stack: StackOption = "",
) -> None:
    """Write sheets of QR labels. Print them at actual size."""
    from relook.assets.label_stock import StockName
    from relook.assets.labels import LabelOrder, labels_for
    from relook.cli.pace import progress_bar

    check_output(out, (".pdf",), ())
    with opened(data, stack) as backend, progress_bar() as pace:
        order = LabelOrder(q=search, site=site, stock=StockName(stock), used=used, copies=copies)
        pdf, printed = labels_for(backend, operator(backend), order, pace.progress)
        out.write_bytes(pdf)
    typer.echo(f"{out}: {_counted(printed.labels, 'label')} on {_counted(printed.sheets, 'sheet')}.")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
