"""JSON Schemas that are short and that every provider accepts."""

from typing import Any

from pydantic import BaseModel

_NOISE = {"title", "$defs"}


def lean_schema(model: type[BaseModel]) -> dict[str, Any]:
    """No references, titles, null branches or tuple forms; every array declares `items`."""
    schema = model.model_json_schema()
    schema.pop("description", None)
    return _lean(schema, schema.get("$defs", {}), ())


def _lean(node: dict[str, Any], definitions: dict[str, Any], entered: tuple[str, ...]) -> dict[str, Any]:
    node = dict(node)
    if reference := node.pop("$ref", None):
        if reference in entered:
            return {"type": "object"}
        return _lean(definitions[reference.rpartition("/")[2]] | node, definitions, (*entered, reference))
    branches = [branch for branch in node.pop("anyOf", []) if branch.get("type") != "null"]
    if len(branches) == 1:
        return _lean(branches[0] | node, definitions, entered)
    if branches:
        node["anyOf"] = [_lean(branch, definitions, entered) for branch in branches]
    if node.get("type") == "array":
        items = node.get("items") or node.pop("prefixItems", [{"type": "string"}])[0]
        node["items"] = _lean(items, definitions, entered)
    if "properties" in node:
        node["properties"] = {name: _lean(field, definitions, entered) for name, field in node["properties"].items()}
    if isinstance(values := node.pop("additionalProperties", None), dict):
        node["additionalProperties"] = _lean(values, definitions, entered)
    return {key: value for key, value in node.items() if key not in _NOISE and value is not None}
