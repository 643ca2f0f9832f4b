"""Warning the administrators of a local server before its disk is full."""

import logging

from relook.messages import Message
from relook.platform.access import everyone
from relook.platform.backends import DiskSpace, Mail
from relook.platform.backends.local import LocalBackend, disk
from relook.platform.i18n import translate, use_language
from relook.platform.records.people import Access, language_of

log = logging.getLogger(__name__)

WARNINGS = {
    DiskSpace.LOW: Message("The server's disk is nearly full."),
    DiskSpace.FULL: Message("The server's disk is full, so new photos are refused."),
}
ADVICE = Message("Make room on it, delete assets that are not needed, or start the server with --photo-days.")


class DiskWatch:
    """Keeps the disk's reserve, and warns once of each shortage until there is enough room again."""

    def __init__(self, backend: LocalBackend) -> None:
        self._backend = backend
        self._warned_of: set[DiskSpace] = set()

    def look(self) -> None:
        folder, space = self._backend.folder, self._backend.disk_space()
        if space is DiskSpace.OK:
            self._warned_of.clear()
        elif space not in self._warned_of:
            self._warned_of.add(space)
            log.warning("%s %s", WARNINGS[space], ADVICE)
            self._mail_administrators(WARNINGS[space])
        disk.keep_reserve(folder.root, folder.scratch)

    def _mail_administrators(self, warning: Message) -> None:
        backend = self._backend
        for person in everyone(backend):
            if person.role is Access.ADMIN and person.email and not person.site and person.active(backend.now()):
                with use_language(language_of(backend.store, person.id)):
                    text = f"{translate(warning)} {translate(ADVICE)}\n\n{backend.public_url}\n"
                    backend.notifier.notify(Mail(person.email, translate(warning), text))
