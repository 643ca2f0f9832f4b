"""One whole run: the load under faults, the catching up, and the reckoning."""

import os
import resource
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path
from statistics import median

import httpx

from eval.faults.clients import ASSETS, Clients
from eval.faults.promises import Aftermath, stalled
from eval.faults.server import Server
from eval.faults.stand_ins import Peers
from eval.saved import machine
from eval.stress.chaos import Chaos
from eval.stress.saved import ALLOWED_GROWTH_MB, Memory, Stress
from relook.admin.sweep import sweep
from relook.checks.routes import Branch
from relook.checks.running import run_check
from relook.platform.backends import utc_now
from relook.platform.backends.local import open_local
from relook.platform.backends.local.folder import DataFolder
from relook.platform.backends.local.mail import Smtp

# Past the pauses between tries of a mail or an event, and short of the first reminder.
_CATCH_UP_HOURS = (3, 6, 9, 12, 15, 22)


def run(root: Path, checks: int, clients: int, seed: int, *, sabotaged: bool = False) -> Stress:
    peers, ahead = Peers(seed), timedelta()
    with peers.listening(), (root / "server.log").open("w") as log:
        chaos = Chaos(Server(root / "data", peers.settings, log, sabotaged=sabotaged), seed, checks)
        load = _load(chaos, peers, clients)
        peers.healed, smtp = True, Smtp.from_environment(peers.settings)
        with open_local(DataFolder(root / "data"), run_check, smtp=smtp, now=lambda: utc_now() + ahead) as backend:
            standing = list(stalled(backend))  # before the sweep below can help them
            for hours in _CATCH_UP_HOURS:
                ahead = timedelta(hours=hours)
                sweep(backend)
                backend.runner.wait_until_idle()
                backend.workers.wait_until_idle()
            return _reckoned(Aftermath(backend, load.receipts, peers), chaos, load, standing, clients)


def _load(chaos: Chaos, peers: Peers, clients: int) -> Clients:
    chaos.server.start()
    pool, connections = ThreadPoolExecutor(clients), httpx.Limits(max_keepalive_connections=0)
    try:
        with httpx.Client(trust_env=False, timeout=60, limits=connections) as http:
            load = Clients(chaos.server, http, chaos.seed)
            load.set_up(clients, peers.webhook_url)
            list(pool.map(load.visit, range(ASSETS)))  # the first baselines
            visits = [pool.submit(load.visit, number) for number in range(ASSETS, chaos.checks)]
            chaos.run(lambda: len(load.receipts), lambda: all(visit.done() for visit in reversed(visits)))
            for visit in visits:
                visit.result()
            return load
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        chaos.server.kill()


def _reckoned(after: Aftermath, chaos: Chaos, load: Clients, standing: list[str], clients: int) -> Stress:
    checks, peers, memory = after.checks.values(), after.peers, _memory(list(chaos.resident_mb.items()))
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Stress(
        machine=f"{machine()}, {os.cpu_count()} cores",
        seed=chaos.seed,
        checks=chaos.checks,
        clients=clients,
        server_cpu_s=round(used.ru_utime + used.ru_stime),
        faults={
            "`kill -9`": chaos.kills,
            "The disk was full for 1 to 3 s": chaos.full_disks,
            "A request got no answer": load.met["no answer"],
            "A request was refused for want of room": load.met["507"],
            "A request and its upload were sent twice at once, and again after the end": load.met["repeated"],
            "Two reviewers decided at once": sum(receipt.raced for receipt in load.receipts),
            "A baseline was superseded mid-check": sum(e.branch is Branch.SUPERSEDED for c in checks for e in c.events),
            "The mail server failed": peers.failures["mail"],
            "The model failed": peers.failures["model"],
            "The webhook's receiver failed": peers.failures["webhook"],
        },
        endings=dict(Counter(str(check.outcome or check.status) for check in checks).most_common()),
        repeated_mails=after.repeated_mails,
        repeated_events=len(peers.events) - len(set(peers.events)),
        memory=memory,
        breaches={
            "Nothing acknowledged is lost": list(after.lost()),
            "Nothing is done twice": list(after.doubled(chaos.kills + chaos.full_disks)),
            "Every check ends or waits on a person": standing,
            "Every trace verifies": list(after.unverified()),
            "Memory stays flat": list(_grown(memory)),
            "No stage or request crashes": [
                *(f"check {check.id}: {check.error}" for check in checks if check.error),
                *["a request got 500"] * load.met["500"],
            ],
        },
    )


def _memory(samples: Sequence[tuple[int, float]]) -> Memory:
    """The second fifth against the last. In the first, libraries are still being loaded."""
    fifth = max(1, len(samples) // 5)
    early, late = samples[fifth : 2 * fifth] or samples, samples[-fifth:]
    (then, early_mb), (now, late_mb) = (map(median, zip(*part, strict=True)) for part in (early, late))
    return Memory(early_mb=round(early_mb, 1), late_mb=round(late_mb, 1), checks_between=round(now - then))


def _grown(memory: Memory) -> Iterator[str]:
    if (grown_mb := memory.late_mb - memory.early_mb) > ALLOWED_GROWTH_MB:
        yield f"it grew by {grown_mb:.0f} MB over {memory.checks_between} checks"
