"""A `relook serve` of our own, which can be killed and refused room on the disk. Linux only."""

import os
import re
import resource
import subprocess
import sys
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import IO

_UNLIMITED = resource.RLIM_INFINITY


class Server:
    def __init__(self, data: Path, settings: Mapping[str, str], log: IO[str], *, sabotaged: bool) -> None:
        program = "eval.faults.sabotage" if sabotaged else "relook.cli"
        self._command = [sys.executable, "-c", f"from {program} import main; main()", "serve", "--data", str(data)]
        inherited = {name: value for name, value in os.environ.items() if not re.match("RELOOK_|.*_(?i:proxy)$", name)}
        self._environment = {**inherited, **settings, "RELOOK_PORT": "0", "PYTHONUNBUFFERED": "1"}
        self._log, self._up = log, threading.Event()
        self._url = self.key = ""

    def start(self) -> None:
        """Its log comes through a pipe, which no limit on files can cut."""
        self._process = subprocess.Popen(
            self._command, env=self._environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        assert self._process.stdout
        for line in self._process.stdout:
            if link := re.search(r"(http://\S+)/enter#(\S+)", line):
                self._url, self.key = link.groups()
                self._copying = threading.Thread(target=self._log.writelines, args=(self._process.stdout,))
                self._copying.start()
                self._up.set()
                return
            self._log.write(line)
        raise RuntimeError(f"the server did not start: see {self._log.name}")

    def kill(self) -> None:
        self._up.clear()
        with self._process:
            self._process.kill()
            self._copying.join()

    @property
    def url(self) -> str:
        """Waits while the server is down, so that nothing is sent to a port that it has given up."""
        if not self._up.wait(timeout=300):
            raise RuntimeError("the server did not come back")
        return self._url

    def limit_files(self, size_bytes: int = _UNLIMITED) -> None:
        """A write past this place in any file then fails, as on a full disk, for this one process."""
        resource.prlimit(self._process.pid, resource.RLIMIT_FSIZE, (size_bytes, _UNLIMITED))

    @property
    def resident_mb(self) -> float:
        return int(Path(f"/proc/{self._process.pid}/statm").read_text().split()[1]) * resource.getpagesize() / 1e6
