"""What a photo's path says: which asset and view it is of."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath

from relook.assets.search import EVERY_ASSET, search_subjects
from relook.checks.lookup import views_in_use
from relook.checks.records.subjects import SubjectEntry, View
from relook.messages import Message
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.folders import TIME_IN_NAME
from relook.platform.inputs import search_form
from relook.platform.limits import SUFFIXES
from relook.platform.sites import all_sites

Words = tuple[str, ...]

_WORD = re.compile(r"[^\W_]+")
_BREAK = re.compile(r"\s*[_(,]|\s+-\s")  # after which a file's name may go on with anything


def is_photo(path: str) -> bool:
    return PurePosixPath(path).suffix.lower() in SUFFIXES and not is_hidden(path)


def is_hidden(path: str) -> bool:
    """Whether a file is one that nobody put there, such as the ._ twins that a Mac leaves on a memory stick."""
    return any(part.startswith((".", "@eaDir")) for part in PurePosixPath(path).parts)


class PathMatcher:
    """Finds the asset and view that a path names, among those that the caller may see."""

    def __init__(self, backend: Backend, caller: Caller) -> None:
        self._backend = backend
        self._by_tag: defaultdict[Words, list[SubjectEntry]] = defaultdict(list)
        self._by_name: defaultdict[Words, list[SubjectEntry]] = defaultdict(list)
        # Also those that the person may not see, so that another site's folder is not taken for their own.
        self._sites = _names_of_sites(backend)
        self._views: dict[str, list[View]] = {}
        for entry in search_subjects(backend, caller, EVERY_ASSET):
            self._by_tag[_words(entry.tag)].append(entry)
            self._by_name[_words(entry.name)].append(entry)
            self._by_name[_words(entry.id)].append(entry)

    def view_of(self, path: str) -> tuple[SubjectEntry, View]:
        """The asset and the view of a photo. Raises ValueError with a sentence for the person."""
        named = PurePosixPath(path)
        folders = [_words(folder) for folder in named.parent.parts]
        found: dict[str, tuple[SubjectEntry, Words]] = {}  # with the words that come after it
        sites: set[str] = set()
        for at, folder in enumerate(folders):
            after = (*(word for later in folders[at + 1 :] for word in later), *_words(named.stem))
            if folder and not self._names_a_view(folder, found):
                sites |= self._sites.get(folder, set())
                found |= {entry.id: (entry, after) for entry in self._assets_called(folder) if entry.id not in found}
        if not self._names_a_view(_words(TIME_IN_NAME.sub("", named.stem)), found):
            found |= {
                entry.id: (entry, after)
                for entry, after in self._assets_in_file_name(named.stem)
                if entry.id not in found
            }
        if sites and found:
            found = {key: pair for key, pair in found.items() if pair[0].site in {*sites, ""}}
            if not found:
                raise ValueError(Message("Its folder is named after another site than its asset's."))
        if not found:
            raise ValueError(
                Message("No asset's tag or name is in its path. Put it in a folder named after its asset.")
            )
        if len(found) > 1:
            names = ", ".join(" · ".join(filter(None, (each.name, each.site))) for each, _ in list(found.values())[:4])
            raise ValueError(
                Message("Its path fits several assets: {names}. Put it in a folder named SITE/TAG.", names=names)
            )
        ((entry, after),) = found.values()
        return entry, self._choose_view(entry, after)

    def _assets_called(self, words: Words) -> list[SubjectEntry]:
        return (self._by_tag.get(words) or self._by_name.get(words, [])) if words else []

    def _assets_in_file_name(self, stem: str) -> Iterator[tuple[SubjectEntry, Words]]:
        """The assets that a file's name starts with, each with the words after it.

        The longest start that ends at a clear break wins, so P-10-A is not P-10.
        """
        for text in dict.fromkeys((search_form(stem), search_form(TIME_IN_NAME.sub("_", stem)))):
            spans = list(_WORD.finditer(text))
            words = tuple(span[0] for span in spans)
            for count in range(len(words), 0, -1):
                after = words[count:]
                broken = not after or _BREAK.match(text, spans[count - 1].end())
                fitting = [
                    each for each in self._assets_called(words[:count]) if broken or self._begins_with_view(each, after)
                ]
                if fitting:
                    yield from ((entry, after) for entry in fitting)
                    return

    def _views_of(self, entry: SubjectEntry) -> list[View]:
        if entry.id not in self._views:
            self._views[entry.id] = views_in_use(self._backend.store, entry.id)
        return self._views[entry.id]

    def _begins_with_view(self, entry: SubjectEntry, words: Words) -> bool:
        return any(words[: len(name)] == name for view in self._views_of(entry) if (name := _words(view.name)))

    def _names_a_view(self, words: Words, found: dict[str, tuple[SubjectEntry, Words]]) -> bool:
        return any(words == _words(view.name) for entry, _ in found.values() for view in self._views_of(entry))

    def _choose_view(self, entry: SubjectEntry, after: Words) -> View:
        views = self._views_of(entry)
        if len(views) == 1:
            return views[0]
        named = {name: view for view in views if (name := _words(view.name)) and _contains(after, name)}
        longest = [
            view for name, view in named.items() if not any(_contains(other, name) for other in named.keys() - {name})
        ]
        if len(longest) != 1:
            names = ", ".join(sorted(view.name for view in views))
            raise ValueError(
                Message(
                    "{name} has several views. Name one of them in the folder or the file: {names}.",
                    name=entry.name,
                    names=names,
                )
            )
        return longest[0]


def _names_of_sites(backend: Backend) -> dict[Words, set[str]]:
    """The sites that a folder's name may mean, by its words. A merged site's name means the one that it joined."""
    sites, names = all_sites(backend.store), defaultdict(set)
    merged_into = {site.name: site.merged_into for site in sites}
    for site in sites:
        name = site.name
        while merged_into[name]:
            name = merged_into[name]
        names[_words(site.name)].add(name)
    return names


def _words(text: str) -> Words:
    return tuple(_WORD.findall(search_form(text)))


def _contains(words: Words, run: Words) -> bool:
    """Whether `run` occurs in `words`, unbroken."""
    return any(words[at : at + len(run)] == run for at in range(len(words)))
