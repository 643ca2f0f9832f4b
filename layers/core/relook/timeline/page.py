"""The timeline as one HTML file, with its pictures inside."""

import base64
from importlib.resources import files

import jinja2

from relook.timeline.sequence import Timeline


def page_of(timeline: Timeline, title: str) -> bytes:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    template = environment.from_string(files(__package__).joinpath("timeline.html").read_text(encoding="utf-8"))
    return template.render(title=title, timeline=timeline).encode(errors="replace")
