"""The route table as a Mermaid diagram, for docs/internals/architecture.md."""

from collections import defaultdict

from relook.checks.routes import FIRST, ROUTES


def workflow_diagram() -> str:
    branches = defaultdict[tuple[str, str], list[str]](list)
    for stage, routes in ROUTES.items():
        for branch, following in routes.items():
            branches[stage, following or f"{stage}Stop([stop])"].append(branch)
    arrows = [f'    {stage} -- "{", ".join(names)}" --> {following}' for (stage, following), names in branches.items()]
    return "\n".join(("```mermaid", "flowchart TD", f"    Upload([upload]) --> {FIRST}", *arrows, "```"))
