import socketserver
import threading
from contextlib import closing
from datetime import timedelta
from email import message_from_bytes

import pytest

from relook.platform.backends import Mail
from relook.platform.backends.local.blobs import BadSignature, FileBlobs
from relook.platform.backends.local.folder import DataFolder, UnusableFolder
from relook.platform.backends.local.mail import Mailer, Smtp
from relook.platform.backends.local.threads import PoolRunner

MAIL = Mail("reviewer@example.com", "Review", "Look.\n")


class SmtpSession(socketserver.StreamRequestHandler):
    """The least that a mail server says. It offers no encryption."""

    def handle(self):
        self.wfile.write(b"220 test\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                self.server.received.append(message_from_bytes(b"".join(iter(self.rfile.readline, b".\r\n"))))
            self.wfile.write(b"221 bye\r\n" if line.upper().startswith(b"QUIT") else b"250 ok\r\n")


@pytest.fixture
def mail_server():
    with socketserver.TCPServer(("127.0.0.1", 0), SmtpSession) as server:
        server.received = []
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def mailer(tmp_path, scheme, server):
    url = f"{scheme}://127.0.0.1:{server.server_address[1]}"
    smtp = Smtp.from_environment({"RELOOK_SMTP_URL": url, "RELOOK_MAIL_FROM": "relook@example.com"})
    return Mailer(tmp_path / "outbox", tmp_path, smtp)


def test_mail_goes_by_smtp_unless_it_has_no_address(tmp_path, mail_server):
    notifier = mailer(tmp_path, "smtp+plain", mail_server)
    notifier.notify(MAIL)
    notifier.notify(Mail("", "For the owner", "Look.\n"))
    assert [(sent["To"], sent["From"]) for sent in mail_server.received] == [(MAIL.address, "relook@example.com")]
    assert [letter.mail.subject for letter in notifier.letters()] == ["For the owner"]


def test_mail_is_not_sent_in_the_clear_unless_that_was_asked_for(tmp_path, mail_server):
    with pytest.raises(OSError, match="STARTTLS"):
        mailer(tmp_path, "smtp", mail_server).notify(MAIL)
    assert mail_server.received == []


@pytest.mark.parametrize(
    ("url", "complaint"),
    [
        ("mail.example.com", "must look like"),
        ("smtp+plain://a:b@example.com", "unencrypted"),
        ("smtp://x", "MAIL_FROM"),
    ],
)
def test_bad_mail_settings_are_explained(url, complaint):
    with pytest.raises(ValueError, match=complaint):
        Smtp.from_environment({"RELOOK_SMTP_URL": url})


@pytest.mark.parametrize("key", ["../keys/traces", "/absolute", "a/../../b", "a\\b", "", "c:d"])
def test_a_blob_key_cannot_leave_its_folder(tmp_path, key):
    with pytest.raises(ValueError, match="not a blob key"):
        FileBlobs(tmp_path, tmp_path, b"secret").get(key)


def test_a_download_signature_is_no_upload_signature(tmp_path):
    blobs = FileBlobs(tmp_path, tmp_path, b"secret")
    fields = blobs.sign_upload("uploads/a", 1, timedelta(hours=1)).fields
    with pytest.raises(BadSignature):
        blobs.serve_download("uploads/a", int(fields["expires"]), fields["signature"])


def test_a_folder_of_other_files_or_another_format_is_left_alone(tmp_path):
    (tmp_path / "holiday.jpg").touch()
    with pytest.raises(UnusableFolder, match="holds other files"):
        DataFolder(tmp_path).create()
    (tmp_path / "format").write_text("relook-data 99")
    with pytest.raises(UnusableFolder, match="relook-data 2"):
        DataFolder(tmp_path).create()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["format", "holiday.jpg"]


def test_a_start_during_a_walk_leads_to_one_more_walk_after_it():
    began, release, walks = threading.Event(), threading.Event(), []

    def walk(check_id):
        walks.append(check_id)
        began.set()
        release.wait(30)

    with closing(PoolRunner(walk, workers=2)) as runner:
        assert runner.start("a")
        began.wait(30)
        assert [runner.start("a"), runner.start("a")] == [False, False]
        release.set()
        runner.wait_until_idle()
    assert walks == ["a", "a"]
