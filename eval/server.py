"""A real `relook serve` in a process of its own, on loopback, and a client of its API. Linux only."""

import os
import re
import resource
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx2

POLL_S = 0.05
# The caller's own settings and proxies must not reach the server, except for where the weights are.
_NOT_INHERITED = re.compile(r"RELOOK_(?!MODELS$|FACES_DIR$)|.*_(?i:proxy)$")


def relook_command(*arguments: str, program: str = "relook.cli") -> list[str]:
    """The command line that runs relook in this interpreter. `program` is the module whose `main` is called."""
    return [sys.executable, "-c", f"from {program} import main; main()", *arguments]


class Server:
    """A server that can be killed, started again and denied room on the disk. Its log lies beside its data."""

    def __init__(self, data: Path, settings: Mapping[str, str] | None = None, program: str = "relook.cli") -> None:
        self._command = relook_command("serve", "--data", str(data), "--port", "0", program=program)
        inherited = {name: value for name, value in os.environ.items() if not _NOT_INHERITED.match(name)}
        self._environment = {**inherited, **(settings or {}), "PYTHONUNBUFFERED": "1"}
        self._log_path, self._up = data.with_name("server.log"), threading.Event()
        self._url = self.key = ""  # the owner's key

    def start(self) -> None:
        """Returns once the server has printed its link. The log comes through a pipe, which `limit_files` spares."""
        self._process = subprocess.Popen(
            self._command, env=self._environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        assert self._process.stdout
        printed = ""
        for line in self._process.stdout:
            if link := re.search(r"(http://\S+)/enter#(\S+)", line):
                self._url, self.key = link.groups()
                self._logger = threading.Thread(target=self._write_log, args=(self._process.stdout,))
                self._logger.start()
                self._up.set()
                return
            printed += line
        raise RuntimeError(f"The server did not start:\n{printed}")

    def kill(self) -> None:
        self._up.clear()
        with self._process:
            self._process.kill()
            self._logger.join()

    def limit_files(self, size_bytes: int = resource.RLIM_INFINITY) -> None:
        """Makes the server's writes past this size of any file fail, as on a full disk."""
        resource.prlimit(self.pid, resource.RLIMIT_FSIZE, (size_bytes, resource.RLIM_INFINITY))

    @property
    def url(self) -> str:
        """The address. It waits while the server is down, so that nothing is sent to a port that was given up."""
        if not self._up.wait(timeout=300):
            raise RuntimeError("The server did not come back.")
        return self._url

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def cpu_s(self) -> float:
        """The CPU time that the server has used since it was last started."""
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        user_ticks, system_ticks = map(int, fields[11:13])
        return (user_ticks + system_ticks) / os.sysconf("SC_CLK_TCK")

    def _write_log(self, lines: Iterator[str]) -> None:
        with self._log_path.open("a", encoding="utf-8") as log:
            log.writelines(lines)


@dataclass(frozen=True)
class Api:
    """A client that acts as the server's owner, and stops the benchmark at any error."""

    server: Server
    http: httpx2.Client

    def call(self, method: str, path: str, body: object = None) -> Any:
        headers = {"Authorization": f"Bearer {self.server.key}"}
        answer = self.http.request(method, f"/api{path}", json=body, headers=headers)
        if not answer.is_success:
            raise SystemExit(f"{method} {path}: {answer.text}")
        return answer.json()

    def add_asset(self, baseline: bytes, **fields: object) -> str:
        """Adds an asset with this baseline, and returns its id."""
        subject_id = str(self.call("POST", "/subjects", {"name": "Asset", **fields})["id"])
        if (check := self.check(subject_id, baseline))["outcome"] != "baseline":
            raise SystemExit(f"A baseline was refused: {check['message']}")
        return subject_id

    def check(self, subject_id: str, photo: bytes, **fields: str) -> Any:
        """Uploads a photo, and returns its check once that has ended or waits for a person."""
        check = self.call("POST", "/checks", {"subject_id": subject_id, **fields})
        form = check["upload"]
        self.http.post(form["url"], data=form["fields"], files={"file": photo}).raise_for_status()
        return self.wait_for(check["id"])

    def wait_for(self, check_id: str) -> Any:
        while (check := self.call("GET", f"/checks/{check_id}"))["status"] in ("awaiting_upload", "running"):
            time.sleep(POLL_S)
        return check


@contextmanager
def serving(data: Path) -> Iterator[Api]:
    """Runs a server on a data folder, which it creates if there is none."""
    server = Server(data)
    server.start()
    try:
        with httpx2.Client(base_url=server.url, timeout=120, trust_env=False) as http:
            http.get("/healthz").raise_for_status()
            yield Api(server, http)
    finally:
        server.kill()
