"""Mail by SMTP where a server is set, and otherwise into a folder that the outbox page shows."""

import base64
import heapq
import smtplib
import ssl
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email import message_from_bytes, policy, utils
from email.header import Header
from email.message import EmailMessage
from pathlib import Path
from typing import Self
from urllib.parse import unquote, urlsplit

from relook.platform.backends import Mail
from relook.platform.backends.local.files import write_whole

_PORTS = {"smtp": 587, "smtps": 465, "smtp+plain": 25}
_TIMEOUT_S = 20
_LOGGED_IN = 235
# Not every server takes 8-bit text. Folding a header again would decode what `_encoded_subject` has encoded.
_POLICY = policy.default.clone(cte_type="7bit", refold_source="none")


@dataclass(frozen=True)
class Smtp:
    """A mail server's address and login."""

    scheme: str
    host: str
    port: int
    sender: str
    user: str = ""
    password: str = field(default="", repr=False)

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> Self | None:
        if not environment.get("RELOOK_SMTP_URL"):
            return None
        url = urlsplit(environment["RELOOK_SMTP_URL"])
        if url.scheme not in _PORTS or not url.hostname:
            raise ValueError("RELOOK_SMTP_URL must look like smtp://user:password@host:587, smtps:// or smtp+plain://")
        if url.scheme == "smtp+plain" and url.username:
            raise ValueError("smtp+plain:// would send the password unencrypted: use smtp:// or smtps://")
        if not (sender := environment.get("RELOOK_MAIL_FROM")):
            raise ValueError("RELOOK_SMTP_URL is set, so RELOOK_MAIL_FROM must name the sender's address")
        port = url.port or _PORTS[url.scheme]
        return cls(url.scheme, url.hostname, port, sender, unquote(url.username or ""), unquote(url.password or ""))

    def send(self, message: EmailMessage) -> None:
        message["From"] = self.sender
        message["Message-ID"] = utils.make_msgid(domain=self.host)
        with self.session() as server:
            server.send_message(message)

    @contextmanager
    def session(self) -> Iterator[smtplib.SMTP]:
        """A connection that is ready to take a mail."""
        with self._connect() as server:
            if self.scheme == "smtp":
                server.starttls(context=ssl.create_default_context())
            if self.user:
                self._log_in(server)
            server.ehlo_or_helo_if_needed()
            yield server

    def _log_in(self, server: smtplib.SMTP) -> None:
        """Logs in. smtplib takes only ASCII, so any other name or password goes by AUTH PLAIN in UTF-8 (RFC 4616)."""
        credentials = f"\0{self.user}\0{self.password}"
        if credentials.isascii():
            server.login(self.user, self.password)
            return
        server.ehlo_or_helo_if_needed()
        code, answer = server.docmd("AUTH", f"PLAIN {base64.b64encode(credentials.encode()).decode()}")
        if code != _LOGGED_IN:
            raise smtplib.SMTPAuthenticationError(code, answer)

    def _connect(self) -> smtplib.SMTP:
        if self.scheme == "smtps":
            return smtplib.SMTP_SSL(self.host, self.port, timeout=_TIMEOUT_S, context=ssl.create_default_context())
        return smtplib.SMTP(self.host, self.port, timeout=_TIMEOUT_S)


@dataclass(frozen=True)
class Letter:
    """A mail that lies in the outbox."""

    mail: Mail
    written_at: datetime


@dataclass(frozen=True)
class Mailer:
    outbox: Path
    scratch: Path
    smtp: Smtp | None = None

    def notify(self, mail: Mail) -> None:
        message = EmailMessage(_POLICY)
        message["To"] = mail.address
        message.set_raw("Subject", _encoded_subject(mail.subject_line))
        message["Date"] = utils.formatdate(usegmt=True)
        message.set_content(mail.text)
        if self.smtp and mail.address:
            self.smtp.send(message)
        else:
            write_whole(self.outbox / f"{time.time_ns()}-{uuid.uuid4().hex[:8]}.eml", message.as_bytes(), self.scratch)

    def enrol(self, address: str) -> bool:
        return True  # SMTP asks for no confirmation

    def sends_mail(self) -> bool:
        return self.smtp is not None

    def reaches(self, address: str) -> bool:
        return True

    def letters(self, limit: int = 100) -> list[Letter]:
        """What lies in the outbox, newest first."""
        return [_read(path) for path in heapq.nlargest(limit, self.outbox.glob("*.eml"))]


def _encoded_subject(text: str) -> str:
    """The value of a Subject header that reads as exactly this text.

    Given the text itself, `email` would take `=?utf-8?q?x=0A?=` in a name for an encoded word, and write a line break.
    """
    is_plain = text.isascii() and "=?" not in text
    return Header(text, "us-ascii" if is_plain else "utf-8", header_name="Subject").encode()


def _read(path: Path) -> Letter:
    """The letter in a file. A damaged one is shown as it lies there, so that it hides no other."""
    data = path.read_bytes()
    try:
        message = message_from_bytes(data, policy=policy.default)
        mail = Mail(str(message["To"]), str(message["Subject"]), message.get_body(("plain",)).get_content())  # type: ignore[union-attr]
        return Letter(mail, utils.parsedate_to_datetime(message["Date"]))
    except Exception:  # the parser has no error class of its own
        return Letter(
            Mail("", path.name, data.decode(errors="replace")), datetime.fromtimestamp(path.stat().st_mtime, UTC)
        )
