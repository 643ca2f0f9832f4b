"""Running one stage of a check, and running a check through all of them."""

import logging
import pkgutil
from collections.abc import Callable

from relook.checks import routes
from relook.checks.measures import is_contradicted
from relook.checks.progress import advance, was_decided
from relook.checks.records.checks import Check, Status
from relook.checks.records.photos import upload_key
from relook.checks.records.subjects import Use
from relook.checks.routes import Branch, Stage
from relook.checks.rules import rules_of_use
from relook.messages import Message
from relook.platform.backends import Backend
from relook.platform.errors import NoRoom
from relook.platform.records import find, retrying, save

log = logging.getLogger(__name__)

_IMPLEMENTATIONS = {
    Stage.INTAKE: "intake:intake",
    Stage.IDENTIFY: "identify:identify_view",
    Stage.COMPARE: "compare:compare",
    Stage.LOOK_CLOSER: "compare:look_closer",
    Stage.RECAPTURE: "asking:recapture",
    Stage.ASK_AGAIN: "asking:ask_again",
    Stage.ASK_MODEL: "ask_model:ask_model",
    Stage.ASK_PERSON: "asking:ask_person",
    Stage.RECORD: "record:record",
}


def run_stage(backend: Backend, stage: Stage, check_id: str) -> Branch:
    """Runs the stage and returns its branch. If the check has left the stage, returns the branch that it took then.

    A stage saves its work on condition that the check is as it found it, so of two runs at once one counts.
    The second run follows the repeated branches, and they lead to where the check is now.
    """

    def attempt() -> Branch:
        check = find(backend.store, Check, Check.at(check_id))
        if check is None:  # its subject was deleted, perhaps while the photo was on its way
            if stage is routes.FIRST:
                backend.blobs.delete(upload_key(check_id))
            return Branch.WAIT
        if check.stage is stage and check.status is not Status.FINISHED:
            return implementation_of(stage)(backend, check)
        if branch := check.branch_from(stage):
            return branch
        if stage is not Stage.ASK_PERSON:
            raise RuntimeError(f"check {check_id} is at {check.stage}, and has not come to {stage}")
        if is_contradicted(check):
            fail_stage(backend, check_id, check.stage, Message("the measurements contradict the verdict"))
        elif check.stage is Stage.RECORD:
            return Branch.DECIDED
        else:  # the runner saw a failure that left no record, such as a time-out
            fail_stage(backend, check_id, check.stage, Message("it did not finish"))
        return run_stage(backend, stage, check_id)

    return retrying(attempt)


def fail_stage(backend: Backend, check_id: str, stage: Stage, cause: str) -> Branch:
    """Hands a check whose stage failed to a person, and returns the branch to take."""

    def attempt() -> Branch:
        check = find(backend.store, Check, Check.at(check_id))
        if check is None:
            return Branch.WAIT
        if check.stage is not stage or check.status is Status.FINISHED:
            return check.branch_from(stage) or Branch.ERROR
        if stage is Stage.ASK_PERSON or was_decided(check) or check.outcome or check.photo_outcome:
            return Branch.ERROR  # there is nothing more to ask, so it stays where it is for the sweep
        branch = Branch.REVIEW if stage is Stage.RECORD else Branch.ERROR
        error = Message("{stage} failed: {cause}", stage=stage, cause=cause)
        save(backend.store, advance(backend, check.but(error=error), branch, facts={"error": error}))
        return branch

    return retrying(attempt)


def run_check(backend: Backend, check_id: str) -> None:
    """Follows the route table until the check is finished or has to wait."""
    stage: Stage | None = routes.FIRST
    while stage:
        try:
            branch = run_stage(backend, stage, check_id)
        except NoRoom:
            raise  # the photo is not at fault, and the runner tries again
        except Exception as error:
            log.exception("%s failed for check %s", stage, check_id)
            branch = fail_stage(backend, check_id, stage, type(error).__name__)  # its message may hold paths
        judged = find(backend.store, Check, Check.at(check_id)) if branch in routes.MUST_HOLD else None
        stage = Stage.ASK_PERSON if judged and is_contradicted(judged) else routes.next_stage(stage, branch)


def load_stages() -> None:
    """Imports all that checks need, so that a broken installation shows before any photo comes."""
    for stage in Stage:
        implementation_of(stage)
    for use in Use:
        rules_of_use(use)


def implementation_of(stage: Stage) -> Callable[[Backend, Check], Branch]:
    """The stage's function. It is imported when first needed, so that only the vision stages load OpenCV."""
    run: Callable[[Backend, Check], Branch] = pkgutil.resolve_name(f"relook.checks.stages.{_IMPLEMENTATIONS[stage]}")
    return run
