"""The people who sign in with a company account. Each is known by issuer and subject, and never by an address."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from pydantic import TypeAdapter, ValidationError

from relook.admin.records import GroupRule, IdentityProvider
from relook.checks.sender_rights import recheck_awaited_uploads
from relook.messages import Message
from relook.platform.backends import Backend
from relook.platform.errors import NotSignedIn
from relook.platform.inputs import MAX_NAME_LENGTH, Email
from relook.platform.records import derived_id, find, retrying, save
from relook.platform.records.people import Access, CompanyAccount, Person, mint
from relook.platform.sites import find_or_add_site

# Nobody tells relook that someone has left the company. This long after their last sign-in, their review mail stops.
LONGEST_ABSENCE = timedelta(days=30)
_GROUPS_NAMED = 10
_EMAIL = TypeAdapter(Email)


def rule_for(rules: Sequence[GroupRule], groups: Sequence[str]) -> GroupRule | None:
    """The rule with the highest role. Among equals, one for every site wins, and then the first. Rules never add up."""
    matching = (rule for rule in rules if rule.group in groups)
    return max(matching, key=lambda rule: (list(Access).index(rule.role), not rule.site), default=None)


def open_account_session(
    backend: Backend, provider: IdentityProvider, claims: Mapping[str, object], groups: Sequence[str]
) -> str:
    """Gives the person what their groups allow now, and returns a cookie's secret. Raises NotSignedIn."""
    store, now, issuer, subject = backend.store, backend.now(), provider.endpoints.issuer, str(claims["sub"])
    person_id = derived_id(issuer, subject)
    if (rule := rule_for(provider.groups, groups)) is None:
        suspend_account(backend, person_id)
        raise NotSignedIn(_why_no_role(provider, groups))
    given = {
        "name": _name_in(claims),
        "role": rule.role,
        "site": rule.site and find_or_add_site(store, rule.site).name,  # it may have been renamed or merged
        "account": CompanyAccount(issuer=issuer, subject=subject, trusted_until=now + LONGEST_ABSENCE),
    }

    def attempt() -> str:
        before = find(store, Person, Person.at(person_id))
        person = before or Person(id=person_id, email=_email_in(claims), created_at=now, **given)
        person = person.but(**given, stand_in=person.stand_in and rule.role.includes(Access.REVIEW))
        if not person.active(now):
            raise NotSignedIn("Your access here was revoked or has ended. Ask an administrator.")
        if person.gets_reviews and not (before and before.gets_reviews):
            backend.notifier.enrol(person.email)
        secret, cookie = mint(person, now, timedelta(hours=provider.session_hours))
        save(store, person, cookie, unchanged=[provider])
        if before and (before.role, before.site) != (person.role, person.site):
            recheck_awaited_uploads(backend, person_id)
        return secret

    return retrying(attempt)


def suspend_account(backend: Backend, person_id: str) -> None:
    """Ends a person's sessions and review mail, until the provider vouches for them again."""

    def attempt() -> None:
        person, now = find(backend.store, Person, Person.at(person_id)), backend.now()
        if person and person.account and now < person.account.trusted_until:
            account = person.account.but(trusted_until=now)
            save(backend.store, person.but(account=account, key_generation=person.key_generation + 1))
            recheck_awaited_uploads(backend, person_id)

    retrying(attempt)


def _why_no_role(provider: IdentityProvider, groups: Sequence[str]) -> Message:
    """It names what the provider sent, since that is what an administrator needs to put it right."""
    named = ", ".join(groups[:_GROUPS_NAMED]) + (", …" if len(groups) > _GROUPS_NAMED else "")
    sent = (
        Message("The provider lists these: {groups}.", groups=named)
        if groups
        else Message("The provider lists none in the claim “{claim}”.", claim=provider.groups_claim)
    )
    return Message.joined([Message("None of your groups has access here. Ask an administrator."), sent])


def _name_in(claims: Mapping[str, object]) -> str:
    """The person's name, as one line."""
    texts = (claims.get(claim) for claim in ("name", "preferred_username", "email", "sub"))
    printable = (
        "".join(char if char.isprintable() else " " for char in text) for text in texts if isinstance(text, str)
    )
    return next((" ".join(text.split()) for text in printable if text.strip()), "?")[:MAX_NAME_LENGTH]


def _email_in(claims: Mapping[str, object]) -> str:
    """The address for review mail, unless the provider says that it is not verified. Entra ID says neither."""
    try:
        return "" if claims.get("email_verified") in (False, "false") else _EMAIL.validate_python(claims.get("email"))
    except ValidationError:
        return ""
