"""The sentences that pages, mail and the API share, so that all three say the same."""

from relook.checks.records.checks import Check, Outcome, Status
from relook.checks.records.reviews import Question
from relook.checks.records.traces import Event
from relook.checks.routes import Branch, Stage
from relook.policy.change import ChangePolicy
from relook.results import Decision, Region

QUESTIONS = {
    Question.CHANGE: "Is this real damage?",
    Question.DOUBT: "The photos could not settle it. Is this real damage?",
    Question.UNMATCHED: "The label is right, but the picture does not match. Is it wrecked or gone?",
    Question.REFUSED: "Several photos in a row were refused. Does this one show damage?",
    Question.BASELINE: "Should this photo become the baseline?",
    Question.FAILED: "The check could not be finished. Does the photo show damage?",
    Question.DISPUTED: "The photographer disputes the verdict. Is this real damage?",
    Question.STEP: "Does the photo prove this step of the job?",
    Question.HAZARD: "A hazard stopped this job. Is it safe to go on?",
    Question.LOT: "A critical defect was found. Put the lot on hold?",
    Question.PART: "The station could not settle it. Is this part defective?",
}

STAGES = {
    Stage.INTAKE: "The photo arrives",
    Stage.IDENTIFY: "Which view is it?",
    Stage.COMPARE: "Compared with the baseline",
    Stage.LOOK_CLOSER: "A closer look",
    Stage.RECAPTURE: "Refused",
    Stage.ASK_AGAIN: "One more shot",
    Stage.ASK_MODEL: "A model's opinion",
    Stage.ASK_PERSON: "A person is asked",
    Stage.RECORD: "Recorded",
}
BRANCHES = {
    Branch.NAMED: "It is known which view the photo shows.",
    Branch.UNNAMED: "The photo came without its view, so that must be found.",
    Branch.REFUSED: "The photo cannot be used.",
    Branch.BASELINE: "The photo is fit to be a baseline.",
    Branch.SAME: "Nothing changed in what was compared.",
    Branch.MINOR: "Something changed, but nobody needs to be asked.",
    Branch.CLOSER: "Something may have changed, and needs a closer look.",
    Branch.UNSURE: "This photo cannot settle it.",
    Branch.REVIEW: "This is for a person to decide.",
    Branch.CONSULT: "A model looks at it before a person does.",
    Branch.PROVED: "The step counts as proved.",
    Branch.DISPUTED: "The photographer disputes the verdict.",
    Branch.SENT_BACK: "It went back to the photographer with one instruction.",
    Branch.WAIT: "The check waits for the answer, and what it has found so far is signed.",
    Branch.ANSWERED: "The second shot came, and carries the verdict.",
    Branch.DECIDED: "A person decided.",
    Branch.SUPERSEDED: "The baseline changed meanwhile, so the photo is compared again.",
    Branch.WRITTEN: "A new baseline was written.",
    Branch.TICKED: "A person vouched for what the photo could not show.",
    Branch.REJECTED: "The part was rejected.",
    Branch.DONE: "The outcome took effect, and the trace was signed.",
    Branch.ERROR: "This stage failed.",
}
ANCHOR_SHOWED = {
    "same": "Nothing differs from the long-term anchor either.",
    "known": "What differs from the long-term anchor has been seen by a person.",
    "drift": "Something that nobody has seen differs from the long-term anchor.",
}


def stage_title(event: Event) -> str:
    if event.stage is Stage.COMPARE and event.facts.get("baseline") == 0:
        return "Judged as a first photo"
    return "The baseline is saved" if event.branch is Branch.WRITTEN else STAGES[event.stage]


def event_text(event: Event) -> str:
    facts, told = event.facts, [BRANCHES.get(event.branch, "")]
    if "anchor_showed" in facts:
        told.append(ANCHOR_SHOWED.get(str(facts["anchor_showed"]), "The long-term anchor could not settle anything."))
    if "finding_opened" in facts:
        told.append("A finding was opened.")
    if "finding_grew" in facts:
        told.append("It counts towards a finding that was open already.")
    if "finding_closed" in facts:
        told.append("The finding was closed.")
    if "anchor_moved" in facts:
        told.append("The new baseline is the long-term anchor from now on.")
    if "baseline_stays" in facts:
        told.append(f"The baseline stays: {facts['baseline_stays']}.")
    if "zones_dropped" in facts:
        told.append(f"Zones that could not be carried over: {facts['zones_dropped']}.")
    return " ".join(filter(None, told))


def message_of(check: Check) -> str:
    """What the photo showed, or the one thing to do about it."""
    if check.error:
        return f"{check.error}. The photo is kept, and a person was asked to look at it."
    if check.outcome is Outcome.BASELINE:
        return "Later photos of this view are compared with this one."
    if check.refusal:
        return check.refusal.instruction
    if check.status is Status.RUNNING or check.comparison is None:
        return ""
    if check.as_baseline and check.usable:
        return "The photo is usable, but does not match the present baseline. Taking it removes the view's zones."
    return check.comparison.message


_LOOKS = (Stage.IDENTIFY, Stage.COMPARE, Stage.LOOK_CLOSER)
_ALARMS = ("changed", "doubtful")


def cause_of(check: Check, region: Region | None = None) -> Decision | None:
    """For this region, or else the strongest. None where no number did, as after a failure."""
    looks = [event for event in check.events if event.stage in _LOOKS]
    # What came before the baseline was superseded was measured against another.
    start = max((at + 1 for at, event in enumerate(looks) if event.branch is Branch.SUPERSEDED), default=0)
    decisions = [decision for event in looks[start:] for decision in event.decisions]
    decisions = [each for each in decisions if each.metric.startswith("anchor.") == (check.reason == "drift")]
    if check.error or not decisions:
        return None
    if check.regions:
        return _of_region(decisions, region or check.regions[0])
    named = [each for each in decisions if each.branch == check.reason]
    return named[-1] if named else None if check.usable else decisions[-1]


def _of_region(decisions: list[Decision], region: Region) -> Decision | None:
    alarms = [each for each in reversed(decisions) if each.branch in _ALARMS]
    scores = [each for each in alarms if each.metric.endswith("_score")]
    # Even fading and heat are measured outright. A region that they raise only borrows one of these scores.
    borrowed = {round(ChangePolicy().doubtful_score, 4): "doubtful", 1: "changed"}.get(region.score)
    shifts = (each for each in alarms if each not in scores and each.branch == borrowed)
    return next(shifts, None) or min(scores, key=lambda each: abs((each.value or 0) - region.score), default=None)
