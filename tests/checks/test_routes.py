import subprocess
import sys

import pytest

from relook.checks.routes import END, FIRST, ROUTES, VISION_STAGES, Branch, Stage, next_stage
from relook.checks.running import implementation_of


def reachable(stage):
    seen, edge = set(), {stage}
    while edge:
        seen |= edge
        edge = {following for each in edge if each for following in ROUTES[each].values()} - seen
    return seen


def test_every_stage_can_be_reached_and_left():
    assert reachable(FIRST) == {*Stage, END}
    assert all(Stage.RECORD in reachable(stage) for stage in Stage)


@pytest.mark.parametrize("stage", sorted(set(Stage) - {Stage.ASK_PERSON, Stage.RECORD}))
def test_errors_and_unknown_branches_go_to_a_person(stage):
    assert (
        next_stage(stage, Branch.ERROR)
        is next_stage(stage, Branch.DONE)
        is next_stage(stage, "nonsense")
        is Stage.ASK_PERSON
    )


def test_only_the_vision_stages_load_opencv_or_numpy():
    stages = [implementation_of(stage).__module__ for stage in set(Stage) - VISION_STAGES]
    modules = [
        "relook.web.local",
        "relook.admin.audit",
        "relook.assets.rules",
        "relook.jobs.rules",
        "relook.admin.sweep",
        *stages,
    ]
    code = f"import sys, {', '.join(modules)}; print(sorted({{'cv2', 'numpy', 'PIL'}} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
