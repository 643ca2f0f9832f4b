"""The sentences about a job that its page, the API and the close-out share, in the reader's language."""

from collections.abc import Iterable

from relook.checks.records.proofs import Proof
from relook.jobs.gate import Assurance, ChecklistItem
from relook.jobs.records.jobs import JobEvent, LogEntry
from relook.model.records import Hazard
from relook.platform.i18n import _


def hazard_names(hazards: Iterable[Hazard]) -> str:
    names = {
        Hazard.HEAT_DAMAGE: _("heat damage"),
        Hazard.SWELLING: _("swelling"),
        Hazard.BARE_WIRE: _("bare wire"),
        Hazard.WET_WIRING: _("wet wiring"),
        Hazard.SMOKE: _("smoke"),
    }
    return ", ".join(names[hazard] for hazard in hazards)


def item_text(item: ChecklistItem, proof: Proof) -> str:
    return {
        Assurance.CLEARED: _("The hazard was made safe, or was none."),
        Assurance.DISTURBED: _("I have checked “{place}”, and it is in order.", place=item.place),
        Assurance.USABLE: _("This photo shows enough, although it did not pass the checks."),
        Assurance.FRESH: _("This photo was taken just now, although its time stamp is old."),
        Assurance.SAME_PLACE: _("Both photos show the same place."),
        Assurance.UNCOMPARED: _("“{place}” is as it was. The photos could not show that.", place=item.place),
        Assurance.CLAIM: proof.claim,
        Assurance.NO_HAZARD: _("I see none of these: {hazards}.", hazards=hazard_names(Hazard)),
    }[item.ask]


def confirmed_by(entry: LogEntry) -> str:
    """Who or what closed a step, or passed the first photo."""
    if entry.what is JobEvent.ATTESTED:
        return _("{person}, on their word alone", person=entry.person)
    witnesses = (
        _("OpenCV (the work zone changed, and no keep zone did)") if entry.measured else "",
        _("the model {model}", model=entry.model) if entry.model else "",
        entry.person,
    )
    return "; ".join(filter(None, witnesses))


def entry_text(entry: LogEntry) -> str:
    who, places = entry.person or entry.model, ", ".join(entry.places)
    return {
        JobEvent.OPENED: _("{who} opened the job.", who=who),
        JobEvent.FIRST_PHOTO: _("The first photo was looked over for hazards by {who}.", who=confirmed_by(entry)),
        JobEvent.PLANNED: _("A new plan was taken: {plan}.", plan=entry.title),
        JobEvent.MARKED: _("{who} marked the places of step {step}.", who=who, step=entry.step),
        JobEvent.PROVED: _("Step {step} was confirmed by {who}.", step=entry.step, who=confirmed_by(entry)),
        JobEvent.ATTESTED: _("Step {step} was confirmed by {who}.", step=entry.step, who=confirmed_by(entry)),
        JobEvent.KEEP_CHECKED: _("{who} checked a change in {places}.", who=who, places=places),
        JobEvent.WENT_BACK: _("{who} went back to step {step}.", who=who, step=entry.step),
        JobEvent.STOPPED: _("{who} stopped the job for a hazard.", who=who),
        JobEvent.CLEARED: _("{who} cleared a hazard.", who=who),
        JobEvent.FINISHED: _("{who} finished the job.", who=who),
        JobEvent.ABANDONED: _("{who} abandoned the job.", who=who),
    }[entry.what]
