"""The API reference at /docs: a plain page made from the OpenAPI schema, which loads nothing from elsewhere."""

import json
from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter, Request, Response

from relook.web.dependencies import VisitorDep
from relook.web.rendering import render

pages = APIRouter()

Schema = dict[str, Any]

_LIMITS = (
    *("format", "pattern", "minLength", "maxLength", "minItems", "maxItems"),
    *("minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "default"),
)


@dataclass(frozen=True)
class Word:
    """A piece of a type's name. The page links a model's name to its fields."""

    text: str
    is_model: bool = False


@dataclass(frozen=True)
class Field:
    """A parameter of a route, or a field of a model."""

    name: str
    type: list[Word]
    required: bool
    limits: list[str]
    description: str


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    description: str
    role: str
    by_mailed_link: bool
    parameters: list[Field]
    body: list[Word]
    status: str  # of a success
    answer: list[Word]


@dataclass(frozen=True)
class Model:
    name: str
    description: str
    fields: list[Field]
    choices: list[Word]  # of an enumeration, which has no fields


@pages.get("/docs")
def reference_page(request: Request, caller: VisitorDep) -> Response:
    schema = request.app.openapi()
    return render(request, "reference", groups=routes_by_tag(schema), models=models_in(schema))


def routes_by_tag(schema: Schema) -> dict[str, list[Route]]:
    groups: dict[str, list[Route]] = {}
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            groups.setdefault(operation["tags"][0], []).append(_route(method, path, operation))
    return dict(sorted(groups.items()))


def models_in(schema: Schema) -> list[Model]:
    models = []
    for name, model in schema["components"]["schemas"].items():
        required = model.get("required", ())
        fields = [_field(field, each, field in required) for field, each in model.get("properties", {}).items()]
        models.append(Model(name, model.get("description", ""), fields, [] if fields else _type_of(model)))
    return models


def _route(method: str, path: str, operation: Schema) -> Route:
    status = min(operation["responses"])
    return Route(
        method=method.upper(),
        path=path,
        description=operation.get("description", ""),
        role=operation["x-role"],
        by_mailed_link=operation.get("x-mailed-link", False),
        parameters=[_field(each["name"], each["schema"], each["required"]) for each in operation.get("parameters", ())],
        body=_content_of(operation.get("requestBody", {})),
        status=status,
        answer=_content_of(operation["responses"][status]),
    )


def _content_of(body: Schema) -> list[Word]:
    """The type of a JSON body, or else its media type. Empty where there is no body."""
    content = body.get("content", {})
    if "application/json" in content:
        return _type_of(content["application/json"]["schema"])
    return [Word(media_type) for media_type in content]


def _field(name: str, schema: Schema, required: bool) -> Field:
    alternatives = (schema, *schema.get("anyOf", ()))
    limits = [f"{key}: {json.dumps(each[key])}" for each in alternatives for key in _LIMITS if key in each]
    return Field(name, _type_of(schema), required, limits, schema.get("description", ""))


def _type_of(schema: Schema) -> list[Word]:
    """A type as programmers write it, such as `Region[] | null`."""
    match schema:
        case {"$ref": reference}:
            return [Word(reference.rpartition("/")[2], is_model=True)]
        case {"anyOf": alternatives}:
            return _joined([_type_of(each) for each in alternatives], " | ")
        case {"enum": choices}:
            return _joined([[Word(json.dumps(each))] for each in choices], " | ")
        case {"const": only}:
            return [Word(json.dumps(only))]
        case {"prefixItems": items}:
            return [Word("["), *_joined([_type_of(each) for each in items], ", "), Word("]")]
        case {"items": {"anyOf": _} | {"enum": _} as item}:
            return [Word("("), *_type_of(item), Word(")[]")]
        case {"items": item}:
            return [*_type_of(item), Word("[]")]
        case {"additionalProperties": dict(value)}:
            return [Word("{string: "), *_type_of(value), Word("}")]
    return [Word(schema.get("type", "any"))]


def _joined(types: list[list[Word]], separator: str) -> list[Word]:
    words = list(types[0])
    for each in types[1:]:
        words += [Word(separator), *each]
    return words
