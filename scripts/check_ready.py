"""Checks a ready connection's tools against its vendor's OpenAPI file.

Usage: tests/sdk-types/.venv/bin/python scripts/check_ready.py NAME FILE

It checks each request's method, path, parameters and body, and that each path which is read exists in the answer.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

Json = dict[str, Any]

ready: Json = json.loads((Path(__file__).parent / f"../crates/ready/connections/{sys.argv[1]}.json").read_text("utf-8"))
spec: Json = yaml.safe_load(Path(sys.argv[2]).read_text("utf-8"))


def resolved(schema: Json) -> Json:
    """Of alternatives, the first is the ordinary one."""
    if "$ref" in schema:
        target = spec
        for key in schema["$ref"].split("/")[1:]:
            target = target[key]
        return resolved(target)
    alternatives = schema.get("oneOf") or schema.get("allOf")
    return resolved(alternatives[0]) if alternatives else schema


def json_schema(holder: Json) -> Json:
    media: Json = next(iter(resolved(holder).get("content", {}).values()), {})
    return resolved(media.get("schema", {}))


def misfits(template: object, schema: Json, arguments: Json, place: str) -> Iterator[str]:
    schema = resolved(schema)
    if isinstance(template, dict):
        declared = schema.get("properties", {})
        yield from (f"{place} lacks {name}" for name in schema.get("required", []) if name not in template)
        for name, value in template.items():
            if name in declared:
                yield from misfits(value, declared[name], arguments, f"{place}.{name}")
            else:
                yield f"{place}.{name} is not declared"
        return
    lone = re.fullmatch(r"{{args\.(\w+)}}", str(template))
    kind = arguments[lone[1]]["type"] if lone else "string" if isinstance(template, str) else "integer"
    wanted = schema.get("type", kind)
    if place.startswith("body") and kind != wanted and (kind, wanted) != ("integer", "number"):
        yield f"{place} is of type {kind}, not {wanted}"
    if "enum" in schema and "{{" not in str(template) and template not in schema["enum"]:
        yield f"{place} is not one of {schema['enum']}"


def has_path(schema: Json, path: str) -> bool:
    for key in filter(None, path.replace("[]", "").split(".")):
        schema = resolved(schema.get("items", schema))
        if key not in schema.get("properties", {}):
            return key in schema.get("example", {})
        schema = resolved(schema["properties"][key])
    return True


def faults(request: Json, arguments: Json, read: list[str]) -> Iterator[str]:
    shape = re.sub(r"{{.*?}}", "{}", request["url"])
    items = [item for path, item in spec["paths"].items() if shape.endswith(re.sub(r"{.*?}", "{}", path))]
    method = request.get("method", "GET").lower()
    item = next((item for item in reversed(items) if method in item), None)
    if item is None:
        yield f"{method} {shape} is not an operation"
        return
    operation = item[method]
    parameters = [resolved(parameter) for parameter in item.get("parameters", []) + operation.get("parameters", [])]
    for place, field in [("query", "query"), ("header", "headers")]:
        own = [it for it in parameters if it["in"] == place and it["name"] != "Authorization"]
        schema = {
            "properties": {it["name"]: it.get("schema", {}) for it in own},
            "required": [it["name"] for it in own if it.get("required")],
        }
        yield from misfits(request.get(field, {}), schema, arguments, field)
        fixed = ((it["name"], re.search(r"Must be set to ([\d-]+)", it.get("description", ""))) for it in own)
        yield from (f"{name} must be {value[1]}" for name, value in fixed if value and request[field][name] != value[1])
    if "body" in request:
        yield from misfits(request["body"], json_schema(operation.get("requestBody", {})), arguments, "body")
    owner = request.get("owner")
    read = read + ([f"{owner.get('list', '')}.{owner['path']}"] if owner else [])
    read += [request["require"]["path"]] if "require" in request else []
    status, answer = next(pair for pair in operation["responses"].items() if str(pair[0]).startswith("2"))
    if str(status) != "204":
        yield from (f"the answer has no {path}" for path in read if not has_path(json_schema(answer), path))


found, requests = [], 0
for tool in ready["tools"]:
    declaration = tool["declaration"]
    response = declaration["response"]
    paths = [
        *response["pick"],
        *response.get("remember", {}).values(),
        response.get("success_when", {}).get("path", ""),
    ]
    for key, request in (declaration.get("sources") or {"": declaration["request"]}).items():
        requests += 1
        own = [path.removeprefix(key) for path in paths if path.startswith(key)]
        arguments = declaration.get("input", {}).get("properties", {})
        found += [f"{tool['slug']}: {fault}" for fault in faults(request, arguments, own)]
print("\n".join([*found, f"{requests} requests, {len(found)} faults"]))
sys.exit(bool(found))
