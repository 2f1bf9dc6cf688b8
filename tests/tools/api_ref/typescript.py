"""The replies of the OpenAPI document as TypeScript types, which the dashboard is checked by."""

import json
import re

_SCALARS = {"integer": "number", "number": "number", "boolean": "boolean", "null": "null"}


def declarations(document) -> str:
    """`Api.NAME` for each schema, and `Api.Get[PATH]` and `Api.Post[PATH]` for replies of /ext."""
    lines = []
    for method in ("get", "post"):
        lines.append(f"interface {method.title()} {{")
        for path, operations in document["paths"].items():
            if path.startswith("/ext") and (reply := _reply(operations.get(method))):
                lines.append(f"  {_key(path)}: {_type(reply)};")
        lines.append("}")
    schemas, wanted = document["components"]["schemas"], set(re.findall(r"\w+", "".join(lines)))
    described = {}
    while names := (wanted & schemas.keys()) - described.keys():
        described |= {name: list(_members(schemas[name])) for name in names}
        wanted = set(re.findall(r"\w+", " ".join(" ".join(each) for each in described.values())))
    for name in sorted(described):
        lines += [f"interface {name} {{", *described[name], "}"]
    return "declare namespace Api {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def _reply(operation):
    content = (operation or {}).get("responses", {}).get("200", {}).get("content", {})
    return content.get("application/json", {}).get("schema")


def _key(path: str) -> str:
    pattern = re.sub(r"\{\w+\}", "${string}", path)
    return json.dumps(path) if pattern == path else f"[path: `{pattern}`]"


def _members(schema):
    for name, member in schema["properties"].items():
        key = name if name.isidentifier() else json.dumps(name)
        yield f"  {key}{'' if name in schema.get('required', ()) else '?'}: {_type(member)};"


def _type(schema) -> str:
    if "$ref" in schema:
        return schema["$ref"].rpartition("/")[2]
    if "anyOf" in schema:
        return " | ".join(dict.fromkeys(map(_type, schema["anyOf"])))
    if "enum" in schema:
        return " | ".join(dict.fromkeys(map(json.dumps, schema["enum"])))
    match schema.get("type"):
        case list(kinds):
            return " | ".join(_type({**schema, "type": kind}) for kind in kinds)
        case "array":
            return f"Array<{_type(schema['items'])}>"
        case "object":
            return f"Record<string, {_type(schema['additionalProperties'])}>"
        case None:
            return "any"
        case kind:
            return _SCALARS.get(kind, kind)
