"""What was learnt from the references, in words."""

from collections.abc import Sequence
from dataclasses import asdict

from relook.messages import Message
from relook.parts.records.part_types import Calibration, Fault
from relook.parts.station.recipe import Recipe


def calibration_of(recipe: Recipe, names: Sequence[str] | None = None) -> Calibration:
    """`names` are the references' files, where they have any."""
    found, fewest = recipe.model.calibration, recipe.model.policy.fewest_for_a_rate
    lines = [Message.plural("Learnt from one good part.", "Learnt from {n} good parts.", found.references)]
    if (rate := found.false_reject_rate) is None:
        lines.append(
            Message("That is too few to tell how many good parts will be rejected; it takes {fewest}.", fewest=fewest)
        )
    elif rate < 0.001:
        lines.append(Message("Expect fewer than 0.1% of good parts to be rejected."))
    else:
        lines.append(Message("Expect about {percent}% of good parts to be rejected.", percent=f"{rate * 100:.1f}"))
    for fault in found.faults:
        name = names[fault.index] if names else fault.index + 1
        why = Message.of(fault.message)
        if fault.used:
            lines.append(Message("Reference {name} is in use, but suspect. {why}", name=name, why=why))
        else:
            lines.append(Message("Reference {name} is left out. {why}", name=name, why=why))
    faults = tuple(Fault(**asdict(fault)) for fault in found.faults)
    return Calibration(
        references=found.references, false_reject_rate=rate, faults=faults, message=Message.joined(lines, "\n")
    )
