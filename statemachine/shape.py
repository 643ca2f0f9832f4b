"""What the definition and the handlers agree on.

A transition costs more than the comparison itself, so the way of an unchanged photo is kept to three states.
"""

from relook.checks import routes
from relook.checks.routes import Branch, Stage

# After these the first Task goes on to the next stage in the same invocation, which saves a Task and a Choice each.
_RUNS_ON = frozenset({(Stage.INTAKE, Branch.NAMED), (Stage.COMPARE, Branch.CLOSER)})

# Its Task holds a token.
WAITS = Stage.ASK_PERSON

# Its Task ends the execution, which saves a Choice and a Succeed. It raises its other branches, and Catch routes them.
CLOSES = Stage.RECORD


def error_name(branch: Branch) -> str:
    return f"Branch{branch.name.title().replace('_', '')}"


def runs_on(task: Stage, stage: Stage, branch: Branch) -> Stage | None:
    """The stage that this Task goes on to by itself, if there is one."""
    return routes.next_stage(stage, branch) if task is routes.FIRST and (stage, branch) in _RUNS_ON else None


def ways_out(task: Stage, stage: Stage | None = None) -> list[tuple[Stage, Branch]]:
    """Each stage and branch with which a Task can answer."""
    stage, ways = stage or task, []
    for branch in routes.ROUTES[stage]:
        following = runs_on(task, stage, branch)
        ways += ways_out(task, following) if following else [(stage, branch)]
    return ways
