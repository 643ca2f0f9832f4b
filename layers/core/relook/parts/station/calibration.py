"""What was learnt from the references, in words."""

from collections.abc import Sequence
from dataclasses import asdict

from relook.parts.records.part_types import Calibration, Fault
from relook.parts.station.recipe import Recipe


def calibration_of(recipe: Recipe, names: Sequence[str] | None = None) -> Calibration:
    """`names` are the references' files, where they have any."""
    found, fewest = recipe.model.calibration, recipe.model.policy.fewest_for_a_rate
    lines = ["Learnt from one good part." if found.references == 1 else f"Learnt from {found.references} good parts."]
    if (rate := found.false_reject_rate) is None:
        lines.append(f"That is too few to tell how many good parts will be rejected; it takes {fewest}.")
    elif rate < 0.001:
        lines.append("Expect fewer than 0.1% of good parts to be rejected.")
    else:
        lines.append(f"Expect about {rate * 100:.1f}% of good parts to be rejected.")
    for fault in found.faults:
        name = names[fault.index] if names else fault.index + 1
        standing = "in use, but suspect" if fault.used else "left out"
        lines.append(f"Reference {name} is {standing}. {fault.message}")
    faults = tuple(Fault(**asdict(fault)) for fault in found.faults)
    return Calibration(references=found.references, false_reject_rate=rate, faults=faults, message="\n".join(lines))
