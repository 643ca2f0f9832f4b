"""Writes the saved results into the documents, between `<!-- figures: NAME -->` and `<!-- /figures -->`."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from eval.accuracy import benchmark
from eval.accuracy.false_alarms import FalseAlarms
from eval.accuracy.identification import Identification
from eval.accuracy.job_steps import JobSteps
from eval.accuracy.kinds import Kinds
from eval.accuracy.pairing import Pairing, PairingGrowth, PairingSpeed
from eval.accuracy.parts import RealParts
from eval.accuracy.sequences import Sequences
from eval.accuracy.station import StationResults
from eval.accuracy.thermal import Thermal
from eval.aws import report as aws
from eval.faults.local import Stress
from eval.harness import RESULTS, Saved
from eval.speed.comparing import LargePhotos, RealPhotos
from eval.speed.model_cost import ModelCost
from eval.speed.parts import PartSpeed
from eval.speed.scale import Scale
from eval.speed.uploads import Uploads
from relook.checks.routes import FIRST, ROUTES

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"(<!-- figures: ([\w-]+) -->\n).*?(<!-- /figures -->)", re.DOTALL)

Results = TypeVar("Results", bound=Saved)
Block = Callable[[Path], str]  # from the folder of results to Markdown


def _from(shape: type[Results], write: Callable[[Results], str] | None = None) -> Block:
    """A block that is written from one file of results: by `write`, or else by their own `markdown`."""
    return lambda folder: (write or shape.markdown)(shape.load(folder))


def workflow_diagram() -> str:
    """The route table as a Mermaid diagram."""
    branches = defaultdict[tuple[str, str], list[str]](list)
    for stage, routes in ROUTES.items():
        for branch, following in routes.items():
            branches[stage, following or f"{stage}Stop([stop])"].append(branch)
    arrows = [f'    {stage} -- "{", ".join(names)}" --> {following}' for (stage, following), names in branches.items()]
    return "\n".join(("```mermaid", "flowchart TD", f"    Upload([upload]) --> {FIRST}", *arrows, "```"))


BLOCKS: dict[str, Block] = {
    "workflow": lambda _: workflow_diagram(),
    "headline": benchmark.headline_table,
    "held-out": partial(benchmark.full_table, "held-out"),
    "methods-held-out": partial(benchmark.methods_table, "held-out"),
    "methods-fitting": partial(benchmark.methods_table, "fitting"),
    "false-alarms": _from(FalseAlarms),
    "sequences": _from(Sequences),
    "pairing": _from(Pairing),
    "pairing-speed": _from(PairingSpeed),
    "pairing-growth": _from(PairingGrowth),
    "parts": _from(RealParts, RealParts.by_product),
    "parts-totals": _from(RealParts, RealParts.totals),
    "station": _from(StationResults),
    "job-steps": _from(JobSteps),
    "identification": _from(Identification, Identification.by_picture),
    "labels": _from(Identification, Identification.by_label),
    "kinds": _from(Kinds, Kinds.summary),
    "kinds-real": _from(Kinds, lambda kinds: kinds.real.markdown()),
    "thermal": _from(Thermal),
    "real-photos": _from(RealPhotos),
    "large-photos": _from(LargePhotos),
    "parts-speed": _from(PartSpeed),
    "uploads": _from(Uploads),
    "scale": _from(Scale),
    "model-cost": _from(ModelCost),
    "stress": _from(Stress),
    "aws-headline": _from(aws.AwsCost, aws.headline),
    "aws-one-check": _from(aws.AwsCost, aws.one_check),
    "aws-times": _from(aws.AwsCost, aws.times),
    "aws-method": _from(aws.AwsCost, aws.method),
    "aws-idle": _from(aws.AwsCost, aws.idle),
    "aws-monthly": _from(aws.AwsCost, aws.monthly),
    "aws-quotas": _from(aws.AwsCost, aws.quotas),
    "aws-retention-limit": _from(aws.AwsCost, aws.retention_limit),
    "aws-starts": _from(aws.AwsCost, aws.starts),
}


def documents() -> list[Path]:
    return [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def rendered(text: str, results: Path = RESULTS) -> str:
    """The text with each of its blocks written afresh."""
    return BLOCK.sub(lambda block: f"{block[1]}{BLOCKS[block[2]](results)}\n{block[3]}", text)


def main() -> None:
    for path in documents():
        text = path.read_text(encoding="utf-8")
        if (fresh := rendered(text)) != text:
            path.write_text(fresh, encoding="utf-8")
            print(f"Updated {path.relative_to(ROOT)}")


if __name__ == "__main__":
    main()
