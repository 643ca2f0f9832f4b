"""Damage that a person reports on a photo, and the open findings that a photo was compared in the knowledge of."""

import json
from typing import Annotated

from relook.checks.geometry import Outline
from relook.checks.records.traces import Facts
from relook.platform.records import OMITTED_IF_EMPTY, Value
from relook.results import Box, Kind, Severity

REPORTED = "reported"  # the `reason` of a check that a person's report started


class DamageReport(Value):
    """What a person says that another check's photo shows."""

    check_id: str
    box: Box
    kind: Kind
    severity: Severity
    note: str
    by_reviewer: bool  # so it needs no review

    @property
    def facts(self) -> Facts:
        """The report as the trace holds it."""
        return {"report": json.dumps(self.model_dump(mode="json"), sort_keys=True, ensure_ascii=False)}


class KnownDamage(Value):
    """An open finding of a view, as it stood when a photo was compared. The check keeps it, so a replay agrees."""

    finding_id: str
    severity: Severity
    # The box of a finding that a person reported, on the baseline. No baseline is known to be without that damage.
    reported_at: Annotated[Outline, OMITTED_IF_EMPTY] = ()
