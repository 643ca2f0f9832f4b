"""What is done to the server while the clients work. The seed fixes after which check, and how long after."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from eval.faults.server import Server

# No room at all; none for a photo; room for a photo, and none for its working copy.
_ROOM_BYTES = (0, 20_000, 300_000)
KILLED_SHARE = 0.5  # of the run. A kill resets memory, so the rest has none.


@dataclass
class Chaos:
    server: Server
    seed: int
    checks: int
    kills: int = 0
    full_disks: int = 0
    resident_mb: dict[int, float] = field(default_factory=dict)  # by the checks sent, since the last kill

    def run(self, sent: Callable[[], int], over: Callable[[], bool]) -> None:
        dice, times = random.Random(self.seed), max(2, self.checks // 100)
        until_share = {self._kill: KILLED_SHARE, self._fill_disk: 0.9}
        plan = [(dice.uniform(0.1, share), fault) for fault, share in until_share.items() for _ in range(times)]
        plan.sort(key=lambda step: step[0])
        while not over():
            if plan and sent() >= plan[0][0] * self.checks:
                time.sleep(dice.random())
                plan.pop(0)[1](dice)
            self.resident_mb[sent()] = self.server.resident_mb
            time.sleep(0.1)

    def _kill(self, dice: random.Random) -> None:
        self.server.kill()
        self.server.start()
        self.kills += 1
        self.resident_mb.clear()

    def _fill_disk(self, dice: random.Random) -> None:
        self.server.limit_files(dice.choice(_ROOM_BYTES))
        time.sleep(dice.uniform(1, 3))
        self.server.limit_files()
        self.full_disks += 1
