"""Sites: the plants or buildings at which subjects are, and to which people can be limited."""

from typing import Literal, Self

from relook.platform.backends.store import Key
from relook.platform.inputs import MAX_NAME_LENGTH, search_form
from relook.platform.records import Record, derived_id

SITES = Key("sites", "")
SITE_MERGES = Key("moves#sites", "")


class Site(Record):
    """A site. Other records refer to it by its exact name, which is unique."""

    format: Literal[1, 2] = 2
    id: str
    name: str
    merged_into: str = ""  # set once it was merged or renamed: its name then stands for the site of this name
    time_zone: str = ""  # an IANA name, such as Europe/Madrid; without one its days are those of UTC

    @classmethod
    def named(cls, name: str) -> Self:
        return cls(id=derived_id("site", name), name=name)

    @staticmethod
    def spelled_like(name: str) -> Key:
        """The key under which lie the sites whose names differ from this only in case, accents or spacing."""
        return Key(SITES.partition, f"{search_form(name)[:MAX_NAME_LENGTH]}\x01")

    @property
    def key(self) -> Key:
        return Key(SITES.partition, self.spelled_like(self.name).sort + self.name)


class SiteMerge(Record):
    """Notes that some records may still name a site which was merged or renamed. The sweep finishes the work."""

    format: Literal[1, 2] = 2
    old_name: str

    @property
    def key(self) -> Key:
        return Key(SITE_MERGES.partition, self.old_name)
