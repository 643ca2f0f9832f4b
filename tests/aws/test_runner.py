"""One walk of a check waits at a time, also when AWS fails while another takes its place."""

from contextlib import closing
from unittest.mock import Mock

import pytest
from botocore.exceptions import ReadTimeoutError

from relook.platform.backends.aws.runners import StepRunner
from relook.platform.backends.local.store import SqliteStore


def test_a_walk_that_waits_is_let_go_though_the_first_try_fails(tmp_path):
    clients, outputs = Mock(), {"on_wake": "woken", "on_release": "let go"}
    send = clients.states.send_task_success
    with closing(SqliteStore(tmp_path / "records.sqlite")) as store:
        runner = StepRunner(clients, "machine", store)
        runner.park("check", "first", **outputs)
        send.side_effect = ReadTimeoutError(endpoint_url="states")
        with pytest.raises(ReadTimeoutError):
            runner.park("check", "second", **outputs)
        send.reset_mock(side_effect=True)
        runner.park("check", "second, tried again", **outputs)
    send.assert_called_once_with(taskToken="first", output="let go")
