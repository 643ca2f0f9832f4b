"""Reports on assets: PDFs, spreadsheets and the daily digest. See docs/guide/reports.md."""

from relook.assets.reports.scope import Scope, name_of, require_scope, zone_of_scope
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.i18n import _
from relook.platform.local_time import local, use_time_zone
from relook.platform.records.tasks import Task
from relook.platform.tasks import Needs, Work, start_task, task


def start_report(backend: Backend, caller: Caller, scope: Scope) -> Task:
    require_scope(backend, caller, scope)
    return start_task(backend, caller, write_report, scope)


@task(Needs.PLAIN)
def write_report(work: Work, scope: Scope) -> None:
    from relook.assets.reports.pdfs import asset_report, site_report

    with use_time_zone(zone_of_scope(work.backend, work.caller, scope)):
        document = asset_report(work, scope.subject_id) if scope.subject_id else site_report(work, scope)
        name = name_of(work.backend, work.caller, scope)
        work.attach(f"{_('Report')} {name} {local(work.backend.now()):%Y-%m-%d}.pdf", document.to_bytes())
