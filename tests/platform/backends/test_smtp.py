"""Review mail through a real SMTP server on loopback, which insists on STARTTLS, a login and 7-bit text."""

import re
import ssl
from contextlib import contextmanager
from email import message_from_string, policy
from functools import partial
from urllib.parse import quote

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from cryptography.hazmat.primitives.serialization import Encoding

from relook.cli.certificates import own_certificate
from relook.platform.backends import Mail
from relook.platform.backends.local.folder import DataFolder
from relook.platform.backends.local.mail import Smtp
from tests.support import installation
from tests.support.scenes import dark
from tests.support.server import reserved_port

HOST, USER = "127.0.0.1", "relook@example.com"


class MailServer:
    def __init__(self, password):
        self.password, self.logins, self.received = password, [], []
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)

    def present(self, certificate):
        self.tls.load_cert_chain(certificate.certificate)

    def authenticate(self, server, session, envelope, mechanism, login):
        self.logins.append(login.login.decode())
        return AuthResult(success=login.password.decode() == self.password, handled=False)

    async def handle_DATA(self, server, session, envelope):  # noqa: N802 (aiosmtpd's name)
        self.received.append(message_from_string(envelope.content, policy=policy.default))
        return "250 OK"


@pytest.fixture
def certificate(tmp_path, monkeypatch):
    """Makes one for a host, from an authority that relook trusts or not."""
    authorities = tmp_path / "trusted.pem"
    authorities.touch()
    monkeypatch.setenv("SSL_CERT_FILE", str(authorities))

    def make(host, trusted=True):
        folder = DataFolder(tmp_path / f"{host}-{trusted}")
        folder.create()
        made = own_certificate(folder, host)
        if trusted:
            authorities.write_bytes(made.authority.public_bytes(Encoding.PEM))
        return made

    return make


@pytest.fixture
def connected(tmp_path, monkeypatch):
    """Gives an installation with one reviewer, and the mail server that it is set to use."""

    @contextmanager
    def connect(certificate, password="p@ss:w/rd"):
        server = MailServer(password)
        server.present(certificate)
        with reserved_port() as port:
            url = f"smtp://{quote(USER)}:{quote(password, safe='')}@{HOST}:{port}"
            smtp = Smtp.from_environment({"RELOOK_SMTP_URL": url, "RELOOK_MAIL_FROM": USER})
            monkeypatch.setattr(installation, "open_local", partial(installation.open_local, smtp=smtp))
            strict = {"require_starttls": True, "auth_required": True, "decode_data": True, "enable_SMTPUTF8": False}
            controller = Controller(
                server,
                HOST,
                port,
                server_hostname=HOST,
                tls_context=server.tls,
                authenticator=server.authenticate,
                **strict,
            )
            controller.start()
            try:
                with installation.Installation(tmp_path / "data").running() as relook:
                    relook.invite("Reviewer", "review", email="reviewer@example.com")
                    yield relook, server
            finally:
                controller.stop()

    return connect


def ask_for_review(relook, name="Tank"):
    return relook.check(dark(1), relook.add_subject(name, policy={"review": {"refusals_in_a_row": 1}}))


@pytest.mark.parametrize(("name", "password"), [("Tank", "p@ss:w/rd"), ("Depósito", "contraseña")])
def test_a_review_mail_arrives_and_its_link_opens_the_review(connected, certificate, name, password):
    with connected(certificate(HOST), password) as (relook, server):
        check = ask_for_review(relook, name)
        (mail,) = server.received
        assert (server.logins, mail["From"], mail["To"]) == ([USER], USER, "reviewer@example.com")
        assert name in mail["Subject"]
        assert name in mail.get_content()
        link = re.search(r"http\S+", mail.get_content())[0]
        assert relook.browser(link).get(f"/reviews/{check['id']}").status_code == 200


def test_short_lines_with_accents_reach_a_server_that_takes_only_7_bits(connected, certificate):
    with connected(certificate(HOST)) as (relook, server):
        relook.backend.notifier.notify(Mail("reviewer@example.com", "Revisión", "Depósito\n"))
        assert [(mail["Subject"], mail.get_content().strip()) for mail in server.received] == [("Revisión", "Depósito")]


@pytest.mark.parametrize(("host", "trusted"), [(HOST, False), ("mail.example.com", True)], ids=["unknown", "misnamed"])
def test_a_wrong_certificate_gets_no_password_and_the_mail_is_tried_again(
    connected, certificate, caplog, host, trusted
):
    with connected(certificate(host, trusted)) as (relook, server):
        assert ask_for_review(relook)["status"] == "in_review"
        assert "CERTIFICATE_VERIFY_FAILED" in caplog.text
        assert (server.logins, server.received) == ([], [])

        server.present(certificate(HOST))
        for _ in range(2):
            relook.later(minutes=6)
        assert [mail["To"] for mail in server.received if "Tank" in mail["Subject"]] == ["reviewer@example.com"]
