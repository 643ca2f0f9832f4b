"""`relook assets import`, `relook assets load` and `relook assets labels`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from relook.cli.common import (
    DEFAULT_FOLDER,
    EXIT_TROUBLE,
    DataOption,
    JsonOption,
    StackOption,
    check_output,
    command_line_caller,
    open_backend,
    progress_bar,
    stop,
)

if TYPE_CHECKING:
    from relook.assets.importing.report import ImportReport, ShownAsset
    from relook.assets.importing.tables import Remark
    from relook.assets.loading import LoadReport


app = typer.Typer(help="Import assets, load their photos, and print their labels.", no_args_is_help=True)

EXIT_SOME_FAILED = 1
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
    skip_column: Annotated[
        list[str] | None, typer.Option(help="Do not keep this column as a field of each asset.", metavar="HEADING")
    ] = None,
    sheet: Annotated[str, typer.Option(help="Of a workbook with several.", metavar="NAME")] = "",
    encoding: Annotated[str, typer.Option(help="Of a CSV file, such as windows-1252.", metavar="NAME")] = "utf-8",
    interval_unit: Annotated[
        Literal["days", "weeks", "months", "years"] | None, typer.Option(help="Of intervals that are bare numbers.")
    ] = None,
    elsewhere: Annotated[
        Literal["ask", "move", "add"], typer.Option(help="For a tag that is in use at another site.")
    ] = "ask",
    new_tag: Annotated[Literal["ask", "retag", "add"], typer.Option(help="For a known name under a new tag.")] = "ask",
    as_json: JsonOption = False,
    data: DataOption = DEFAULT_FOLDER,
    stack: StackOption = "",
) -> None:
    """Add and update assets from a spreadsheet. Exits 1 if a row has an error, and 2 if the file cannot be read."""
    from relook.assets.importing import ImportOptions, import_assets
    from relook.assets.importing.options import MAX_FILE_BYTES

    if any("=" not in each for each in column or ()):
        stop('Write --column like name="Equipment description".')
    given = {
        "columns": dict(each.split("=", 1) for each in column or ()),
        "skip_columns": skip_column or (),
        "site": site,
        "sheet": sheet,
        "encoding": encoding,
        "interval_unit": interval_unit,
        "elsewhere": elsewhere,
        "new_tag": new_tag,
        "dry_run": dry_run,
        "skip_errors": skip_errors,
    }
    with open_backend(data, stack) as backend:
        options = ImportOptions.model_validate(given)
        with file.open("rb") as opened_file, progress_bar() as bar:
            content = opened_file.read(MAX_FILE_BYTES + 1)
            report, remarks = import_assets(backend, command_line_caller(backend), content, options, bar)
    lines = [report.model_dump_json(indent=1)] if as_json else _import_lines(report, remarks, dry_run=dry_run)
    typer.echo("\n".join(lines), err=bool(report.fault) and not as_json)
    if report.fault:
        raise typer.Exit(EXIT_TROUBLE)
    raise typer.Exit(EXIT_SOME_FAILED if report.error_count else 0)


@app.command()
def load(
    folder: Annotated[Path, typer.Argument(help="Photos in folders, or with names, that give their asset's tag.")],
    purpose: Annotated[
        Literal["baselines", "history"],
        typer.Option("--as", help="baselines: each view's newest photo. history: every photo, against the oldest."),
    ] = "baselines",
    dry_run: DryRunOption = False,
    data: DataOption = DEFAULT_FOLDER,
    stack: StackOption = "",
) -> None:
    """Load existing photos into their assets. It is safe to stop, and to run again. Exits 1 if a photo failed."""
    from datetime import UTC, datetime

    from relook.assets.loading import Loader, LoadPurpose, PlacedPhoto
    from relook.assets.loading.paths import PathMatcher, is_hidden, is_photo
    from relook.platform.limits import MAX_BYTES

    if not folder.is_dir():
        stop(f"There is no folder {folder}.")
    root = folder.resolve()
    found = []
    for path in sorted(filter(Path.is_file, root.rglob("*"))):
        if is_photo(name := path.relative_to(root).as_posix()):
            found.append(path)
        elif not is_hidden(name):
            typer.echo(f"Skipped {name}: relook reads no file with this ending.", err=True)
    files = {path.relative_to(root.parent).as_posix(): path for path in found}  # the folder's own name may be the tag
    if not files:
        stop(f"There are no photos in {folder}.")

    def read(photo: PlacedPhoto) -> bytes:
        with files[photo.path].open("rb") as file:
            return file.read(MAX_BYTES + 1)

    with open_backend(data, stack) as backend:
        caller, photos = command_line_caller(backend), []
        matcher = PathMatcher(backend, caller)
        for name, path in files.items():
            try:
                subject, view = matcher.view_of(name)
            except ValueError as error:
                typer.echo(f"{name}: {error}")
                continue
            if dry_run:
                typer.echo(f"{name} -> {subject.name}, {view.name}")
            modified_at = datetime.fromtimestamp(path.stat().st_mtime, UTC)
            photos.append(PlacedPhoto(path=name, subject_id=subject.id, view_id=view.id, modified_at=modified_at))
        failed = len(files) - len(photos)
        typer.echo(f"{len(photos):,} of {len(files):,} photos have a place.")
        if not dry_run:
            with progress_bar() as bar:
                report = Loader(backend, caller, LoadPurpose(purpose), read).run(photos, bar)
            typer.echo("\n".join([*(f"{each.path}: {each.message}" for each in report.problems), _load_totals(report)]))
            if report.baselines:
                typer.echo(
                    f"Do the new baselines show damage already? Mark it at {backend.public_url}/first-photos", err=True
                )
            failed += report.failed
    raise typer.Exit(EXIT_SOME_FAILED if failed else 0)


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

    check_output(out, (".pdf",), ())
    with open_backend(data, stack) as backend, progress_bar() as bar:
        order = LabelOrder(q=search, site=site, stock=StockName(stock), used=used, copies=copies)
        pdf, printed = labels_for(backend, command_line_caller(backend), order, bar.progress)
        out.write_bytes(pdf)
    typer.echo(f"{out}: {_counted(printed.labels, 'label')} on {_counted(printed.sheets, 'sheet')}.")
    if printed.warning:
        typer.echo(printed.warning, err=True)


def _counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


# The option that settles each of an import's open choices.
_OPTIONS = {
    "encoding": "--encoding NAME",
    "sheet": "--sheet NAME",
    "columns": "--column name=HEADING",
    "elsewhere": "--elsewhere move, or --elsewhere add",
    "new_tag": "--new-tag retag, or --new-tag add",
}
_LOAD_OUTCOMES = {
    "baselines": "became baselines",
    "unchanged": "unchanged",
    "logged": "logged as changed or doubtful",
    "in_review": "waiting for review",
    "loaded_before": "loaded before",
    "not_needed": "not needed, since the view has a baseline",
    "failed": "failed",
    "undated": "dated only by the file (no inspection)",
}


def _import_lines(report: "ImportReport", remarks: list["Remark"], *, dry_run: bool) -> list[str]:
    """What `relook assets import` prints."""
    option = [f"The option for this is {_OPTIONS[report.choice]}."] if report.choice else []
    if report.fault:
        return [report.fault, *option]
    return [*_what_was_read(report, remarks), *option, _import_totals(report, dry_run)]


def _what_was_read(report: "ImportReport", remarks: list["Remark"]) -> Iterator[str]:
    from relook.assets.importing import line_about

    yield "Read " + ", ".join(f'{column} from "{heading}"' for column, heading in report.columns.items()) + "."
    if report.fields:
        yield f"Kept as fields: {', '.join(report.fields)}."
    if unread := [heading for heading in report.headings if heading not in (*report.columns.values(), *report.fields)]:
        yield f"Not read: {', '.join(unread)}."
    if report.new_sites:
        yield f"New sites: {', '.join(report.new_sites)}."
    yield from map(_asset_line, report.assets)
    if more := report.added + report.updated - len(report.assets):
        yield f"  and {more:,} more"
    for each in report.not_kept:
        yield f'Not kept from "{each.column}": {each.cells:,}, the first in row {each.first_row}. {each.message}'
    yield from map(line_about, remarks)


def _asset_line(asset: "ShownAsset") -> str:
    views = []
    for view in asset.views:
        interval = f" every {view.interval_days} days" if view.interval_days else ""
        thermal = " (thermal)" if view.thermal else ""
        views.append(view.name + interval + thermal)
    return f"  {asset.action}: " + " | ".join(filter(None, (asset.tag, asset.name, asset.site, ", ".join(views))))


def _import_totals(report: "ImportReport", dry_run: bool) -> str:
    rest = f"{report.unchanged:,} unchanged. Rows with errors: {report.error_count:,}."
    if report.written:
        return f"{report.added:,} added, {report.updated:,} updated, {rest}"
    why = "This was a dry run." if dry_run else "Nothing was imported. Correct the rows, or add --skip-errors."
    return f"{report.added:,} to add, {report.updated:,} to update, {rest} {why}"


def _load_totals(report: "LoadReport") -> str:
    counts = (f"{count:,} {words}" for name, words in _LOAD_OUTCOMES.items() if (count := getattr(report, name)))
    return f"{', '.join(counts) or 'Nothing was loaded'}."
