"""Runs a real local server under load and faults, and then looks for broken promises."""

import random
import resource
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from statistics import median
from typing import Annotated

import httpx2
import typer
from pydantic import BaseModel

from eval.faults.clients import ASSETS, Clients
from eval.faults.promises import FinalState, stalled_checks
from eval.faults.stand_ins import StandIns
from eval.harness import Saved, SaveOption, machine, memory_mb, run, table
from eval.server import Server
from relook.admin.sweep import sweep
from relook.checks.routes import Branch
from relook.checks.running import run_check
from relook.platform.backends import utc_now
from relook.platform.backends.local import open_local
from relook.platform.backends.local.folder import DataFolder
from relook.platform.backends.local.mail import Smtp

CLIENTS = 20
# The allocator's high-water mark moves by a few working copies.
ALLOWED_GROWTH_MB = 30
# No room at all; none for a photo; room for a photo, and none for its working copy.
_ROOM_BYTES = (0, 20_000, 300_000)
KILLED_SHARE = 0.5  # of the run. A kill resets memory, so the rest has none.
# Past the pauses between tries of a mail or an event, and short of the first reminder.
_CATCH_UP_HOURS = (3, 6, 9, 12, 15, 22)


class Memory(BaseModel):
    """The server's resident memory after the last kill: the medians of two stretches."""

    early_mb: float
    late_mb: float
    checks_between: int


class Stress(Saved):
    NAME = "stress"
    machine: str
    seed: int
    checks: int
    clients: int
    server_cpu_s: float
    faults: dict[str, int]
    endings: dict[str, int]
    repeated_mails: int
    repeated_events: int
    memory: Memory
    breaches: dict[str, list[str]]  # by promise

    def markdown(self) -> str:
        memory, endings = self.memory, ", ".join(f"{count} `{name}`" for name, count in self.endings.items())
        promises = table(("Promise", "Breaches"), ((name, len(found)) for name, found in self.breaches.items()))
        return (
            f"{table(('Fault', 'Times'), self.faults.items())}\n\n{promises}\n\n"
            f"{self.checks:,} checks from {self.clients} clients, seed {self.seed}, in {self.server_cpu_s:.0f} CPU "
            f"seconds of the server ({self.machine}). They ended as {endings}. Resident memory went from "
            f"{memory.early_mb:.0f} to {memory.late_mb:.0f} MB over {memory.checks_between} checks. "
            f"Mails that came again: {self.repeated_mails}. "
            f"Webhook events that came again, under the same id: {self.repeated_events}."
        )


@dataclass
class Chaos:
    """Kills the server and fills its disk while the clients work. The seed fixes after which check."""

    server: Server
    seed: int
    checks: int
    kills: int = 0
    full_disks: int = 0
    resident_mb: dict[int, float] = field(default_factory=dict)  # by the checks sent, since the last kill

    def run(self, sent: Callable[[], int], over: Callable[[], bool]) -> None:
        rng, times = random.Random(self.seed), max(2, self.checks // 100)
        until_share = {self._kill: KILLED_SHARE, self._fill_disk: 0.9}
        plan = [(rng.uniform(0.1, share), fault) for fault, share in until_share.items() for _ in range(times)]
        plan.sort(key=lambda step: step[0])
        while not over():
            if plan and sent() >= plan[0][0] * self.checks:
                time.sleep(rng.random())
                plan.pop(0)[1](rng)
            self.resident_mb[sent()] = memory_mb(self.server.pid)
            time.sleep(0.1)

    def _kill(self, rng: random.Random) -> None:
        self.server.kill()
        self.server.start()
        self.kills += 1
        self.resident_mb.clear()

    def _fill_disk(self, rng: random.Random) -> None:
        self.server.limit_files(rng.choice(_ROOM_BYTES))
        time.sleep(rng.uniform(1, 3))
        self.server.limit_files()
        self.full_disks += 1


def stress(root: Path, checks: int, seed: int, *, sabotaged: bool) -> Stress:
    """Sends the load under faults, lets the installation catch up without them, and compares it with the receipts."""
    stand_ins, ahead = StandIns(seed), timedelta()
    with stand_ins.listening():
        server = Server(root / "data", stand_ins.settings, "eval.faults.sabotage" if sabotaged else "relook.cli")
        chaos = Chaos(server, seed, checks)
        clients = _send_load(chaos, stand_ins)
        stand_ins.healed, smtp = True, Smtp.from_environment(stand_ins.settings)
        with open_local(DataFolder(root / "data"), run_check, smtp=smtp, now=lambda: utc_now() + ahead) as backend:
            stalled = list(stalled_checks(backend))  # before the sweep below can help them
            for hours in _CATCH_UP_HOURS:
                ahead = timedelta(hours=hours)
                sweep(backend)
                backend.runner.wait_until_idle()
                backend.workers.wait_until_idle()
            return _summarise(FinalState(backend, clients.receipts, stand_ins), chaos, clients, stalled)


def _send_load(chaos: Chaos, stand_ins: StandIns) -> Clients:
    chaos.server.start()
    pool, connections = ThreadPoolExecutor(CLIENTS), httpx2.Limits(max_keepalive_connections=0)
    try:
        with httpx2.Client(trust_env=False, timeout=60, limits=connections) as http:
            clients = Clients(chaos.server, http, chaos.seed)
            clients.set_up(CLIENTS, stand_ins.webhook_url)
            list(pool.map(clients.visit, range(ASSETS)))  # the first baselines
            visits = [pool.submit(clients.visit, number) for number in range(ASSETS, chaos.checks)]
            chaos.run(lambda: len(clients.receipts), lambda: all(visit.done() for visit in reversed(visits)))
            for visit in visits:
                visit.result()
            return clients
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        chaos.server.kill()


def _summarise(after: FinalState, chaos: Chaos, clients: Clients, stalled: list[str]) -> Stress:
    checks, stand_ins, memory = after.checks.values(), after.stand_ins, _memory(list(chaos.resident_mb.items()))
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Stress(
        machine=machine(with_cores=True),
        seed=chaos.seed,
        checks=chaos.checks,
        clients=CLIENTS,
        server_cpu_s=round(used.ru_utime + used.ru_stime),
        faults={
            "`kill -9`": chaos.kills,
            "The disk was full for 1 to 3 s": chaos.full_disks,
            "A request got no answer": clients.counts["no answer"],
            "A request was refused for want of room": clients.counts["507"],
            "A request and its upload were sent twice at once, and again after the end": clients.counts["repeated"],
            "Two reviewers decided at once": sum(receipt.raced for receipt in clients.receipts),
            "A baseline was superseded mid-check": sum(e.branch is Branch.SUPERSEDED for c in checks for e in c.events),
            "The mail server failed": stand_ins.failures["mail"],
            "The model failed": stand_ins.failures["model"],
            "The webhook's receiver failed": stand_ins.failures["webhook"],
        },
        endings=dict(Counter(str(check.outcome or check.status) for check in checks).most_common()),
        repeated_mails=after.repeated_mails,
        repeated_events=len(stand_ins.events) - len(set(stand_ins.events)),
        memory=memory,
        breaches={
            "Nothing acknowledged is lost": list(after.lost()),
            "Nothing is done twice": list(after.doubled(chaos.kills + chaos.full_disks)),
            "Every check ends or waits on a person": stalled,
            "Every trace verifies": list(after.unverified()),
            "Memory stays flat": list(_memory_breaches(memory)),
            "No stage or request crashes": [
                *(f"check {check.id}: {check.error}" for check in checks if check.error),
                *["a request got 500"] * clients.counts["500"],
            ],
        },
    )


def _memory(samples: Sequence[tuple[int, float]]) -> Memory:
    """Compares the second fifth of the samples with the last. In the first, libraries are still being loaded."""
    fifth = max(1, len(samples) // 5)
    early, late = samples[fifth : 2 * fifth] or samples, samples[-fifth:]
    (then, early_mb), (now, late_mb) = (map(median, zip(*part, strict=True)) for part in (early, late))
    return Memory(early_mb=round(early_mb, 1), late_mb=round(late_mb, 1), checks_between=round(now - then))


def _memory_breaches(memory: Memory) -> Iterator[str]:
    if (grown_mb := memory.late_mb - memory.early_mb) > ALLOWED_GROWTH_MB:
        yield f"it grew by {grown_mb:.0f} MB over {memory.checks_between} checks"


def main(
    checks: Annotated[int, typer.Option(min=100)] = 1000,
    seed: int = 0,
    sabotage: Annotated[bool, typer.Option("--sabotage", help="Plant bugs, which the run must then report.")] = False,
    save: SaveOption = False,
) -> None:
    """Runs a real server under load and faults. If a promise is broken, it exits 1 and keeps the data and the log."""
    if sabotage and save:
        raise typer.BadParameter("a sabotaged run cannot be saved.")
    root = Path(tempfile.mkdtemp(prefix="relook-stress-"))
    print(f"The data and the server's log are in {root}.", flush=True)
    result = stress(root, checks, seed, sabotaged=sabotage)
    result.publish(save=save)
    for promise, breaches in result.breaches.items():
        for breach in breaches[:5]:
            print(f"BROKEN: {promise}: {breach}")
    if any(result.breaches.values()):
        raise typer.Exit(1)
    shutil.rmtree(root)


if __name__ == "__main__":
    run(main)
