"""The templates that jobs start from: the shipped files, and the versions that the team has saved over them."""

from collections.abc import Collection
from functools import cache
from importlib.resources import files

from relook.jobs.licensed import screen_plan
from relook.jobs.records.templates import TEMPLATES, LatestTemplate, Template, TemplateVersion
from relook.messages import Message
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.errors import Forbidden, Invalid, NotFound, TooLate
from relook.platform.i18n import Language
from relook.platform.records import find, retrying, save, scan
from relook.platform.records.people import Access

_NAME_THE_TRADE = Message("To keep it for qualified people, name its trade.")


def list_templates(backend: Backend, caller: Caller) -> list[LatestTemplate]:
    """The latest version of every template, retired ones too."""
    caller.require(Access.CAPTURE)
    saved = {latest.template.id: latest for latest in scan(backend.store, LatestTemplate, TEMPLATES)}
    return list((_shipped() | saved).values())


def get_template(backend: Backend, caller: Caller, template_id: str, version: int | None = None) -> Template:
    caller.require(Access.CAPTURE)
    found: LatestTemplate | TemplateVersion | None = _latest(backend, template_id)
    if found and version not in (None, found.template.version):
        found = find(backend.store, TemplateVersion, TemplateVersion.of(template_id, version or 0))
        found = found or _shipped().get(template_id)
    if found is None or version not in (None, found.template.version):
        raise NotFound("There is no such template.")
    return found.template


def template_in_use(backend: Backend, template_id: str) -> Template:
    """The latest version of a template that is not retired."""
    latest = _latest(backend, template_id)
    if latest is None or latest.retired:
        raise NotFound("There is no such template.")
    return latest.template


def list_versions(backend: Backend, caller: Caller, template_id: str) -> list[TemplateVersion]:
    """The versions that the team has saved, newest first."""
    get_template(backend, caller, template_id)
    return list(scan(backend.store, TemplateVersion, TemplateVersion.all(template_id), reverse=True))


def save_template(
    backend: Backend, caller: Caller, template: Template, up_to_date: Collection[Language] = ()
) -> Template:
    """Saves the template, whose `version` must be the next. Jobs under way keep the plan that they started with."""
    require_editor(caller)
    for plan in template.plans.values():
        if reason := screen_plan(plan, allowed=template.trades).professional:
            why = Message("This cannot be a template. {reason}", reason=Message.of(reason))
            raise Invalid(why if plan.professional else Message.joined([why, _NAME_THE_TRADE]))
    _require_usable_reference(backend, template)

    def attempt() -> Template:
        latest = _latest(backend, template.id)
        if latest and template.version != latest.template.version + 1:
            raise TooLate(
                Message(
                    "This template is at version {version}. Open it again, and edit that.",
                    version=latest.template.version,
                )
            )
        outdated = _outdated_languages(latest.template if latest else None, template) - set(up_to_date)
        saved = template.model_copy(update={"outdated": tuple(sorted(outdated)) or None})
        version = TemplateVersion(template=saved, person=caller.person.name, at=backend.now())
        save(backend.store, version, (latest or LatestTemplate(template=saved)).but(template=saved))
        return saved

    return retrying(attempt)


def _require_usable_reference(backend: Backend, template: Template) -> None:
    if (reference := template.reference) is None:
        return
    if not backend.blobs.exists(reference.picture_key):
        raise Invalid("Its reference photo is not in this installation. Leave `reference` out, and add the photo here.")
    drawn = [place.name for place in reference.places]
    if len(set(drawn) & {hint.name for plan in template.plans.values() for hint in plan.hints}) < len(drawn):
        raise Invalid("Each zone on the reference photo must have the name of a place in a step, and no two the same.")


def _outdated_languages(old: Template | None, new: Template) -> set[Language]:
    """The languages of the new version whose plans lag behind.

    Editing a current plan outdates each plan that did not change with it. Translating an outdated or a missing one
    outdates none. A version that lists its own outdated languages, such as an old one brought back, keeps them.
    """
    listed = set(new.outdated or ()) & new.plans.keys()
    if old is None:
        return listed
    unchanged = {language for language, plan in new.plans.items() if plan == old.plans.get(language)}
    edited = (new.plans.keys() - unchanged) & old.current_plans.keys()
    if edited:
        return listed | unchanged
    return listed | (unchanged - old.current_plans.keys())


def retire_template(backend: Backend, caller: Caller, template_id: str, *, retired: bool) -> None:
    require_editor(caller)

    def attempt() -> None:
        if (latest := _latest(backend, template_id)) is None:
            raise NotFound("There is no such template.")
        save(backend.store, latest.but(retired=retired))

    retrying(attempt)


def may_edit(caller: Caller) -> bool:
    return caller.has(Access.ADMIN) and not caller.person.site


def require_editor(caller: Caller) -> None:
    caller.require(Access.ADMIN)
    if not may_edit(caller):
        raise Forbidden("Every site shares the templates, so someone limited to one cannot change them.")


def _latest(backend: Backend, template_id: str) -> LatestTemplate | None:
    return find(backend.store, LatestTemplate, LatestTemplate.at(template_id)) or _shipped().get(template_id)


@cache
def _shipped() -> dict[str, LatestTemplate]:
    paths = sorted((files("relook.jobs") / "shipped_templates").iterdir(), key=lambda path: path.name)
    templates = (Template.model_validate_json(path.read_bytes()) for path in paths)
    return {template.id: LatestTemplate(template=template) for template in templates}
