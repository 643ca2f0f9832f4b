"""The API keys of other services. They are in a secret, since whoever may look at a function can read its variables."""

import json
import os
import time

from functions.runtime import new_clients
from relook.platform.backends.aws.clients import KEYS, variable

_FRESH_FOR_S = 300  # so that a new key takes effect without a deploy


class Keys:
    def __init__(self) -> None:
        self._secret, self._clients = os.environ.get(variable("keys")), new_clients()
        self._stale_at_s = 0.0

    def load(self) -> None:
        """Puts the keys into the environment, as in local mode. A function that was given no secret has none."""
        if self._secret and time.monotonic() >= self._stale_at_s:
            kept = json.loads(self._clients.secrets.get_secret_value(SecretId=self._secret)["SecretString"])
            os.environ.update({variable(name): kept.get(name, "") for name in KEYS})
            self._stale_at_s = time.monotonic() + _FRESH_FOR_S
