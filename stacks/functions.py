"""Every function, and what each may do."""

from collections.abc import Mapping
from dataclasses import asdict

from aws_cdk import Duration, Stack

from layers.build import MODELS_IN_LAMBDA, Libraries
from relook.admin.erasure import BLOB_FOLDERS
from relook.checks.routes import MODEL_STAGES, VISION_STAGES, Stage
from relook.conditions.records import CONDITION_FILES, CONDITION_UPLOADS
from relook.platform.backends import Needs
from relook.platform.backends.aws.clients import variable
from relook.platform.backends.blobs import STAGING
from relook.platform.records.tasks import TASK_FILES
from relook.platform.tasks.work import LONGEST_RUN
from stacks import names
from stacks.function import ONE_CPU_MB, Code, Function
from stacks.grants import Grants
from stacks.model import Model
from statemachine.shape import WAITS

_DERIVED = ("pictures", "prepared", "exhibits")  # what vision makes from an upload
_TEMPORARY = (STAGING, TASK_FILES)
_TASK_INPUTS, _TASK_OUTPUTS = f"{TASK_FILES}/in", f"{TASK_FILES}/out"

_LEARNING_MB = 3008  # to learn 200 good parts of 12 MP; a new account may have no more


class Functions:
    def __init__(self, stack: Stack, code: Code, grant: Grants, photo_days: str, operator: str) -> None:
        self._stack, self._code, self._grant, self._model = stack, code, grant, Model(stack)
        self.settings = {setting: value for setting, value in asdict(grant.settings).items() if value}
        keys = {"keys": grant.data.keys_name}

        self.vision = self._function("vision", Libraries.VISION, ONE_CPU_MB, 120)
        self.model = self._function("model", Libraries.MODEL, 1024, 150, keys)
        self.flow = self._function("flow", Libraries.BASE, 512, 60)
        self.approval = self._function("approval", Libraries.BASE, 512, 60)
        self.notary = self._function("notary", Libraries.BASE, 512, 20)
        signing = {"notary": self.notary.function.function_name}
        self.api = self._function("api", Libraries.WEB, 1024, 29, signing)
        self.sweep = self._function("sweep", Libraries.BASE, 512, 300)
        self.retention = self._function("retention", Libraries.BASE, 512, 900, {"photo_days": photo_days})
        self.canary = self._function("canary", Libraries.VISION, ONE_CPU_MB, 120, {"operator": operator})
        self.workers = {
            Needs.PLAIN: self._worker(Needs.PLAIN, Libraries.WEB, ONE_CPU_MB, signing),
            Needs.VISION: self._worker(Needs.VISION, Libraries.VISION, _LEARNING_MB, signing),
            Needs.MODEL: self._worker(Needs.MODEL, Libraries.MODEL, 1024, keys),
        }
        self._grant_checks()
        self._grant_api()
        self._grant_timers()
        self._grant_workers()
        self._grant_condition_reports()

    def for_stage(self, stage: Stage) -> Function:
        if stage in VISION_STAGES:
            return self.vision
        return self.model if stage in MODEL_STAGES else self.approval if stage is WAITS else self.flow

    def _grant_checks(self) -> None:
        grant = self._grant
        grant.records(self.vision, self.model, self.flow, self.approval)
        grant.read_blobs(self.vision, *_DERIVED)
        grant.write_blobs(self.vision, *_DERIVED)
        grant.delete_blobs(self.vision, "uploads")  # one that arrives after its subject was deleted
        grant.start_executions(self.vision)
        grant.delete_blobs(self.model, "exhibits")
        grant.read_keys(self.model)
        grant.read_blobs(self.flow, "uploads")
        grant.sign(self.flow, self.approval)
        grant.wake_executions(self.approval, self.flow)
        grant.start_executions(self.flow)  # a repair ends the checks whose reviews it settles
        grant.mail(self.approval)

    def _grant_api(self) -> None:
        grant, api = self._grant, self.api
        grant.records(api)
        grant.read_blobs(api, "uploads", "pictures", "parts", "manuals", *_TEMPORARY)
        grant.read_blobs(api, "samples")  # which an import from local mode may bring
        grant.write_blobs(api, "uploads", "parts", STAGING, _TASK_INPUTS)
        grant.start_executions(api)
        grant.wake_executions(api)
        grant.mail(api)  # about a part that a station could not settle
        grant.use_workers(api, *Needs)
        # A lot's report names the key, and accepting a part as a good variant seals its lot.
        for asker in (api, self.workers[Needs.PLAIN], self.workers[Needs.VISION]):
            asker.allow(["lambda:InvokeFunction"], self.notary.function.function_arn)
        grant.sign(self.notary)

    def _grant_timers(self) -> None:
        grant, sweep = self._grant, self.sweep
        grant.records(sweep, self.retention)
        grant.read_blobs(sweep, "uploads")
        grant.delete_blobs(sweep, TASK_FILES)
        grant.start_executions(sweep)
        grant.wake_executions(sweep)
        grant.mail(sweep)
        grant.use_workers(sweep, *Needs)
        grant.delete_blobs(self.retention, "uploads", "pictures")
        grant.health_record(self.canary)
        grant.enrol_operator(self.canary)

    def _grant_workers(self) -> None:
        grant, (plain, vision, model) = self._grant, (self.workers[needs] for needs in Needs)
        for needs, worker in self.workers.items():
            grant.records(worker)
            grant.read_blobs(worker, _TASK_INPUTS)
            grant.write_blobs(worker, _TASK_OUTPUTS)
            grant.delete_blobs(worker, _TASK_OUTPUTS)  # what a run that died has left
            grant.use_workers(worker, needs)  # to restart a task before the Lambda times out
        grant.erase_blobs(plain, *BLOB_FOLDERS)
        grant.delete_blobs(plain, "manuals")  # those of a deleted job
        grant.write_blobs(plain, "pictures")  # a blank one in place of an erased photo's
        grant.wake_executions(plain)  # to end those of a deleted subject
        grant.read_blobs(plain, "uploads", "pictures", "parts", STAGING)
        grant.read_blobs(vision, "uploads", *_DERIVED)
        grant.write_blobs(vision, "uploads", "parts", *_DERIVED)
        grant.read_blobs(vision, "parts")
        grant.delete_blobs(vision, STAGING)
        grant.start_executions(vision, model)
        grant.read_blobs(model, "manuals", "uploads")
        grant.write_blobs(model, "manuals", "uploads")  # the guide sends a photo to be checked
        grant.delete_blobs(model, "exhibits")
        grant.use_workers(model, Needs.VISION)
        grant.read_keys(model)
        self._model.allow_calls(self.model, model)

    def _grant_condition_reports(self) -> None:
        grant, plain, vision = self._grant, self.workers[Needs.PLAIN], self.workers[Needs.VISION]
        for function in (self.api, plain, vision):
            grant.read_blobs(function, CONDITION_FILES)
        grant.write_blobs(vision, CONDITION_FILES, CONDITION_UPLOADS)
        grant.erase_blobs(vision, CONDITION_UPLOADS)
        grant.erase_blobs(plain, CONDITION_FILES)

    def _function(
        self, name: str, libraries: Libraries, memory_mb: int, timeout_s: int, more: Mapping[str, str] | None = None
    ) -> Function:
        settings = {**self.settings, **self._model.settings, **(more or {})}
        if libraries is Libraries.VISION:
            settings["models"] = MODELS_IN_LAMBDA
        environment = {variable(setting): value for setting, value in settings.items()}
        return Function(self._stack, name, self._code, libraries, environment, memory_mb=memory_mb, timeout_s=timeout_s)

    def _worker(self, needs: Needs, libraries: Libraries, memory_mb: int, more: Mapping[str, str]) -> Function:
        worker = self._function(names.WORKER + needs, libraries, memory_mb, int(LONGEST_RUN.total_seconds()), more)
        worker.function.configure_async_invoke(retry_attempts=0, max_event_age=Duration.minutes(1))  # the sweep retries
        return worker
