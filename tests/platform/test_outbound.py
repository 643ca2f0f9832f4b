"""Refusals are tried with the resolver and the transport both replaced, so that a broken guard could reach nothing."""

import gzip
import socket
import ssl
import time
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import httpx
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from relook.platform import outbound
from relook.platform.outbound import FetchFailed, RefusedAddress, ReplyTooLarge, TimedOut, fetch
from relook.platform.webhook_signing import signed_headers
from tests.support.receiver import receiving

PUBLIC = "93.184.216.34"
PRIVATE = [
    *("127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "100.64.0.1", "192.0.0.8", "198.18.0.1", "240.0.0.1"),
    *("::1", "fc00::1", "fec0::1", "::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::", "2001::1"),
]
NEVER = ["169.254.1.1", "fe80::1", "::ffff:169.254.1.1", "0.0.0.0", "::", "224.0.0.1", "fd00:ec2::1"]


class Nowhere:
    def __init__(self):
        self.names, self.replies, self.sent = {}, [], []

    def resolve(self, host):
        return [ip_address(each) for each in self.names[host].pop(0)]

    def handle(self, request):
        self.sent.append((str(request.url), request.headers))
        status, headers = self.replies.pop(0) if self.replies else (200, {})
        return httpx.Response(status, headers=headers, stream=httpx.ByteStream(b"hello"))


@pytest.fixture
def nowhere(monkeypatch):
    nowhere = Nowhere()
    monkeypatch.setattr(outbound, "resolve", nowhere.resolve)
    monkeypatch.setattr(httpx, "HTTPTransport", lambda **_: httpx.MockTransport(nowhere.handle))
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a real connection was tried"))
    return nowhere


@pytest.mark.parametrize("address", PRIVATE + NEVER)
def test_a_name_with_any_private_address_is_refused_unless_allowed(nowhere, address):
    nowhere.names["a.test"] = [[PUBLIC, address], [address]]
    with pytest.raises(RefusedAddress):
        fetch("http://a.test/")
    assert not nowhere.sent
    if address in NEVER:
        with pytest.raises(RefusedAddress, match="never"):
            fetch("http://a.test/", allow_private=True)
    else:
        assert fetch("http://a.test/", allow_private=True).ok


def test_nothing_private_is_called_from_a_lambda(nowhere, monkeypatch):
    monkeypatch.setenv("AWS_LAMBDA_RUNTIME_API", "set")
    nowhere.names["a.test"] = [["127.0.0.1"]]
    with pytest.raises(RefusedAddress):
        fetch("http://a.test/", allow_private=True)


@pytest.mark.parametrize("url", ["", "a.test", "ftp://a.test", "http://", "http://u:p@a.test", "http://a.test:99999"])
def test_what_is_no_web_address_is_refused(nowhere, url):
    with pytest.raises(RefusedAddress):
        fetch(url)


def test_the_request_goes_to_the_address_that_was_checked(nowhere):
    nowhere.names["a.test"] = [[PUBLIC], ["10.0.0.1"]]
    assert fetch("https://a.test:8443/x?y=1").body == b"hello"
    [(url, headers)] = nowhere.sent
    assert (url, headers["host"]) == (f"https://{PUBLIC}:8443/x?y=1", "a.test:8443")


def test_each_redirect_is_checked_and_a_key_stays_with_its_server(nowhere):
    nowhere.names = {"a.test": [[PUBLIC], [PUBLIC]], "b.test": [[PUBLIC], ["10.0.0.1"]]}
    nowhere.replies = [(302, {"Location": to}) for to in ("/moved", "http://b.test/", "/again")]
    with pytest.raises(RefusedAddress):
        fetch("http://a.test/", headers={"X-Key": "secret"})
    assert [headers.get("x-key") for _, headers in nowhere.sent] == ["secret", "secret", None]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "127.1", "2130706433", "[::ffff:127.0.0.1]"])
def test_loopback_is_refused_however_it_is_spelt(receiver, host):
    with pytest.raises(FetchFailed):
        fetch(f"http://{host}:{receiver.server_port}/")
    assert not receiver.received


def test_any_status_is_a_reply_and_a_post_is_not_redirected(receiver):
    receiver.answer = lambda to: to.reply(429, b"slow down", Retry_After="3")
    reply = fetch(receiver.url, allow_private=True)
    assert (reply.ok, reply.headers["retry-after"], reply.body) == (False, "3", b"slow down")
    receiver.answer = lambda to: to.reply(307, Location="/")
    assert fetch(receiver.url, method="POST", body=b"x", allow_private=True).status == 307
    with pytest.raises(FetchFailed, match="redirects too often"):
        fetch(receiver.url, allow_private=True)


@pytest.mark.parametrize(
    ("answer", "error"),
    [
        (lambda to: to.reply(200, b"x" * 101), ReplyTooLarge),
        (lambda to: to.reply(200, Content_Length="101"), ReplyTooLarge),
        (lambda to: to.reply(200, gzip.compress(b"x" * 9999), Content_Encoding="gzip"), FetchFailed),
        (lambda to: to.reply(200, b"half", Content_Length="8"), FetchFailed),
    ],
)
def test_a_reply_that_is_too_large_or_cut_short_is_none(receiver, answer, error):
    receiver.answer = answer
    with pytest.raises(error):
        fetch(receiver.url, max_bytes=100, allow_private=True)


@pytest.mark.parametrize("opening", [b"HTTP/1.0 200 OK\r\nX-Slow: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_a_slow_drip_meets_the_limit_on_the_whole_exchange(receiver, opening):
    dripped = []

    def drip(to):
        to.wfile.write(opening)
        while len(dripped) < 400:
            dripped.append(to.wfile.write(b"x"))
            time.sleep(0.02)

    receiver.answer = drip
    with pytest.raises(TimedOut):
        fetch(receiver.url, timeout_s=0.3, allow_private=True)
    assert len(dripped) < 400


def test_a_certificate_is_checked_against_the_name_and_not_the_pinned_address(tmp_path, monkeypatch):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=a.test")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("a.test")]), critical=False)
    encoding, pem = serialization.Encoding.PEM, tmp_path / "a.pem"
    private = key.private_bytes(encoding, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    pem.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(encoding) + private)
    serving = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    serving.load_cert_chain(pem)
    monkeypatch.setattr(outbound, "_tls", lambda: ssl.create_default_context(cafile=pem))
    monkeypatch.setattr(outbound, "resolve", lambda _: [ip_address("127.0.0.1")])

    with receiving(serving) as server:
        assert fetch(f"https://a.test:{server.server_port}/", allow_private=True).ok
        with pytest.raises(FetchFailed, match="certificate"):
            fetch(f"https://b.test:{server.server_port}/", allow_private=True)


def test_the_signature_is_that_of_the_standard_webhooks_example():
    secret, event = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", "msg_p5jXN8AQM9LWM0D4loKWxJek"
    headers = signed_headers(secret, event, b'{"test": 2432232314}', 1614265330)
    assert headers["webhook-signature"] == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="
