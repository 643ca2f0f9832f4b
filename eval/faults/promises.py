"""Finds broken promises, by comparing the data folder and what the stand-ins received with the clients' receipts."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from eval.faults.clients import REVIEWERS, Receipt
from eval.faults.stand_ins import StandIns
from relook.admin.audit import audit
from relook.checks.records.baselines import Baseline
from relook.checks.records.checks import Check, Status
from relook.checks.records.photos import upload_key
from relook.checks.records.reviews import QUEUE, QueueEntry, Review
from relook.checks.routes import Branch
from relook.platform.backends import Backend
from relook.platform.records import find, parse_item, scan

_ONCE = (Branch.DECIDED, Branch.WRITTEN, Branch.DONE)


def stored_checks(backend: Backend) -> dict[str, Check]:
    items = (item for item in backend.store.everything() if item.key == Check.at(item.key.partition.partition("#")[2]))
    return {check.id: check for check in (parse_item(Check, item) for item in items)}


def stalled_checks(backend: Backend) -> Iterator[str]:
    """A sentence for each check that is still running, or that disagrees with the review queue."""
    queued = {entry.check_id for entry in scan(backend.store, QueueEntry, QUEUE)}
    for check in stored_checks(backend).values():
        if check.status is Status.RUNNING:
            yield f"check {check.id} stands still at {check.stage}"
        elif (check.status is Status.IN_REVIEW) != (check.id in queued):
            yield f"check {check.id} is {check.status}, and the queue says otherwise"


@dataclass(frozen=True)
class FinalState:
    """All that is known after a run. `lost`, `doubled` and `unverified` each yield a sentence for every breach."""

    backend: Backend
    receipts: Sequence[Receipt]
    stand_ins: StandIns

    @cached_property
    def checks(self) -> dict[str, Check]:
        return stored_checks(self.backend)

    @cached_property
    def reviews(self) -> dict[str, Review]:
        found = (find(self.backend.store, Review, Review.at(check_id)) for check_id in self.checks)
        return {review.check_id: review for review in found if review}

    @cached_property
    def mailed(self) -> list[set[tuple[str, str]]]:
        """For each mail, its address with each review that it links to."""
        return [{(to, each) for each in re.findall(r"/enter/(\w+)#", text)} for to, text in self.stand_ins.mails]

    @property
    def repeated_mails(self) -> int:
        return sum(any(mail & earlier for earlier in self.mailed[:at]) for at, mail in enumerate(self.mailed))

    def lost(self) -> Iterator[str]:
        for receipt in self.receipts:
            for check_id in receipt.ids:
                yield from (f"check {check_id}: {what} is lost" for what in self._missing(check_id, receipt))
        received = {(topic, about) for _, topic, about in self.stand_ins.events}
        yield from (f"no {topic} event came for {about}" for topic, about in set(self._events_due()) - received)
        unanswered = [each for each, review in self.reviews.items() if not (review.answer or self.checks[each].proof)]
        due = {(f"{name}@example.com", check_id) for name in REVIEWERS for check_id in unanswered}
        yield from (f"{to} was never mailed about {check_id}" for to, check_id in due.difference(*self.mailed))

    def _missing(self, check_id: str, receipt: Receipt) -> Iterator[str]:
        blobs, key, review = self.backend.blobs, upload_key(check_id), self.reviews.get(check_id)
        if not (blobs.exists(key) and hashlib.sha256(blobs.get(key).data).hexdigest() == receipt.sha256):
            yield "its photo"
        if (check := self.checks.get(check_id)) is None or receipt.outcome not in ("", check.outcome):
            yield "its outcome"
        answer = review.answer if review else None
        if receipt.raced and not (answer and set(receipt.decisions) <= {answer.reason}):
            yield "its decision"

    def _events_due(self) -> Iterator[tuple[str, str]]:
        for check in self.checks.values():
            review = self.reviews.get(check.id)
            happened = {
                "check.finished": check.status is Status.FINISHED,
                "review.opened": review,
                "review.decided": review and review.answer,
                "finding.opened": check.finding_id == check.id,
            }
            yield from ((topic, check.id) for topic, did in happened.items() if did)

    def doubled(self, interruptions: int) -> Iterator[str]:
        """What took effect twice. Each interruption may repeat a mail that was sent but not yet recorded."""
        if len(self.checks) > len(self.receipts):
            yield f"{len(self.receipts)} requests made {len(self.checks)} checks"
        yield from (f"{min(each.ids)} took two decisions" for each in self.receipts if len(each.decisions) > 1)
        steps = ((each.id, event.branch) for each in self.checks.values() for event in each.events)
        yield from (
            f"check {each} was {branch} twice" for each, branch in _duplicates(s for s in steps if s[1] in _ONCE)
        )
        views = {(check.subject_id, check.view_id) for check in self.checks.values()}
        baselines = (each for view in views for each in scan(self.backend.store, Baseline, Baseline.all(*view)))
        yield from (f"check {each} wrote two baselines" for each, _ in _duplicates((b.check_id, "") for b in baselines))
        events = (event[1:] for event in set(self.stand_ins.events))
        yield from (f"{topic} of {about} came under two ids" for topic, about in _duplicates(events))
        if self.repeated_mails > interruptions * len(REVIEWERS):
            yield f"{self.repeated_mails} mails were repeated"

    def unverified(self) -> Iterator[str]:
        faults = {each.check_id: each.fault for each in audit(self.backend, self.backend.signer.public_key())}
        for check_id in self.checks:
            if fault := faults.get(check_id, "the audit does not reach it"):
                yield f"check {check_id}: {fault}"


def _duplicates(pairs: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    return [pair for pair, count in Counter(pairs).items() if count > 1]
