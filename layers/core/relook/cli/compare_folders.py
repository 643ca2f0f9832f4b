"""`relook compare BEFORE_DIR AFTER_DIR`: a condition report as a table, JSON, CSV or PDF."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from relook.cli import common
from relook.results import Verdict

if TYPE_CHECKING:
    from relook.conditions.results import SetComparison
    from relook.engine import Settings


def compare_folders(
    before: Path, after: Path, settings: "Settings", outs: Sequence[Path], title: str, *, as_json: bool
) -> Verdict:
    """Prints the answer, and writes each of `outs`."""
    from relook.conditions.comparing import SetComparer
    from relook.conditions.wording import condition_csv

    for out in outs:
        common.check_output(out, (".pdf", ".csv"), ())
    with common.progress_bar() as bar:
        comparer = SetComparer.of(before, after, settings, bar.progress)
        result = comparer.compare()
        files = [
            comparer.pdf(result, title) if out.suffix.lower() == ".pdf" else condition_csv(result, {}) for out in outs
        ]
    typer.echo(json.dumps(result.to_dict()) if as_json else plain_table(result))
    for out, data in zip(outs, files, strict=True):
        common.write_output(out, data)
    return result.verdict


def plain_table(result: "SetComparison") -> str:
    """The verdict, and a line for each pair, each change and each file that is in no pair."""
    from relook.conditions.wording import Sections, change_text, headline

    sections = Sections.of(result)
    lines = [("RESULT", "BEFORE", "AFTER", "")]
    for row in sections.rows:
        before, after = (file.name if file else "-" for file in (row.before, row.after))
        lines.append((row.label.text.lower(), before, after, row.message))
        lines += [("", "", "", f"{change.number}. {change_text(change.region)}") for change in row.changes]
    widths = [max(len(line[column]) for line in lines) for column in range(3)]
    table = ("  ".join(map(str.ljust, line, (*widths, 0))).rstrip() for line in lines)
    return "\n".join((f"{result.verdict}: {headline(result, sections)}", "", *table))
