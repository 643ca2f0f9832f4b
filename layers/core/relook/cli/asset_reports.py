"""What `relook assets` prints."""

from collections.abc import Iterator

from relook.assets.importing import line_about
from relook.assets.importing.report import ImportReport, ShownAsset
from relook.assets.importing.tables import Remark
from relook.assets.loading import LoadReport

_OPTIONS = {
    "encoding": "--encoding NAME",
    "sheet": "--sheet NAME",
    "columns": "--column name=HEADING",
    "elsewhere": "--elsewhere move, or --elsewhere add",
}
_FATES = {
    "baselines": "became baselines",
    "unchanged": "unchanged",
    "logged": "logged as changed or doubtful",
    "in_review": "waiting for review",
    "loaded_before": "loaded before",
    "not_needed": "not needed, since the view has a baseline",
    "failed": "failed",
}


def import_lines(report: ImportReport, remarks: list[Remark], *, dry_run: bool) -> list[str]:
    option = [f"The option for this is {_OPTIONS[report.choice]}."] if report.choice else []
    return [report.fault, *option] if report.fault else [*_findings(report, remarks), *option, _sum(report, dry_run)]


def _findings(report: ImportReport, remarks: list[Remark]) -> Iterator[str]:
    yield "Read " + ", ".join(f'{column} from "{heading}"' for column, heading in report.columns.items()) + "."
    if unread := [heading for heading in report.headings if heading not in report.columns.values()]:
        yield f"Not read: {', '.join(unread)}."
    yield from map(_asset_line, report.assets)
    if more := report.added + report.updated - len(report.assets):
        yield f"  and {more:,} more"
    yield from map(line_about, remarks)


def _asset_line(asset: ShownAsset) -> str:
    views = (
        view.name + (f" every {view.interval_days} days" if view.interval_days else "") + " (thermal)" * view.thermal
        for view in asset.views
    )
    return f"  {asset.action}: " + " | ".join(filter(None, (asset.tag, asset.name, asset.site, ", ".join(views))))


def _sum(report: ImportReport, dry_run: bool) -> str:
    rest = f"{report.unchanged:,} unchanged. Rows with errors: {report.error_count:,}."
    if report.written:
        return f"{report.added:,} added, {report.updated:,} updated, {rest}"
    why = "This was a dry run." if dry_run else "Nothing was imported. Correct the rows, or add --skip-errors."
    return f"{report.added:,} to add, {report.updated:,} to update, {rest} {why}"


def load_line(report: LoadReport) -> str:
    counts = (f"{count:,} {words}" for name, words in _FATES.items() if (count := getattr(report, name)))
    return f"{', '.join(counts) or 'Nothing was loaded'}."
