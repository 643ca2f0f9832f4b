"""The sentences about a job that its page, the API and the close-out share, in the reader's language."""

from collections.abc import Iterable, Iterator

from relook.checks.records.checks import Check
from relook.checks.records.proofs import Proof, Purpose, Work
from relook.jobs.gate import Assurance, ChecklistItem
from relook.jobs.records.jobs import Job, JobEvent, LogEntry
from relook.messages import Message
from relook.model.records import Hazard
from relook.platform.i18n import _, translate
from relook.platform.trades import trade_list

_HAZARD_NAMES = {
    Hazard.HEAT_DAMAGE: Message("heat damage"),
    Hazard.SWELLING: Message("swelling"),
    Hazard.BARE_WIRE: Message("bare wire"),
    Hazard.WET_WIRING: Message("wet wiring"),
    Hazard.SMOKE: Message("smoke"),
}


def hazard_names(hazards: Iterable[Hazard]) -> str:
    return translate(_hazard_list(hazards))


def _hazard_list(hazards: Iterable[Hazard]) -> Message:
    return Message.joined((_HAZARD_NAMES[hazard] for hazard in hazards), ", ")


def mail_lines(job: Job, check: Check) -> Iterator[str]:
    """The lines of a review's mail: what was reported and by whom, at which step, and whose job it is."""
    proof = check.proof
    assert proof
    if proof.purpose is Purpose.ALARM:
        yield Message("{person} reported: “{words}”", person=check.sender, words=proof.claim)
    if hazards := (check.opinion.hazards if check.opinion else proof.hazards):
        yield Message("Hazard: {hazards}.", hazards=_hazard_list(hazards))
    if 1 <= proof.step <= len(job.steps):
        title = job.steps[proof.step - 1].title
        yield Message("At step {step} of {steps}: {title}", step=proof.step, steps=len(job.steps), title=title)
    elif job.finished:
        yield Message("After the job's last step.")
    else:
        yield Message("Before the job's first step.")
    yield Message("{who} opened the job.", who=job.person)


def item_text(item: ChecklistItem, proof: Proof) -> str:
    return {
        Assurance.CLEARED: _("The hazard was made safe, or was none."),
        Assurance.DISTURBED: _("I have checked “{place}”, and it is in order.", place=item.place),
        Assurance.USABLE: _("This photo shows enough, although it did not pass the checks."),
        Assurance.FRESH: _("This photo was taken just now, although its time stamp is old."),
        Assurance.SAME_PLACE: _("Both photos show the same place."),
        Assurance.UNSEEN_WORK: _("The work was done, although the two photos look the same."),
        Assurance.UNCOMPARED: _("“{place}” is as it was. The photos could not show that.", place=item.place),
        Assurance.CLAIM: proof.claim,
        Assurance.NO_HAZARD: _("I see none of these: {hazards}.", hazards=hazard_names(Hazard)),
    }[item.ask]


def confirmed_by(entry: LogEntry) -> str:
    """The person, the model or both who said that a step's claim is true. OpenCV cannot tell that, so is not named."""
    if entry.what is JobEvent.ATTESTED:
        return _("{person}, on their word alone", person=entry.person)
    if entry.person and entry.model:
        return _("{person} and the model {model}", person=entry.person, model=entry.model)
    return entry.person or _("the model {model}", model=entry.model)


def done_by(entry: LogEntry) -> str:
    """Who did a step, with the trades that they were qualified for at the time."""
    if not entry.trades:
        return entry.done_by
    return _(
        "{person}, marked as qualified for: {trades}", person=entry.done_by, trades=translate(trade_list(entry.trades))
    )


def measured_text(check: Check) -> str:
    """What the comparison of a step's two photos showed."""
    proof = check.proof
    if proof is None or check.photo is None:
        return _("Nothing. This step has no photo.")
    if proof.sign_off and proof.work is Work.UNSURE and any(not region.doubtful for region in check.regions):
        return _("Something changed between the two photos. Whether the work is right was not measured.")
    work = {
        Work.CHANGED: _("Something changed where the work is. Whether the work is right was not measured."),
        Work.UNSURE: _("The photos do not settle whether anything changed where the work is."),
        Work.UNCHANGED: _("Nothing has changed where the work is."),
        Work.UNALIGNED: _("The two photos could not be lined up, so nothing in them was compared."),
        Work.UNSEEN: _("Nothing. The photo could not be compared."),
    }
    sentences = [work[proof.work]]
    if proof.kept:
        sentences.append(_("Unchanged: {places}.", places=", ".join(proof.kept)))
    if proof.disturbed:
        sentences.append(_("Changed, and was to stay as it was: {places}.", places=", ".join(proof.disturbed)))
    return " ".join(sentences)


def entry_text(entry: LogEntry) -> str:
    who, places = entry.person or entry.model, ", ".join(entry.places)
    return {
        JobEvent.OPENED: _("{who} opened the job.", who=who),
        JobEvent.FIRST_PHOTO: _("The first photo was looked over for hazards by {who}.", who=confirmed_by(entry)),
        JobEvent.BEFORE_PHOTO: _("{who} took the photo before.", who=who),
        JobEvent.PLANNED: _("A new plan was taken: {plan}.", plan=entry.title),
        JobEvent.MARKED: _("{who} marked the places of step {step}.", who=who, step=entry.step),
        JobEvent.PROVED: _("Step {step} was confirmed by {who}.", step=entry.step, who=confirmed_by(entry)),
        JobEvent.ATTESTED: _("Step {step} was confirmed by {who}.", step=entry.step, who=confirmed_by(entry)),
        JobEvent.SIGNED_OFF: _("{who} signed off the work of {worker}.", who=who, worker=entry.done_by),
        JobEvent.REJECTED: _("{who} did not sign the work off.", who=who),
        JobEvent.KEEP_CHECKED: _("{who} checked a change in {places}.", who=who, places=places),
        JobEvent.WENT_BACK: _("{who} went back to step {step}.", who=who, step=entry.step),
        JobEvent.STOPPED: _("{who} stopped the job for a hazard.", who=who),
        JobEvent.CLEARED: _("{who} cleared a hazard.", who=who),
        JobEvent.FINISHED: _("{who} finished the job.", who=who),
        JobEvent.ABANDONED: _("{who} abandoned the job.", who=who),
    }[entry.what]
