"""Examining a deployed installation, through its own functions and its own address."""

import json
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any

import httpx
from boto3 import Session
from botocore.config import Config

from relook.admin.doctor.account import examine_account, examine_on_aws
from relook.admin.doctor.model_call import EXAMINE_MODEL
from relook.admin.doctor.results import Level, Problem, Result, fault, unchecked, warning
from relook.admin.doctor.trial import ERASE_TRIAL, Progress, begin_trial, trial_progress
from relook.checks.records.checks import Outcome
from relook.platform.access import everyone
from relook.platform.backends import WorkerFailed, utc_now
from relook.platform.backends.aws import AwsBackend, parameters_in, stack_named
from relook.platform.backends.aws.clients import output

TRIAL_S = 180  # with cold starts
POLL_S = 2
_ALARMS_SETTLE_IN = timedelta(hours=1)  # those on silence start in alarm
_PNG = b"\x89PNG\r\n\x1a\n"
_CONFIRM = "Open the link in the mail from AWS Notifications. Look in the spam folder too."


def new_http() -> httpx.Client:
    return httpx.Client(timeout=35)


@dataclass(frozen=True)
class StackDoctor:
    session: Session
    name: str
    backend: AwsBackend

    def examine(self, photo: bytes) -> Iterator[Result]:
        """Examines the account and the stack, and last sends this photo through the pipeline."""
        yield from examine_account(self.session, parameters_in(self._stack))
        for name, examination in (
            ("stack", self._status),
            ("canary", self._canary),
            ("alarm mail", self._alarm_mail),
            ("review mail", self._review_mail),
            ("alarms", self._alarms),
            ("model", self._model),
            ("pages", self._pages),
            ("photo", lambda: self._trial(photo)),
        ):
            yield examine_on_aws(name, examination)

    @cached_property
    def _stack(self) -> Any:
        return stack_named(self.session, self.name)

    def _status(self) -> str:
        status = self._stack["StackStatus"]
        if status.endswith("IN_PROGRESS"):
            raise warning(f"It is being changed: {status}.", "Run this again once that has ended.")
        if status not in ("CREATE_COMPLETE", "UPDATE_COMPLETE"):
            mend = f"The events of {self.name} in CloudFormation's console say why. Mend that, and deploy again."
            raise fault(f"Its last deploy failed: {status}.", mend)
        return "Its last deploy succeeded."

    def _canary(self) -> str:
        """Runs the self-test now, which also asks the operator to confirm again if that is due."""
        (function,) = (each["OutputValue"] for each in self._stack["Outputs"] if each["OutputKey"] == output("canary"))
        answer = self.session.client("lambda", config=Config(read_timeout=150)).invoke(FunctionName=function)
        result = json.load(answer["Payload"])
        if "FunctionError" in answer:
            raise fault(f"It crashed: {result.get('errorMessage')}", f"See the log of {function}, and deploy again.")
        if result["fault"]:
            raise fault(f"Checks go to a person, since {result['fault']}", "Delete the folder build, and deploy again.")
        return "The weights, the engine and the face detector work."

    def _alarm_mail(self) -> str:
        address = parameters_in(self._stack)["Email"]
        if not self.backend.notifier.alarms_reach(address):
            raise warning(f"Alarms do not reach {address}, which has not confirmed.", _CONFIRM)
        return f"Alarms reach {address}."

    def _review_mail(self) -> str:
        backend = self.backend
        addresses = {each.email for each in everyone(backend) if each.gets_reviews and each.active(backend.now())}
        if not addresses:
            raise warning("No reviewer has an address.", "Add one with `relook invite NAME --role review --email`.")
        if waiting := sorted(address for address in addresses if not backend.notifier.enrol(address)):
            raise warning(f"These have not confirmed, so their mail waits: {', '.join(waiting)}.", _CONFIRM)
        return "Every reviewer's address has confirmed."

    def _alarms(self) -> str:
        if utc_now() - self._stack["CreationTime"] < _ALARMS_SETTLE_IN:
            raise unchecked("The stack is new, and some alarms are on until their first run.", "Look again in an hour.")
        cloudwatch = self.session.client("cloudwatch")
        if firing := cloudwatch.describe_alarms(AlarmNamePrefix=f"{self.name} ", StateValue="ALARM")["MetricAlarms"]:
            found = " ".join(f"{each['AlarmName']}: {each['AlarmDescription']}" for each in firing)
            raise warning(found, f"See the dashboard {self.name}-{self.session.region_name} in CloudWatch.")
        return "None is on."

    def _model(self) -> str:
        try:
            result = Result.model_validate_json(self.backend.workers.call(EXAMINE_MODEL, ""))
        except WorkerFailed as error:
            raise self._worker_fault(error) from None
        if result.level is not Level.OK:
            raise Problem(result.level, result.found, result.mend)
        return result.found

    def _pages(self) -> str:
        """Fetches the sign-in page, and a script and a picture of its version."""
        url = self.backend.public_url
        with new_http() as http:
            page = http.get(f"{url}/enter")
            if not (folder := re.search(r'src="(/static/v/\w+/)', page.text)):
                raise fault(f"{url}/enter answers {page.status_code}.", f"See the log of {self.name}_api.")
            code, icon = (http.get(url + folder[1] + name) for name in ("page.js", "phone/icon-192.png"))
        if "javascript" not in code.headers.get("content-type", "") or not icon.content.startswith(_PNG):
            raise fault(
                f"The pages' files do not arrive whole: {code.url} answers {code.status_code}.",
                "Deploy again. If it stays so, delete the route /static/v/{proxy+} in API Gateway's console: "
                "the web app then serves the files itself.",
            )
        return f"{url} serves its pages and their files."

    def _trial(self, photo: bytes) -> str:
        try:
            self.backend.workers.call(ERASE_TRIAL, "")  # what a run that was killed has left
            try:
                progress = self._send(photo)
            finally:
                self.backend.workers.call(ERASE_TRIAL, "")
        except WorkerFailed as error:
            raise self._worker_fault(error) from None
        history = f"See the newest execution of {self.name} in Step Functions."
        if not progress.has_begun:
            found = f"It was uploaded, but no stage had ended after {TRIAL_S} s."
            raise fault(found, f"{history} If there is none, see that the stack's EventBridge rules are enabled.")
        if progress.outcome is Outcome.SENT_BACK:
            raise warning(f"It went through, but was sent back: {progress.reason}.", "Try a sharp, well-lit photo.")
        if progress.outcome is not Outcome.BASELINE:
            raise fault(f"It got as far as {progress.stage}. {progress.error}".strip(), history)
        return "It was uploaded, checked, recorded, and erased again."

    def _send(self, photo: bytes) -> Progress:
        """Uploads the photo as a phone does, and waits for its check."""
        started = begin_trial(self.backend, "Test by relook doctor")
        with new_http() as http:
            sent = http.post(started.form.url, data=started.form.fields, files={"file": ("photo", photo)})
        if not sent.is_success:
            raise fault(f"The bucket refused it: {sent.status_code} {sent.text[:200]}", "See the bucket's policy.")
        until = time.monotonic() + TRIAL_S
        while not (progress := trial_progress(self.backend, started.check_id)).has_ended and time.monotonic() < until:
            time.sleep(POLL_S)
        return progress

    def _worker_fault(self, error: WorkerFailed) -> Problem:
        return fault(f"{error}.", f"See the logs of {self.name}_work-*. A stack older than this relook needs a deploy.")
