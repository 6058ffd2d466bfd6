"""Holds requests and replies against X's OpenAPI spec and Bluesky's lexicons, where those are at hand."""

import gzip
import json
import re
from functools import cache

import jsonschema
import pytest

from tests.support import DATA

SPECS = DATA.parent / "specs"
needs_specs = pytest.mark.skipif(not SPECS.is_dir(), reason="the platforms' specs are not in ../shared/specs")

_PATTERNS = {
    "datetime": r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$",
    "did": r"^did:[a-z]+:[\w.:%-]+$",
    "at-uri": r"^at://did:[a-z]+:[\w.:%-]+/[\w.]+/[\w.:~-]+$",
    "handle": r"^([a-zA-Z0-9-]+\.)+[a-zA-Z]+$",
}


@cache
def _x_spec():
    return json.loads(gzip.decompress((SPECS / "x" / "openapi-2.159.json.gz").read_bytes()))


def _resolve(part):
    if "$ref" not in part:
        return part
    _, _, section, name = part["$ref"].split("/")
    return _x_spec()["components"][section][name]


def _typed(values, schema, comma_separated):
    if schema.get("type") == "array":
        return values[0].split(",") if comma_separated else values
    [value] = values
    return int(value) if schema.get("type") == "integer" else value


def check_x(request, status, reply):
    if not SPECS.is_dir():
        return
    paths = _x_spec()["paths"]
    template = request.path if request.path in paths else re.sub(r"/\d+(?=/retweeted_by|$)", "/{id}", request.path)
    operation = paths[template][request.method.lower()]

    def check(value, schema):
        jsonschema.Draft4Validator(schema | {"components": _x_spec()["components"]}).validate(value)

    declared = {it["name"]: it for it in map(_resolve, operation.get("parameters", [])) if it["in"] == "query"}
    assert {name for name, it in declared.items() if it.get("required")} <= request.query.keys() <= declared.keys()
    for name, values in request.query.items():
        schema = _resolve(declared[name]["schema"])
        check(_typed(values, schema, comma_separated=True), schema)
    if "requestBody" in operation:
        check(json.loads(request.body), operation["requestBody"]["content"]["application/json"]["schema"])
    if status == 200:
        check(reply, operation["responses"]["200"]["content"]["application/json"]["schema"])


def _to_json_schema(part, lexicon):
    def refer(name):
        whole = lexicon + name if name.startswith("#") else name if "#" in name else f"{name}#main"
        return {"$ref": "#/definitions/" + whole.replace("#", "-")}

    match part["type"]:
        case "ref":
            return refer(part["ref"])
        case "union":
            return {"anyOf": [refer(name) for name in part["refs"]], "required": ["$type"]}
        case "record":
            return _to_json_schema(part["record"], lexicon)
        case "object" | "params":
            properties = {name: _to_json_schema(it, lexicon) for name, it in part["properties"].items()}
            closed = {"additionalProperties": False} if part["type"] == "params" else {}
            return {"type": "object", "properties": properties, "required": part.get("required", [])} | closed
        case "array":
            most = {"maxItems": part["maxLength"]} if "maxLength" in part else {}
            return {"type": "array", "items": _to_json_schema(part["items"], lexicon)} | most
        case "string" | "integer" | "boolean":
            limits = {key: part[key] for key in ("type", "minimum", "maximum", "maxLength", "enum") if key in part}
            return limits | {"pattern": _PATTERNS.get(part.get("format"), "")}
    return {}


@cache
def _lexicons():
    lexicons = [json.loads(path.read_text()) for path in (SPECS / "bluesky").rglob("*.json")]
    definitions = {
        f"{lexicon['id']}-{name}": _to_json_schema(part, lexicon["id"])
        for lexicon in lexicons
        for name, part in lexicon["defs"].items()
    }
    return {lexicon["id"]: lexicon["defs"].get("main") for lexicon in lexicons}, definitions


def check_bluesky(request, status, reply):
    if not SPECS.is_dir():
        return
    name = request.path.removeprefix("/xrpc/")
    methods, definitions = _lexicons()
    method = methods[name]

    def check(value, part):
        jsonschema.Draft7Validator(_to_json_schema(part, name) | {"definitions": definitions}).validate(value)

    assert request.method == {"query": "GET", "procedure": "POST"}[method["type"]]
    declared = method.get("parameters", {"type": "params", "properties": {}})
    check({key: _typed(it, declared["properties"].get(key, {}), False) for key, it in request.query.items()}, declared)
    if "input" in method:
        check(json.loads(request.body), method["input"]["schema"])
    if status == 200:
        check(reply, method["output"]["schema"])
        for post in reply.get("posts", []):
            check(post["record"], {"type": "ref", "ref": post["record"]["$type"]})
