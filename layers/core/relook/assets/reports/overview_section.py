"""The section of a site's report that holds the home page's figures."""

from collections.abc import Iterable

from relook.assets.overview import Overview
from relook.assets.reports.sections import day
from relook.platform.i18n import _, translate
from relook.platform.pdf import Document
from relook.programme.coverage_figures import Counts, Coverage
from relook.programme.needless_reviews import ADVICE
from relook.programme.wording import month_name


def add_overview(document: Document, overview: Overview) -> None:
    if overview.coverage.by_month:
        _add_coverage(document, overview.coverage)
    if any(age.count for age in overview.findings_by_age):
        with document.together():
            document.heading(_("Open findings by age"))
            ages = ((age.label, str(age.count), str(age.severe)) for age in overview.findings_by_age)
            document.table([_("Age"), _("All"), _("High or critical")], ages)
    if overview.needless_reviews:
        document.heading(_("Most needless reviews"))
        rows = (
            (f"{each.subject.name} · {each.view.name}", str(each.dismissed), translate(ADVICE[each.remedy]))
            for each in overview.needless_reviews
        )
        document.table([_("Where"), _("Dismissed in 90 days"), _("What to do")], rows, [2, 1, 4])


def _add_coverage(document: Document, coverage: Coverage) -> None:
    document.heading(_("Inspections in {month}", month=month_name(coverage.month)))
    document.text(_("Counted since {day}.", day=day(coverage.since)), small=True)
    if coverage.by_site:
        _add_counts(document, _("Site"), ((each.site or _("No site"), each) for each in coverage.by_site))
        _add_counts(document, _("Route's owner"), ((each.label, each) for each in coverage.by_person))
    _add_counts(document, _("Month"), ((month_name(each.month), each) for each in coverage.by_month))


def _add_counts(document: Document, heading: str, rows: Iterable[tuple[str, Counts]]) -> None:
    head = [heading, *(label for label, _count, _tone in Counts().labelled()), _("Share on time")]
    cells = ([name, *(str(count) for _label, count, _tone in each.labelled()), each.share_text] for name, each in rows)
    document.table(head, cells, [2.5, 1, 1, 1, 1, 1.3])
