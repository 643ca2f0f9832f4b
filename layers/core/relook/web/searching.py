"""The query parameters that narrow a list of assets, or of what is due."""

from typing import Annotated

from fastapi import Depends, Query

from relook.assets.search import MAX_SEARCH_LENGTH, DueSearch, Search
from relook.checks.records.subjects import SubjectList
from relook.platform.inputs import MAX_NAME_LENGTH

_Site = Annotated[str | None, Query(max_length=MAX_NAME_LENGTH, description="Empty for what has no site.")]


async def _search(
    q: Annotated[str, Query(max_length=MAX_SEARCH_LENGTH, description="Words of the name, tag or site.")] = "",
    site: _Site = None,
    shelf: SubjectList = SubjectList.ASSET,
) -> Search:
    return Search(q, site, shelf)


async def _due_search(
    site: _Site = None,
    overdue: Annotated[bool, Query(description="Only what is overdue.")] = False,
    within_days: Annotated[int, Query(ge=0, le=3650, description="Also what falls due this soon.")] = 0,
) -> DueSearch:
    return DueSearch(site, overdue, within_days)


Searched = Annotated[Search, Depends(_search)]
DueSearched = Annotated[DueSearch, Depends(_due_search)]
