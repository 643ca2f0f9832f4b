"""The part of an asset's report that lists its jobs."""

from relook.assets.reports.sections import day, label_text
from relook.checks.records.asset_jobs import jobs_of_asset
from relook.checks.wording import JOB_STATUS_LABELS
from relook.platform.backends.store import Store
from relook.platform.i18n import _
from relook.platform.pdf import Document


def add_jobs(store: Store, document: Document, asset_id: str) -> None:
    if jobs := jobs_of_asset(store, asset_id):
        document.heading(_("Jobs"))
        rows = (
            (day(job.created_at), job.title, job.person, label_text(JOB_STATUS_LABELS[job.status]), job.signed_off_by)
            for job in jobs
        )
        document.table([_("Opened"), _("Job"), _("By"), _("Status"), _("Signed off by")], rows, [1.2, 3, 1.6, 1.5, 1.6])
