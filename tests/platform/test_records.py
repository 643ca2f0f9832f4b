import pytest
from pydantic import ValidationError

from relook.platform.backends import routine_named
from relook.platform.records import Value

# As release 1827eec stores them in queued tasks.
FORMAT_1_TASKS = """
    advisor.planner.task:plan_job operations.closeout:write_closeout operations.deleting:delete_subject
    operations.guide:take_turn operations.importing:import_file operations.labelling:make_labels
    operations.loading.staged:load_staged operations.manuals:obtain operations.moving:move_the_rest
    operations.parts.learning:add_references operations.parts.learning:calibrate
    operations.parts.opinions:second_opinion operations.parts.replay:replay operations.parts.report:lot_report
    operations.parts.variants:accept_variant operations.unblurring:unblur reports.export:export reports.report:report
    webhooks.delivering:deliver
"""


class Crate(Value):
    parts: int = 0
    lots: tuple[str, ...] = ()


@pytest.mark.parametrize("changes", [{"prats": 3}, {"parts": "three"}, {"parts": None}, {"lots": (1,)}])
def test_a_copy_refuses_an_unknown_field_or_a_wrong_type(changes):
    with pytest.raises(ValidationError):
        Crate().but(**changes)


def test_a_copy_changes_only_what_it_names():
    assert Crate(parts=2).but(lots=["a"]) == Crate(parts=2, lots=("a",))


@pytest.mark.parametrize("name", FORMAT_1_TASKS.split())
def test_a_task_that_a_release_queued_is_still_found(name):
    routine = routine_named(f"relook.{name}")
    assert routine_named(routine.name) is routine
