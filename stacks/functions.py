"""Every function, and what each may do."""

from collections.abc import Mapping
from dataclasses import asdict

from aws_cdk import Duration, Stack

from layers.build import MODELS_IN_LAMBDA, Libraries
from relook.admin.erasure import BLOB_FOLDERS
from relook.checks.routes import MODEL_STAGES, VISION_STAGES, Stage
from relook.platform.backends import Needs
from relook.platform.backends.aws.clients import variable
from relook.platform.backends.blobs import STAGING
from relook.platform.records.tasks import TASK_FILES
from relook.platform.tasks.work import LONGEST_RUN
from stacks import names
from stacks.access import Access
from stacks.function import ONE_CPU_MB, Code, Function
from stacks.model import Model
from statemachine.shape import WAITS

_DERIVED = ("working", "pictures", "prepared", "exhibits")  # what vision makes from an upload
_PASSING = (STAGING, TASK_FILES)
_TASK_INPUTS, _TASK_OUTPUTS = f"{TASK_FILES}/in", f"{TASK_FILES}/out"


class Functions:
    def __init__(self, stack: Stack, code: Code, may: Access, photo_days: str) -> None:
        self._stack, self._code, self._may, self._model = stack, code, may, Model(stack)
        self.settings = {setting: value for setting, value in asdict(may.settings).items() if value}
        keys = {"keys": may.data.keys_name}

        self.vision = self._function("vision", Libraries.VISION, ONE_CPU_MB, 120)
        self.model = self._function("model", Libraries.MODEL, 1024, 150, keys)
        self.flow = self._function("flow", Libraries.BASE, 512, 60)
        self.approval = self._function("approval", Libraries.BASE, 512, 60)
        self.notary = self._function("notary", Libraries.BASE, 512, 20)
        signing = {"notary": self.notary.function.function_name}
        self.api = self._function("api", Libraries.WEB, 1024, 29, signing)
        self.sweep = self._function("sweep", Libraries.BASE, 512, 300)
        self.retention = self._function("retention", Libraries.BASE, 512, 900, {"photo_days": photo_days})
        self.canary = self._function("canary", Libraries.VISION, ONE_CPU_MB, 120)
        self.workers = {
            Needs.PLAIN: self._worker(Needs.PLAIN, Libraries.WEB, ONE_CPU_MB, signing),
            Needs.VISION: self._worker(Needs.VISION, Libraries.VISION, ONE_CPU_MB, signing),
            Needs.MODEL: self._worker(Needs.MODEL, Libraries.MODEL, 1024, keys),
        }
        self._grant_checks()
        self._grant_api()
        self._grant_timers()
        self._grant_workers()

    def for_stage(self, stage: Stage) -> Function:
        if stage in VISION_STAGES:
            return self.vision
        return self.model if stage in MODEL_STAGES else self.approval if stage is WAITS else self.flow

    def _grant_checks(self) -> None:
        may = self._may
        may.records(self.vision, self.model, self.flow, self.approval)
        may.read_blobs(self.vision, *_DERIVED)
        may.write_blobs(self.vision, *_DERIVED)
        may.delete_blobs(self.vision, "uploads")  # one that arrives after its subject was deleted
        may.start_walks(self.vision)
        may.delete_blobs(self.model, "exhibits")
        may.read_keys(self.model)
        may.read_blobs(self.flow, "uploads")
        may.sign(self.flow, self.approval)
        may.wake_walks(self.approval)
        may.mail(self.approval)

    def _grant_api(self) -> None:
        may, api = self._may, self.api
        may.records(api)
        may.read_blobs(api, "uploads", "pictures", "parts", "manuals", *_PASSING)
        may.read_blobs(api, "samples")  # which an import from local mode may bring
        may.write_blobs(api, "uploads", "parts", STAGING, _TASK_INPUTS)
        may.start_walks(api)
        may.wake_walks(api)
        may.mail(api)  # about a part that a station could not settle
        may.use_workers(api, *Needs)
        # A lot's report names the key, and accepting a part as a good variant seals its lot.
        for asker in (api, self.workers[Needs.PLAIN], self.workers[Needs.VISION]):
            asker.allow(["lambda:InvokeFunction"], self.notary.function.function_arn)
        may.sign(self.notary)

    def _grant_timers(self) -> None:
        may, sweep = self._may, self.sweep
        may.records(sweep, self.retention)
        may.read_blobs(sweep, "uploads")
        may.delete_blobs(sweep, TASK_FILES)
        may.start_walks(sweep)
        may.wake_walks(sweep)
        may.mail(sweep)
        may.use_workers(sweep, *Needs)
        may.delete_blobs(self.retention, "uploads", "working", "pictures")
        may.health_record(self.canary)

    def _grant_workers(self) -> None:
        may, (plain, vision, model) = self._may, (self.workers[needs] for needs in Needs)
        for needs, worker in self.workers.items():
            may.records(worker)
            may.read_blobs(worker, _TASK_INPUTS)
            may.write_blobs(worker, _TASK_OUTPUTS)
            may.delete_blobs(worker, _TASK_OUTPUTS)  # what a run that died has left
            may.use_workers(worker, needs)  # to hand a task on before its time is up
        may.erase_blobs(plain, *BLOB_FOLDERS)
        may.read_blobs(plain, "uploads", "pictures", "parts", STAGING)
        may.read_blobs(vision, "uploads", *_DERIVED)
        may.write_blobs(vision, "uploads", "parts", *_DERIVED)
        may.read_blobs(vision, "parts")
        may.delete_blobs(vision, STAGING)
        may.start_walks(vision, model)
        may.read_blobs(model, "manuals", "uploads")
        may.write_blobs(model, "manuals", "uploads")  # the guide sends a photo to be checked
        may.delete_blobs(model, "exhibits")
        may.use_workers(model, Needs.VISION)
        may.read_keys(model)
        self._model.admit(self.model, model)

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
