"""Finding assets by the barcodes that were on them before relook: a code counts if its whole text is a tag."""

from collections.abc import Iterable

from relook.checks.records.subjects import TagClaim
from relook.platform.backends.store import Key, Store
from relook.platform.inputs import MAX_TAG_LENGTH, search_form
from relook.platform.records import scan

MAX_CODES = 16  # in one picture; each is one read


def assets_tagged(store: Store, codes: Iterable[str], site: str) -> list[TagClaim]:
    """The assets in use whose tag is one of the codes, at one site or, if `site` is empty, at any."""
    tags = sorted({search_form(code) for code in codes if 0 < len(code.strip()) <= MAX_TAG_LENGTH})
    claims = (claim for tag in tags for claim in scan(store, TagClaim, Key(TagClaim.at(tag, "").partition, "")))
    return [claim for claim in claims if site in ("", claim.site)]
