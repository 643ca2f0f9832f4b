"""Runs a real server under load and faults. Exits 1 if a promise is broken, and then keeps its data and its log."""

import argparse
import shutil
import tempfile
from pathlib import Path

from eval.stress.running import run
from eval.stress.saved import stress_table

CHECKS, CLIENTS = 1000, 20


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checks", type=int, default=CHECKS, help="at least 100; only the default size is saved")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sabotage", action="store_true", help="plant a bug for each promise, which must then fail")
    given = parser.parse_args()
    if given.checks < 100:
        parser.error("give at least 100 checks")
    root = Path(tempfile.mkdtemp(prefix="relook-stress-"))
    print(f"The data and the server's log are in {root}.", flush=True)
    stress = run(root, given.checks, CLIENTS, given.seed, sabotaged=given.sabotage)
    print(stress_table(stress))
    if given.checks == CHECKS and not given.sabotage:
        stress.save("stress")
    for promise, breaches in stress.breaches.items():
        for breach in breaches[:5]:
            print(f"BROKEN: {promise}: {breach}")
    if any(stress.breaches.values()):
        return 1
    shutil.rmtree(root)
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
