"""The rules for going from one step of a job to the next. Pages, the API and the guide share them; none writes."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from relook.checks.records.checks import Check
from relook.checks.records.proofs import Proof, Purpose, Work
from relook.jobs.records.jobs import Job, State
from relook.platform.records.people import Access
from relook.policy.ledger import Refusal

# What stands in the way, by the state that the job is in.
_STATE_REFUSALS = {
    State.NEEDS_PHOTO: Refusal("needs_photo", "The job needs its first photo."),
    State.NEEDS_PLAN: Refusal("needs_plan", "The job has no plan yet."),
    State.PLANNING: Refusal("planning", "The plan is still being written."),
    State.WORKING: Refusal("not_proved", "The next step stays locked until this one is proved."),
    State.CHECKING: Refusal("checking", "The last photo is still being checked, or waits for a person's answer."),
    State.PROVED: Refusal("proved", "This step is proved already. Go on to the next."),
    State.STOPPED: Refusal("hazard", "A hazard has stopped this job until a person clears it."),
    State.PROFESSIONAL: Refusal("professional", "This job needs a professional."),
    State.DONE: Refusal("done", "This job is finished."),
    State.ABANDONED: Refusal("abandoned", "This job was abandoned."),
}
FINISHED = _STATE_REFUSALS[State.DONE]
STALE = Refusal("earlier_step", "The job has moved on since this photo was sent. Take a new one.")
NO_PHOTO_CAN_TELL = Refusal("attested_step", "No photo can show this step. Say that it is done instead.")


def why_cannot_advance(job: Job) -> Refusal | None:
    """Why the job cannot go on to its next step. None only once the Record stage has written a passage."""
    return refusal_unless_in(job, State.PROVED)


def refusal_unless_in(job: Job, *states: State) -> Refusal | None:
    """None if the job is in one of these states. Otherwise the refusal that explains the state it is in."""
    return None if job.state in states else _STATE_REFUSALS[job.state]


def refusal_to_show(job: Job, check: Check) -> Refusal | None:
    """Why the check's photo was sent back, unless that was for a state which the job has since left."""
    states = {refusal.reason: state for state, refusal in _STATE_REFUSALS.items()}
    if check.refusal and states.get(check.refusal.reason, job.state) is job.state:
        return check.refusal
    return None


def why_photo_refused(job: Job, check: Check) -> Refusal | None:
    """Why the job takes no photo from this check, or None if it does."""
    if refusal := refusal_unless_in(job, State.NEEDS_PHOTO, State.WORKING):
        return refusal
    if check.created_at < job.since:
        return STALE
    return NO_PHOTO_CAN_TELL if job.scene and job.present and job.present.attested else None


def admit(job: Job, check: Check) -> tuple[Job, Check]:
    """The job with this check as its open one, and the check with what it is to prove. Save both together."""
    proof = Proof(purpose=Purpose.FIRST_PHOTO, language=job.language, sign_off=job.simple, reference=job.reference)
    if job.scene and (step := job.present):
        purpose = Purpose.ATTESTATION if step.attested else Purpose.STEP
        keep = tuple(hint.name for hint in step.keep)
        proof = proof.but(purpose=purpose, step=job.step, claim=step.claim, keep=keep, new_writing=job.scene.written_on)
        proof = proof.but(sign_off=step.sign_off)
    return job.but(open_check=check.id, last_check=check.id), check.but(proof=proof)


def is_sign_off(check: Check) -> bool:
    """Whether the check's photo is the one that a supervisor signs off."""
    return check.proof is not None and check.proof.sign_off and check.proof.purpose is Purpose.STEP


def is_hazard(check: Check) -> bool:
    """Whether a person reported a hazard with this check, or a model saw one in its photo."""
    alarm = check.proof is not None and check.proof.purpose is Purpose.ALARM
    return alarm or (check.opinion is not None and check.opinion.sees_hazard)


def cleared_by_opencv(check: Check) -> bool:
    """Whether the photo is new and usable, a work zone surely changed, and every keep zone was seen unchanged."""
    proof = check.proof
    if proof is None or check.error or proof.work is Work.UNSEEN:
        return False
    if proof.purpose is Purpose.FIRST_PHOTO:
        return True
    return proof.work is Work.CHANGED and set(proof.keep) <= set(proof.kept) and not check.old_photo


def model_pass_counts(check: Check) -> bool:
    """Whether a model's pass closes the step. It needs OpenCV's too, and no new writing that could have swayed it."""
    passed = check.opinion is not None and check.opinion.verdict == "pass" and not is_hazard(check)
    return (
        passed and cleared_by_opencv(check) and not (check.proof and (check.proof.new_writing or check.proof.sign_off))
    )


class Assurance(StrEnum):
    """What a person can vouch for in a checklist."""

    CLEARED = "cleared"  # the hazard was made safe, or was none
    DISTURBED = "disturbed"  # a keep zone changed, and they have checked it
    USABLE = "usable"  # although it was refused, or could not be checked
    FRESH = "fresh"  # although its time stamp is old
    SAME_PLACE = "same_place"
    UNSEEN_WORK = "unseen_work"  # it was done, although the photos show no change
    UNCOMPARED = "uncompared"  # a keep zone is as it was
    CLAIM = "claim"
    NO_HAZARD = "no_hazard"


@dataclass(frozen=True)
class ChecklistItem:
    ask: Assurance
    place: str = ""

    @property
    def key(self) -> str:
        return f"{self.ask}:{self.place}" if self.place else self.ask.value

    @property
    def stops(self) -> bool:
        """Whether the job stays stopped until this is ticked, even if the photo is to be taken again."""
        return self.ask in (Assurance.CLEARED, Assurance.DISTURBED)


def checklist(check: Check) -> list[ChecklistItem]:
    """What a person must tick to pass the check, starting with whatever stopped the job."""
    proof = check.proof
    assert proof
    stops = [ChecklistItem(Assurance.CLEARED)] if is_hazard(check) else []
    stops += [ChecklistItem(Assurance.DISTURBED, name) for name in proof.disturbed]
    return [*stops, *_items_to_pass(check, proof)] if check.photo else stops


def is_complete(check: Check) -> bool:
    """Whether every item of the check's checklist is ticked."""
    return check.proof is not None and {item.key for item in checklist(check)} <= set(check.proof.ticked)


def role_to_answer(check: Check, *, passing: bool) -> Access:
    """The least role that may answer. A hazard, a sign-off, or passing a photo that OpenCV refused takes a reviewer."""
    assert check.proof
    needs_reviewer = is_hazard(check) or is_sign_off(check) or (passing and _was_refused(check, check.proof))
    return Access.REVIEW if needs_reviewer else Access.CAPTURE


def _was_refused(check: Check, proof: Proof) -> bool:
    return proof.work is Work.UNSEEN or (proof.work is Work.UNCHANGED and not proof.sign_off) or bool(check.error)


def _items_to_pass(check: Check, proof: Proof) -> Iterator[ChecklistItem]:
    """The items that pass a photo: the claim, and whatever OpenCV could not establish.

    A sign-off is itself the word that the work is in order, so only what is in doubt needs a tick.
    """
    if _was_refused(check, proof):
        yield ChecklistItem(Assurance.USABLE)
    if proof.purpose is Purpose.STEP:
        if check.old_photo:
            yield ChecklistItem(Assurance.FRESH)
        if proof.work is Work.UNALIGNED:
            yield ChecklistItem(Assurance.SAME_PLACE)
        yield from (
            ChecklistItem(Assurance.UNCOMPARED, name)
            for name in proof.keep
            if name not in (*proof.kept, *proof.disturbed)
        )
        if not proof.sign_off:
            yield ChecklistItem(Assurance.CLAIM)
        elif proof.work is Work.UNCHANGED:
            yield ChecklistItem(Assurance.UNSEEN_WORK)
    if not (is_hazard(check) or is_sign_off(check)):
        yield ChecklistItem(Assurance.NO_HAZARD)
