"""The route table: the stages, the branches out of each, and which stage follows. There is no other description."""

from enum import StrEnum


class Stage(StrEnum):
    INTAKE = "Intake"
    IDENTIFY = "Identify"
    COMPARE = "Compare"
    LOOK_CLOSER = "LookCloser"
    RECAPTURE = "Recapture"
    ASK_AGAIN = "AskAgain"
    ASK_MODEL = "AskModel"
    ASK_PERSON = "AskPerson"
    RECORD = "Record"


class Branch(StrEnum):
    NAMED = "named"  # the view is known
    UNNAMED = "unnamed"
    REFUSED = "refused"  # the photo cannot be used
    BASELINE = "baseline"  # the photo is fit to be the baseline that it was sent as
    SAME = "same"
    MINOR = "minor"  # changed, below the review severity
    CLOSER = "closer"
    UNSURE = "unsure"
    REVIEW = "review"
    CONSULT = "consult"  # a person would be asked, and a model is there to look first
    PROVED = "proved"  # a job's step: by a model's pass that counts, or by the person's word where no photo can tell
    DISPUTED = "disputed"  # the photographer disagrees with an earlier check's verdict
    REPORTED = "reported"  # a person marked damage on an earlier check's photo
    RAISED = "raised"  # and that person is a reviewer
    SENT_BACK = "sent_back"
    WAIT = "wait"
    ANSWERED = "answered"  # the second shot came
    DECIDED = "decided"
    JOINED = "joined"  # an open review of the view already asks the same
    SUPERSEDED = "superseded"  # the view moved on while the photo was being compared
    WRITTEN = "written"  # in traces only: Record wrote a baseline, and goes on to read it back
    TICKED = "ticked"  # in traces only: what a person vouched for in a job, just before their decision
    REJECTED = "rejected"  # in traces only: a station rejected a part
    DONE = "done"
    ERROR = "error"


class Measure(StrEnum):
    """A number that a comparison held against a threshold."""

    QUALITY = "quality"
    ALIGNMENT = "alignment"
    COVERAGE = "coverage"
    CHANGE = "change"
    SEVERITY = "severity"


class Bound(StrEnum):
    AT_LEAST = "at least"
    AT_MOST = "at most"


FIRST = Stage.INTAKE
END = None  # the walk stops: the check is finished, or waits for something that will start a walk again

_AFTER_A_LOOK: dict[Branch, Stage | None] = {
    Branch.SAME: Stage.RECORD,
    Branch.MINOR: Stage.RECORD,
    Branch.UNSURE: Stage.ASK_AGAIN,
    Branch.REVIEW: Stage.ASK_PERSON,
    Branch.CONSULT: Stage.ASK_MODEL,
    Branch.REFUSED: Stage.RECAPTURE,
    Branch.SUPERSEDED: Stage.COMPARE,
}

ROUTES: dict[Stage, dict[Branch, Stage | None]] = {
    Stage.INTAKE: {
        Branch.NAMED: Stage.COMPARE,
        Branch.UNNAMED: Stage.IDENTIFY,
        Branch.REFUSED: Stage.RECAPTURE,
        Branch.DISPUTED: Stage.ASK_PERSON,
        Branch.REPORTED: Stage.ASK_PERSON,
        Branch.RAISED: Stage.RECORD,
        Branch.REVIEW: Stage.ASK_PERSON,  # an alarm in a job, which has no photo
        Branch.PROVED: Stage.RECORD,  # nor has an attested step
        Branch.WAIT: END,  # for the upload
    },
    Stage.IDENTIFY: {
        Branch.NAMED: Stage.COMPARE,
        Branch.REFUSED: Stage.RECAPTURE,
    },
    Stage.COMPARE: {
        Branch.BASELINE: Stage.RECORD,
        Branch.CLOSER: Stage.LOOK_CLOSER,
        Branch.SENT_BACK: Stage.RECORD,  # its job is taking no photo just now
        **_AFTER_A_LOOK,
    },
    Stage.LOOK_CLOSER: _AFTER_A_LOOK,
    Stage.ASK_MODEL: {
        Branch.PROVED: Stage.RECORD,
        Branch.REFUSED: Stage.RECAPTURE,
        Branch.REVIEW: Stage.ASK_PERSON,
    },
    Stage.RECAPTURE: {
        Branch.SENT_BACK: Stage.RECORD,
        Branch.REVIEW: Stage.ASK_PERSON,
    },
    Stage.ASK_AGAIN: {
        Branch.WAIT: END,  # for the second shot, or for the sweep to find that none came
        Branch.ANSWERED: Stage.RECORD,
        Branch.REVIEW: Stage.ASK_PERSON,
    },
    Stage.ASK_PERSON: {
        Branch.WAIT: END,  # for the decision
        Branch.DECIDED: Stage.RECORD,
        Branch.JOINED: Stage.RECORD,
        Branch.ERROR: END,  # nobody could be asked: the sweep tries again
    },
    Stage.RECORD: {
        Branch.DONE: END,
        Branch.WAIT: END,  # the check was deleted with its subject
        Branch.SUPERSEDED: Stage.COMPARE,
        Branch.REVIEW: Stage.ASK_PERSON,  # it failed, or its readings need a reviewer, and nobody has been asked yet
        Branch.ERROR: END,  # what was decided stands: the sweep tries again
    },
}

# A branch that no person will see is followed only if each of these measures that was taken is within its threshold.
# Otherwise a person is asked. Quality is not among them, since a photo can pass that gate by one of several numbers.
MUST_HOLD: dict[Branch, dict[Measure, Bound]] = {
    Branch.SAME: {Measure.ALIGNMENT: Bound.AT_LEAST, Measure.COVERAGE: Bound.AT_LEAST, Measure.CHANGE: Bound.AT_MOST},
}

# These need OpenCV. The others, like the API, must run without it.
VISION_STAGES = frozenset({Stage.INTAKE, Stage.IDENTIFY, Stage.COMPARE, Stage.LOOK_CLOSER})
# These call a model, and need its libraries.
MODEL_STAGES = frozenset({Stage.ASK_MODEL})


def next_stage(stage: Stage, branch: Branch) -> Stage | None:
    """An error, or any branch that the table does not know, goes to a person."""
    return ROUTES[stage].get(branch, Stage.ASK_PERSON)
