"""A scripted model behind a loopback server, so that tests go through the real provider code."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from pydantic import BaseModel

from tests.support.providers import Bedrock, OpenAI, Refused

PASS = {"reason": "The claim holds.", "hazards": [], "verdict": "pass", "same_place": True}
FAIL = {"reason": "The claim does not hold.", "hazards": [], "verdict": "fail", "same_place": True}
NO_HAZARD = {"reason": "Nothing looks unsafe.", "hazards": []}


def hazard(*names):
    """Fits a step's verdict and a look for hazards alike."""
    return {"reason": "This looks unsafe.", "hazards": list(names), "verdict": "stop", "same_place": True}


@dataclass
class Call:
    tool: str
    arguments: dict = field(default_factory=dict)


@dataclass
class Fault:
    status: int
    message: str = "scripted fault"


@dataclass
class Stopped:
    """Text that ends for another reason: "length" or "filter"."""

    text: str
    why: str


@dataclass
class Raw:
    """The body of a reply with status 200."""

    body: bytes


class Silence:
    """No reply until the test ends."""


class ScriptedModel:
    def __init__(self, service):
        self.service = service
        self.requests = []  # those that the service accepted
        self.refusals = []  # why it turned the others down
        self.env = {}
        self.ended = threading.Event()
        self._queue, self._always = [], Fault(501, "the script has no reply for this request")

    def say(self, *replies):
        self._queue += replies

    def always(self, reply):
        self._always = reply

    def respond(self, path, headers, body):
        try:
            request = self.service.read(path, headers, json.loads(body))
        except Refused as refusal:
            self.refusals.append(refusal.message)
            return self.service.error(refusal.status, refusal.message)
        self.requests.append(request)
        reply = self._queue.pop(0) if self._queue else self._always
        if callable(reply):
            reply = reply(request)
        match reply:
            case Silence():
                self.ended.wait()
                return self.service.error(504, "too late")
            case Fault(status, message):
                return self.service.error(status, message)
            case Raw(raw):
                return 200, {}, raw
            case Stopped(text, why):
                return self.service.reply(request, text, [], why)
            case Call() | list():
                return self.service.reply(request, "", reply if isinstance(reply, list) else [reply], "tools")
            case BaseModel():
                reply = reply.model_dump_json()
        return self.service.reply(request, reply if isinstance(reply, str) else json.dumps(reply), [], "end")


@contextmanager
def serving(service, monkeypatch):
    script = ScriptedModel(service)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            sent = self.rfile.read(int(self.headers["Content-Length"]))
            status, headers, body = script.respond(self.path, self.headers, sent)
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
            with suppress(ConnectionError):  # the client may have stopped waiting
                self.send_response(status)
                for name, value in {"Content-Type": "application/json", "Content-Length": len(body), **headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        script.env = {
            "AWS_ACCESS_KEY_ID": "testing",
            "AWS_SECRET_ACCESS_KEY": "testing",
            "AWS_EC2_METADATA_DISABLED": "true",
            "RELOOK_MODEL_TIMEOUT_S": "120",
            **service.env(f"http://127.0.0.1:{server.server_port}"),
        }
        for name, value in script.env.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr("relook.model.metered.PAUSES_S", (0, 0))
        try:
            yield script
        finally:
            script.ended.set()
            server.shutdown()


@pytest.fixture
def model(monkeypatch):
    with serving(OpenAI(), monkeypatch) as script:
        yield script


@pytest.fixture(params=[OpenAI, Bedrock], ids=["openai", "bedrock"])
def each_provider(request, monkeypatch):
    with serving(request.param(), monkeypatch) as script:
        yield script
