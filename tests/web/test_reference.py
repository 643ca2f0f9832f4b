"""The API reference at /docs."""

import html
import re


def test_the_reference_describes_every_route_and_field_and_loads_nothing_from_elsewhere(relook):
    schema, page = relook.app.openapi(), relook.browser().get("/docs").text
    articles = [
        html.unescape(re.sub(r"<[^>]+>", "", each)) for each in re.findall(r"<article.*?</article>", page, re.S)
    ]
    by_title = {article.strip().splitlines()[0]: article for article in articles}
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            article = by_title[f"{method.upper()} {path}"]
            assert operation["description"].replace("`", "") in article
            assert all(parameter["name"] in article for parameter in operation.get("parameters", ()))
    for name, model in schema["components"]["schemas"].items():
        assert "__" not in name, "two models have one name"
        assert all(field in by_title[name] for field in model.get("properties", ()))
    assert "Administrator" in by_title["POST /api/subjects"]
    assert re.search(r"notes\s+NoteOut\[\]", by_title["CheckOut"])
    assert set(re.findall(r'href="#([^"]+)"', page)) <= set(re.findall(r' id="([^"]+)"', page))
    assert re.findall(r'(?:href|src)="(?!#|/\w|/")[^"]*"', page) == []
