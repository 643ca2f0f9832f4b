"""AskModel: a model looks at the crops that Compare stored, and the use's rules say what follows."""

from relook.checks.lookup import view_of
from relook.checks.progress import advance
from relook.checks.records.checks import Check
from relook.checks.records.traces import Facts
from relook.checks.routes import Branch
from relook.checks.rules import rules_for
from relook.model.calls import Advisor
from relook.model.errors import NoAnswer
from relook.model.pictures import load_pictures
from relook.model.records import Opinion
from relook.platform.backends import Backend
from relook.platform.records import load, retrying, save


def ask_model(backend: Backend, check: Check) -> Branch:
    """Saves the model's opinion on the check, or why it gave none."""
    rules = rules_for(view_of(backend.store, check))
    try:
        opinion, usage = rules.ask_model(Advisor.of(backend), check, load_pictures(backend.blobs, check.exhibits_key))
        facts: Facts = {**usage.facts(), "opinion": opinion.verdict, "hazards": " ".join(opinion.hazards)}
    except NoAnswer as no_answer:
        opinion, facts = Opinion(reason=str(no_answer)), no_answer.facts()

    def attempt() -> Branch:
        """Saves the opinion. This is retried apart from the call, so that a conflict does not pay for it twice."""
        current = load(backend.store, Check, check.key)
        if current.events != check.events:  # another run has answered
            return current.branch_from(check.stage) or Branch.ERROR
        after = rules.after_model(backend, current.but(opinion=opinion, exhibits_key=""))
        moved = advance(backend, after.check, after.branch, facts={**facts, "said": opinion.reason})
        save(backend.store, moved, *after.records)
        return after.branch

    branch = retrying(attempt)
    backend.blobs.delete(check.exhibits_key)
    return branch
