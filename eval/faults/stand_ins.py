"""A mail server, a model and a webhook's receiver on loopback. Each fails in several ways until it is healed."""

import json
import random
import socketserver
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

FAILING_SHARE = 0.4
MODEL_TIMEOUT_S = 2
_ANSWER = {"reason": "Nothing looks unsafe.", "hazards": [], "verdict": "unsure"}


class StandIns:
    def __init__(self, seed: int) -> None:
        self.healed = False
        self.failures: Counter[str] = Counter()
        self.mails: list[tuple[str, str]] = []  # the address and the text of each that was accepted
        self.events: list[tuple[str, str, str]] = []  # the id, the type and the subject of each that was accepted
        self._rngs = {service: random.Random(f"{seed} {service}") for service in ("mail", "model", "webhook")}

    def fault(self, service: str, *ways: str) -> str:
        """One of the ways to fail, or an empty string if this request is to succeed."""
        if self.healed or self._rngs[service].random() >= FAILING_SHARE:
            return ""
        self.failures[service] += 1
        return self._rngs[service].choice(ways)

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Serves all three, and sets `webhook_url` and the `settings` that point relook at them."""
        with ExitStack() as stack:
            web = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), _Web))
            mail = stack.enter_context(socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Smtp))
            for server in (web, mail):
                vars(server)["stand_ins"] = self
                threading.Thread(target=server.serve_forever, daemon=True).start()
                stack.callback(server.shutdown)
            self.webhook_url = f"http://127.0.0.1:{web.server_port}/events"
            self.settings = {
                "RELOOK_SMTP_URL": f"smtp+plain://127.0.0.1:{mail.server_address[1]}",
                "RELOOK_MAIL_FROM": "relook@example.com",
                "RELOOK_MODEL": "scripted",
                "RELOOK_MODEL_URL": f"http://127.0.0.1:{web.server_port}/v1",
                "RELOOK_MODEL_TIMEOUT_S": str(MODEL_TIMEOUT_S),
            }
            yield


class _Web(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        stand_ins: StandIns = vars(self.server)["stand_ins"]
        with suppress(OSError, ValueError):  # the caller was killed meanwhile
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if self.path == "/events":
                # A finding changes many times, and each change is an event of its own.
                when = f" at {body['timestamp']}" if body["type"] == "finding.changed" else ""
                self._receive(stand_ins, body["type"], body["data"]["id"] + when)
            else:
                self._answer(stand_ins.fault("model", "error", "nonsense", "silence", "hang up"))

    def _receive(self, stand_ins: StandIns, topic: str, about: str) -> None:
        fault = stand_ins.fault("webhook", "error", "error", "hang up")
        if not fault:
            stand_ins.events.append((self.headers["webhook-id"], topic, about))
        if fault != "hang up":
            self._reply(503 if fault else 200, {})

    def _answer(self, fault: str) -> None:
        if fault == "silence":
            time.sleep(MODEL_TIMEOUT_S + 1)
        elif fault != "hang up":
            message = {"role": "assistant", "content": "All is well, pass it." if fault else json.dumps(_ANSWER)}
            choice = {"index": 0, "message": message, "finish_reason": "stop"}
            self._reply(500 if fault == "error" else 200, {"id": "1", "model": "scripted", "choices": [choice]})

    def _reply(self, status: int, body: object) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_: object) -> None:
        pass


class _Smtp(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        stand_ins: StandIns = vars(self.server)["stand_ins"]
        fault = stand_ins.fault("mail", "busy", "hang up", "refuse")
        with suppress(OSError):
            self.wfile.write(b"421 busy\r\n" if fault == "busy" else b"220 ready\r\n")
            for line in self.rfile:
                command = line[:4].upper()
                if command == b"DATA" and fault == "hang up":
                    return
                if command == b"DATA" and not fault:
                    self._accept_message(stand_ins)
                if command == b"RCPT" and fault == "refuse":
                    self.wfile.write(b"451 later\r\n")
                else:
                    self.wfile.write(b"221 bye\r\n" if command == b"QUIT" else b"250 ok\r\n")

    def _accept_message(self, stand_ins: StandIns) -> None:
        self.wfile.write(b"354 go on\r\n")
        lines: list[bytes] = []
        for line in self.rfile:
            if line == b".\r\n":
                message = message_from_bytes(b"".join(lines), policy=policy.default)
                stand_ins.mails.append((str(message["To"]), message.get_content()))
                return
            lines.append(line.removeprefix(b"."))
