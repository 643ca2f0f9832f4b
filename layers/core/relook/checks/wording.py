"""The words for checks that pages, the phone, reports, mail and the API share, so that all say the same."""

from typing import Literal, NamedTuple, Protocol

from relook.checks.reading_text import number_text
from relook.checks.records.asset_jobs import JobStatus
from relook.checks.records.checks import Check, Outcome, Status
from relook.checks.records.questions import ReadingState
from relook.checks.records.reviews import Question
from relook.checks.records.traces import Event
from relook.checks.routes import Branch, Stage
from relook.messages import Message
from relook.platform.i18n import _, translate
from relook.results import Heat, Kind, Severity, Temperatures


class Label(NamedTuple):
    """A short text for a code, with the colour that pages and PDFs give it."""

    tone: Literal["plain", "info", "good", "warn", "bad", "alarm"]
    text: Message


# By a check's outcome or, until it has one, its status.
STATE_LABELS: dict[str, Label] = {
    "awaiting_upload": Label("plain", Message("No photo yet")),
    Status.RUNNING: Label("plain", Message("Checking")),
    Status.AWAITING_SHOT: Label("warn", Message("One more shot")),
    Status.IN_REVIEW: Label("warn", Message("In review")),
    Outcome.BASELINE: Label("info", Message("Baseline")),
    Outcome.UNCHANGED: Label("good", Message("Unchanged")),
    Outcome.LOGGED: Label("info", Message("Change logged")),
    Outcome.SENT_BACK: Label("warn", Message("Retake needed")),
    Outcome.FOLLOWED_UP: Label("plain", Message("Shot again")),
    Outcome.JOINED: Label("plain", Message("Added to a review")),
    Outcome.CONFIRMED: Label("bad", Message("Damage confirmed")),
    Outcome.DISMISSED: Label("plain", Message("Dismissed")),
    Outcome.SETTLED: Label("plain", Message("Settled by the repair")),
    Outcome.READING_CONFIRMED: Label("bad", Message("Fault confirmed")),
    Outcome.INCOMPLETE: Label("warn", Message("Answers needed")),
    Outcome.PROVED: Label("good", Message("Step proved")),
    Outcome.CLEARED: Label("plain", Message("Hazard cleared")),
    "known_damage": Label("info", Message("Known damage, no change")),
    "overruled": Label("warn", Message("Overruled by a reviewer")),
}
READING_LABELS = {
    ReadingState.OUT_OF_LIMITS: Label("bad", Message("Out of limits")),
    ReadingState.MISSING: Label("warn", Message("Answer missing")),
    ReadingState.OK: Label("good", Message("Within limits")),
    ReadingState.SKIPPED: Label("plain", Message("Skipped")),
}
JOB_STATUS_LABELS = {
    JobStatus.UNDER_WAY: Label("info", Message("Under way")),
    JobStatus.AWAITS_SIGN_OFF: Label("warn", Message("To be signed off")),
    JobStatus.STOPPED: Label("alarm", Message("Stopped")),
    JobStatus.FINISHED: Label("good", Message("Finished")),
    JobStatus.GIVEN_UP: Label("plain", Message("Not finished")),
}
SEVERITY_LABELS = {
    Severity.LOW: Label("info", Message("Low")),
    Severity.MEDIUM: Label("warn", Message("Medium")),
    Severity.HIGH: Label("bad", Message("High")),
    Severity.CRITICAL: Label("alarm", Message("Critical")),
}


class HasState(Protocol):
    """A check, its entry in a history, or the API's answer about it."""

    @property
    def status(self) -> str: ...

    @property
    def outcome(self) -> Outcome | None: ...

    @property
    def overruled_by(self) -> str: ...

    @property
    def has_known_damage(self) -> bool: ...


def state_code(check: HasState) -> str:
    """The key of a check's label. A view with an open finding is never just unchanged."""
    if check.overruled_by:
        return "overruled"
    return (
        "known_damage"
        if check.outcome is Outcome.UNCHANGED and check.has_known_damage
        else check.outcome or check.status
    )


def state_label(check: HasState) -> Label:
    return STATE_LABELS[state_code(check)]


def kind_name(kind: str) -> str:
    """A kind of change in the reader's language, with a capital. One of no known kind is just a change."""
    return _("Change") if kind == Kind.OTHER else translate(kind).capitalize()


QUESTIONS = {
    Question.CHANGE: Message("Is this real damage?"),
    Question.DOUBT: Message("The photos could not settle it. Is this real damage?"),
    Question.UNMATCHED: Message("The label is right, but the picture does not match. Is it wrecked or gone?"),
    Question.REFUSED: Message("Several photos in a row were refused. Does this one show damage?"),
    Question.BASELINE: Message("Should this photo become the baseline?"),
    Question.FAILED: Message("The check could not be finished. Does the photo show damage?"),
    Question.DISPUTED: Message("The photographer disputes the verdict. Is this real damage?"),
    Question.REPORTED: Message("Someone has reported this. Is it real damage?"),
    Question.REPAIR: Message("Is it repaired?"),
    Question.READING: Message("An answer is out of limits or missing. Is something wrong?"),
    Question.STEP: Message("Does the photo prove this step of the job?"),
    Question.SIGN_OFF: Message("The job is done. Do you sign it off?"),
    Question.HAZARD: Message("A hazard stopped this job. Is it safe to go on?"),
    Question.LOT: Message("A critical defect was found. Put the lot on hold?"),
    Question.PART: Message("The station could not settle it. Is this part defective?"),
}

STAGES = {
    Stage.INTAKE: Message("The photo arrives"),
    Stage.IDENTIFY: Message("Which view is it?"),
    Stage.COMPARE: Message("Compared with the baseline"),
    Stage.LOOK_CLOSER: Message("A closer look"),
    Stage.RECAPTURE: Message("Refused"),
    Stage.ASK_AGAIN: Message("One more shot"),
    Stage.ASK_MODEL: Message("A model's opinion"),
    Stage.ASK_PERSON: Message("A person is asked"),
    Stage.RECORD: Message("Recorded"),
}
BRANCHES = {
    Branch.NAMED: Message("It is known which view the photo shows."),
    Branch.UNNAMED: Message("The photo came without its view, so that must be found."),
    Branch.REFUSED: Message("The photo cannot be used."),
    Branch.BASELINE: Message("The photo is fit to be a baseline."),
    Branch.SAME: Message("Nothing changed in what was compared."),
    Branch.MINOR: Message("Something changed, but nobody needs to be asked."),
    Branch.CLOSER: Message("Something may have changed, and needs a closer look."),
    Branch.UNSURE: Message("This photo cannot settle it."),
    Branch.REVIEW: Message("This is for a person to decide."),
    Branch.CONSULT: Message("A model looks at it before a person does."),
    Branch.PROVED: Message("The step counts as proved."),
    Branch.DISPUTED: Message("The photographer disputes the verdict."),
    Branch.REPORTED: Message("A person marked damage on the photo."),
    Branch.RAISED: Message("A reviewer marked damage on the photo."),
    Branch.SENT_BACK: Message("It went back to the photographer with one instruction."),
    Branch.WAIT: Message("The check waits for the answer, and what it has found so far is signed."),
    Branch.ANSWERED: Message("The second shot came, and carries the verdict."),
    Branch.DECIDED: Message("A person decided."),
    Branch.JOINED: Message("An open review already asks about this, so the photo was added to it."),
    Branch.SUPERSEDED: Message("The baseline changed meanwhile, so the photo is compared again."),
    Branch.WRITTEN: Message("A new baseline was written."),
    Branch.TICKED: Message("A person vouched for what the photo could not show."),
    Branch.REJECTED: Message("The part was rejected."),
    Branch.DONE: Message("The outcome took effect, and the trace was signed."),
    Branch.ERROR: Message("This stage failed."),
}
ANCHOR_SHOWED = {
    "same": Message("Nothing differs from the starting photo either."),
    "known": Message("What differs from the starting photo has been seen by a person."),
    "drift": Message("Something that nobody has seen differs from the starting photo."),
}


def stage_title(event: Event) -> str:
    if event.stage is Stage.COMPARE and event.facts.get("baseline") == 0:
        return Message("Judged as a first photo")
    return Message("The baseline is saved") if event.branch is Branch.WRITTEN else STAGES[event.stage]


def event_text(event: Event) -> str:
    """What happened at one step of a trace, in plain words."""
    facts, sentences = event.facts, [BRANCHES.get(event.branch, "")]
    if "settled_by" in facts:
        sentences = [Message("A later photo showed the damage repaired.")]
    if "photo_outcome" in facts:
        sentences = [Message("The photo took effect, but its readings need a reviewer.")]
    if "anchor_showed" in facts:
        sentences.append(
            ANCHOR_SHOWED.get(str(facts["anchor_showed"]), Message("The starting photo could not settle anything."))
        )
    if "finding_opened" in facts:
        sentences.append(Message("A finding was opened."))
    if "finding_grew" in facts:
        sentences.append(Message("It counts towards a finding that was open already."))
    if "finding_closed" in facts:
        sentences.append(Message("The finding was closed."))
    if "anchor_moved" in facts:
        sentences.append(Message("The new baseline is the starting photo from now on."))
    if "baseline_stays" in facts:
        sentences.append(Message("The baseline stays: {obstacle}.", obstacle=Message.of(facts["baseline_stays"])))
    if "stays_due" in facts:
        sentences.append(Message("A large piece of the view was out of the picture, so this is not yet an inspection."))
    if "zones_dropped" in facts:
        sentences.append(Message("Zones that could not be carried over: {n}.", n=facts["zones_dropped"]))
    return Message.joined(filter(None, sentences))


def message_of(check: Check) -> str:
    """What the photo showed, or the one thing to do about it."""
    if check.error:
        return Message(
            "{error}. The photo is kept, and a person was asked to look at it.", error=Message.of(check.error)
        )
    if Outcome.BASELINE in (check.outcome, check.photo_outcome):
        return Message("Later photos of this view are compared with this one.")
    if check.refusal:
        return check.refusal.instruction
    if check.status is Status.RUNNING or check.comparison is None:
        return ""
    if check.as_baseline and check.usable and not check.comparison.photo_to_baseline:
        return Message(
            "The photo is usable, but does not match the present baseline. Taking it removes the view's zones."
        )
    if check.out_of_frame:
        return Message.joined([check.comparison.message, check.out_of_frame])
    return check.comparison.message


def look_alike_text(name: str) -> str:
    """The warning on a new baseline that matches another asset's."""
    return Message("This looks like {name}. If that is what was photographed, retake the baseline.", name=name)


def heat_text(heat: Heat | None) -> str:
    """A region's temperature, and how it stands to its surroundings and to the baseline. Empty for none."""
    if heat is None:
        return ""
    return _(
        "{peak}; {surroundings} against its surroundings; {baseline} against the baseline",
        peak=_celsius(heat.peak_c),
        surroundings=_kelvin(heat.over_surroundings_k),
        baseline=_kelvin(heat.over_baseline_k),
    )


def range_text(temperatures: Temperatures | None) -> str:
    """A photo's coldest and hottest pixel. Empty for none."""
    if temperatures is None:
        return ""
    return _("{coldest} to {hottest}", coldest=_celsius(temperatures.min_c), hottest=_celsius(temperatures.max_c))


def _celsius(degrees: float) -> str:
    return number_text(round(degrees, 1) + 0.0, "°C").replace(" ", "\xa0")


def _kelvin(difference: float) -> str:
    text = number_text(difference, "K").replace(" ", "\xa0")
    return f"+{text}" if difference > 0 else text
