"""Serving a phone. Everything here listens on loopback."""

import re
import socket
import ssl
from datetime import timedelta
from types import SimpleNamespace

import numpy as np
import pytest
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, load_pem_private_key
from typer.testing import CliRunner

from relook.cli import app, certificates, network
from relook.cli.certificates import own_certificate
from relook.platform.backends import utc_now
from relook.platform.backends.local.folder import DataFolder
from relook.vision.qr import codes
from relook.web.local import fingerprint
from tests.support.server import reserved_port, serving


@pytest.fixture
def folder(tmp_path):
    folder = DataFolder(tmp_path / "data")
    folder.create()
    return folder


def trusting(authority):
    context = ssl.create_default_context(cadata=authority.public_bytes(Encoding.DER))
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    return context


def scanned(printed):
    lines = [line for line in printed.splitlines() if set(line) & set("▄▀█")]
    light = [[char in blocks for char in line] for line in lines for blocks in ("▀█", "▄█")]
    return codes(np.kron(np.pad(light, 8), np.full((4, 4), 255)).astype(np.uint8))


def test_a_phone_scans_the_terminal_installs_the_authority_and_is_served_over_https(folder, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "utf-8")
    authority = own_certificate(folder, "127.0.0.1").authority
    with serving(folder.root, "--phone", "--host", "127.0.0.1", verify=trusting(authority)) as server:
        assert scanned(server.printed) == [f"{server.url}/phone"]
        assert fingerprint(authority) in server.printed
        assert 'href="/relook.crt"' in server.http.get("/phone").text
        assert x509.load_der_x509_certificate(server.http.get("/relook.crt").content) == authority
        assert "Secure" in server.http.post("/api/session", json={"key": server.key}).headers["set-cookie"]
        server.http.cookies.clear()
        assert server.http.post("/api/session", json={"key": server.key}).status_code == 401
        with (
            socket.create_connection(("127.0.0.1", server.http.base_url.port)) as plain,
            pytest.raises(ssl.SSLCertVerificationError),
        ):
            trusting(authority).wrap_socket(plain, server_hostname="localhost")


def test_a_certificate_of_ones_own_is_served_as_it_is(folder, tmp_path):
    tls = own_certificate(folder, "localhost")
    with reserved_port() as port:
        options = "--cert", tls.certificate, "--url", f"https://localhost:{port}", "--port", str(port)
        with serving(tmp_path / "other", *options, verify=trusting(tls.authority)) as server:
            assert (server.get("/session")["role"], server.http.get("/relook.crt").status_code) == ("admin", 404)


def test_the_authority_is_for_one_name_keeps_no_key_and_lasts_as_long_as_an_iphone_allows(folder, monkeypatch):
    tls = own_certificate(folder, "relook.local")
    pem = tls.certificate.read_bytes()
    server, authority = x509.load_pem_x509_certificates(pem)
    constraints = authority.extensions.get_extension_for_class(x509.NameConstraints).value
    assert (constraints.permitted_subtrees, len(constraints.excluded_subtrees)) == ([x509.DNSName("relook.local")], 2)
    assert (pem.count(b"BEGIN PRIVATE KEY"), load_pem_private_key(pem, None).public_key()) == (1, server.public_key())
    assert server.not_valid_after_utc - server.not_valid_before_utc <= timedelta(days=825)
    assert own_certificate(folder, "relook.local").authority == authority
    monkeypatch.setattr(certificates, "RENEWED_BEFORE", certificates.LIFE)
    assert own_certificate(folder, "relook.local").authority != authority


def test_a_certificate_that_was_made_with_the_clock_ahead_is_made_again(folder, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(certificates, "utc_now", lambda: utc_now() + timedelta(days=365))
        assert own_certificate(folder, "relook.local").authority.not_valid_before_utc > utc_now()
    assert own_certificate(folder, "relook.local").authority.not_valid_before_utc < utc_now()


@pytest.mark.parametrize(
    ("adapters", "answer"),
    [
        ({"lo": "127.0.0.1", "docker0": "172.17.0.1", "wlan0": "192.168.1.20", "eth1": "169.254.3.3"}, "192.168.1.20"),
        ({"lo": "127.0.0.1", "eth0": "100.64.0.1"}, "no local network"),
        ({"eth0": "10.0.0.2", "wlan0": "192.168.1.20"}, "--host: 10.0.0.2 or 192.168.1.20"),
    ],
)
def test_the_one_private_address_is_chosen_and_none_is_guessed(monkeypatch, adapters, answer):
    listed = [SimpleNamespace(nice_name=name, ips=[SimpleNamespace(ip=ip)]) for name, ip in adapters.items()]
    monkeypatch.setattr(network.ifaddr, "get_adapters", lambda: listed)
    if answer in adapters.values():
        assert network.local_address() == answer
    else:
        with pytest.raises(ValueError, match=re.escape(answer)):
            network.local_address()


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--key", __file__], "--key needs --cert"),
        (["--cert", __file__], "--cert needs --url"),
        (["--cert", __file__, "--url", "https://localhost"], "must be a PEM certificate"),
        (["--cert", "absent.pem", "--url", "https://localhost"], "Cannot read"),
        (["--phone", "--host", "127.0.0.1", "--url", "http://localhost"], "must begin with https://"),
    ],
)
def test_options_that_cannot_work_are_refused_before_anything_is_made(tmp_path, options, complaint):
    result = CliRunner().invoke(app, ["serve", "--data", str(tmp_path / "new"), *options])
    assert (result.exit_code, complaint in result.output, (tmp_path / "new").exists()) == (2, True, False)
