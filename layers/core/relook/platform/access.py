"""Authentication and rights: who is calling, what they may do, and how many changes they may make."""

import threading
from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from relook.messages import Message
from relook.platform.backends import Backend
from relook.platform.errors import Forbidden, NotSignedIn, no_such
from relook.platform.i18n import Language
from relook.platform.records import find, load, retrying, save, scan
from relook.platform.records.people import (
    PEOPLE,
    Access,
    ChangeCount,
    Credential,
    Person,
    Preferences,
    mint,
    profile_of,
)

SESSION_LIFE = timedelta(days=90)


class LinkAlreadyUsed(NotSignedIn):
    """A link that works once has signed a browser in already."""


@dataclass(frozen=True)
class Caller:
    """The person behind a request, and the checks of their role and site."""

    person: Person
    review_id: str = ""  # set for the link in a review mail, which opens that review and nothing else

    def has(self, role: Access) -> bool:
        return not self.review_id and self.person.role.includes(role)

    def require(self, role: Access) -> None:
        if self.review_id:
            raise Forbidden("The link in a review mail opens only its review. Sign in for the rest.")
        if not self.has(role):
            raise Forbidden(
                Message(
                    "This needs the {needed} role, and yours is {held}.",
                    needed=Message.of(role),
                    held=Message.of(self.person.role),
                )
            )

    def require_site(self, site: str, what: str) -> None:
        """Raises NotFound for another site's thing, so that its existence stays hidden. `what` is a noun: "view"."""
        if not self.person.covers(site):
            raise no_such(what)


def authenticate(backend: Backend, secret: str) -> Caller:
    """The caller who holds this key, link or cookie. Raises NotSignedIn with the reason."""
    credential, person = _valid_credential(backend, secret)
    return Caller(person, credential.review_id)


def _valid_credential(backend: Backend, secret: str) -> tuple[Credential, Person]:
    credential = find(backend.store, Credential, Credential.at(secret))
    if credential is None:
        raise NotSignedIn("This link or key is not known here. Check that it was copied whole.")
    if credential.used:
        raise LinkAlreadyUsed("This link works once, and has been used. The server prints a new one at each start.")
    person = load(backend.store, Person, Person.at(credential.person_id))
    has_expired = credential.expires_at is not None and credential.expires_at <= backend.now()
    if person.account and not person.revoked and (has_expired or credential.was_replaced(person)):
        raise NotSignedIn("Your sign-in has ended. Sign in again.")
    if credential.expires_at and has_expired:
        sentences = [Message("This link or key expired on {day}.", day=credential.expires_at.date())]
        if credential.review_id:
            sentences.append(Message("Its review can still be decided by someone who is signed in."))
        raise NotSignedIn(Message.joined(sentences))
    if not person.active(backend.now()):
        raise NotSignedIn("This access was revoked or has expired. Ask an administrator for a new link.")
    if credential.was_replaced(person):
        raise NotSignedIn("This link was replaced by a newer one. Open that, or ask an administrator for it.")
    if credential.review_id and not person.role.includes(Access.REVIEW):
        raise NotSignedIn("Whoever this mail was sent to is no longer a reviewer.")
    return credential, person


def open_session(backend: Backend, key: str) -> str:
    """Trades a link's key for a cookie's secret. The two differ, so that signing out leaves a personal link valid."""

    def attempt() -> str:
        link, person = _valid_credential(backend, key)
        Caller(person, link.review_id).require(Access.CAPTURE)
        if link.is_cookie:  # or a copied cookie could be renewed for ever
            raise NotSignedIn("This is a browser's cookie, and not a link. Open your personal link.")
        secret, cookie = mint(person, backend.now(), SESSION_LIFE)
        used_up = [link.but(used=True)] if link.single_use else []
        save(backend.store, cookie, *used_up)
        return secret

    return retrying(attempt)


def close_session(backend: Backend, secret: str) -> None:
    if credential := find(backend.store, Credential, Credential.at(secret)):
        save(backend.store, delete=[credential])


def save_preferences(backend: Backend, caller: Caller, chosen: Preferences | None, browser_language: Language) -> None:
    """Stores the chosen preferences, if any, and the language for the caller's mail."""

    def attempt() -> None:
        profile = profile_of(backend.store, caller.person.id)
        preferences = chosen or profile.preferences
        language = browser_language if preferences.language == "auto" else preferences.language
        if (preferences, language) != (profile.preferences, profile.mail_language):
            save(backend.store, profile.but(preferences=preferences, mail_language=language))

    retrying(attempt)


def everyone(backend: Backend) -> list[Person]:
    """Every person who has or had access, oldest first."""
    return sorted(scan(backend.store, Person, PEOPLE), key=lambda person: person.created_at)


PERIOD_S = 600
# Three times the checks that two cores finish in a period, and five times the longest round with its second shots.
MOST_CHANGES = 10_000
SHARED_EVERY = 50  # changes; counting each in the store would double the writes, and make clients collide


class TooFast(Exception):
    """The caller has used up this period's changes."""

    def __init__(self, wait_s: int) -> None:
        super().__init__(Message("This access has made too many changes of late. Try again in a few minutes."))
        self.wait_s = wait_s


class RateLimiter:
    """Limits each caller's changes. Each process counts by itself, and now and then adds to the count in the store."""

    def __init__(self) -> None:
        self._counting = threading.Lock()
        self._period = 0
        self._counts: Counter[str] = Counter()
        self._spent: set[str] = set()

    def admit(self, backend: Backend, caller: Caller) -> None:
        """Counts one change. Raises TooFast once the caller has made too many."""
        holder = caller.person.id + caller.review_id  # a forwarded mail cannot use up its reviewer's share
        period, into_s = divmod(int(backend.now().timestamp()), PERIOD_S)
        with self._counting:
            if period not in (self._period, self._period - 1):  # time has gone on, or the clock was set back
                self._period, self._counts, self._spent = period, Counter(), set()
            if holder in self._spent:
                raise TooFast(PERIOD_S - into_s)
            self._counts[holder] += 1
            is_due, spent = self._counts[holder] % SHARED_EVERY == 0, self._spent
        if is_due and retrying(partial(_add_to_shared_count, backend, holder, period)) >= MOST_CHANGES:
            spent.add(holder)


def _add_to_shared_count(backend: Backend, holder: str, period: int) -> int:
    """Adds this process's latest changes to the count of all servers, and returns that count."""
    count = find(backend.store, ChangeCount, ChangeCount.at(holder)) or ChangeCount(holder=holder)
    if count.period not in (period, period + 1):  # another server's clock may be a little ahead
        count = count.but(period=period, changes=0)
    save(backend.store, count := count.but(changes=count.changes + SHARED_EVERY))
    return count.changes
