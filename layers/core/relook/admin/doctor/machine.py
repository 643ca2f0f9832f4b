"""Examining this machine, and a data folder on it. Nothing is downloaded, and no mail is sent."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from email.utils import parseaddr
from pathlib import Path

from relook.admin import disk_watch
from relook.admin.doctor.model_call import examine_model
from relook.admin.doctor.results import Level, Result, examine, fault, unchecked, warning
from relook.admin.records import ClockReading
from relook.checks import canary
from relook.checks.records.checks import CLOCK_SLACK
from relook.platform import face_model, pretrained
from relook.platform.access import everyone
from relook.platform.backends import Backend, DiskSpace, utc_now
from relook.platform.backends.local import disk, open_local
from relook.platform.backends.local.folder import DataFolder, UnusableFolder
from relook.platform.backends.local.mail import Smtp
from relook.platform.errors import UnusableData
from relook.platform.records import find
from relook.platform.records.data_format import require_whole


def examine_machine(data: Path) -> Iterator[Result]:
    yield (has_weights := examine("weights", _weights))
    yield examine("engine", lambda: _engine(has_weights))
    yield examine("face detector", _face_detector)
    yield (has_folder := examine("data folder", lambda: _data_folder(data)))
    yield examine("disk", lambda: _disk(data))
    yield examine("clock", lambda: _clock(data, has_folder))
    yield examine("mail", _mail)
    yield examine_model()


def _weights() -> str:
    file = pretrained.folder() / pretrained.FILE
    if not pretrained.is_whole():
        raise fault(f"{file} is {'damaged' if file.exists() else 'missing'}.", "Run `relook model fetch`.")
    return f"{file} is whole."


def _engine(has_weights: Result) -> str:
    if has_weights.level is not Level.OK:
        raise unchecked("It needs the weights.", "Mend those first.")
    if wrong := canary.misjudged():
        raise fault(f"{wrong}.", "Install relook again into a new environment. Until then, trust no verdict.")
    return "It judged two known pairs rightly."


def _face_detector() -> str:
    if cause := canary.face_fault():
        found = cause.removesuffix(face_model.HOW_TO_GET).strip()
        raise fault(f"New pictures are hidden, and none goes to a model: {found}", face_model.HOW_TO_GET)
    return "It found a known face."


@contextmanager
def _opened(data: Path) -> Iterator[Backend]:
    with open_local(DataFolder(data), lambda *_: None) as backend:
        yield backend


def _data_folder(data: Path) -> str:
    if not data.exists():
        raise warning(f"There is no {data} yet.", "`relook serve` makes it. For another folder, give --data.")
    if not os.access(data, os.R_OK | os.W_OK | os.X_OK):
        raise fault(f"This user cannot write to {data}.", "Run relook as the folder's owner.")
    try:
        with _opened(data) as backend:
            require_whole(backend.store)
            return f"{data} opens. People: {len(everyone(backend))}."
    except (UnusableFolder, UnusableData) as error:
        raise fault(str(error), "Do that, or name another folder with --data.") from None
    except sqlite3.DatabaseError as error:
        raise fault(f"Its records cannot be read: {error}.", "Restore a backup with `relook import`.") from None


def _disk(data: Path) -> str:
    folder = next(each for each in (data, *data.absolute().parents) if each.exists())
    free, space = f"{shutil.disk_usage(folder).free / 1e9:.1f} GB are free.", disk.space_at(folder)
    if space is DiskSpace.OK:
        return free
    problem = fault if space is DiskSpace.FULL else warning
    raise problem(f"{disk_watch.WARNINGS[space]} {free}", disk_watch.ADVICE)


def _clock(data: Path, has_folder: Result) -> str:
    """Holds the clock against the time that the server last noted. No other machine is asked."""
    now, last = utc_now(), None
    if has_folder.level is Level.OK:
        with _opened(data) as backend:
            last = find(backend.store, ClockReading, ClockReading(at=now).key)
    says = f"It says {now:%Y-%m-%d %H:%M} UTC"
    if last is None:
        raise unchecked(f"{says}, and no server has noted a time yet.", "Compare it with a watch.")
    if last.at > now + CLOCK_SLACK:
        raise fault(
            f"{says}, but the server has already seen {last.at:%Y-%m-%d %H:%M}.",
            "Turn on network time (NTP). If the clock is right now, `relook serve` corrects the stored times.",
        )
    return f"{says}, and has not gone back since the server last ran."


def _mail() -> str:
    try:
        smtp = Smtp.from_environment(os.environ)
    except ValueError as error:
        raise fault(f"{error}.", "Correct that setting.") from None
    if smtp is None:
        raise warning("Mail only goes to the Outbox page.", "To send it, set RELOOK_SMTP_URL and RELOOK_MAIL_FROM.")
    try:
        with smtp.session() as server:
            code, answer = server.mail(parseaddr(smtp.sender)[1])
    except OSError as error:
        found = f"{smtp.host}:{smtp.port} cannot be used: {error}"
        raise fault(found, "Check the scheme, host, port, user and password in RELOOK_SMTP_URL.") from None
    if code >= 400:
        found = f"{smtp.host} refuses mail from {smtp.sender}: {answer.decode(errors='replace')}"
        raise fault(found, "Set RELOOK_MAIL_FROM to an address that this login may send from.")
    return f"{smtp.host} accepts mail from {smtp.sender}."
