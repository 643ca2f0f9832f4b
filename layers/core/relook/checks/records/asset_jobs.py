"""What assets and jobs know of each other. Neither imports the other, so they meet in these types."""

from datetime import datetime
from enum import StrEnum

from relook.checks.records.subjects import in_subject
from relook.platform.backends.store import Key, Store
from relook.platform.records import Stored, Value, scan, sortable_time
from relook.results import Kind, Severity


class Defect(Value):
    """A finding, as far as a job needs to know it."""

    id: str
    subject_id: str
    view_id: str
    kind: Kind
    severity: Severity
    ended: bool  # closed or withdrawn


class JobStatus(StrEnum):
    """How far a job has come, in the words of its asset's page and report."""

    UNDER_WAY = "under_way"
    AWAITS_SIGN_OFF = "awaits_sign_off"
    STOPPED = "stopped"
    FINISHED = "finished"
    GIVEN_UP = "given_up"  # abandoned, or left to a professional

    @property
    def is_over(self) -> bool:
        return self in (JobStatus.FINISHED, JobStatus.GIVEN_UP)


class AssetJob(Stored):
    """A job in its asset's list. It is written and deleted with the job."""

    id: str
    asset_id: str
    finding_id: str
    title: str
    status: JobStatus
    person: str  # who opened it
    created_at: datetime
    signed_off_by: str

    @staticmethod
    def all(asset_id: str) -> Key:
        return in_subject(asset_id, "asset-job#")

    @property
    def key(self) -> Key:
        under = self.all(self.asset_id)
        return Key(under.partition, f"{under.sort}{sortable_time(self.created_at)}#{self.id}")


def jobs_of_asset(store: Store, asset_id: str, finding_id: str = "") -> list[AssetJob]:
    """An asset's jobs, or only those for one of its findings, newest first."""
    jobs = scan(store, AssetJob, AssetJob.all(asset_id), reverse=True)
    return [job for job in jobs if finding_id in ("", job.finding_id)]
