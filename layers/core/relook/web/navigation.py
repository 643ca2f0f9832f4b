"""The entries of the main navigation."""

from dataclasses import dataclass
from typing import Literal

from relook.platform.records.people import Access


@dataclass(frozen=True)
class Entry:
    text: str
    href: str
    icon: str
    group: Literal["tabs", "more", "admin"]  # a phone shows the tabs under the thumb, and the rest behind More
    role: Access = Access.CAPTURE
    also: tuple[str, ...] = ()  # the beginnings of other paths that belong to it

    def holds(self, path: str) -> bool:
        return path == self.href or path.startswith((f"{self.href}/", *self.also))


ENTRIES = (
    Entry("Round", "/round", "camera", "tabs", also=("/upload",)),
    Entry("Assets", "/", "box", "tabs", also=("/subjects", "/checks", "/sites", "/due", "/labels")),
    Entry("Reviews", "/reviews", "eye", "tabs", Access.REVIEW),
    Entry("Findings", "/findings", "flag", "tabs"),
    Entry("Jobs", "/jobs", "list", "more"),
    Entry("Parts", "/parts", "parts", "more", also=("/lots",)),
    Entry("Reports", "/reports", "file", "more", Access.REVIEW),
    Entry("Import", "/import", "upload", "admin", Access.ADMIN, also=("/load",)),
    Entry("People", "/people", "people", "admin", Access.ADMIN),
    Entry("Webhooks", "/webhooks", "bolt", "admin", Access.ADMIN),
)
OUTBOX = Entry("Outbox", "/outbox", "mail", "admin", Access.ADMIN)
