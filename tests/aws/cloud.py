"""The stack on moto, used through its API. Each call that a function makes is held against its role."""

import html
import json
import os
import re
from collections import Counter
from contextlib import contextmanager
from datetime import timedelta
from functools import partial

from eval.aws.mock_stack import LambdaError, mock_stack
from eval.aws.services import delivered
from relook.admin.people import NewPerson, admit
from relook.checks.records.photos import check_of_upload
from relook.platform.backends.aws.clients import KEYS, variable
from tests.support.client import Client, until
from tests.support.scenes import dark, shot

AT_ONCE = {"review": {"refusals_in_a_row": 1}}


class Cloud(Client):
    """Acts as the stack's administrator, through its API."""

    def __init__(self, stack):
        self.stack = stack
        admin = NewPerson(name="Admin", role="admin", email="admin@example.com")
        super().__init__(stack.http, admit(stack.backend, admin).key)

    def settled(self, check_id):
        """Once every walk of it has ended or waits on its token."""
        until(lambda: self.stack.at_rest(check_id))
        return self.get(f"/checks/{check_id}")

    def move_keys_to_the_secret(self):
        keys = {name: os.environ.pop(variable(name), "") for name in KEYS}
        self.stack.clients.secrets.put_secret_value(SecretId="relook-keys", SecretString=json.dumps(keys))

    def walks(self, check):
        return [self.stack.states_of(execution) for execution in self.stack.executions(check["id"])]

    def outputs(self, check):
        return self.stack.outputs_of(self.stack.executions(check["id"])[0])

    def endings(self, check):
        return [execution.exec_status for execution in self.stack.executions(check["id"])]

    def with_baseline(self, place=1, **options):
        view = self.add_subject(**options)
        assert self.check(shot(0, place=place), view)["outcome"] == "baseline"
        return view

    def asked(self):
        """A check in review, by the cheapest way."""
        return self.check(dark(1), self.add_subject(policy=AT_ONCE))

    def later(self, **duration):
        """With no time given, it only waits for the workers and the walks."""
        if duration:
            self.stack.ahead += timedelta(**duration)
            self.stack.invoke("sweep")
        self.stack.finish_workers()
        for execution in self.stack.executions(""):
            (named,) = json.loads(execution.execution_input).values()
            until(partial(self.stack.at_rest, check_of_upload(named)))

    def finished(self, task, _client=None):
        self.stack.finish_workers()
        ended = self.get(f"/tasks/{task['id']}")
        assert ended["status"] == "done", ended["error"]
        return ended

    def file_of(self, task):
        return self.http.get(self.finished(task)["file"]["url"]).content

    def pages_from(self, *paths):
        """Opens these and every page that they lead to, a few of each kind. Gives their paths."""
        headers, kinds, waiting = {"Authorization": f"Bearer {self.key}", "Accept": "text/html"}, Counter(), list(paths)
        for path in waiting:
            page = self.http.get(path, headers=headers)
            assert page.status_code < 400, path
            for link in map(html.unescape, re.findall(r'<a [^>]*href="(/[^"#]*)', page.text)):
                kinds[kind := re.sub(r"[0-9a-f]{16,}|\?.*", "", link)] += link not in waiting
                if link not in waiting and kinds[kind] <= 2:
                    waiting.append(link)
        return waiting

    def mail_about(self, check):
        return [mail for mail in delivered() if check["id"] in mail.text]

    def before(self, stage, action, times=1):
        """Do something just before the stage's Task invokes its function."""
        left = [None] * times

        def intercept(_, event):
            if left and event and event.get("stage") == stage:
                left.pop()
                action(event)

        self.stack.intercept = intercept

    def failing(self, stage, error, times):
        def refuse(_):
            raise LambdaError(error)

        self.before(stage, refuse, times)


@contextmanager
def running(installation, edit=str):
    with mock_stack(installation, edit) as stack:
        yield Cloud(stack)
        denied = sorted({refusal for handler in stack.handlers.values() for refusal in handler.denied})
        assert not denied, "\n".join(denied)
