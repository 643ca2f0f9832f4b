"""The Lambda for the stage that asks a person. It leaves the execution waiting on a task token."""

import json
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from functions.runtime import connect, logger
from functions.tasks import Output, Task, run_logged_stage
from relook.checks.routes import Branch

backend = connect()


@logger.inject_lambda_context(clear_state=True)
def handler(event: dict[str, Any], context: LambdaContext) -> None:
    task = Task.model_validate(event)

    def output(branch: Branch) -> str:
        return json.dumps(Output.of(task.check_id, task.stage, branch).state())

    # The token first: a decision made after this finds it, and the stage finds one that was made before.
    backend.runner.park(task.check_id, task.token, on_wake=output(Branch.DECIDED), on_release=output(Branch.WAIT))
    branch = run_logged_stage(backend, task.stage, task.check_id)
    if branch is not Branch.WAIT:
        backend.runner.wake(task.check_id, output(branch))
