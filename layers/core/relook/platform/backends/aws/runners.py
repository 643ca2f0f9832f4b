"""Running checks on Step Functions, and long tasks on worker Lambdas."""

import json
import secrets
import time
from contextlib import suppress

from botocore.exceptions import ClientError

from relook.platform.backends import Routine, WorkerFailed
from relook.platform.backends.aws.clients import Clients, code_of
from relook.platform.backends.store import ABSENT, Conflict, Delete, Item, Key, Put, Store

_GONE = {"TaskTimedOut", "TaskDoesNotExist", "InvalidToken"}


class StepRunner:
    """Runs each check as an execution of the state machine.

    A task token only wakes an execution, which then reads the records. So a lost or repeated wake-up decides nothing.
    """

    def __init__(self, clients: Clients, state_machine: str, store: Store) -> None:
        self._clients, self._state_machine, self._store = clients, state_machine, store

    def start(self, check_id: str) -> bool:
        states = self._clients.states
        with suppress(
            states.exceptions.ExecutionAlreadyExists
        ):  # an answer was lost, and that execution is over already
            states.start_execution(
                stateMachineArn=self._state_machine,
                name=f"{check_id}-{secrets.token_hex(6)}",
                input=json.dumps({"check_id": check_id}),
            )
        return True

    def resume(self, check_id: str) -> None:
        if not self.wake(check_id):
            self.start(check_id)

    def park(self, check_id: str, token: str, on_wake: str, on_release: str) -> None:
        """Stores the token of an execution that waits for a person. `wake` will send it the output `on_wake`.

        One execution of a check waits at a time. An earlier one is ended with the output `on_release`.
        """
        while True:
            earlier = self._store.get(_token_key(check_id))
            if earlier and (earlier_token := json.loads(earlier.body)["token"]) != token:
                self._send(earlier_token, on_release)  # first, since a token that is overwritten is lost
            version = earlier.version if earlier else ABSENT
            body = json.dumps({"token": token, "output": on_wake})
            with suppress(Conflict):
                self._store.transact([Put(Item(_token_key(check_id), body, version + 1), expected=version)])
                return

    def wake(self, check_id: str, output: str | None = None) -> bool:
        """Continues the check's waiting execution. Returns False if none was waiting."""
        parked = self._store.get(_token_key(check_id))
        if parked is None:
            return False
        waiting = json.loads(parked.body)
        woken = self._send(waiting["token"], output or waiting["output"])
        with suppress(Conflict):  # another execution has parked since, and reads the records for itself
            self._store.transact([Delete(parked.key, parked.version)])
        return woken

    def _send(self, token: str, output: str) -> bool:
        """Sends a task its output. Returns False if the task no longer waits."""
        try:
            self._clients.states.send_task_success(taskToken=token, output=output)
        except ClientError as error:
            if code_of(error) in _GONE:
                return False
            raise
        return True


def _token_key(check_id: str) -> Key:
    return Key(f"walk#{check_id}", "token")


_PAUSES_S = (0.5, 1, 2, 4, 8)  # after throttling, which a new account meets at ten functions at once


class LambdaWorkers:
    """Runs routines in one Lambda for each set of libraries."""

    stopping = False  # Lambda gives no warning

    def __init__(self, clients: Clients, functions: str) -> None:
        self._clients, self._functions = clients, functions

    def start(self, routine: Routine, payload: str) -> None:
        self._clients.lambdas.invoke(
            FunctionName=self._functions + routine.needs, InvocationType="Event", Payload=_event(routine, payload)
        )

    def call(self, routine: Routine, payload: str) -> str:
        """Invokes the routine and returns its answer. Only a throttled call is repeated, since it has not run."""
        for pause_s in _PAUSES_S:
            with suppress(self._clients.awaited_lambdas.exceptions.TooManyRequestsException):
                return self._invoke(routine, payload)
            time.sleep(pause_s)
        return self._invoke(routine, payload)

    def _invoke(self, routine: Routine, payload: str) -> str:
        reply = self._clients.awaited_lambdas.invoke(
            FunctionName=self._functions + routine.needs, Payload=_event(routine, payload)
        )
        body = json.load(reply["Payload"])
        if "FunctionError" in reply:
            raise WorkerFailed(f"{routine.name} failed: {body.get('errorType', 'it gave no answer')}")
        return str(body["answer"])


def _event(routine: Routine, payload: str) -> str:
    return json.dumps({"routine": routine.name, "payload": payload})
